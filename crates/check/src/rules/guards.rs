//! No fix takes away what keeps a step from running: that would clear the problem, and send what should not be sent.

use std::{cell::OnceCell, collections::HashSet};

use planwire_document::deletion::Deleted;
use planwire_document::{Document, Edit, Step};
use planwire_language::Reference;
use planwire_value::Path;

use super::report::Report;
use crate::skips::Skips;

/// Whether this place in the step says if it is to run.
pub(super) fn is_guard(step: &Step, at: &Path) -> bool {
    let is_call = step.construct().is_none();
    !step.is_output()
        && (at.is_under("inside") || (is_call && ["when", "unless", "approve"].iter().any(|key| at.is_under(key))))
}

pub(super) fn keep(report: &mut Report<'_>) {
    let guards = Guards { document: report.document, skips: OnceCell::new(), read: OnceCell::new() };
    report.diagnostics.iter_mut().for_each(|found| found.fixes.retain(|fix| !guards.are_dropped_by(&fix.edit)));
}

struct Guards<'a> {
    document: &'a Document,
    skips: OnceCell<Skips<'a>>,
    /// The ids that any step reads.
    read: OnceCell<HashSet<&'a str>>,
}

impl Guards<'_> {
    fn are_dropped_by(&self, edit: &Edit) -> bool {
        match edit {
            Edit::Batch { edits } => edits.iter().any(|edit| self.are_dropped_by(edit)),
            Edit::Disconnect { from, step, at } => self.is_held_by(step, at, Some(from)),
            Edit::SetValue { step, at, value: None } => self.is_held_by(step, at, None),
            Edit::SetOrder { after, waits: false, .. } => self.may_end_the_run(after),
            Edit::RemoveSteps { steps } => steps.iter().any(|key| self.may_end_the_run(key) || self.is_passed_on(key)),
            _ => false,
        }
    }

    /// Whether a step's guard is at this place, or in this `wire` there. A step is skipped with those that it reads.
    fn is_held_by(&self, key: &str, at: &Path, wire: Option<&Reference>) -> bool {
        let Some(step) = self.document.step(key) else { return false };
        let goes = |(place, read): &(&Path, &Reference)| place.starts_with(at) && wire.is_none_or(|it| it == *read);
        let (going, staying): (Vec<_>, Vec<_>) = step.references().partition(goes);
        let is_last = |id: &str| id != key && staying.iter().all(|(_, read)| read.step != id);
        is_guard(step, at)
            || (!step.is_output()
                && going.iter().any(|(_, read)| self.may_be_skipped(&read.step) && is_last(&read.step)))
    }

    fn may_end_the_run(&self, id: &str) -> bool {
        self.document.step(id).is_some_and(|step| self.document.is_end(step)) && self.may_be_skipped(id)
    }

    /// Whether the step's own guards hold for a reader too.
    fn is_passed_on(&self, id: &str) -> bool {
        let steps = self.document.steps();
        let read = || steps.iter().flat_map(|step| step.references()).map(|(_, wire)| wire.step.as_str()).collect();
        self.may_be_skipped(id) && self.read.get_or_init(read).contains(id)
    }

    fn may_be_skipped(&self, id: &str) -> bool {
        let skips = || self.skips.get_or_init(|| Skips::of(self.document));
        match self.document.step_index(id) {
            Some(index) => !skips().always_runs(index),
            None => Deleted::of(self.document, id).guarded == Some(true),
        }
    }
}
