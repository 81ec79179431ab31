//! Bringing back the results of an unfinished run after a reload, so that they can be read, pinned and reused.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_run::debug::{Plan, Scope, Trace, pins};
use planwire_run::{Outcome, Pass, StepState};

use super::bench::Bench;
use super::journal::Unfinished;
use super::{Runs, read_past_run};
use crate::browser::BrowserHost;
use crate::state::trace::Record;

impl Runs {
    /// The history has the run's requests and failures, but cuts its values. The journal has those whole.
    pub(super) async fn restore(self, id: &str, mut run: Unfinished) -> Option<()> {
        self.make_runnable(&mut run.document).await.ok()?;
        let is_latest_pass = run.saved.is_run_of(&run.document);
        let past = match run.starts.last().filter(|_| is_latest_pass) {
            Some(started_ms) => read_past_run(id, *started_ms).await.ok(),
            None => None,
        };
        // Parts that were run since were run on the workflow with its edits.
        let edited = (!is_latest_pass).then(|| {
            let (document, input) = (self.editor.content.get_untracked(), run.scope.input.clone());
            let given = pins(&document);
            let pinned = given.iter().map(|(step, _)| step.clone()).collect();
            Plan { document, given, scope: Scope { input, pinned, ..Scope::default() } }
        });
        let as_it_ran = Plan { document: run.document, given: Vec::new(), scope: run.scope };
        for plan in edited.into_iter().chain([as_it_ran]) {
            let pass = (!is_latest_pass).then(Pass::default);
            let Ok(rehearsal) = plan.rehearse(&BrowserHost, self.options(), run.saved.clone(), pass).await else {
                continue;
            };
            let secrets = untrack(|| self.offer())?.secrets;
            let mut latest = Record::new(plan.document, secrets, plan.scope);
            let (past, notes) = past.unzip();
            latest.legend.notes = notes.unwrap_or_default();
            latest.trace = merged(latest.trace, past, &rehearsal.trace, run.has_ended);
            let message_id = run.message.map(|message| message.id);
            let mut bench = Bench::default();
            (bench.latest, bench.is_journalled, bench.message_id) = (latest, true, message_id);
            bench.keep_results();
            // A run that has begun meanwhile is the later one.
            if !self.stops.read_untracked().contains_key(id) {
                self.benches.write().insert(id.to_owned(), bench);
                self.milestone.notify();
            }
            break;
        }
        Some(())
    }
}

fn merged(blank: Trace, past: Option<Trace>, rehearsed: &Trace, has_ended: bool) -> Trace {
    let mut trace = past.map_or(blank.clone(), |past| Trace { scope: blank.scope, ..past });
    for (id, step) in &mut trace.steps.0 {
        match rehearsed.step(id).filter(|kept| matches!(kept.state, StepState::Done(_))) {
            Some(kept) if step.state.has_ended() => Arc::make_mut(step).state = kept.state.clone(),
            Some(kept) => *step = kept.clone(),
            None if matches!(step.state, StepState::Done(_)) => *step = Arc::default(),
            None => {}
        }
    }
    let whole_end = rehearsed.end.clone().filter(|_| has_ended).map(|(outcome, _)| outcome);
    let (outcome, took_ms) = trace.end.take().unwrap_or((Outcome::Cancelled, 0));
    trace.end = Some((whole_end.unwrap_or(outcome), took_ms));
    trace
}
