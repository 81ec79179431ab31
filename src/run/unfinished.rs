//! Finding, resuming and discarding a workflow's unfinished run.

use std::collections::HashSet;

use leptos::{prelude::*, task::spawn_local};
use planwire_engine::{
    debug::Scope,
    run::{Entry, Run, RunOptions},
};

use super::{
    journal::{Journal, Unfinished},
    resume::Offer,
    runs::Runs,
};
use crate::{
    storage::{StorageError, journal},
    vocabulary::Tone,
};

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
    async fn resume_locked(self, id: &str) -> Result<(), String> {
        let saved = Unfinished::read(id).await.map_err(|StorageError(cause)| cause)?;
        let saved = saved.ok_or("That run has since been finished or discarded in another tab.")?;
        let (journal, Unfinished { document, scope, entries, .. }) = (Journal::continuing(id, &saved), saved);
        let done = entries.iter().filter(|entry| matches!(entry, Entry::Done { .. })).filter_map(Entry::call);
        let done: HashSet<&str> = done.filter(|call| call.item.is_none()).map(|call| call.step.as_str()).collect();
        let is_left = |id: &&str| !done.contains(id) && !scope.as_ref().is_some_and(|scope| scope.is_given(id));
        if !self.connection.is_ready_for(&document, &mut document.steps().iter().map(|step| step.id()).filter(is_left))
        {
            return Ok(());
        }
        let options = RunOptions { journal: entries, ..self.options() };
        let run = Run::prepare(&document, options).map_err(|refusal| refusal.to_string())?;
        let scope = scope.unwrap_or_else(|| Scope { input: run.state().input.clone(), ..Scope::default() });
        self.carry_out(id, run, journal, document, scope).await;
        Ok(())
    }

    /// Forgets the open workflow's unfinished run.
    pub fn discard(self) {
        let id = self.editor.workflow_id.get_untracked();
        spawn_local(async move {
            let Some(_lock) = self.lock(&id).await else { return };
            if let Err(StorageError(cause)) = journal::remove(&id).await {
                self.editor.notices.show(Tone::Danger, cause);
            }
            self.look_for_unfinished(&id).await;
        });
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
