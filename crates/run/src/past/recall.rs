//! The past as one level, step or call of a run sees it.

use std::borrow::Borrow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::{Due, Found, Listed, NOW, Past};
use crate::digest::Digest;
use crate::line::{Kind, Stamp};
use crate::{CallId, Entry};

#[derive(Clone, Default)]
pub(crate) struct Recall {
    past: Arc<Mutex<Past>>,
    /// Of the call, or empty for the workflow itself.
    path: String,
    site: String,
    items: Vec<Digest>,
    lists: Vec<Listed>,
    /// The order of the latest write that it waits for.
    pub floor: usize,
    /// No read from before its floor is kept, whatever has been done with it.
    pub is_strict: bool,
    /// The run goes on if it fails.
    pub is_outlived: bool,
    pub is_in_item: bool,
}

/// A call that is due.
pub(crate) struct Sought<'a> {
    pub kind: Kind,
    pub tool: &'a str,
    pub bound: Option<Digest>,
    pub sent: Digest,
    pub written: Digest,
}

impl Recall {
    pub fn new(past: Past) -> Self {
        Self { past: Arc::new(Mutex::new(past)), ..Self::default() }
    }

    pub fn past(&self) -> MutexGuard<'_, Past> {
        self.past.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether there is anything to keep.
    pub fn has_calls(&self) -> bool {
        !self.past().calls.is_empty()
    }

    pub fn is_rehearsal(&self) -> bool {
        self.past().foreseen.is_some()
    }

    pub fn asks_anew(&self, id: &str) -> bool {
        self.past().pass.asks_anew.iter().any(|step| step == id)
    }

    /// That of a step inside this. `name` is what the step goes by from pass to pass, which is mostly its id, and may be nothing.
    pub fn of_step(&self, id: &str, name: &str) -> Self {
        Self { path: join(&self.path, id), ..self.clone() }.named(name)
    }

    pub fn named(self, name: &str) -> Self {
        Self { site: join(&self.site, name), ..self }
    }

    /// That of this step's item or round.
    pub fn of_item(mut self, index: usize, item: &Value, list: Listed) -> Self {
        self.lists.push(list);
        self.items.push(self.digest_of(item));
        self.path = CallId { step: self.path, item: Some(index) }.to_string();
        self
    }

    fn digest_of(&self, item: &Value) -> Digest {
        Digest::of([&self.items.last().copied().map(String::from).into(), item])
    }

    /// For a step whose loop begins.
    pub fn listed(&self, items: impl Iterator<Item = impl Borrow<Value>>) -> Listed {
        Arc::new(items.map(|item| self.digest_of(item.borrow())).collect())
    }

    /// Whether the call has been looked up, and has not ended since.
    pub fn is_under_way(&self) -> bool {
        self.past().stamps.contains_key(&self.path)
    }

    pub fn look_up(&self, sought: &Sought<'_>) -> Found {
        self.past().look_up(self.due(sought), self)
    }

    /// Whether an earlier pass has made the call, without settling it.
    pub fn knows(&self, sought: &Sought<'_>) -> bool {
        self.past().find(&self.due(sought), self).is_some()
    }

    fn due(&self, &Sought { kind, tool, bound, sent, written }: &Sought<'_>) -> Due {
        let (site, items) = (self.site.clone(), self.items.clone());
        let stamp = Stamp { kind, tool: tool.to_owned(), bound, sent, site, written, items, follows: None };
        Due { path: self.path.clone(), stamp, lists: self.lists.clone() }
    }

    /// The floor of what waits for this step.
    pub fn floor_after(&self) -> usize {
        self.floor.max(self.past().latest_write(&self.path))
    }

    /// For a step of which a rehearsal cannot tell what it will send.
    pub fn note_unknown(&self) {
        if let Some(foreseen) = &mut self.past().foreseen {
            foreseen.unknown.insert(self.site.clone());
        }
    }

    /// For such a step that may write, after which no earlier read holds.
    pub fn note_unknown_write(&self) {
        if self.is_rehearsal() {
            self.past().writes.insert(self.path.clone(), NOW);
        }
    }

    /// For an entry whose call has its whole path.
    pub fn stamp_for(&self, entry: &Entry) -> Option<Stamp> {
        let id = entry.call()?;
        let (call, stamps) = (Entry::without_page_mark(id), &mut self.past().stamps);
        match entry {
            Entry::Done { .. } | Entry::Failed { .. } if call == *id => stamps.remove(&call.to_string()),
            _ => stamps.get(&call.to_string()).cloned(),
        }
    }
}

fn join(outer: &str, own: &str) -> String {
    [outer, own].join(if outer.is_empty() || own.is_empty() { "" } else { "/" })
}
