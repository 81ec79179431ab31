//! The header's workflow menu, name and save state.

use leptos::{ev, prelude::*, task::spawn_local};

use super::{dialog::LibraryDialog, gallery::GalleryDialog};
use super::{left_out::ExportDialog, share::ShareDialog, summary::summary};
use crate::browser::take_chosen_files;
use crate::state::library::{SaveState, Shown, naming, open_files, title, use_library};
use crate::state::{use_editor, use_secrets};
use crate::storage::{Record, workflows};
use crate::ui::{Icon, Menu, MenuItem, Tone, icons};
use crate::views::unapplied::UnappliedStatus;

const MOST_RECENT: usize = 5;

#[component]
pub fn WorkflowBar() -> impl IntoView {
    let (library, secrets) = (use_library(), use_secrets());
    let on_picked = move |event: ev::Event| open_files(library, take_chosen_files(&event));
    view! {
        <Menu icon=icons::LuMenu label="Workflows">
            <MenuItem icon=icons::LuFilePlus on_click=move |_| library.open_empty()>"New workflow"</MenuItem>
            <MenuItem icon=icons::LuFolderOpen on_click=move |_| library.pick_files()>
                "Open file…"
            </MenuItem>
            <MenuItem icon=icons::LuDownload on_click=move |_| library.export()>"Export"</MenuItem>
            <hr />
            <MenuItem icon=icons::LuLibrary on_click=move |_| library.show_dialog()>"Library…"</MenuItem>
            <MenuItem icon=icons::LuBookOpen on_click=move |_| library.dialog.set(Some(Shown::Examples))>"Examples…"</MenuItem>
            <MenuItem icon=icons::LuKeyRound on_click=move |_| secrets.shows_dialog.set(true)>"Secrets…"</MenuItem>
            <MenuItem icon=icons::LuCable on_click=move |_| secrets.connections.shows_dialog.set(true)>"Connections…"</MenuItem>
            <SavedList />
        </Menu>
        <input node_ref=library.file_picker type="file" multiple hidden on:change=on_picked />
        <Name />
        <SaveStatus />
        <UnappliedStatus />
        {move || library.dialog.get().map(|shown| match shown {
            Shown::Library => view! { <LibraryDialog /> }.into_any(),
            Shown::Examples => view! { <GalleryDialog /> }.into_any(),
            Shown::Export(parcel) => view! { <ExportDialog parcel /> }.into_any(),
            Shown::Share(parcel) => view! { <ShareDialog parcel /> }.into_any(),
        })}
    }
}

#[component]
fn SavedList() -> impl IntoView {
    let library = use_library();
    let records = RwSignal::new(Vec::new());
    Effect::new(move || {
        library.autosave.state.track();
        library.changed.track();
        spawn_local(async move {
            _ = records.try_set(workflows::list().await.into_iter().flatten().take(MOST_RECENT).collect())
        });
    });
    let open = move |id: String| async move {
        if let Err(error) = library.open_stored(id).await {
            library.editor.notices.show(Tone::Danger, error);
        }
    };
    let row = move |record: Record| {
        let is_open = library.is_open(&record.id);
        let detail = summary(&record);
        let id = record.id;
        view! {
            <MenuItem
                icon=if is_open { icons::LuCheck } else { icons::LuFile }
                attr:aria-current=is_open.then_some("true")
                on_click=move |_| spawn_local(open(id.clone()))
            >
                <span class="saved-title truncate">{record.title}</span>
                <span class="hint saved-detail">{detail}</span>
            </MenuItem>
        }
    };
    view! {
        <Show when=move || !records.read().is_empty()>
            <hr />
            <h2 class="section-title menu-title">"Recent"</h2>
            <div role="group" aria-label="Saved workflows">
                <For each=move || records.get() key=|record| (record.id.clone(), record.revision.serial) children=row />
            </div>
        </Show>
    }
}

#[component]
fn Name() -> impl IntoView {
    let editor = use_editor();
    let shown_title = Memo::new(move |_| title(&editor.content.read()).to_owned());
    Effect::new(move || document().set_title(&format!("{} · Planwire", shown_title.read())));
    let rename = move |event: ev::Event| {
        _ = editor.try_apply(naming(&event_target_value(&event)), Some("workflow name"));
    };
    let leave = move |event: ev::KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | "Escape") && !event.is_composing() {
            _ = event_target::<web_sys::HtmlElement>(&event).blur();
        }
    };
    view! {
        <input
            data-name
            class="workflow-name"
            aria-label="Workflow name"
            spellcheck="false"
            placeholder=shown_title
            prop:value=move || editor.content.read().name().unwrap_or_default().to_owned()
            on:input=rename
            on:keydown=leave
            on:blur=move |_| editor.close_group()
        />
    }
}

#[component]
fn SaveStatus() -> impl IntoView {
    let (state, unapplied) = (use_library().autosave.state, use_editor().unapplied);
    let has_unapplied = Memo::new(move |_| !unapplied.waiting().is_empty());
    move || {
        let (icon, text, has_failed) = match state.get() {
            SaveState::Untouched => return None,
            SaveState::Saving | SaveState::Saved if has_unapplied.get() => return None,
            SaveState::Saving => (icons::LuEllipsis, "Saving", false),
            SaveState::Saved => (icons::LuCheck, "Saved", false),
            SaveState::Failed(_) => (icons::LuCircleAlert, "Not saved", true),
        };
        Some(view! {
            <span class="save-state" class:danger=has_failed title="Workflows are saved in this browser only">
                <Icon icon />
                <span class="save-state-text">{text}</span>
            </span>
        })
    }
}
