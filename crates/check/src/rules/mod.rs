//! The checker: finds what is wrong with a document before it runs. `docs/diagnostics.md` lists what it reports.

mod agents;
mod arguments;
mod bodies;
mod botched;
mod builtin_values;
mod builtins;
mod cases;
mod conditions;
mod control;
mod cut_short;
mod cycles;
mod ends;
mod frames;
mod guards;
mod guidance;
mod ids;
mod input_keys;
mod keys;
mod knowledge;
mod limits;
mod llm;
mod loops;
mod null_items;
mod output;
mod paging;
mod python;
mod report;
mod schemas;
mod size;
mod skips;
mod sources;
mod suggest;
mod tools;
mod triggers;
mod unknown_steps;
mod unknown_tools;
mod unused;
mod vetting;
mod wires;

use crate::Code;
use planwire_builtin::Construct;
use planwire_document::Tool;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use planwire_document::{Document, Step};
use serde_json::Value;

pub use self::{input_keys::unknown_input_keys, loops::loop_over, vetting::Vetter};
use self::{report::Report, schemas::Schemas};
use crate::Diagnostic;

/// Checks documents. What an edit leaves alone is not compiled or checked again.
#[derive(Default)]
pub struct Checker {
    /// Keeping the last document keeps its parts alive, so that an equal pointer means an equal part.
    previous: Option<Document>,
    /// The keys of its steps in which the rules for one step found nothing.
    clean: HashSet<Arc<str>>,
    schemas: Schemas,

    tool_faults: Vec<tools::Fault>,
    /// What was found in the body of each `workflow` tool that has been in use since the tools last changed.
    body_faults: HashMap<String, Vec<Diagnostic>>,
    /// How many problems this check has found in bodies so far.
    found_in_bodies: usize,
}

impl Checker {
    /// The diagnostics in the order of their steps, after those for the document as a whole.
    pub fn check(&mut self, document: &Document) -> Vec<Diagnostic> {
        let found = self.check_unvetted(document);
        let (mut vetter, mut vetted) = (Vetter::new(document, &found), found.clone());
        vetted.iter_mut().for_each(|problem| vetter.vet(problem));
        vetted
    }

    /// As [`Self::check`], with fixes that have yet to pass a [`Vetter`], which takes a check for each.
    pub fn check_unvetted(&mut self, document: &Document) -> Vec<Diagnostic> {
        let called = document.callees_first(document.named_tools());
        if let Some(refusal) = size::refusal(document, &called) {
            return vec![refusal];
        }

        let previous = self.previous.replace(document.clone());
        let previous = previous.filter(|previous| has_same_types(previous, document));
        if previous.is_none() {
            self.schemas.forget();
            self.tool_faults = tools::faults(document);
            self.body_faults.clear();
        }
        self.found_in_bodies = 0;
        for tool in called.iter().filter_map(|name| document.declared_tool(name)) {
            if !self.body_faults.contains_key(tool.name())
                && let Some(faults) = self.check_inside(document, tool)
            {
                self.body_faults.insert(tool.name().to_owned(), faults);
            }
        }

        let mut report = Report::new(document);
        tools::report(&mut report, &self.tool_faults, &called);
        limits::check(&mut report);
        triggers::check(&mut report, &self.body_faults);
        guidance::check(&mut report);
        knowledge::check(&mut report);
        cases::check(&mut report);
        let was_clean = std::mem::take(&mut self.clean);
        // A test anywhere before a step can settle whether its wires may be `None`.
        let has_python = |document: &Document| document.steps().iter().any(|step| step.uses_python());
        let previous = previous.filter(|previous| !has_python(previous) && !has_python(document));
        self.clean = self.check_steps(&mut report, |key, step| {
            was_clean.contains(key)
                && previous.as_ref().is_some_and(|previous| has_same_inputs(previous, document, key, step))
        });
        bodies::check(&mut report, &called, &self.body_faults);
        if self.has_found_enough(&report) {
            report.add(size::too_many_problems());
            // What was left unchecked must not pass for sound next time.
            self.previous = None;
        }
        let mut diagnostics = report.diagnostics;
        diagnostics
            .sort_by_cached_key(|found| found.step.as_ref().map(|key| document.step_index(key).unwrap_or(usize::MAX)));
        diagnostics
    }

    /// `None` unless the tool is a workflow or an agent.
    fn check_inside(&mut self, document: &Document, tool: &Tool) -> Option<Vec<Diagnostic>> {
        let body = document.body_of(tool).or_else(|| document.outline_of(tool))?;
        let mut report = Report { is_outline: tool.is_agent(), ..Report::new(&body) };
        self.check_steps(&mut report, |_, _| false);
        self.found_in_bodies += report.diagnostics.len();
        Some(match tool.is_agent() {
            true => agents::seen_from_outside(tool.name(), report.diagnostics),
            false => bodies::seen_from_outside(tool.name(), &body, report.diagnostics),
        })
    }

    fn has_found_enough(&self, report: &Report<'_>) -> bool {
        self.found_in_bodies + report.diagnostics.len() >= size::MOST_PROBLEMS
    }

    /// The rules that a body shares with a whole workflow. Gives the keys of the steps that are clean.
    fn check_steps(
        &mut self,
        report: &mut Report<'_>,
        is_still_clean: impl Fn(&str, &Arc<Step>) -> bool,
    ) -> HashSet<Arc<str>> {
        let clean = self.apply_rules(report, is_still_clean);
        guards::keep(report);
        clean
    }

    fn apply_rules(
        &mut self,
        report: &mut Report<'_>,
        is_still_clean: impl Fn(&str, &Arc<Step>) -> bool,
    ) -> HashSet<Arc<str>> {
        let document = report.document;
        self.schemas.check(report);
        ids::check(report);
        unknown_tools::check(report);
        unknown_steps::check(report);

        // A shared id hides faults in its readers, so what is found meanwhile says nothing about the next document.
        let has_shared_ids = !report.shared_ids.is_empty();
        let mut clean = HashSet::new();
        for (key, step) in document.keyed_steps() {
            if self.has_found_enough(report) {
                return clean;
            }
            let count = report.diagnostics.len();
            if !is_still_clean(key, step) {
                self.check_step(report, key, step);
            }
            if report.diagnostics.len() == count && !has_shared_ids {
                clean.insert(key.clone());
            }
            builtins::check(report, key);
            python::check(report, key, step);
            agents::check_team_input(report, key, step);
            builtin_values::check(report, key, step);
            null_items::check(report, key, step);
        }

        frames::check(report);
        paging::check(report);
        output::check_present(report);
        skips::check(report);
        ends::check(report);
        cycles::check(report);
        unused::check(report);
        clean
    }

    fn check_step<'a>(&self, report: &mut Report<'a>, key: &str, step: &'a Step) {
        let misplaced = keys::check(report, key, step);
        let Some(misplaced) = misplaced else { return };
        let first = report.diagnostics.len();
        let malformed = control::check(report, key, step);
        if step.is_output() && output::check_empty(report, key, step) {
            return;
        }
        wires::check(report, key, step, &malformed);
        if step.construct().is_some_and(|construct| construct != Construct::Return) {
            return;
        }
        let mut botched = botched::find(report, key, step);
        botched::explain_control(report, first, &mut botched);
        arguments::check(report, key, step, self.schemas.for_args(report.document, step), &misplaced, botched);
    }
}

pub fn check(document: &Document) -> Vec<Diagnostic> {
    Checker::default().check(document)
}

/// A document with its diagnostics, so that whoever has shown them need not have it checked again to run it.
pub struct Checked<'a> {
    document: &'a Document,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Checked<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, diagnostics: check(document) }
    }

    /// For a document that was found to have no errors when it was stored.
    pub fn as_stored(document: &'a Document) -> Self {
        Self { document, diagnostics: Vec::new() }
    }

    pub fn document(&self) -> &'a Document {
        self.document
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

fn has_same_types(old: &Document, new: &Document) -> bool {
    let is_same = |key| old.shared_field(key).map(Arc::as_ptr) == new.shared_field(key).map(Arc::as_ptr);
    std::ptr::eq(old.tools(), new.tools())
        && ["input_schema", "output_schema", "definitions", "triggers"].into_iter().all(is_same)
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

/// What [`check`] finds in this agent itself, once a step calls it.
pub fn check_agent(document: &Document, agent: &Tool) -> Vec<Diagnostic> {
    let own = agents::faults(document, agent).map(|message| report::error(Code::BadAgent, message));
    own.chain(Checker::default().check_inside(document, agent).unwrap_or_default()).collect()
}
