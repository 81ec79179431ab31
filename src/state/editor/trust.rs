//! When the open workflow needs its review again.

use leptos::prelude::*;
use planwire_check::review::{MODEL_SERVER, reads, review};
use planwire_document::{Document, knowledge::is_searched};

use super::Editor;
use crate::browser::page_url;

/// What a workflow calls and what it reads, as its review words them.
#[derive(Default)]
pub struct Reach {
    hosts: Vec<String>,
    reads: Vec<String>,
}

impl Reach {
    /// `None` for a workflow that cannot run as it is, which may be one edit away from reaching anything.
    fn of(document: &Document) -> Option<Self> {
        let base = page_url();
        let hosts = review(document, base.as_ref()).ok()?.hosts;
        let mut reads = reads(document, base.as_ref());
        reads.extend(is_searched(document).then(|| "Knowledge".to_owned()));
        Some(Self { hosts, reads })
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        self.hosts.iter().chain(&self.reads)
    }
}

/// Whether it could send something of the user's to a server other than their model's.
pub fn may_disclose(document: &Document) -> bool {
    Reach::of(document)
        .is_none_or(|Reach { hosts, reads }| !reads.is_empty() && hosts.iter().any(|host| host != MODEL_SERVER))
}

impl Editor {
    /// The user has read the review of the whole workflow, and agreed.
    pub fn trust(self) {
        self.trusted.set(true);
        self.agreed.set_value(Some(Reach::of(&self.whole_untracked()).unwrap_or_default()));
    }

    /// Steps that may be anyone's have come in, so the next run shows the review.
    pub fn distrust(self) {
        self.trusted.set(false);
    }

    /// The steps have been agreed to, but not with what the workflow holds now.
    pub fn distrust_if_it_may_disclose(self) {
        self.agreed.set_value(Some(Reach::default()));
        if may_disclose(&self.whole_untracked()) {
            self.distrust();
        }
    }

    /// Undo and redo can bring back steps that were out of the workflow during its review.
    pub(super) fn distrust_if_wider_than(self, before: &Document) {
        let agreed = self.agreed.read_value();
        let Some(agreed) = agreed.as_ref().filter(|_| self.trusted.get_untracked()) else { return };
        let after = self.whole_untracked();
        if after.same_but_for_layout(before) {
            return;
        }
        let is_wider = match (Reach::of(before), Reach::of(&after)) {
            (before, Some(after)) => {
                let before = before.unwrap_or_default();
                let known: indexmap::IndexSet<&str> = agreed.all().chain(before.all()).map(String::as_str).collect();
                after.all().any(|item| !known.contains(item.as_str()))
            }
            (before, None) => before.is_some(),
        };
        if is_wider {
            self.distrust();
        }
    }
}
