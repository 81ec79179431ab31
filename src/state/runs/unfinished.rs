//! Finding, resuming and discarding a workflow's unfinished run.

use std::collections::HashSet;

use leptos::{prelude::*, task::spawn_local};
use planwire_check::review::review;
use planwire_document::{Document, http::SecretName};
use planwire_run::debug::{Aim, Scope};
use planwire_run::{Entry, Run, RunOptions};

use super::Runs;
use super::journal::{Journal, Unfinished};
use super::launch::NotStarted;
use crate::{browser::page_url, storage::journal, vocabulary::Tone};

/// What there is to say about a workflow's unfinished run.
#[derive(Clone)]
pub struct Offer {
    pub workflow_id: String,
    /// How many writes it has sent, answered or not.
    pub writes: usize,
    /// The chat message that the run is for.
    pub message_id: Option<String>,
    pub calls_done: usize,
    pub document: Document,
    pub aim: Aim,
    pub secrets: Vec<SecretName>,
}

impl Offer {
    pub fn new(workflow_id: String, Unfinished { document, scope, message, entries, .. }: Unfinished) -> Self {
        let calls = |is_wanted: &dyn Fn(&Entry) -> bool| {
            entries.iter().filter(|entry| is_wanted(entry)).map(Entry::call).collect::<HashSet<_>>().len()
        };
        Self {
            workflow_id,
            message_id: message.map(|message| message.id),
            writes: calls(&|entry| matches!(entry, Entry::Sending { .. })),
            calls_done: calls(&|entry| entry.is_finished_call(&document)),
            secrets: review(&document, page_url().as_ref()).map(|review| review.secrets).unwrap_or_default(),
            document,
            aim: scope.map(|scope| scope.aim).unwrap_or_default(),
        }
    }
}

impl Runs {
    /// Goes on with the open workflow's unfinished run.
    pub fn resume(self) {
        let id = self.editor.workflow_id.get_untracked();
        spawn_local(async move {
            let Some(_lock) = self.lock(&id).await else { return };
            if let Err(cause) = self.resume_locked(&id).await {
                self.editor.notices.show(Tone::Danger, cause);
                self.look_for_unfinished(&id).await;
            }
        });
    }

    /// The journal is read afresh, since another tab may have taken the run further.
    async fn resume_locked(self, id: &str) -> Result<(), NotStarted> {
        let saved = Unfinished::read(id).await?.ok_or(NotStarted::Gone)?;
        let (journal, Unfinished { mut document, scope, entries, .. }) = (Journal::continuing(id, &saved), saved);
        if document.uses_python() {
            self.editor.fetch_parser().await?;
            document.forget_types();
        }
        if !self.may_go_on(id, &document).await? {
            return Ok(());
        }
        let done = entries.iter().filter(|entry| matches!(entry, Entry::Done { .. })).filter_map(Entry::call);
        let done: HashSet<&str> = done.filter(|call| call.item.is_none()).map(|call| call.step.as_str()).collect();
        let is_left = |id: &&str| !done.contains(id) && !scope.as_ref().is_some_and(|scope| scope.is_given(id));
        if !self.connection.is_ready_for(&document, &mut document.steps().iter().map(|step| step.id()).filter(is_left))
        {
            return Ok(());
        }
        let options = RunOptions { journal: entries, ..self.options() };
        let run = Run::prepare(&document, options)?;
        let scope = scope.unwrap_or_else(|| Scope { input: run.state().input.clone(), ..Scope::default() });
        self.carry_out(id, run, journal, document, scope).await;
        Ok(())
    }

    /// Forgets the open workflow's unfinished run.
    pub fn discard(self) {
        let id = self.editor.workflow_id.get_untracked();
        spawn_local(async move {
            let Some(_lock) = self.lock(&id).await else { return };
            match journal::take(&id).await {
                Ok(taken) => {
                    let undo = move || spawn_local(self.put_back(taken.clone()));
                    self.editor.notices.offer(Tone::Info, "Discarded the unfinished run.", "Put back", undo);
                }
                Err(cause) => self.editor.notices.show(Tone::Danger, cause),
            }
            self.look_for_unfinished(&id).await;
        });
    }

    async fn put_back(self, taken: journal::Taken) {
        let Some(_lock) = self.lock(&taken.workflow_id).await else { return };
        if let Err(cause) = journal::put_back(&taken).await {
            self.editor.notices.show(Tone::Danger, cause);
        }
        self.look_for_unfinished(&taken.workflow_id).await;
    }

    /// The open workflow's unfinished run, unless it is running here. Tracked.
    pub fn offer(self) -> Option<Offer> {
        self.offer.get().filter(|offer| offer.workflow_id == *self.editor.workflow_id.read() && !self.is_running())
    }

    /// Storage that is switched off has no run to offer, and the library reports it.
    pub(super) async fn look_for_unfinished(self, id: &str) {
        let found = Unfinished::read(id).await.ok().flatten();
        if *self.editor.workflow_id.read_untracked() == id {
            self.offer.set(found.map(|run| Offer::new(id.to_owned(), run)));
        }
    }
}
