//! Putting a file in place of those of its name, be they on the shelf, in the workflow, or both.

use leptos::prelude::*;
use planwire_connect::library::{Source, own, own_edit};
use planwire_value::limits::MAX_BYTES;

use super::shelf::Shelf;
use crate::{state::Editor, storage::StorageError};

/// All that putting a file back needs.
#[derive(Clone, PartialEq)]
pub struct Removal {
    pub source: Source,
    pub was_included: bool,
    /// The file that took its place.
    pub successor: Option<Source>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum SwapError {
    #[error("With `{0}`, the workflow would be over the limit of 32 MB.")]
    TooLarge(String),
    #[error(transparent)]
    Storage(#[from] StorageError),
}

/// A change to the knowledge of the workflow that was open when it began.
pub(super) struct Swap {
    editor: Editor,
    workflow_id: String,
}

impl Swap {
    pub fn new(editor: Editor) -> Self {
        Self { editor, workflow_id: editor.workflow_id.get_untracked() }
    }

    pub fn is_open(&self) -> bool {
        *self.editor.workflow_id.read_untracked() == self.workflow_id
    }

    /// Adds `source` in place of its namesakes, but for the `spared`, and gives those. If one was included, it is too.
    pub async fn put(
        &self,
        shelf: &Shelf,
        source: &Source,
        includes: bool,
        spared: &[Source],
    ) -> Result<Vec<Removal>, SwapError> {
        let mut outdated = shelf.held().await?.files;
        // Once the workflow is left, nothing could be undone, so nothing is replaced.
        if !self.is_open() {
            return Ok(shelf.add(source).await.map(|()| Vec::new())?);
        }
        let mut included = own(&self.editor.document_untracked());
        outdated.retain(|file| !included.contains(file));
        for files in [&mut included, &mut outdated] {
            files.retain(|file| file.name() == source.name() && file != source && !spared.contains(file));
        }
        if includes || !included.is_empty() {
            // It gets no copy on the shelf, which would answer beside the old text once the editor's Undo brought that back.
            self.edit(&included, source, true)?;
        } else {
            shelf.add(source).await?;
        }
        let mut removals = Vec::new();
        for (files, was_included) in [(included, true), (outdated, false)] {
            for file in files {
                shelf.remove(&file).await?;
                removals.push(Removal { source: file, was_included, successor: Some(source.clone()) });
            }
        }
        Ok(removals)
    }

    /// Takes the `outdated` out of the workflow, and puts `source` in or takes it out, as one edit.
    pub fn edit(&self, outdated: &[Source], source: &Source, includes: bool) -> Result<(), SwapError> {
        let mut document = self.editor.document_untracked();
        for file in outdated {
            _ = document.apply(&own_edit(&document, file, false));
        }
        let edit = own_edit(&document, source, includes);
        if includes && document.apply(&edit).is_ok() && document.to_pretty().len() > MAX_BYTES {
            return Err(SwapError::TooLarge(source.name().to_owned()));
        }
        if self.is_open() {
            self.editor.apply(edit);
        }
        Ok(())
    }
}
