//! The changes that a run has made and the store may not have yet. They go with every order, so most cost no activity of
//! their own, and still no call is made before its mark is stored.

use std::collections::VecDeque;

use planwire_server::elsewhere::Change;

use crate::codec::LARGEST_IN_HISTORY;

#[derive(Default)]
pub struct Backlog {
    /// How many came before these.
    pub stored: usize,
    /// How many lines of the journal there are in all of them, with those before.
    pub lines: usize,
    changes: VecDeque<Change>,
    bytes: usize,
}

fn bytes_of(change: &Change) -> usize {
    match change {
        Change::Lines { text, .. } => text.len(),
        other => serde_json::to_vec(other).map_or(0, |json| json.len()),
    }
}

impl Backlog {
    pub fn push(&mut self, change: Change) {
        if let Change::Lines { text, .. } = &change {
            self.lines += text.lines().count();
        }
        self.bytes += bytes_of(&change);
        self.changes.push_back(change);
    }

    /// How many the run has made.
    pub fn count(&self) -> usize {
        self.stored + self.changes.len()
    }

    pub fn changes(&self) -> Vec<Change> {
        self.changes.iter().cloned().collect()
    }

    /// Too much to send with each of many orders.
    pub fn is_heavy(&self) -> bool {
        self.bytes > LARGEST_IN_HISTORY
    }

    pub fn note_stored(&mut self, count: usize) {
        while self.stored < count
            && let Some(change) = self.changes.pop_front()
        {
            (self.stored, self.bytes) = (self.stored + 1, self.bytes - bytes_of(&change));
        }
    }
}
