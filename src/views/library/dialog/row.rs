//! One workflow in the library's list, or in its bin.

use leptos::{ev, html, prelude::*};

use super::Shelf;
use crate::state::publishing::use_publishing;
use crate::storage::{Record, workflows};
use crate::ui::{IconButton, icons, once};
use crate::views::library::summary::summary;
use crate::views::publish::standing_tag;

/// Nothing for a workflow that the server does not run.
fn server_tag(id: String) -> AnyView {
    let publishing = use_publishing();
    let standing = Memo::new(move |_| publishing.standing_of(&id));
    (move || standing.get().map(standing_tag)).into_any()
}

#[component]
pub(super) fn Row(shelf: Shelf, record: Memo<Record>) -> impl IntoView {
    let library = shelf.library;
    let is_renaming = RwSignal::new(false);
    let opener = NodeRef::<html::Button>::new();
    let id = move || record.read_untracked().id.clone();
    let open = move |_| {
        let id = id();
        shelf.attempt(async move { library.open_stored(id).await.map(|()| shelf.close()) });
    };
    let duplicate = move |_| {
        let id = id();
        shelf.attempt(async move { library.duplicate(&id).await });
    };
    // The second click of a double click would land on the row that has moved up.
    let delete = once(move || {
        let deleting = library.delete(record.get_untracked());
        shelf.attempt(async move { deleting.await.map(|deletion| _ = shelf.last_deletion.try_set(Some(deletion))) });
    });
    let end_renaming = move |name: Option<String>| {
        // Taking the field away blurs it, which would end the renaming once more.
        if is_renaming.try_get_untracked() != Some(true) {
            return;
        }
        is_renaming.set(false);
        if let Some(name) = name.filter(|name| *name != record.read_untracked().title) {
            let id = id();
            shelf.attempt(async move { library.rename(&id, name.trim()).await });
        }
    };
    let name_field = move || {
        let field = NodeRef::<html::Input>::new();
        field.on_load(|field| {
            _ = field.focus();
            field.select();
        });
        let on_key = move |event: ev::KeyboardEvent| {
            if matches!(event.key().as_str(), "Enter" | "Escape") && !event.is_composing() {
                // Or Escape would close the dialog too, and Enter press the button that gets the focus.
                event.prevent_default();
                end_renaming((event.key() == "Enter").then(|| event_target_value(&event)));
                request_animation_frame(move || _ = opener.try_get_untracked().flatten().map(|opener| opener.focus()));
            }
        };
        view! {
            <input
                node_ref=field
                aria-label="New name"
                value=record.get_untracked().title
                on:keydown=on_key
                on:blur=move |event| end_renaming(Some(event_target_value(&event)))
            />
        }
    };
    view! {
        <li class="library-row">
            {move || is_renaming.get().then(name_field)}
            <button node_ref=opener type="button" class="library-entry grow" hidden=is_renaming on:click=open>
                <span class="row">
                    <strong class="truncate">{move || record.get().title}</strong>
                    <span class="tag info" hidden=move || record.read().id != *library.editor.workflow_id.read()>"Open"</span>
                    {server_tag(id())}
                </span>
                <span class="hint">{move || summary(&record.read())}</span>
            </button>
            <IconButton icon=icons::LuPencil label="Rename" on_click=move |_| is_renaming.set(true) />
            <IconButton icon=icons::LuCopy label="Duplicate" on_click=duplicate />
            <IconButton icon=icons::LuHistory label="Earlier versions" on_click=move |_| shelf.versions_of.set(Some(record.get())) />
            <IconButton icon=icons::LuTrash2 label="Delete" on_click=delete />
        </li>
    }
}

#[component]
pub(super) fn DeletedRow(shelf: Shelf, record: Record) -> impl IntoView {
    let id = StoredValue::new(record.id.clone());
    let is_asking = RwSignal::new(false);
    let take = move || {
        shelf.last_deletion.set(None);
        id.get_value()
    };
    let put_back = move |_| {
        let id = take();
        shelf.attempt(async move { workflows::set_deleted(&id, None).await });
    };
    let erase = move |event: ev::MouseEvent| {
        if is_asking.get_untracked() && event.detail() <= 1 {
            let id = take();
            shelf.attempt(async move { workflows::erase(&id).await });
        } else {
            is_asking.set(true);
        }
    };
    view! {
        <li class="library-row">
            <div class="library-entry grow">
                <span class="row"><strong class="truncate">{record.title.clone()}</strong>{server_tag(record.id.clone())}</span>
                <span class="hint">{summary(&record)}</span>
            </div>
            <button type="button" class="button small" on:click=put_back>"Put back"</button>
            <button type="button" class="button small danger" on:click=erase on:blur=move |_| _ = is_asking.try_set(false)>
                {move || if is_asking.get() { "Erase for good?" } else { "Erase" }}
            </button>
        </li>
    }
}
