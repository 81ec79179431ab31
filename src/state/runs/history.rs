//! A workflow's past runs: keeping one, and showing one again.

use leptos::{prelude::*, task::spawn_local};
use planwire_run::debug::Trace;

use super::Runs;
use crate::state::{
    Panel,
    trace::{Legend, headline},
};
use crate::storage::history::PastRun;
use crate::storage::{StorageError, history};
use crate::vocabulary::Tone;

/// What the history keeps of a run that has ended.
pub fn entry(workflow_id: &str, trace: &Trace, legend: &Legend) -> (PastRun, String) {
    let ((state, headline), text) =
        (headline(trace, legend), serde_json::to_string(&trace.abridged()).unwrap_or_default());
    (
        PastRun {
            workflow_id: workflow_id.to_owned(),
            started_ms: trace.started_ms,
            state,
            headline,
            bytes: text.len(),
        },
        text,
    )
}

pub async fn read_past_run(workflow_id: &str, started_ms: u64) -> Result<Trace, StorageError> {
    let trace =
        history::read(workflow_id, started_ms).await?.and_then(|text| planwire_language::json::read_stored(&text).ok());
    trace.ok_or(StorageError::RunGone)
}

impl Runs {
    /// Shows the open workflow's run that began at this time, be it the latest or one from the history.
    pub fn show_trace(self, started_ms: u64) {
        let (editor, id) = (self.editor, self.editor.workflow_id.get_untracked());
        if untrack(|| self.with_bench(|bench| bench.latest.started_ms)) == Some(started_ms) {
            self.show_past(None);
            return editor.panel.set(Some(Panel::Run));
        }
        spawn_local(async move {
            match read_past_run(&id, started_ms).await {
                _ if *editor.workflow_id.read_untracked() != id => {}
                _ if untrack(|| self.is_running()) => self.open_history(),
                Ok(trace) => self.show_past(Some(trace)),
                Err(cause) => editor.notices.show(Tone::Info, cause),
            }
        });
    }
}
