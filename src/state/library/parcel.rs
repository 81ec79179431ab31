//! The open workflow on its way into a file or a link, and what of it those leave out unless they are told otherwise.

use leptos::{prelude::*, task::spawn_local};
use planwire_connect::library::{Source, own, own_edit};
use planwire_document::Document;

use super::{Library, Shown, examples, export::download_whole};
use crate::state::Shelf;
use crate::storage::{StorageError, archive::Tally};

pub struct Parcel {
    document: Document,
    /// Those that no step calls. A sample tool that is as it came is not among them, since every Planwire has it.
    pub tools: Vec<String>,
    /// The knowledge that is not included in the workflow.
    pub files: Vec<Source>,
    /// What only a library file can hold.
    pub tally: Tally,
    /// Why it is not known what the browser keeps for it.
    pub unknown: Option<String>,
}

impl Parcel {
    /// The document to give away.
    pub fn packed(&self, with_tools: bool, with_files: bool) -> Document {
        let mut document = self.document.for_sharing_with(if with_tools { &self.tools } else { &[] });
        for file in self.files.iter().filter(|_| with_files) {
            _ = document.apply(&own_edit(&document, file, true));
        }
        document
    }

    pub fn leaves_out_anything(&self) -> bool {
        let Tally { stored_values, sessions, unapplied_texts, .. } = self.tally;
        self.tools.len() + self.files.len() + stored_values + sessions + unapplied_texts > 0
    }

    async fn look_in_storage(&mut self, id: &str) -> Result<(), StorageError> {
        self.tally = Tally::of_stored(id).await?;
        let included = own(&self.document);
        self.files = Shelf::of(id).held().await?.files;
        self.files.retain(|file| !included.contains(file));
        Ok(())
    }
}

impl Library {
    /// Downloads the open workflow, or first shows what that would leave out.
    pub fn export(self) {
        spawn_local(async move {
            let parcel = self.parcel().await;
            match parcel.leaves_out_anything() {
                true => self.dialog.set(Some(Shown::Export(parcel.into()))),
                false => download_whole(&parcel.packed(false, false)),
            }
        });
    }

    pub fn share(self) {
        spawn_local(async move {
            let parcel = self.parcel().await;
            self.dialog.set(Some(Shown::Share(parcel.into())));
        });
    }

    async fn parcel(self) -> Parcel {
        let (id, document) = (self.editor.workflow_id.get_untracked(), self.editor.document_untracked());
        let tools = document.unshared_tools(&examples::starter());
        let mut parcel = Parcel { document, tools, files: Vec::new(), tally: Tally::default(), unknown: None };
        parcel.unknown = parcel.look_in_storage(&id).await.err().map(|cause| cause.to_string());
        // The latest keystrokes may not be in the database yet.
        parcel.tally.unapplied_texts = untrack(|| self.editor.unapplied.waiting().len());
        parcel
    }
}
