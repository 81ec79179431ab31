//! Takes files dropped anywhere on the page, and says so while one is held over it.

use leptos::{ev, prelude::*};
use leptos_use_event_listener::use_event_listener;
use web_sys::DataTransfer;

use crate::browser::{comes_from, files_of};
use crate::state::library::{open_files, use_library};
use crate::state::use_knowledge;
use crate::ui::{Icon, icons};

#[component]
pub fn DropTarget() -> impl IntoView {
    let library = use_library();
    let (knowledge, is_held_over, is_knowledge) = (use_knowledge(), RwSignal::new(false), RwSignal::new(false));
    let is_for_knowledge = |event: &ev::DragEvent| comes_from(event, ".knowledge").is_some();
    let with_files = |event: &ev::DragEvent| -> Option<DataTransfer> {
        let transfer = event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))?;
        // Or the browser would leave the page to show the file.
        event.prevent_default();
        Some(transfer)
    };
    _ = use_event_listener(window(), ev::dragover, move |event| {
        is_held_over.set(with_files(&event).is_some());
        is_knowledge.set(is_for_knowledge(&event));
    });
    _ = use_event_listener(window(), ev::dragleave, move |event| {
        if event.related_target().is_none() {
            is_held_over.set(false);
        }
    });
    _ = use_event_listener(window(), ev::drop, move |event| {
        is_held_over.set(false);
        let files = files_of(with_files(&event).and_then(|transfer| transfer.files()));
        if is_for_knowledge(&event) && !files.is_empty() { knowledge.add(files) } else { open_files(library, files) }
    });
    view! {
        <Show when=move || is_held_over.get()>
            <div class="drop-target">
                <Icon icon=icons::LuFileUp />
                {move || match is_knowledge.get() {
                    true => "Drop to add to this workflow's knowledge",
                    false => "Drop to open a workflow, or to add an API's tools or knowledge",
                }}
            </div>
        </Show>
    }
}
