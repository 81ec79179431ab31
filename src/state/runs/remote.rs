//! Runs that the server carries out, and that the page only shows.

use leptos::prelude::*;

use super::{Runs, bench::Bench};
use crate::state::{Editor, trace::Record};

impl Runs {
    /// For an editor that shows the server's versions. They start nothing, and look for nothing in storage.
    pub fn of_server(self, editor: Editor) -> Self {
        Self::idle(editor, self.chats)
    }

    pub fn are_the_servers(self) -> bool {
        self.editor.is_read_only
    }

    pub fn show_record(self, record: Record) {
        let mut bench = Bench::default();
        bench.latest = record;
        self.benches.write().insert(self.editor.workflow_id.get_untracked(), bench);
        self.milestone.notify();
    }
}
