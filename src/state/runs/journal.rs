//! A run's journal as the page keeps it: the workflow as it was, and the engine's lines.

use std::{borrow::Cow, cell::Cell};

use planwire_document::Document;
use planwire_import::load::load;
use planwire_run::debug::{Plan, Scope};
use planwire_run::{Line, SavedRun};
use serde::{Deserialize, Serialize};

use crate::state::chats::Message;
use crate::storage::{StorageError, journal};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Page<'a> {
    /// On the first page, and on the first of each pass over an edited workflow.
    workflow: Option<String>,
    /// Beside each `workflow`. Journals from before partial runs have none.
    scope: Option<Scope>,
    /// Also there, if the run is a turn of a chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
    /// On the first page each time that the run starts or goes on. The history lists it under that time.
    #[serde(skip_serializing_if = "Option::is_none")]
    started_ms: Option<u64>,
    /// The run has come to its end, and is kept for its failed items.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_ended: bool,
    /// It has been taken up from the history, after later runs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_overtaken: bool,
    entries: Cow<'a, [Line]>,
}

/// A run that has not succeeded, or has failed items.
pub struct Unfinished {
    pub document: Document,
    pub scope: Scope,
    pub message: Option<Message>,
    pub saved: SavedRun,
    /// Oldest first.
    pub starts: Vec<u64>,
    pub has_ended: bool,
    /// Later runs have been made, and it has not gone on since.
    pub is_overtaken: bool,
    pages: u32,
}

impl Unfinished {
    pub async fn read(workflow_id: &str) -> Result<Option<Self>, StorageError> {
        let pages: Vec<Page> = journal::read(workflow_id).await?;
        let Some(head) = pages.iter().rposition(|page| page.workflow.is_some()) else { return Ok(None) };
        let Page { workflow, scope, message, .. } = &pages[head];
        let document = load(workflow.as_deref().unwrap_or_default().as_bytes(), None)?;
        let (scope, message, count) = (scope.clone(), message.clone(), pages.len() as u32);
        let starts = pages.iter().filter_map(|page| page.started_ms).collect();
        let has_ended = pages[head..].iter().any(|page| page.has_ended);
        let is_overtaken =
            pages.iter().rev().take_while(|page| page.started_ms.is_none()).any(|page| page.is_overtaken);
        let saved: SavedRun = pages.into_iter().flat_map(|page| page.entries.into_owned()).collect();
        let scope = Scope { input: saved.input().cloned().unwrap_or_default(), ..scope.unwrap_or_default() };
        Ok(Some(Self { document, scope, message, saved, starts, has_ended, is_overtaken, pages: count }))
    }

    pub async fn mark_as_overtaken(workflow_id: &str) -> Result<(), StorageError> {
        let (pages, mark) =
            (Self::read(workflow_id).await?.map(|run| run.pages), Page { is_overtaken: true, ..Page::default() });
        journal::write(workflow_id, pages.ok_or(StorageError::RunGone)?, &serde_json::to_string(&mark)?).await
    }
}

/// What a run is to its workflow's journal.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It is not to be resumed. It stores nothing, and leaves an earlier run's journal alone.
    None,
    /// It begins a journal, or a pass in one.
    Begins,
    Resumes,
    /// It runs a part, whose calls the unfinished run can then keep.
    Aside,
}

pub struct Journal {
    workflow_id: String,
    pub document: Document,
    pub scope: Scope,
    pub message: Option<Message>,
    pub role: Role,
    pub started_ms: u64,
    /// How many there were before this run.
    earlier_pages: u32,
    pages: Cell<u32>,
}

impl Journal {
    /// Without an `earlier` run, its first save replaces the workflow's journal.
    pub fn new(
        workflow_id: &str,
        plan: Plan,
        message: Option<Message>,
        role: Role,
        earlier: Option<&Unfinished>,
    ) -> Self {
        let (Plan { document, scope, .. }, earlier_pages) = (plan, earlier.map_or(0, |run| run.pages));
        let (workflow_id, pages) = (workflow_id.to_owned(), Cell::new(earlier_pages));
        Self { workflow_id, document, scope, message, role, started_ms: 0, earlier_pages, pages }
    }

    pub fn is_empty(&self) -> bool {
        self.pages.get() == 0
    }

    /// Whether the journal ends with this run.
    pub fn is_own(&self) -> bool {
        matches!(self.role, Role::Begins | Role::Resumes)
    }

    pub async fn append(&self, lines: &[Line]) -> Result<(), StorageError> {
        let mut page = Page { entries: lines.into(), ..Page::default() };
        if self.pages.get() == self.earlier_pages && self.is_own() {
            page.started_ms = Some(self.started_ms);
            if self.role == Role::Begins {
                (page.workflow, page.scope) = (Some(self.document.to_compact()), Some(self.scope.clone()));
                page.message.clone_from(&self.message);
            }
        }
        self.write(&page).await
    }

    /// For a run that has succeeded. Its journal stays only if it has items to retry.
    pub async fn close(&self, has_failures: bool) -> Result<(), StorageError> {
        let may_have_failed = has_failures || self.earlier_pages > 0;
        let stored = if may_have_failed { Unfinished::read(&self.workflow_id).await? } else { None };
        match stored.is_some_and(|run| run.saved.failed_items(&self.document) > 0) {
            true => self.write(&Page { has_ended: true, ..Page::default() }).await,
            false => journal::remove(&self.workflow_id).await,
        }
    }

    async fn write(&self, page: &Page<'_>) -> Result<(), StorageError> {
        if self.role != Role::None {
            journal::write(&self.workflow_id, self.pages.get(), &serde_json::to_string(page)?).await?;
            self.pages.set(self.pages.get() + 1);
        }
        Ok(())
    }
}
