//! How much of a step's list the other steps read.

use std::collections::HashMap;

use planwire_language::Channel;
use planwire_value::{Path, Segment};
use serde_json::Value;

use crate::pagination::names::{self, is_in};
use crate::{Document, Step};

/// The places in one reply of a step that other steps read.
#[derive(Debug, Clone, Default)]
pub struct Reads(pub Vec<Path>);

impl Reads {
    pub fn of(document: &Document, step: &Step) -> Self {
        Self::by_step(document, |id| id == step.id()).remove(step.id()).unwrap_or_default()
    }

    /// By id, for the steps that are `wanted` and read.
    pub fn by_step(document: &Document, wanted: impl Fn(&str) -> bool) -> HashMap<&str, Self> {
        let mut found: HashMap<&str, Self> = HashMap::new();
        for (_, wire) in document.steps().iter().flat_map(|reader| reader.references()) {
            if wire.channel == Channel::Output && wanted(&wire.step) {
                // The first segment after a loop picks one of its replies.
                let skipped = usize::from(document.step(&wire.step).is_some_and(|step| step.is_loop()));
                found.entry(&wire.step).or_default().0.push(Path(wire.path.0.iter().skip(skipped).cloned().collect()));
            }
        }
        found
    }

    /// Whether `reply`, which was gathered for these, also has all that `others` read.
    pub fn cover(&self, others: &Self, reply: &Value) -> bool {
        let takes_all = |path: &Path| {
            names::of(path).len() == path.0.len()
                && path.get(reply).is_none_or(|held| held.is_array() || held.is_object())
        };
        self.0.is_empty() || self.0.iter().any(takes_all) || others.0.iter().all(|path| self.0.contains(path))
    }

    /// Whether they are only the first item or the total, which the first page has.
    pub fn fit_first_page(&self) -> bool {
        let fits = |path: &Path| match path.0.iter().find(|segment| matches!(segment, Segment::Index(_))) {
            Some(index) => *index == Segment::Index(0),
            None => is_in(names::TOTAL, &names::last(path)),
        };
        !self.0.is_empty() && self.0.iter().all(fits)
    }
}
