//! The library dialog: every workflow that this browser holds, and what can be done with each.

mod row;
mod versions;

use leptos::{prelude::*, task::spawn_local};
use planwire_api::Standing;

use crate::state::library::{Deletion, Library, use_library};
use crate::state::publishing::use_publishing;
use crate::storage::{DAYS_IN_BIN, Record, persistence, workflows};
use crate::ui::{Callout, Dialog, Empty, Icon, Tone, icons, once, problem_callout};

/// What the parts of the dialog share. The page's notices cannot be reached behind it, so it has its own.
#[derive(Clone, Copy)]
struct Shelf {
    library: Library,
    problem: RwSignal<Option<String>>,
    last_deletion: RwSignal<Option<Deletion>>,
    /// The workflow whose versions are shown in place of the list.
    versions_of: RwSignal<Option<Record>>,
}

impl Shelf {
    /// Carries out `action`, and shows its failure or its effect.
    fn attempt<E: ToString>(self, action: impl Future<Output = Result<(), E>> + 'static) {
        spawn_local(async move {
            let problem = action.await.err().map(|cause| cause.to_string());
            // The dialog may have been closed meanwhile.
            if let Some(Some(unshown)) = self.problem.try_set(problem) {
                self.library.editor.notices.show(Tone::Danger, unshown);
            }
            self.library.changed.notify();
        });
    }

    fn close(self) {
        self.library.dialog.set(None);
    }
}

#[component]
pub fn LibraryDialog() -> impl IntoView {
    let shelf = Shelf {
        library: use_library(),
        problem: RwSignal::default(),
        last_deletion: RwSignal::default(),
        versions_of: RwSignal::default(),
    };
    view! {
        <Dialog title="Library" wide=true on_close=move |()| shelf.close()>
            <div class="library stack">
                {problem_callout(shelf.problem)}
                {move || match shelf.versions_of.get() {
                    Some(record) => view! { <versions::Versions shelf record /> }.into_any(),
                    None => view! { <Workflows shelf /> }.into_any(),
                }}
            </div>
        </Dialog>
    }
}

#[component]
fn Workflows(shelf: Shelf) -> impl IntoView {
    let library = shelf.library;
    let (query, records) = (RwSignal::new(String::new()), RwSignal::new(None::<Vec<Record>>));
    Effect::new(move || {
        library.changed.track();
        library.autosave.state.track();
        spawn_local(async move {
            match workflows::list_with_deleted().await {
                Ok(found) => _ = records.try_set(Some(found)),
                Err(cause) => _ = shelf.problem.try_set(Some(cause.to_string())),
            }
        });
    });
    let matching = move |is_deleted: bool| {
        Memo::new(move |_| {
            let query = query.read().to_lowercase();
            let is_wanted = |record: &Record| {
                let title = record.title.to_lowercase();
                record.deleted_ms.is_some() == is_deleted && query.split_whitespace().all(|word| title.contains(word))
            };
            records.get().into_iter().flatten().filter(is_wanted).collect::<Vec<_>>()
        })
    };
    let (kept, deleted) = (matching(false), matching(true));
    let nothing = move || {
        let (title, advice) = match query.read().trim() {
            "" => ("No workflows yet", "A workflow is saved here as soon as you edit it."),
            _ => ("No workflow has that name", "Try fewer words."),
        };
        let is_empty = records.read().is_some() && kept.read().is_empty();
        is_empty.then(|| view! { <Empty icon=icons::LuLibrary title>{advice}</Empty> })
    };
    let start_new = move |_| {
        library.open_empty();
        shelf.close();
    };
    let search = NodeRef::<leptos::html::Input>::new();
    search.on_load(|search| _ = search.focus());
    view! {
        <div class="row">
            <input node_ref=search type="search" aria-label="Search workflows" placeholder="Search by name" bind:value=query />
            <button type="button" class="button primary" on:click=start_new><Icon icon=icons::LuPlus />"New"</button>
        </div>
        <UndoOffer shelf />
        <div class="library-scroll">
            <ul aria-label="Saved workflows" class="library-list">
                <For each=move || kept.get() key=|record| record.id.clone() let:first>
                    <row::Row shelf record=Memo::new(move |_| {
                        kept.read().iter().find(|record| record.id == first.id).unwrap_or(&first).clone()
                    }) />
                </For>
            </ul>
            {nothing}
            <details class="library-bin" hidden=move || deleted.read().is_empty()>
                <summary class="section-title">
                    {move || format!("Deleted in the last {DAYS_IN_BIN} days ({})", deleted.read().len())}
                </summary>
                <ul aria-label="Deleted workflows" class="library-list">
                    <For each=move || deleted.get() key=|record| record.id.clone() let:record>
                        <row::DeletedRow shelf record />
                    </For>
                </ul>
            </details>
        </div>
        <Footer shelf />
    }
}

#[component]
fn UndoOffer(shelf: Shelf) -> impl IntoView {
    move || {
        let deletion = shelf.last_deletion.get()?;
        let text = format!("Deleted “{}”.", deletion.record.title);
        // The button that had the focus has gone with its row.
        let button = NodeRef::<leptos::html::Button>::new();
        button.on_load(|button| _ = button.focus());
        let on_server = left_on_server(shelf, deletion.record.id.clone(), button);
        let undo = move |_| {
            shelf.attempt(shelf.library.undo(deletion.clone()));
            shelf.last_deletion.set(None);
        };
        Some(view! {
            <Callout tone=Tone::Info>
                <div class="row">
                    <span class="grow truncate" role="status">{text}</span>
                    <button node_ref=button type="button" class="button small" on:click=undo>"Undo"</button>
                </div>
            </Callout>
            {on_server}
        })
    }
}

/// Deleting leaves the server as it is, so this offers the rest. `undo` takes the focus once the offer has gone.
fn left_on_server(shelf: Shelf, id: String, undo: NodeRef<leptos::html::Button>) -> AnyView {
    let (publishing, id) = (use_publishing(), StoredValue::new(id));
    let standing = Memo::new(move |_| publishing.standing_of(&id.read_value()));
    let unpublish = move || {
        let id = id.get_value();
        _ = undo.get_untracked().map(|undo| undo.focus());
        shelf.attempt(async move { publishing.set_standing(&id, Standing::Unpublished).await });
    };
    let offer = move || {
        let text = match standing.get()? {
            Standing::Live => "It is still live on the server, where its triggers go on starting runs.",
            _ => "It is still on the server, paused, and keeps its addresses.",
        };
        Some(view! {
            <Callout tone=Tone::Warning>
                <div class="row">
                    <span class="grow" role="alert">{text}</span>
                    <button type="button" class="button small danger" on:click=once(unpublish)>"Unpublish"</button>
                </div>
            </Callout>
        })
    };
    offer.into_any()
}

#[component]
fn Footer(shelf: Shelf) -> impl IntoView {
    let safety = RwSignal::new("");
    spawn_local(async move {
        safety.try_set(if persistence::is_granted().await {
            "Saved in this browser only, until you clear its site data."
        } else {
            "Saved in this browser only, which may clear them when space runs low. Export a copy."
        });
    });
    view! {
        <div class="library-footer row">
            <p class="hint grow">{safety}</p>
            <button type="button" class="button" on:click=move |_| { shelf.close(); shelf.library.pick_files() }>
                <Icon icon=icons::LuFolderOpen />"Import…"
            </button>
            <button type="button" class="button" on:click=move |_| shelf.attempt(shelf.library.export_all())>
                <Icon icon=icons::LuDownload />"Export all"
            </button>
        </div>
    }
}
