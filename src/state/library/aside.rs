//! Leaving the open workflow for a new one that the user has not asked for by name.

use leptos::{prelude::*, task::spawn_local};
use planwire_document::Document;

use super::{Library, autosave::SaveState, title::title};
use crate::vocabulary::Tone;

impl Library {
    /// Opens `document` as a new workflow, as trusted as the open one, and offers the way back.
    pub fn open_instead(self, document: Document) {
        let editor = self.editor;
        let (id, left, trusted) =
            (editor.workflow_id.get_untracked(), editor.document_untracked(), editor.trusted.get_untracked());
        let is_unsaved = matches!(self.autosave.state.get_untracked(), SaveState::Failed(_));
        let (tone, fate) = match is_unsaved {
            true => (Tone::Danger, "could not be saved, and is lost unless you go back"),
            false => (Tone::Info, "is in the library, unchanged"),
        };
        let text = format!("This is a new workflow. “{}” {fate}.", title(&left));
        self.open_new(document, trusted);
        editor.notices.offer(tone, text, "Go back", move || {
            let (id, left) = (id.clone(), left.clone());
            spawn_local(async move {
                if is_unsaved || self.open_stored(id).await.is_err() {
                    self.open_new(left, trusted);
                }
            });
        });
    }
}
