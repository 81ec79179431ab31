//! What the library does to a stored workflow. Each action saves the open one first, so that it sees the latest edits.

use leptos::prelude::*;
use planwire_document::Document;
use planwire_import::load::load;
use serde_json::Value;

use super::Library;
use super::autosave::record_of;
use super::title::{naming, title};
use crate::state::{Shelf, editor::may_disclose};
use crate::storage::{Record, Revision, Save, StorageError, tab, unapplied, unique_id, versions::Version, workflows};

/// All that undoing a deletion needs.
#[derive(Clone)]
pub struct Deletion {
    pub record: Record,
    was_open: bool,
    last_input: Option<Value>,
}

/// A save that comes from no editor. Having a writer of its own, it counts to every tab as another tab's.
pub fn one_off_save(id: String, document: &Document, trusted: bool, base: Option<Revision>) -> Save {
    let record = record_of(id, Revision { writer: unique_id(), serial: 1 }, document, trusted);
    Save { record, document: document.to_compact(), base, spare_id: unique_id() }
}

async fn read(id: &str) -> Result<(Record, Document), StorageError> {
    let (record, text) = workflows::read(id).await?.ok_or(StorageError::WorkflowGone)?;
    Ok((record, load(text.as_bytes(), None)?))
}

impl Library {
    pub fn is_open(self, id: &str) -> bool {
        *self.editor.workflow_id.read_untracked() == id
    }

    pub async fn rename(self, id: &str, name: &str) -> Result<(), StorageError> {
        if self.is_open(id) {
            self.editor.apply(naming(name));
            return self.autosave.save_now().await;
        }
        let (record, mut document) = read(id).await?;
        _ = document.apply(&naming(name));
        workflows::write(&one_off_save(record.id, &document, record.trusted, Some(record.revision))).await.map(drop)
    }

    pub async fn duplicate(self, id: &str) -> Result<(), StorageError> {
        self.autosave.save_now().await?;
        let (record, mut document) = read(id).await?;
        _ = document.apply(&naming(&format!("{} (copy)", title(&document))));
        let copy_id = unique_id();
        workflows::write(&one_off_save(copy_id.clone(), &document, record.trusted, None)).await?;
        unapplied::copy(id, &copy_id).await?;
        Shelf::of(id).copy_to(&copy_id).await
    }

    pub async fn delete(self, record: Record) -> Result<Deletion, StorageError> {
        // Deleting is how room is made, so a save that fails must not stand in its way.
        _ = self.autosave.save_now().await;
        workflows::set_deleted(&record.id, Some(js_sys::Date::now())).await?;
        let deletion = Deletion { was_open: self.is_open(&record.id), last_input: tab::last_input(&record.id), record };
        tab::set_last_input(&deletion.record.id, None);
        if deletion.was_open {
            self.open_empty();
        }
        Ok(deletion)
    }

    pub async fn undo(self, Deletion { record, was_open, last_input }: Deletion) -> Result<(), StorageError> {
        workflows::set_deleted(&record.id, None).await?;
        tab::set_last_input(&record.id, last_input.as_ref());
        if was_open {
            self.open_stored(record.id).await?;
        }
        Ok(())
    }

    /// Makes `version` the latest save and opens it. What it replaces becomes a version in turn.
    pub async fn restore(self, version: &Version) -> Result<(), StorageError> {
        // Read first: the save below may thin it away.
        let text = workflows::read_version(version).await?.ok_or(StorageError::WorkflowGone)?;
        let document = load(text.as_bytes(), None)?;
        self.autosave.save_now().await?;
        let latest = workflows::read(&version.record.id).await?.ok_or(StorageError::WorkflowGone)?;
        // What the workflow holds may have changed since that version was agreed to.
        self.save_over(latest, &document, version.record.trusted && !may_disclose(&document)).await
    }

    /// As [`Self::restore`], of a document from the server, which is reviewed before it runs in the page.
    /// Says whether the library had a workflow of that id.
    pub async fn replace(self, id: &str, document: Document) -> Result<bool, StorageError> {
        self.autosave.save_now().await?;
        let Some(latest) = workflows::read(id).await? else {
            self.open_under(id.to_owned(), document);
            return Ok(false);
        };
        self.save_over(latest, &document, false).await.map(|()| true)
    }

    async fn save_over(
        self,
        (latest, replaced): (Record, String),
        document: &Document,
        trusted: bool,
    ) -> Result<(), StorageError> {
        let save = one_off_save(latest.id, document, trusted, Some(latest.revision));
        let id = workflows::write(&save).await?;
        if let Ok(replaced) = load(replaced.as_bytes(), None) {
            self.editor.follow_renames(&id, &replaced, document);
        }
        self.show_stored(&Record { id, ..save.record }, &save.document)
    }
}
