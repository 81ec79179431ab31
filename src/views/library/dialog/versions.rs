//! A workflow's earlier versions, each of which can be restored.

use leptos::{html, prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::Shelf;
use crate::storage::{Record, StorageError, versions::Version, workflows};
use crate::ui::{Empty, Icon, Tone, counted, icons};
use crate::views::library::summary::summary;

#[component]
pub(super) fn Versions(shelf: Shelf, record: Record) -> impl IntoView {
    let library = shelf.library;
    let versions = RwSignal::new(None::<Vec<Version>>);
    let id = record.id.clone();
    spawn_local(async move {
        _ = library.autosave.save_now().await;
        match workflows::versions(&id).await {
            Ok(found) => _ = versions.try_set(Some(found)),
            Err(cause) => _ = shelf.problem.try_set(Some(cause.to_string())),
        }
    });
    let row = move |version: Version| {
        let time = String::from(
            js_sys::Date::new(&version.record.saved_ms.into()).to_locale_string("default", &JsValue::UNDEFINED),
        );
        let detail = format!("{} · {}", counted(version.record.steps, "step"), version.record.title);
        let done = format!("Restored the version of {time}. The one it replaced is among the earlier versions.");
        let restore = move |_| {
            let (version, done) = (version.clone(), done.clone());
            shelf.attempt(async move {
                library.restore(&version).await?;
                library.editor.notices.show(Tone::Success, done);
                shelf.close();
                Ok::<_, StorageError>(())
            });
        };
        view! {
            <li class="library-row">
                <div class="library-entry grow">
                    <strong>{time}</strong>
                    <span class="hint truncate">{detail}</span>
                </div>
                <button type="button" class="button small" on:click=restore>"Restore"</button>
            </li>
        }
    };
    let back = NodeRef::<html::Button>::new();
    back.on_load(|back| _ = back.focus());
    view! {
        <div class="row">
            <button node_ref=back type="button" class="button" on:click=move |_| shelf.versions_of.set(None)>
                <Icon icon=icons::LuArrowLeft />"Back"
            </button>
            <h3 class="grow truncate">{format!("Earlier versions of “{}”", record.title)}</h3>
        </div>
        <div class="library-scroll">
            <ul class="library-list" aria-label="Earlier versions">
                {move || versions.get().into_iter().flatten().map(row).collect_view()}
            </ul>
            <Show when=move || versions.read().as_ref().is_some_and(Vec::is_empty)>
                <Empty icon=icons::LuHistory title="No earlier versions yet">"They are kept by themselves as you edit."</Empty>
            </Show>
        </div>
        <p class="library-footer hint">{format!("Restoring keeps the current version ({}) in this list.", summary(&record))}</p>
    }
}
