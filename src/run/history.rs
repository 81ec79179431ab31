//! A workflow's past runs: keeping one, and the dialog that lists them.

use leptos::{prelude::*, task::spawn_local};
use planwire_engine::debug::Trace;

use super::{
    badge::headline,
    panel::headline_view,
    runs::{Runs, use_runs},
    step_call::callout,
};
use crate::{
    editor::{Panel, use_editor},
    storage::{
        StorageError,
        history::{self, MOST_PER_WORKFLOW, PastRun},
    },
    ui::{Dialog, Empty},
    vocabulary::{Tone, icons, local_time},
};

/// What the history keeps of a run that has ended.
pub fn entry(workflow_id: &str, trace: &Trace) -> (PastRun, String) {
    let ((state, headline), text) = (headline(trace), serde_json::to_string(&trace.abridged()).unwrap_or_default());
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

async fn read(workflow_id: &str, started_ms: u64) -> Result<Trace, StorageError> {
    let trace = history::read(workflow_id, started_ms).await?.and_then(|text| serde_json::from_str(&text).ok());
    trace.ok_or_else(|| StorageError("That run is no longer in the history.".to_owned()))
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
            match read(&id, started_ms).await {
                _ if *editor.workflow_id.read_untracked() != id => {}
                _ if untrack(|| self.is_running()) => self.open_history(),
                Ok(trace) => self.show_past(Some(trace)),
                Err(StorageError(cause)) => editor.notices.show(Tone::Info, cause),
            }
        });
    }
}

#[component]
pub fn HistoryDialog() -> impl IntoView {
    let (runs, id) = (use_runs(), StoredValue::new(use_editor().workflow_id.get_untracked()));
    let (listed, problem) = (RwSignal::new(None::<Vec<PastRun>>), RwSignal::new(None));
    let fail = move |StorageError(cause)| _ = problem.try_set(Some(cause));
    let load = move |clears: bool| {
        let id = id.get_value();
        spawn_local(async move {
            if clears && history::clear(&id).await.map_err(fail).is_ok() {
                runs.show_past(None);
            }
            _ = history::list(&id).await.map(|found| listed.try_set(Some(found))).map_err(fail);
        });
    };
    load(false);
    let row = move |run: PastRun| {
        let (words, when) = (headline_view(run.state, run.headline.clone()), local_time(run.started_ms));
        let open = move |_| {
            let run = run.clone();
            spawn_local(async move {
                if read(&run.workflow_id, run.started_ms)
                    .await
                    .map(|trace| runs.show_past(Some(trace)))
                    .map_err(fail)
                    .is_ok()
                {
                    runs.shows_history.set(false);
                }
            });
        };
        view! {
            <li><button type="button" class="run-row past-run" on:click=open>{words}<span class="muted small">{when}</span></button></li>
        }
    };
    let content = move || {
        let found = listed.get()?;
        Some(match found.is_empty() {
            true => view! { <Empty icon=icons::LuHistory title="No past runs">"Each run of this workflow is kept here once it ends."</Empty> }.into_any(),
            false => view! {
                <ul class="past-runs" aria-label="Past runs">{found.into_iter().map(row).collect_view()}</ul>
                <div class="row">
                    <p class="hint grow">{format!("This browser keeps the last {MOST_PER_WORKFLOW} runs, and gives them up when it is short of room.")}</p>
                    <button type="button" class="button danger" on:click=move |_| load(true)>"Clear history"</button>
                </div>
            }.into_any(),
        })
    };
    view! {
        <Dialog title="Run history" wide=true on_close=move |()| runs.shows_history.set(false)>
            {move || problem.get().map(|text| callout(Tone::Danger, text))}
            {content}
        </Dialog>
    }
}
