//! The dialog that lists a workflow's past runs.

use leptos::{prelude::*, task::spawn_local};

use crate::state::runs::{read_past_run, use_runs};
use crate::state::use_editor;
use crate::storage::history::{MOST_PER_WORKFLOW, PastRun};
use crate::storage::{StorageError, history};
use crate::ui::{Callout, Dialog, Empty, Tone, headline_view, icons, local_time, problem_callout};

#[component]
pub fn HistoryDialog() -> impl IntoView {
    let (runs, id) = (use_runs(), StoredValue::new(use_editor().workflow_id.get_untracked()));
    let (listed, problem) = (RwSignal::new(None::<Vec<PastRun>>), RwSignal::new(None));
    let fail = move |cause: StorageError| _ = problem.try_set(Some(cause.to_string()));
    let cleared = RwSignal::new(Vec::new());
    let list = move || async move {
        let Some(id) = id.try_get_value() else { return };
        _ = history::list(&id).await.map(|found| listed.try_set(Some(found))).map_err(fail);
    };
    spawn_local(list());
    let clear = move |_| {
        let id = id.get_value();
        spawn_local(async move {
            if let Ok(removed) = history::clear(&id).await.map_err(fail) {
                cleared.try_update(|cleared| cleared.extend(removed));
                runs.show_past(None);
            }
            list().await;
        });
    };
    let undo = move |_| {
        let removed = std::mem::take(&mut *cleared.write());
        spawn_local(async move {
            _ = history::put_back(removed).await.map_err(fail);
            list().await;
        });
    };
    let row = move |run: PastRun| {
        let (words, when) = (headline_view(run.state, run.headline.clone()), local_time(run.started_ms));
        let open = move |_| {
            let run = run.clone();
            spawn_local(async move {
                if read_past_run(&run.workflow_id, run.started_ms)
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
                    <button type="button" class="button danger" on:click=clear>"Clear history"</button>
                </div>
            }.into_any(),
        })
    };
    view! {
        <Dialog title="Run history" wide=true on_close=move |()| runs.shows_history.set(false)>
            {problem_callout(problem)}
            <Show when=move || !cleared.read().is_empty()>
                <Callout tone=Tone::Info>
                    <div class="row">
                        <span class="grow" role="status">"Cleared the history."</span>
                        <button type="button" class="button small" on:click=undo>"Undo"</button>
                    </div>
                </Callout>
            </Show>
            {content}
        </Dialog>
    }
}
