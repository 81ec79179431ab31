//! What the page holds of one workflow's runs: the latest, and each step's last result, which may be older.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use planwire_document::Document;
use planwire_run::debug::{Aim, Results, Stale, StepRecord};

use crate::state::trace::{Record, badge, badge_in};
use crate::vocabulary::{Badge, StepState};

#[derive(Default)]
pub struct Bench {
    pub latest: Record,
    /// Whether `latest` is the run that the workflow's journal, if there is one, belongs to.
    pub is_journalled: bool,
    /// The chat message that `latest` is for.
    pub message_id: Option<String>,
    pub results: Results,
    /// The calls behind `results`.
    calls: HashMap<String, Arc<StepRecord>>,
    /// The steps of `latest`, by index, whose nodes have yet to show a change.
    pub unshown: HashSet<usize>,
}

/// What the canvas and the inspector show of a step.
#[derive(Clone, PartialEq)]
pub struct Seen {
    pub step: Arc<StepRecord>,
    pub badge: Badge,
    pub stale: Option<Stale>,
    pub has_run_ended: bool,
}

impl Seen {
    pub fn in_run(record: &Record, id: &str) -> Option<Self> {
        let step = record.step(id)?.clone();
        Some(Self { badge: badge_in(record, id, &step), step, stale: None, has_run_ended: record.end.is_some() })
    }

    /// A node shows the text in place of the state's word, and that a run waits must not go unsaid.
    pub fn on_node(self) -> Badge {
        match self.badge {
            Badge { state: state @ (StepState::Asking | StepState::Stale), text } if !text.is_empty() => {
                Badge { state, text: format!("{} · {text}", state.word()) }
            }
            badge => badge,
        }
    }
}

impl Bench {
    /// Keeps the results of the latest run, which has ended.
    pub fn keep_results(&mut self) {
        let Self { latest, results, calls, .. } = self;
        results.keep(&latest.document, &latest.scope, &|id| Some(latest.step(id)?.state.clone()));
        match latest.scope.aim {
            Aim::Dry => return,
            Aim::Whole => calls.clear(),
            Aim::UpTo(_) | Aim::Only(_) => {}
        }
        let called = latest.steps.0.iter().filter(|(id, step)| step.state.has_ended() && !latest.scope.is_given(id));
        calls.extend(called.map(|(id, step)| (id.clone(), step.clone())));
    }

    /// The step's kept result, unless the latest run has newer word of the step as it is `now`.
    pub fn seen(&self, id: &str, now: &Document, stale: &HashMap<String, Stale>) -> Option<Seen> {
        let (latest, step) = (&self.latest, now.step(id)?);
        let is_unedited = latest.document.step(id).is_some_and(|then| Arc::ptr_eq(then, step) || then == step);
        let in_latest = || Seen::in_run(latest, id).filter(|_| is_unedited);
        let is_passing = latest.end.is_none() || latest.scope.aim == Aim::Dry || latest.scope.pinned.contains(id);
        let kept = || {
            let (step, stale) = (self.calls.get(id)?.clone(), stale.get(id).cloned());
            let badge = match stale {
                Some(_) => Badge { state: StepState::Stale, text: String::new() },
                None => badge(&step, true),
            };
            Some(Seen { step, badge, stale, has_run_ended: true })
        };
        if is_passing { in_latest().or_else(kept) } else { kept().or_else(in_latest) }
    }
}
