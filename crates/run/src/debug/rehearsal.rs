//! A run with nothing sent and nobody asked: what it would keep of its journal, and which writes it would send again.

use std::{cell::RefCell, future::pending, pin::pin};

use futures::{FutureExt, future::LocalBoxFuture};
use indexmap::IndexSet;
use planwire_connect::host::Host;

use super::{Scope, Trace};
use crate::driver::Stopping;
use crate::journal::catch_up;
use crate::line::Follows;
use crate::past::Forecast;
use crate::{Again, CallId, Decision, Entry, Line, Question, Repeat, Run, RunState, Supervisor};

pub struct Rehearsal {
    /// What has been kept or could be computed is done, and the calls that are due are withheld.
    pub trace: Trace,
    /// How many finished calls a new pass keeps for certain.
    pub kept: usize,
    pub repeats: Vec<Repeat>,
    /// As [`Run::state`], with all that is kept.
    pub state: RunState,
    /// As [`Run::writes_in_doubt`].
    pub writes_in_doubt: Vec<CallId>,
    /// The journal that the run will have once it has taken in what it keeps.
    pub entries: Vec<Entry>,
    moved: Vec<usize>,
    claimed: Vec<usize>,
}

impl Run {
    /// The host gives only its clock. `answer` is asked about the steps that the pass asks anew.
    pub async fn rehearse(&self, host: &dyn Host, answer: &dyn Fn(&Question) -> Option<Decision>) -> Rehearsal {
        let (document, recall) = (&self.document, self.recall(true));
        let stand_in = StandIn { answer, lines: RefCell::default() };
        let scope = Scope { input: self.state().input.clone(), ..Scope::default() };
        let mut trace = Trace::new(document, scope, host.now_ms());
        let mut report = |event| _ = trace.take_in(document, event);
        let never = pin!(pending());
        self.walk(self.state().clone(), recall.clone(), (host, &stand_in), Stopping::Cancel(never), None, &mut report)
            .await;
        let (Forecast { repeats, moved, claimed }, lines) =
            (recall.past().forecast(document), stand_in.lines.into_inner());
        let is_kept = |line: &&Line| {
            line.entry.is_finished_call(document)
                && line.stamp.as_ref().is_some_and(|stamp| matches!(stamp.follows, Some(Follows::Keeps(_))))
        };
        let kept = lines.iter().filter(is_kept).count();
        let writes_in_doubt = [self.writes_in_doubt(), unanswered(&lines)].concat();
        let entries = Vec::from_iter(self.earlier.iter().cloned().chain(lines.into_iter().map(|line| line.entry)));
        let mut state = RunState::new(document, self.state().input.clone());
        // These entries are of this very workflow, so they name no step that it lacks.
        _ = catch_up(&mut state, document, &entries);
        Rehearsal { trace, kept, repeats, state, writes_in_doubt, entries, moved, claimed }
    }

    /// Has the new pass do as `choose` says about each of the rehearsal's repeats.
    #[must_use]
    pub fn deciding(mut self, rehearsal: &Rehearsal, choose: impl Fn(&Repeat) -> Again) -> Self {
        if let Some(pass) = &mut self.pass {
            (pass.moved, pass.claimed) = (rehearsal.moved.clone(), rehearsal.claimed.clone());
            rehearsal.repeats.iter().for_each(|repeat| pass.decide(repeat, choose(repeat)));
        }
        self
    }
}

/// The writes that were taken over in doubt, as opposed to those that were kept with their end.
fn unanswered(lines: &[Line]) -> Vec<CallId> {
    let mut open = IndexSet::new();
    for line in lines {
        match &line.entry {
            Entry::Sending { call } => _ = open.insert(call),
            Entry::Done { call, .. } | Entry::Failed { call, .. } => _ = open.swap_remove(call),
            _ => {}
        }
    }
    open.into_iter().cloned().collect()
}

struct StandIn<'s> {
    answer: &'s dyn Fn(&Question) -> Option<Decision>,
    lines: RefCell<Vec<Line>>,
}

impl Supervisor for StandIn<'_> {
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision> {
        async move { (self.answer)(&question).unwrap_or(Decision::Reject) }.boxed_local()
    }

    fn save<'a>(&'a self, _: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        async { Ok(()) }.boxed_local()
    }

    fn save_lines<'a>(&'a self, lines: &'a [Line]) -> LocalBoxFuture<'a, Result<(), String>> {
        self.lines.borrow_mut().extend_from_slice(lines);
        self.save(&[])
    }
}
