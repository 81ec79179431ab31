//! What the open workflow's steps keep between runs.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use serde_json::Value;

use crate::state::{use_editor, use_runs};
use crate::storage::state;
use crate::ui::{Icon, JsonTree, Tone, icons};

/// A section of the inspector, for as long as the open workflow has stored anything.
#[component]
pub fn StoredState() -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    let (held, is_running) = (RwSignal::new(None::<Arc<Value>>), Memo::new(move |_| runs.is_running()));
    let look = move |id: String| async move {
        // Storage that is switched off holds nothing, and the library reports it.
        let found = state::read_all(&id).await.ok().filter(|found| !found.is_empty());
        if *editor.workflow_id.read_untracked() == id {
            held.try_set(found.map(|found| Arc::new(found.into())));
        }
    };
    Effect::new(move || {
        // A memo that is only tracked, and never read, does not run.
        _ = is_running.get();
        spawn_local(look(editor.workflow_id.get()));
    });
    let clear = move |_| {
        let id = editor.workflow_id.get_untracked();
        if window().confirm_with_message("Clear this workflow's stored state? This cannot be undone.") == Ok(true) {
            spawn_local(async move {
                match state::clear(&id).await {
                    Ok(()) => editor.notices.show(Tone::Success, "Cleared. The next run starts from the defaults."),
                    Err(cause) => editor.notices.show(Tone::Danger, cause),
                }
                look(id).await;
            });
        }
    };
    let section = move |value| {
        view! {
            <section class="inspector-section" aria-label="Stored state">
                <h2 class="section-title">"Stored state"</h2>
                <p class="muted">"Kept in this browser for the next run. Of all exports, only a library file holds it."</p>
                <JsonTree value />
                <button type="button" class="button" disabled=move || is_running.get() on:click=clear>
                    <Icon icon=icons::LuTrash2 />
                    "Clear stored state"
                </button>
            </section>
        }
    };
    move || held.get().map(section)
}
