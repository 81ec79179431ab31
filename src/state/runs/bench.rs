//! What the page holds of one workflow's runs: the latest, and each step's last result, which may be older.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use planwire_document::{Document, Step, pin::PIN};
use planwire_run::debug::{Aim, Results, Stale, StepRecord};
use planwire_value::Path;

use crate::state::trace::{Record, badge_in, badge_of, with_rulings};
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
    calls: HashMap<String, Kept>,
    /// The steps of `latest`, by index, whose nodes have yet to show a change.
    pub unshown: HashSet<usize>,
}

struct Kept {
    step: Arc<StepRecord>,
    badge: Badge,
    /// For a step in a loop: the id of the outermost loop, and the workflow as it ran.
    in_loop: Option<(String, Arc<Document>)>,
}

/// What the canvas and the inspector show of a step.
#[derive(Clone, PartialEq)]
pub struct Seen {
    pub step: Arc<StepRecord>,
    pub badge: Badge,
    pub stale: Option<Stale>,
    pub has_run_ended: bool,
    /// The step is in a loop, and `step` has a call for each item.
    pub is_summed: bool,
}

impl Seen {
    pub fn in_run(record: &Record, id: &str) -> Option<Self> {
        let (step, is_summed) = record.shown(id)?;
        let badge = badge_in(record, &record.legend, id, &step, is_summed);
        Some(Self { badge, step, stale: None, has_run_ended: record.end.is_some(), is_summed })
    }

    /// A node shows the text in place of the state's word, and that a run waits must not go unsaid.
    pub fn on_node(self) -> Badge {
        match self.badge {
            Badge { state: state @ (StepState::Asking | StepState::Stale | StepState::Handled), text }
                if !text.is_empty() =>
            {
                Badge { state, text: format!("{} · {text}", state.word()) }
            }
            badge => badge,
        }
    }
}

impl Kept {
    /// A step in a loop is as stale as that loop, unless the loop only lacks steps that this one did not need.
    fn staleness(&self, id: &str, now: &Document, stale: &HashMap<String, Stale>) -> Option<Stale> {
        let Some((frame, ran)) = &self.in_loop else { return stale.get(id).cloned() };
        let cause = stale.get(frame)?;
        if *cause != Stale::Step {
            return Some(cause.clone());
        }
        let unpinned = |step: &Step| step.edited(|json| _ = Path::key(PIN).remove(json));
        let has_changed = |old: &&Arc<Step>| {
            now.step(old.id()).is_none_or(|new| {
                !Arc::ptr_eq(old, new) && *old != new && (old.id() != id || unpinned(old) != unpinned(new))
            })
        };
        let blocks = ran.blocks();
        let members =
            ran.step_index(frame).into_iter().flat_map(|it| [it].into_iter().chain(blocks.members(it).iter().copied()));
        let mut members = members.map(|member| &ran.steps()[member]);
        let source =
            members.clone().flat_map(|step| step.dependencies()).find(|it| it != frame && stale.contains_key(*it));
        match members.find(has_changed) {
            Some(step) if step.id() == id => Some(Stale::Step),
            changed => changed.map(|step| step.id()).or(source).map(|id| Stale::Source(id.to_owned())),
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
        let (legend, ran) = (&latest.legend, Arc::new(latest.document.clone()));
        let ids = latest.steps.0.keys().filter(|id| !latest.scope.is_given(id)).flat_map(|id| legend.with_members(id));
        for id in ids.filter(|id| !latest.scope.is_given(id)) {
            let Some((step, is_summed)) = latest.shown(id).filter(|(step, _)| step.state.has_ended()) else { continue };
            // The failure of an expression is no result of its step, so nothing would tell when that is stale.
            if !is_summed && latest.step(id).is_some_and(|own| !Arc::ptr_eq(own, &step)) {
                calls.remove(id);
                continue;
            }
            let in_loop = legend.outermost_loop(id).map(|frame| (frame.to_owned(), ran.clone()));
            let badge = with_rulings(badge_of(legend, id, &step, is_summed, true), &step, &legend.notes, id);
            calls.insert(id.to_owned(), Kept { badge, step, in_loop });
        }
    }

    /// What a step did when it last ran, even if it has been edited since.
    pub fn record(&self, id: &str) -> Option<Arc<StepRecord>> {
        self.calls.get(id).map(|kept| &kept.step).or(self.latest.step(id)).cloned()
    }

    /// The step's kept result, unless the latest run has newer word of the step as it is `now`.
    pub fn seen(&self, id: &str, now: &Document, stale: &HashMap<String, Stale>) -> Option<Seen> {
        now.step(id)?;
        let latest = &self.latest;
        let is_same = |id: &str| {
            latest
                .document
                .step(id)
                .zip(now.step(id))
                .is_some_and(|(then, step)| Arc::ptr_eq(then, step) || then == step)
        };
        let is_unedited = is_same(id) && latest.legend.expressions(id).all(is_same);
        let in_latest = || Seen::in_run(latest, id).filter(|_| is_unedited);
        let is_passing = latest.end.is_none() || latest.scope.aim == Aim::Dry || latest.scope.pinned.contains(id);
        let kept = || {
            let kept = self.calls.get(id)?;
            let stale = kept.staleness(id, now, stale);
            let badge = match stale {
                Some(_) => Badge { state: StepState::Stale, text: String::new() },
                None => kept.badge.clone(),
            };
            Some(Seen { step: kept.step.clone(), badge, stale, has_run_ended: true, is_summed: kept.in_loop.is_some() })
        };
        if is_passing { in_latest().or_else(kept) } else { kept().or_else(in_latest) }
    }
}
