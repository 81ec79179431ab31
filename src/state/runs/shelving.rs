//! An unfinished run that a new one replaces goes to the history with its journal, and can be taken up from there.

use leptos::{prelude::*, task::spawn_local};

use super::{Runs, journal::Unfinished};
use crate::storage::{StorageError, history, journal};
use crate::vocabulary::Tone;

impl Runs {
    /// A turn of a chat is left out, as the session has gone on without it.
    pub(super) async fn shelve(self, id: &str) -> Result<(), StorageError> {
        let Some(run) = Unfinished::read(id).await?.filter(|run| run.message.is_none()) else { return Ok(()) };
        history::attach_journal(&journal::take(id).await?, &run.starts).await
    }

    /// Makes the past run that began at this time the open workflow's unfinished one again.
    pub fn take_up(self, started_ms: u64) {
        let id = self.editor.workflow_id.get_untracked();
        spawn_local(async move {
            let Some(_lock) = self.lock(&id).await else { return };
            let swap = async {
                let taken = history::detach_journal(&id, started_ms).await?.ok_or(StorageError::RunGone)?;
                self.shelve(&id).await?;
                journal::remove(&id).await?;
                journal::put_back(&taken).await?;
                Unfinished::mark_as_overtaken(&id).await
            };
            if let Err(cause) = swap.await {
                self.editor.notices.show(Tone::Danger, cause);
            }
            if let Some(run) = self.look_for_unfinished(&id).await {
                self.restore(&id, run).await;
                self.show_past(None);
            }
        });
    }
}
