//! A run's journal as the page keeps it: the workflow as it was, and the engine's entries.

use std::{borrow::Cow, cell::Cell};

use planwire_document::Document;
use planwire_import::load::load;
use planwire_run::Entry;
use planwire_run::debug::{Plan, Scope};
use serde::{Deserialize, Serialize};

use crate::state::chats::Message;
use crate::storage::{StorageError, journal};

#[derive(Serialize, Deserialize)]
struct Page<'a> {
    /// On the first page, so that a run can go on whatever has been edited since.
    workflow: Option<String>,
    /// Also on the first page. Journals from before partial runs have none.
    scope: Option<Scope>,
    /// Also on the first page, if the run is a turn of a chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
    entries: Cow<'a, [Entry]>,
}

/// A run that has not succeeded.
pub struct Unfinished {
    pub document: Document,
    pub scope: Option<Scope>,
    pub message: Option<Message>,
    pub entries: Vec<Entry>,
    pages: u32,
}

impl Unfinished {
    pub async fn read(workflow_id: &str) -> Result<Option<Self>, StorageError> {
        let pages: Vec<Page> = journal::read(workflow_id).await?;
        let Some(workflow) = pages.first().and_then(|first| first.workflow.as_ref()) else { return Ok(None) };
        let (document, count) = (load(workflow.as_bytes(), None)?, pages.len() as u32);
        let (scope, message) =
            pages.first().map(|first| (first.scope.clone(), first.message.clone())).unwrap_or_default();
        let entries = pages.into_iter().flat_map(|page| page.entries.into_owned()).collect();
        Ok(Some(Self { document, scope, message, entries, pages: count }))
    }
}

pub struct Journal {
    workflow_id: String,
    document: Document,
    scope: Option<Scope>,
    pub message: Option<Message>,
    pages: Cell<u32>,
    /// A run that is not to be resumed stores nothing, and leaves an earlier run's journal alone.
    pub is_kept: bool,
}

impl Journal {
    /// Its first save replaces the workflow's earlier journal.
    pub fn new(workflow_id: &str, plan: &Plan, message: Option<Message>) -> Self {
        let (document, scope, is_kept) = (plan.document.clone(), Some(plan.scope.clone()), plan.is_resumable());
        Self { workflow_id: workflow_id.to_owned(), document, scope, message, pages: Cell::new(0), is_kept }
    }

    pub fn continuing(workflow_id: &str, run: &Unfinished) -> Self {
        let (document, pages) = (run.document.clone(), Cell::new(run.pages));
        Self {
            workflow_id: workflow_id.to_owned(),
            document,
            scope: None,
            message: run.message.clone(),
            pages,
            is_kept: true,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pages.get() == 0
    }

    pub async fn append(&self, entries: &[Entry]) -> Result<(), StorageError> {
        if !self.is_kept {
            return Ok(());
        }
        let first = self.is_empty().then(|| (self.document.to_compact(), self.scope.clone())).unzip();
        let message = self.message.clone().filter(|_| self.is_empty());
        let page = Page { workflow: first.0, scope: first.1.flatten(), message, entries: entries.into() };
        let text = serde_json::to_string(&page)?;
        journal::write(&self.workflow_id, self.pages.get(), &text).await?;
        self.pages.set(self.pages.get() + 1);
        Ok(())
    }
}
