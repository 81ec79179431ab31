//! What a workflow's file or link leaves out, with the offer to include it.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use planwire_document::Document;
use planwire_value::{limits::MAX_BYTES, schema::some_of};

use super::summary::listed;
use crate::state::library::{Parcel, download_whole, use_library};
use crate::ui::{Dialog, Icon, Prose, Tone, callout, counted, icons, named};

/// A parcel, and what the user has chosen to put into it.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    parcel: StoredValue<Arc<Parcel>>,
    with_tools: RwSignal<bool>,
    with_files: RwSignal<bool>,
    pub document: Memo<Document>,
    /// Whether no Planwire would open it.
    pub is_too_large: Memo<bool>,
}

impl Packing {
    pub fn new(parcel: Arc<Parcel>) -> Self {
        let (parcel, with_tools, with_files) = (StoredValue::new(parcel), RwSignal::new(false), RwSignal::new(false));
        let document = Memo::new(move |_| parcel.read_value().packed(with_tools.get(), with_files.get()));
        let is_too_large = Memo::new(move |_| with_files.get() && document.read().to_pretty().len() > MAX_BYTES);
        Self { parcel, with_tools, with_files, document, is_too_large }
    }
}

#[component]
pub(super) fn ExportDialog(parcel: Arc<Parcel>) -> impl IntoView {
    let (library, packing) = (use_library(), Packing::new(parcel));
    let download = move |_| {
        download_whole(&packing.document.read_untracked());
        library.dialog.set(None);
    };
    view! {
        <Dialog title="Export this workflow" on_close=move |()| library.dialog.set(None)>
            <p class="muted">"The file holds the steps and the tools that they call. Your model key and secrets stay in this browser."</p>
            <LeftOut packing />
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| library.dialog.set(None)>"Cancel"</button>
                <button type="button" class="button primary" disabled=packing.is_too_large on:click=download>
                    <Icon icon=icons::LuDownload />"Download file"
                </button>
            </div>
        </Dialog>
    }
}

#[component]
pub(super) fn LeftOut(packing: Packing) -> impl IntoView {
    let (library, parcel) = (use_library(), packing.parcel.get_value());
    let choice = |is_chosen: RwSignal<bool>, label: String, names: String| {
        view! {
            <label class="left-out-choice">
                <input type="checkbox" bind:checked=is_chosen />
                <span>{label}<span class="hint"><Prose text=names /></span></span>
            </label>
        }
        .into_any()
    };
    let mut parts = Vec::new();
    if !parcel.tools.is_empty() {
        let label = format!("Include {} that no step calls", counted(parcel.tools.len(), "tool"));
        parts.push(choice(packing.with_tools, label, named(&parcel.tools)));
    }
    if !parcel.files.is_empty() {
        let label = format!("Include {}", counted(parcel.files.len(), "knowledge file"));
        let names = some_of(parcel.files.iter().map(|file| format!("`{}`", file.name())));
        parts.push(choice(
            packing.with_files,
            label,
            format!("{names}. Whoever gets the workflow can read all of it."),
        ));
    }
    let tally = &parcel.tally;
    let rest = listed(&[
        (tally.stored_values, "stored value"),
        (tally.sessions, "chat session"),
        (tally.unapplied_texts, "unapplied text"),
    ]);
    let download_all = move |_| {
        library.dialog.set(None);
        spawn_local(async move {
            _ = library.export_open().await.map_err(|cause| library.editor.notices.show(Tone::Danger, cause));
        });
    };
    parts.extend(rest.map(|rest| {
        view! {
            <div class="row">
                <p class="grow">
                    {rest}
                    <span class="hint">"Only a library file holds these. It also has the tools, knowledge, versions and past runs."</span>
                </p>
                <button type="button" class="button small" on:click=download_all>"Download everything"</button>
            </div>
        }
        .into_any()
    }));
    let unknown = parcel.unknown.as_ref().map(|cause| format!("Any knowledge files and stored state. {cause}"));
    parts.extend(unknown.map(|text| view! { <p><Prose text /></p> }.into_any()));
    let too_large =
        "With its knowledge, the workflow is over the limit of 32 MB. Export all, in the library, takes more.";
    (!parts.is_empty()).then(|| {
        view! {
            <section class="left-out stack" aria-label="Left out">
                <h3 class="section-title">"Left out, unless you include it"</h3>
                {parts}
                {move || packing.is_too_large.get().then(|| callout(Tone::Danger, too_large.to_owned()))}
            </section>
        }
    })
}
