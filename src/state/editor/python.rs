//! The parser for Python is fetched on demand. What was inferred and checked without it is worked out again.

use leptos::{prelude::*, task::spawn_local};
use planwire_document::history::History;
use planwire_on_demand::Unavailable;

use super::Editor;
use crate::vocabulary::Tone;

impl Editor {
    /// Whether Python can be read, and the workflow has been checked since. Tracked.
    pub fn has_parser(self) -> bool {
        self.parser_loads.get() > 0 && planwire_on_demand::is_ready()
    }

    /// Whether the diagnostics are incomplete, as the workflow has Python or a cron line that could not be read yet. Tracked.
    pub fn lacks_parser(self) -> bool {
        !self.has_parser() && self.history.read().document().is_checked_on_demand()
    }

    pub async fn fetch_parser(self) -> Result<(), Unavailable> {
        if !untrack(|| self.has_parser()) {
            planwire_on_demand::fetch().await?;
            self.parser_loads.update(|loads| *loads += 1);
            self.history.update(History::forget_types);
        }
        Ok(())
    }

    /// Does `act` once Python can be read, unless another workflow is open by then. A failed download is told.
    pub fn with_parser(self, act: impl FnOnce() + 'static) {
        if untrack(|| self.has_parser()) {
            return act();
        }
        let id = self.workflow_id.get_untracked();
        spawn_local(async move {
            match self.fetch_parser().await {
                Ok(()) if *self.workflow_id.read_untracked() == id => act(),
                Ok(()) => {}
                Err(cause) => self.notices.offer(Tone::Danger, cause, "Try again", move || self.want_parser()),
            }
        });
    }

    pub fn want_parser(self) {
        self.with_parser(|| ());
    }

    /// Does `act` once all of the workflow has been checked, which is at once unless it waits for the parser.
    pub fn when_checked(self, act: impl FnOnce() + 'static) {
        if untrack(|| self.lacks_parser()) { self.with_parser(act) } else { act() }
    }

    pub(super) fn fetch_parser_when_needed(self) {
        let in_need = Memo::new(move |_| self.lacks_parser().then(|| self.workflow_id.get()));
        Effect::new(move || {
            if in_need.read().is_some() {
                self.want_parser();
            }
        });
    }
}
