//! Finding, resuming and discarding a workflow's unfinished run.

use std::collections::HashSet;

use leptos::{prelude::*, task::spawn_local};
use planwire_check::{Checked, review::review};
use planwire_document::{Document, http::SecretName};
use planwire_run::debug::{Aim, Plan};
use planwire_run::{Entry, Run};

use super::Runs;
use super::journal::{Journal, Role, Unfinished};
use super::request::NotStarted;
use crate::{browser::page_url, storage::journal, vocabulary::Tone};

/// What there is to say about a workflow's unfinished run, or about one that has ended with failed items.
#[derive(Clone)]
pub struct Offer {
    pub workflow_id: String,
    /// The paths of the writes that it has made, or may have.
    pub writes: Vec<String>,
    /// The chat message that the run is for.
    pub message_id: Option<String>,
    pub calls_done: usize,
    pub failed_items: usize,
    pub has_ended: bool,
    pub is_overtaken: bool,
    /// Whether it can go on with edits.
    pub is_stamped: bool,
    /// Whether it can go on without them, as no part of the workflow has been run since.
    pub is_latest_pass: bool,
    /// When it started, and each time that it went on.
    pub starts: Vec<u64>,
    pub document: Document,
    pub aim: Aim,
    pub secrets: Vec<SecretName>,
}

impl Offer {
    fn new(
        workflow_id: &str,
        Unfinished { document, scope, message, saved, starts, has_ended, is_overtaken, .. }: &Unfinished,
    ) -> Self {
        Self {
            workflow_id: workflow_id.to_owned(),
            writes: saved.writes(),
            message_id: message.as_ref().map(|message| message.id.clone()),
            calls_done: saved.finished_calls(document),
            failed_items: if saved.is_stamped() { saved.failed_items(document) } else { 0 },
            has_ended: *has_ended,
            is_overtaken: *is_overtaken,
            is_stamped: saved.is_stamped(),
            is_latest_pass: saved.is_run_of(document),
            starts: starts.clone(),
            secrets: review(document, page_url().as_ref()).map(|review| review.secrets).unwrap_or_default(),
            document: document.clone(),
            aim: scope.aim.clone(),
        }
    }

    /// Whether a run of this plan adds its calls to the journal, and does not replace it.
    pub fn takes_in(&self, plan: &Plan) -> bool {
        self.is_stamped && self.aim == Aim::Whole && plan.scope.aim.target().is_some()
    }
}

impl Runs {
    /// Goes on with the open workflow's unfinished run, on the workflow as that run had it.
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
        let mut run = Unfinished::read(id).await?.ok_or(NotStarted::Gone)?;
        self.make_runnable(&mut run.document).await?;
        if !self.may_go_on(id, &run.document).await? {
            return Ok(());
        }
        let (document, scope, entries) = (run.document.clone(), run.scope.clone(), run.saved.entries());
        let done = entries.iter().filter(|entry| matches!(entry, Entry::Done { .. })).filter_map(Entry::call);
        let done: HashSet<&str> = done.filter(|call| call.item.is_none()).map(|call| call.step.as_str()).collect();
        let is_left = |id: &&str| !done.contains(id) && !scope.is_given(id);
        if !self.connection.is_ready_for(&document, &mut document.steps().iter().map(|step| step.id()).filter(is_left))
        {
            return Ok(());
        }
        let prepared = Run::prepare_saved(&Checked::new(&document), self.options(), &[], run.saved.clone(), None)?;
        let plan = Plan { document, given: Vec::new(), scope };
        self.carry_out(id, prepared, Journal::new(id, plan, run.message.clone(), Role::Resumes, Some(&run))).await;
        Ok(())
    }

    /// For a workflow that was read from a journal, perhaps before the parser was there.
    pub(super) async fn make_runnable(self, document: &mut Document) -> Result<(), NotStarted> {
        if document.uses_python() {
            self.editor.fetch_parser().await?;
            document.forget_types();
        }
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
    pub(super) async fn look_for_unfinished(self, id: &str) -> Option<Unfinished> {
        let found = Unfinished::read(id).await.ok().flatten();
        if *self.editor.workflow_id.read_untracked() == id {
            self.offer.set(found.as_ref().map(|run| Offer::new(id, run)));
        }
        found
    }
}
