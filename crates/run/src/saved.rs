//! A stored journal, as a front end asks about it before it goes on.

use std::collections::HashSet;

use indexmap::IndexSet;
use planwire_document::Document;
use serde_json::Value;

use crate::doubts::{failed_items, open_doubts};
use crate::journal::fingerprint;
use crate::line::{Follows, Kind, Stamp};
use crate::{CallId, Entry, Line, Pass};

#[derive(Debug, Clone, Default)]
pub struct SavedRun {
    pub(crate) lines: Vec<Line>,
}

impl FromIterator<Line> for SavedRun {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        Self { lines: lines.into_iter().collect() }
    }
}

impl SavedRun {
    /// Those of the latest pass, from which the run resumes if nothing has changed.
    pub fn entries(&self) -> Vec<Entry> {
        entries_of(&self.lines[self.latest_start()..])
    }

    /// How many calls have finished, as far as the latest pass that was no aside has come.
    pub fn finished_calls(&self, document: &Document) -> usize {
        let is_stamped = self.main_pass().iter().any(|line| line.stamp.is_some());
        let calls = self.main_pass().iter().filter(|line| !is_stamped || line.stamp.is_some());
        let finished = calls.filter(|line| line.entry.is_finished_call(document));
        HashSet::<_>::from_iter(finished.map(|line| line.entry.call())).len()
    }

    /// That of the latest pass that was no aside.
    pub fn input(&self) -> Option<&Value> {
        let Entry::Began { input, .. } = &self.main_pass().first()?.entry else { return None };
        Some(input)
    }

    /// Whether it can go on without a new pass.
    pub fn is_run_of(&self, document: &Document) -> bool {
        self.lines.get(self.latest_start()).is_some_and(|line| {
            !is_aside(line)
                && matches!(&line.entry, Entry::Began { workflow, .. } if *workflow == fingerprint(document))
        })
    }

    /// Whether it tells what each of its writes sent, without which no new pass could keep them.
    pub fn is_stamped(&self) -> bool {
        self.lines.iter().all(|line| line.stamp.is_some() || !matches!(line.entry, Entry::Sending { .. }))
    }

    /// How many items a run of `document` went on past, though a call in them had failed.
    pub fn failed_items(&self, document: &Document) -> usize {
        failed_items(document, &entries_of(self.main_pass())).len()
    }

    /// The writes whose outcome a resumed run of `document` will ask about.
    pub fn writes_in_doubt(&self, document: &Document) -> Vec<CallId> {
        open_doubts(document, &self.entries())
    }

    pub fn count_lines(&self) -> usize {
        self.lines.len()
    }

    /// The paths of the writes that have taken effect, or may have, in any pass. A saved file is none.
    pub fn writes(&self) -> Vec<String> {
        let is_first_made =
            |stamp: &Stamp| stamp.kind != Kind::Saved && !matches!(stamp.follows, Some(Follows::Keeps(_)));
        let mut writes = IndexSet::new();
        for pass in self.passes() {
            let mut sent = IndexSet::new();
            for Line { entry, .. } in pass.iter().filter(|line| line.stamp.as_deref().is_none_or(is_first_made)) {
                match entry {
                    Entry::Sending { call } => _ = sent.insert(call),
                    Entry::Failed { call, failure } if !failure.may_have_landed() => _ = sent.shift_remove(call),
                    _ => {}
                }
            }
            writes.extend(sent.into_iter().map(ToString::to_string));
        }
        writes.into_iter().collect()
    }

    pub(crate) fn passes(&self) -> impl DoubleEndedIterator<Item = &[Line]> {
        self.lines.chunk_by(|_, next| next.pass.is_none())
    }

    pub(crate) fn latest_start(&self) -> usize {
        self.lines.iter().rposition(|line| line.pass.is_some()).unwrap_or_default()
    }

    pub(crate) fn latest_pass(&self) -> Option<&Pass> {
        self.lines.get(self.latest_start())?.pass.as_deref()
    }

    pub(crate) fn main_pass(&self) -> &[Line] {
        self.passes().rfind(|pass| !pass.first().is_some_and(is_aside)).unwrap_or_default()
    }
}

fn is_aside(line: &Line) -> bool {
    line.pass.as_ref().is_some_and(|pass| pass.is_aside)
}

pub(crate) fn entries_of(lines: &[Line]) -> Vec<Entry> {
    lines.iter().map(|line| line.entry.clone()).collect()
}
