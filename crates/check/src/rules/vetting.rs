//! A rule proposes a fix for its own fault. Whether that harms anything else is found by trying it.

use std::collections::HashMap;

use planwire_document::Document;

use super::Checker;
use crate::{Code, Diagnostic, Fix};

/// The steps that the trials for one list of problems may check, which keeps a large workflow with many faults linear.
const MOST_STEPS_TRIED: usize = 6_000;

/// These are reported once, on the first of several steps, so mending that one moves them to the next.
const SHARED: [Code; 5] = [Code::UnknownStep, Code::ReadsOutput, Code::ItemOutsideLoop, Code::UnknownTool, Code::Cycle];

/// Tries fixes on one document.
pub struct Vetter<'a> {
    document: &'a Document,
    diagnostics: &'a [Diagnostic],
    checker: Checker,
    trials_left: usize,
}

impl<'a> Vetter<'a> {
    /// `diagnostics` are all of the document's.
    pub fn new(document: &'a Document, diagnostics: &'a [Diagnostic]) -> Self {
        let inner: usize = document.called_tools().iter().map(|tool| tool.body_steps().count()).sum();
        let trials_left = MOST_STEPS_TRIED / (1 + document.steps().len() + inner);
        Self { document, diagnostics, checker: Checker::default(), trials_left }
    }

    /// Takes out the fixes that are not [sound](Self::is_sound). Once the trials are used up, the rest stay untried.
    pub fn vet(&mut self, problem: &mut Diagnostic) {
        problem.fixes.retain(|fix| {
            let Some(left) = self.trials_left.checked_sub(1) else { return true };
            self.trials_left = left;
            self.is_sound(fix)
        });
    }

    /// Whether the fix can be applied, and leaves no step with an error that it did not have.
    pub fn is_sound(&mut self, fix: &Fix) -> bool {
        let mut fixed = self.document.clone();
        if fixed.apply(&fix.edit).is_err() {
            return false;
        }
        let found = self.checker.check_unvetted(&fixed);
        // A step that the fix renames keeps its place.
        let keys = Vec::from_iter(self.document.keyed_steps().map(|(key, _)| key.as_ref()));
        let old_key =
            |key| fixed.step_index(key).filter(|_| fixed.steps().len() == keys.len()).map_or(key, |at| keys[at]);
        let before = errors(self.diagnostics, &|key| key);
        errors(&found, &old_key).iter().all(|(error, count)| before.get(error) >= Some(count))
    }
}

/// How many errors of each code each step has, or each body.
fn errors<'d>(
    all: &'d [Diagnostic],
    key_of: &dyn Fn(&'d str) -> &'d str,
) -> HashMap<(&'d str, Option<&'d str>), usize> {
    let mut counts = HashMap::new();
    for error in all.iter().filter(|found| found.is_error()) {
        let owner = error.inner_step().map(|(tool, _)| tool).or_else(|| error.step.as_deref().map(key_of));
        *counts.entry((error.code, owner.filter(|_| !SHARED.iter().any(|code| error.is(*code))))).or_default() += 1;
    }
    counts
}
