//! All that is typed for the open workflow and is not part of it yet. Fields reach it through a [`super::Spot`].

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use planwire_document::Document;
use planwire_document::address::Address;

use crate::state::Notices;
use crate::storage::unapplied::{self as storage, Typed};
use crate::vocabulary::{Tone, counted};

/// How long a change stays parked, so that a run of keystrokes is one write to the database.
const PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct Unapplied {
    workflow_id: RwSignal<String>,
    all: RwSignal<Vec<Typed>>,
    /// What went with a deleted step or tool, for undo to bring back.
    shelved: StoredValue<Vec<Typed>>,
    /// Counts the changes, so that a reading of storage that one has overtaken is known.
    changes: StoredValue<u32>,
    /// The field that the user has asked to be taken to, until it shows.
    pub sought: RwSignal<Option<Address>>,
    notices: Notices,
}

impl Unapplied {
    pub(super) fn new(workflow_id: RwSignal<String>, notices: Notices) -> Self {
        let (all, shelved, changes, sought) = Default::default();
        Self { workflow_id, all, shelved, changes, sought, notices }
    }

    /// What waits to be applied or discarded. Tracked.
    pub fn waiting(self) -> Vec<Typed> {
        self.all.read().iter().filter(|typed| typed.is_waiting()).cloned().collect()
    }

    /// What to say before a run. Tracked.
    pub fn caution(self) -> Option<String> {
        let places = match &self.waiting()[..] {
            [] => return None,
            [one] => one.address.to_string(),
            [one, other] => format!("{} and {}", one.address, other.address),
            [one, others @ ..] => format!("{} and {}", one.address, counted(others.len(), "other field")),
        };
        Some(format!("There is unapplied text in {places}. What you typed there is not part of this run."))
    }

    /// Tracked.
    pub(super) fn at(self, address: &Address) -> Option<Typed> {
        self.all.read().iter().find(|typed| typed.address == *address).cloned()
    }

    /// What is kept for a place and those inside it, in any control. Tracked.
    pub(super) fn inside(self, Address { body, owner, at, .. }: &Address) -> Vec<Typed> {
        let is_inside = |it: &Address| it.body == *body && it.owner == *owner && it.at.starts_with(at);
        self.all.read().iter().filter(|typed| is_inside(&typed.address)).cloned().collect()
    }

    pub fn named(self, name: &str) -> Option<Typed> {
        self.all.read_untracked().iter().find(|typed| typed.name == name).cloned()
    }

    pub fn put(self, typed: Typed) {
        self.store(&typed.name, Some(&typed));
        self.all.update(|all| match all.iter_mut().find(|old| old.name == typed.name) {
            Some(old) => *old = typed,
            None => all.push(typed),
        });
    }

    pub fn remove(self, name: &str) {
        if self.named(name).is_some() {
            self.store(name, None);
            self.all.update(|all| all.retain(|typed| typed.name != name));
        }
    }

    /// Removes it, with a notice that offers it back.
    pub fn discard(self, typed: Typed) {
        self.remove(&typed.name);
        let (id, text) = (self.workflow_id.get_untracked(), format!("Discarded what you typed in {}.", typed.address));
        self.notices.offer(Tone::Info, text, "Bring it back", move || match *self.workflow_id.read_untracked() == id {
            true => self.put(typed.clone()),
            false => _ = storage::park(&id, &typed.name, Some(&typed)),
        });
    }

    fn store(self, name: &str, typed: Option<&Typed>) {
        let id = self.workflow_id.get_untracked();
        self.changes.update_value(|changes| *changes += 1);
        if storage::park(&id, name, typed) {
            let change = self.changes.get_value();
            // What stays parked is still kept.
            let unpark = move || spawn_local(async { _ = storage::unpark().await });
            return set_timeout(move || _ = (self.changes.get_value() == change).then(unpark), PAUSE);
        }
        let (name, typed) = (name.to_owned(), typed.cloned());
        spawn_local(async move {
            if let (Err(cause), Some(_)) = (storage::write(&id, &name, typed.as_ref()).await, typed) {
                self.notices.show(Tone::Danger, format!("Your unapplied text would not survive a reload. {cause}"));
            }
        });
    }

    /// The open workflow has become a copy under another id, which takes all of it along.
    pub fn store_anew(self) {
        self.all.get_untracked().iter().for_each(|typed| self.store(&typed.name, Some(typed)));
    }

    pub(super) fn forget(self) {
        self.all.set(Vec::new());
        self.shelved.set_value(Vec::new());
        self.sought.set(None);
    }

    /// Takes up what storage has for the open workflow, which another tab may have changed.
    pub async fn load(self) {
        let id = self.workflow_id.get_untracked();
        loop {
            let changes = self.changes.get_value();
            let Ok(mut stored) = storage::read(&id).await else { return };
            if *self.workflow_id.read_untracked() != id {
                return;
            }
            if self.changes.get_value() == changes {
                let known = self.all.get_untracked();
                for typed in &mut stored {
                    typed.is_own =
                        known.iter().any(|old| old.is_own && old.name == typed.name && old.text == typed.text);
                }
                // Of two texts for one field, the one that is on the screen stays there.
                stored.sort_by_key(|typed| known.iter().position(|old| old.name == typed.name).unwrap_or(usize::MAX));
                return self.all.set(stored);
            }
        }
    }

    /// Keeps each text with its step, tool or body when that is renamed.
    pub(super) fn follow_renames(self, before: &Document, after: &Document) {
        for typed in self.all.get_untracked() {
            if let Some(address) = typed.address.renamed(before, after) {
                self.put(Typed { address, ..typed });
            }
        }
    }

    /// After a change in this tab. What belongs to something that it has deleted goes too.
    pub(super) fn follow(self, before: &Document, after: &Document) {
        for typed in self.all.get_untracked() {
            if let Some(address) = typed.address.renamed(before, after) {
                self.put(Typed { address, ..typed });
            } else if typed.address.is_lost(before, after) {
                self.remove(&typed.name);
                self.shelved.write_value().push(typed);
            }
        }
    }

    /// After undo or redo. A new step that only has a deleted one's id gets nothing of it.
    pub(super) fn bring_back(self, before: &Document, after: &Document) {
        let is_back = |typed: &mut Typed| typed.address.is_lost(after, before);
        let back = Vec::from_iter(self.shelved.write_value().extract_if(.., is_back));
        back.into_iter().for_each(|typed| self.put(typed));
    }
}
