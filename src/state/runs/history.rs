//! A workflow's past runs: keeping one, and showing one again.

use leptos::{prelude::*, task::spawn_local};
use planwire_language::json::read_stored;
use planwire_run::debug::{Notes, Trace};
use serde::{Deserialize, Serialize};

use super::Runs;
use crate::state::{
    Panel,
    trace::{Legend, headline},
};
use crate::storage::history::PastRun;
use crate::storage::{StorageError, history};
use crate::vocabulary::Tone;

/// A run as it is stored: its trace, with one more key.
#[derive(Serialize)]
struct Stored {
    #[serde(flatten)]
    trace: Trace,
    notes: Notes,
}

/// That key is read apart, as `flatten` cannot read the trace's numbered items back. The first histories lack it.
#[derive(Deserialize)]
struct StoredNotes {
    #[serde(default)]
    notes: Notes,
}

/// What the history keeps of a run that has ended.
pub fn entry(workflow_id: &str, trace: &Trace, legend: &Legend) -> (PastRun, String) {
    let ((state, headline), trace_kept) = (headline(trace, legend), trace.abridged());
    let stored = Stored { notes: legend.notes.abridged(&trace_kept), trace: trace_kept };
    let text = serde_json::to_string(&stored).unwrap_or_default();
    (
        PastRun {
            workflow_id: workflow_id.to_owned(),
            started_ms: trace.started_ms,
            state,
            headline,
            bytes: text.len(),
            is_foreign: false,
            has_journal: false,
        },
        text,
    )
}

pub async fn read_past_run(workflow_id: &str, started_ms: u64) -> Result<(Trace, Notes), StorageError> {
    let read = |text: String| Some((read_stored(&text).ok()?, read_stored::<StoredNotes>(&text).ok()?.notes));
    history::read(workflow_id, started_ms).await?.and_then(read).ok_or(StorageError::RunGone)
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
