//! The checker: finds what is wrong with a document before it runs. `docs/diagnostics.md` lists what it reports.

mod arguments;
mod botched;
mod builtins;
mod cases;
mod conditions;
mod control;
mod cut_short;
mod cycles;
mod ids;
mod keys;
mod loops;
mod output;
mod report;
mod schemas;
mod skips;
mod sources;
mod suggest;
mod tools;
mod unknown_steps;
mod unknown_tools;
mod unused;
mod wires;

use std::{collections::HashSet, sync::Arc};

use serde_json::Value;

use self::{report::Report, schemas::Schemas};
use crate::{
    diagnostic::Diagnostic,
    document::{Document, Step},
};
pub use loops::loop_over;
pub use sources::{read_schema, source_schema, wanted_schema};
pub use wires::wire_fit;

pub(crate) use sources::{channel_schema, has_default};

/// Checks documents. What an edit leaves alone is not compiled or checked again.
#[derive(Default)]
pub struct Checker {
    /// Keeping the last document keeps its parts alive, so that an equal pointer means an equal part.
    previous: Option<Document>,
    /// The keys of its steps in which the rules for one step found nothing.
    clean: HashSet<Arc<str>>,
    schemas: Schemas,
    tool_faults: Vec<tools::Fault>,
}

impl Checker {
    /// The diagnostics in the order of their steps, after those for the document as a whole.
    pub fn check(&mut self, document: &Document) -> Vec<Diagnostic> {
        let previous = self.previous.replace(document.clone()).filter(|previous| has_same_types(previous, document));
        if previous.is_none() {
            self.schemas.forget();
            self.tool_faults = tools::faults(document);
        }
        let mut report = Report::new(document);
        let called: HashSet<&str> = document.steps().iter().map(|step| step.name()).collect();
        tools::report(&mut report, &self.tool_faults, &called);
        self.schemas.check(&mut report);
        ids::check(&mut report);
        unknown_tools::check(&mut report);
        unknown_steps::check(&mut report);

        // A shared id hides faults in its readers, so what is found meanwhile says nothing about the next document.
        let has_shared_ids = !report.shared_ids.is_empty();
        let was_clean = std::mem::take(&mut self.clean);
        for (key, step) in document.keyed_steps() {
            let count = report.diagnostics.len();
            let is_unchanged = |previous: &Document| has_same_inputs(previous, document, key, step);
            if !(was_clean.contains(key) && previous.as_ref().is_some_and(is_unchanged)) {
                self.check_step(&mut report, key, step);
            }
            if report.diagnostics.len() == count && !has_shared_ids {
                self.clean.insert(key.clone());
            }
            builtins::check(&mut report, key);
        }

        output::check_present(&mut report);
        skips::check(&mut report);
        cycles::check(&mut report);
        unused::check(&mut report);
        cases::check(&mut report);
        let mut diagnostics = report.diagnostics;
        diagnostics
            .sort_by_cached_key(|found| found.step.as_ref().map(|key| document.step_index(key).unwrap_or(usize::MAX)));
        diagnostics
    }

    fn check_step<'a>(&self, report: &mut Report<'a>, key: &str, step: &'a Step) {
        let misplaced = keys::check(report, key, step);
        let Some(misplaced) = misplaced else { return };
        let malformed = control::check(report, key, step);
        if step.is_output() && output::check_empty(report, key, step) {
            return;
        }
        wires::check(report, key, step, &malformed);
        let botched = botched::find(report, key, step);
        arguments::check(report, key, step, self.schemas.for_args(step), &misplaced, botched);
    }
}

pub fn check(document: &Document) -> Vec<Diagnostic> {
    Checker::default().check(document)
}

fn has_same_types(old: &Document, new: &Document) -> bool {
    let is_same = |key| old.shared_field(key).map(Arc::as_ptr) == new.shared_field(key).map(Arc::as_ptr);
    std::ptr::eq(old.tools(), new.tools()) && ["input_schema", "output_schema", "definitions"].into_iter().all(is_same)
}

/// Whether the step is as it was, and the steps that it reads give what they did.
fn has_same_inputs(old: &Document, new: &Document, key: &str, step: &Arc<Step>) -> bool {
    let is_same_source = |id: &str| match (old.step(id), new.step(id)) {
        (Some(before), Some(now)) => {
            // A loop's or a built-in's type follows from other steps, so it can change though its step does not.
            let types = old.output_schema_of(id).zip(new.output_schema_of(id));
            let is_same = |one: &Value, other: &Value| std::ptr::eq(one, other) || one == other;
            before.name() == now.name()
                && before.continues_on_error() == now.continues_on_error()
                && types.is_some_and(|(old, new)| is_same(old.node, new.node) && is_same(old.root, new.root))
        }
        (before, now) => before.is_none() && now.is_none(),
    };
    // Whether a literal looks like a reference depends on which ids there are.
    old.has_same_keys(new)
        && old.step(key).is_some_and(|before| Arc::ptr_eq(before, step))
        && step.dependencies().all(is_same_source)
}
