//! The review before an unfinished run from a library file goes on.

use futures::channel::oneshot;
use leptos::prelude::*;
use planwire_check::review::{Review, review};
use planwire_document::Document;
use planwire_run::Refusal;

use super::{Runs, request::NotStarted};
use crate::{browser::page_url, storage::journal};

/// Dropping it refuses.
pub struct ForeignRun {
    pub document: Document,
    pub review: Review,
    pub agree: oneshot::Sender<()>,
}

impl Runs {
    /// Whether `document` may go on from the workflow's journal. If that came in a file, the user is asked.
    pub(super) async fn may_go_on(self, id: &str, document: &Document) -> Result<bool, NotStarted> {
        if !journal::is_foreign(id).await? {
            return Ok(true);
        }
        let is_open = || *self.editor.workflow_id.read_untracked() == id;
        let (review, (agree, agreed)) =
            (review(document, page_url().as_ref()).map_err(Refusal::from)?, oneshot::channel());
        self.foreign.set(is_open().then(|| ForeignRun { document: document.clone(), review, agree }));
        if agreed.await.is_err() || !is_open() {
            return Ok(false);
        }
        journal::mark_as_reviewed(id).await?;
        if is_open() && document.same_but_for_layout(&self.editor.document_untracked()) {
            self.editor.trust();
        }
        Ok(true)
    }
}
