//! The way from a server's run to its workflow, to mend that.

use leptos::{prelude::*, task::spawn_local};
use planwire_api::{RunRow, Workflow};

use crate::state::monitor::{Place, use_monitor};
use crate::state::publishing::use_publishing;
use crate::state::use_library;
use crate::storage::workflows;
use crate::ui::{Icon, Tone, icons, once};

/// Leads to the user's draft, or else to a copy of the current version.
#[component]
pub fn WayToWorkflow(row: Memo<RunRow>, workflow: Memo<Option<Workflow>>) -> impl IntoView {
    let (publishing, library, monitor) = (use_publishing(), use_library(), use_monitor());
    let (id, is_in_library) = (row.read_untracked().workflow_id.clone(), RwSignal::new(None));
    spawn_local(async move {
        is_in_library.try_set(Some(library.is_open(&id) || matches!(workflows::read(&id).await, Ok(Some(_)))));
    });
    let open = move || {
        let Some(workflow) = workflow.get_untracked() else { return };
        let (editor, step) = (library.editor, row.read_untracked().step.clone());
        let advice = match (workflow.is_from_file, is_in_library.get_untracked()) {
            (true, _) => Some(
                "This is a copy. To change the server's workflow, export it over its file, and restart the server.",
            ),
            (_, Some(false)) => Some("This is a copy of the published workflow. Publish it to make the next version."),
            _ => None,
        };
        spawn_local(async move {
            if let Err(cause) = publishing.open_to_edit(&workflow).await {
                return editor.notices.show(Tone::Danger, cause);
            }
            monitor.go(Place::Editor);
            advice.into_iter().for_each(|text| editor.notices.show(Tone::Info, text));
            if let Some(step) = step.filter(|step| editor.content.read_untracked().step(step).is_some()) {
                editor.go_along(Vec::new());
                editor.select(&step);
            }
        });
    };
    move || {
        let label = if is_in_library.get()? { "Open the workflow" } else { "Open a copy of the workflow" };
        Some(view! {
            <button type="button" class="button" aria-label=label title=label disabled=move || workflow.read().is_none() on:click=once(open)>
                <Icon icon=icons::LuPencil /><span class="wide-only">{label}</span>
            </button>
        })
    }
}
