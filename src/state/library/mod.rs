//! Which workflow is open: the one to start with, a stored one, or a new one. Below are the ways that they come and go.

mod aside;
mod autosave;
mod backup;
pub mod examples;
mod export;
mod import;
mod manage;
mod parcel;
mod title;

use std::sync::Arc;

use leptos::{ev, html, prelude::*, task::spawn_local};
use leptos_use_event_listener::use_event_listener;
use planwire_document::Document;
use planwire_import::load::load;

pub use self::autosave::SaveState;
use self::autosave::{Autosave, Tracked, announce_copy};
pub use self::backup::Report;
pub use self::export::download_whole;
pub use self::import::open_files;
pub use self::manage::Deletion;
pub use self::parcel::Parcel;
pub use self::title::{naming, title};
use super::panels::{Panels, use_panels};
use super::{
    Appearance, Connection, Editor, Knowledge, SecretStore, use_appearance, use_editor, use_knowledge, use_secrets,
};
use crate::storage::{Record, StorageError, archive::Tally, tab, unique_id, workflows};
use crate::vocabulary::Tone;

#[derive(Clone)]
pub enum Shown {
    Library,
    Examples,
    Export(Arc<Parcel>),
    Share(Arc<Parcel>),
}

#[derive(Clone, Copy)]
pub struct Library {
    pub editor: Editor,
    pub autosave: Autosave,
    pub dialog: RwSignal<Option<Shown>>,
    /// Tells lists of stored workflows to read them again.
    pub changed: Trigger,
    pub file_picker: NodeRef<html::Input>,
    /// What came of the last library file, until that is dismissed.
    pub restored: RwSignal<Option<Report>>,
    pub connection: Connection,
    pub secrets: SecretStore,
    appearance: Appearance,
    panels: Panels,
    knowledge: Knowledge,
}

/// Opens the first workflow, and starts saving.
pub fn provide() {
    let library = Library::new(use_editor());
    provide_context(library);
    import::listen(library);
    spawn_local(library.start());
}

pub fn use_library() -> Library {
    expect_context()
}

impl Library {
    pub fn new(editor: Editor) -> Self {
        let library = Self {
            editor,
            autosave: Autosave::new(editor),
            dialog: RwSignal::default(),
            changed: Trigger::new(),
            file_picker: NodeRef::new(),
            restored: RwSignal::default(),
            connection: expect_context(),
            secrets: use_secrets(),
            appearance: use_appearance(),
            panels: use_panels(),
            knowledge: use_knowledge(),
        };
        // Files are kept under the workflow's id, which a reload would lose unless the workflow is stored.
        Effect::new(move || {
            let has_files = !library.knowledge.shown.read().holdings.files.is_empty();
            if has_files && library.autosave.state.get_untracked() == SaveState::Untouched {
                library.autosave.save_again();
            }
        });
        _ = use_event_listener(window(), ev::focus, move |_| spawn_local(library.catch_up()));
        library
    }

    /// Finishes the saves that closing tabs left behind. Then, unless a link has opened a workflow, opens this tab's
    /// last one, or the most recent one, or a new one.
    pub async fn start(self) {
        let mut wanted = tab::last_open();
        for save in tab::parked() {
            let Ok(id) = workflows::write(&save).await else { continue };
            tab::unpark(&save);
            if id != save.record.id {
                announce_copy(self.editor, &save);
                wanted = wanted.map(|wanted| if wanted == save.record.id { id } else { wanted });
            }
        }
        import::open_link_in_address(self).await;
        let records = workflows::list().await.unwrap_or_default();
        // A tab whose last workflow was never stored, or is deleted, starts afresh.
        let wanted = records.iter().find(|record| wanted.as_ref().is_none_or(|id| *id == record.id));
        // Storage that does not work is reported by the first save, when there is something to lose.
        let stored = match wanted {
            Some(record) => workflows::read(&record.id).await.ok().flatten(),
            None => None,
        };
        let is_blank = self.editor.workflow_id.with_untracked(String::is_empty);
        if is_blank && !stored.is_some_and(|(record, text)| self.show_or_report(&record, &text)) {
            self.open_empty();
        }
        _ = workflows::erase_expired().await;
    }

    pub fn show_dialog(self) {
        self.dialog.set(Some(Shown::Library));
    }

    pub fn pick_files(self) {
        if let Some(picker) = self.file_picker.get_untracked() {
            picker.click();
        }
    }

    /// A workflow with the sample tools and no steps.
    pub fn open_empty(self) {
        let document = examples::starter();
        self.show(unique_id(), Tracked::untouched(&document), document, true);
    }

    pub fn open_new(self, document: Document, trusted: bool) {
        self.show(unique_id(), Tracked::unsaved(), document, trusted);
    }

    /// A new workflow under an id that the server has for it. It is reviewed before it runs in the page.
    pub fn open_under(self, id: String, document: Document) {
        self.show(id, Tracked::unsaved(), document, false);
    }

    /// Says whether the library has it. One that was deleted is brought back.
    pub async fn open_if_stored(self, id: &str) -> Result<bool, StorageError> {
        if self.is_open(id) {
            return Ok(true);
        }
        let Some((record, _)) = workflows::read(id).await? else { return Ok(false) };
        if record.deleted_ms.is_some() {
            workflows::set_deleted(id, None).await?;
        }
        self.open_stored(record.id).await.map(|()| true)
    }

    pub fn open_example(self, example: Document) {
        spawn_local(async move { _ = self.open_once(example, true).await });
    }

    /// As [`Self::open_new`], unless the library has this very document, unedited. Says whether it is new.
    async fn open_once(self, document: Document, trusted: bool) -> bool {
        _ = self.autosave.save_now().await;
        let found = stored_copy(&document).await.ok().flatten();
        let is_shown = |(record, text): (Record, String)| {
            let is_open = self.is_open(&record.id) && self.editor.document_untracked().to_compact() == text;
            is_open || (!self.is_open(&record.id) && self.show_stored(&record, &text).is_ok())
        };
        let is_new = !found.is_some_and(is_shown);
        if is_new {
            self.open_new(document, trusted);
        }
        is_new
    }

    pub async fn open_stored(self, id: String) -> Result<(), StorageError> {
        if self.is_open(&id) {
            return Ok(());
        }
        let (record, text) = workflows::read(&id).await?.ok_or(StorageError::WorkflowGone)?;
        self.show_stored(&record, &text)
    }

    /// Shows what another tab has saved meanwhile, so that going back and forth between two tabs makes no copies.
    async fn catch_up(self) {
        self.changed.notify();
        let (id, notices) = (self.editor.workflow_id.get_untracked(), self.editor.notices);
        let was_at_rest = self.autosave.is_at_rest();
        spawn_local(self.editor.unapplied.load());
        let Ok(stored) = workflows::read(&id).await else { return };
        let is_deleted = stored.as_ref().is_none_or(|(record, _)| record.deleted_ms.is_some());
        if let Some((record, text)) = stored
            && self.autosave.can_catch_up_with(&record)
            && self.show_or_report(&record, &text)
        {
            notices.show(Tone::Info, "Updated with the changes from another tab.");
        }
        if is_deleted && was_at_rest && self.is_open(&id) {
            let text = "This workflow was deleted in another tab. Editing it brings it back.";
            notices.offer(Tone::Warning, text, "Keep it", move || {
                if self.is_open(&id) {
                    self.autosave.save_again();
                }
            });
        }
    }

    /// A workflow that cannot be read stays in storage as it is.
    pub fn show_stored(self, record: &Record, text: &str) -> Result<(), StorageError> {
        let document = load(text.as_bytes(), None)
            .map_err(|cause| StorageError::Unopenable { title: record.title.clone(), cause })?;
        self.show(record.id.clone(), Tracked::stored(record, &document), document, record.trusted);
        Ok(())
    }

    /// Says whether it could.
    fn show_or_report(self, record: &Record, text: &str) -> bool {
        self.show_stored(record, text).map_err(|error| self.editor.notices.show(Tone::Danger, error)).is_ok()
    }

    fn show(self, id: String, tracked: Tracked, document: Document, trusted: bool) {
        self.autosave.flush();
        self.editor.open(id, document, trusted);
        self.autosave.track(tracked);
    }
}

async fn stored_copy(document: &Document) -> Result<Option<(Record, String)>, StorageError> {
    let text = document.to_compact();
    for record in workflows::list().await?.iter().filter(|record| record.title == title(document)) {
        let same = workflows::read(&record.id).await?.filter(|(_, stored)| *stored == text);
        if same.is_some() && Tally::of_stored(&record.id).await?.unapplied_texts == 0 {
            return Ok(same);
        }
    }
    Ok(None)
}
