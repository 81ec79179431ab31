//! Bringing back the results of an unfinished run after a reload, so that they can be read, pinned and reused.

use leptos::prelude::*;
use planwire_run::Pass;
use planwire_run::debug::{Aim, Plan, Results};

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
        let (past, notes) = match run.starts.last().filter(|_| is_latest_pass) {
            Some(started_ms) => read_past_run(id, *started_ms).await.ok().unzip(),
            None => (None, None),
        };
        let secrets = untrack(|| self.offer()).filter(|offer| offer.workflow_id == id)?.secrets;
        // Parts that were run since were run on the workflow with its edits.
        let edited =
            Plan::of(&self.editor.content.read_untracked(), Aim::Whole, run.scope.input.clone(), &Results::default());
        let as_it_ran = Plan { document: run.document, given: Vec::new(), scope: run.scope };
        for plan in edited.ok().filter(|_| !is_latest_pass).into_iter().chain([as_it_ran]) {
            let pass = (!is_latest_pass).then(Pass::default);
            let Ok(rehearsal) = plan.rehearse(&BrowserHost, self.options(), run.saved.clone(), pass).await else {
                continue;
            };
            let mut bench = Bench::default();
            (bench.is_journalled, bench.message_id) = (true, run.message.map(|message| message.id));
            bench.latest = Record::new(plan.document, secrets, plan.scope);
            bench.latest.legend.notes = notes.unwrap_or_default();
            rehearsal.fill_in(&mut bench.latest.trace, past, run.has_ended);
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
