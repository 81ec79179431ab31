//! The names by which a plan's text knows the steps' outputs.

use planwire_builtin::Construct;
use planwire_document::wording::{self, Wordings};
use planwire_document::{Document, INPUT_ID, Step};
use planwire_language::{Reference, default_id};
use planwire_python_syntax::names::{Names, identifier_for, is_identifier};
use planwire_value::Path;

use crate::callees::{INPUT, WIRE};

/// The variable that takes a call's result.
pub fn variable_of(step: &Step, wordings: &Wordings) -> String {
    let authors = wordings.get(step.id()).and_then(|wording| wording.name.clone()).filter(|name| is_identifier(name));
    authors.unwrap_or_else(|| match identifier_for(step.id()) {
        taken if [INPUT, WIRE, "true", "false", "null"].contains(&taken.as_str()) => taken + "_",
        name => name,
    })
}

/// Whether the id is one that a call gets when it is given no name: its tool's, or that with a number.
pub(crate) fn has_automatic_id(step: &Step) -> bool {
    let rest = step.id().strip_prefix(&default_id(step.name()));
    rest.is_some_and(|rest| {
        rest.is_empty() || rest.strip_prefix('_').is_some_and(|number| number.parse::<u32>().is_ok())
    })
}

/// The variables that a step assigns, each with its place in the step's output.
pub(crate) fn assigned_by(step: &Step, wordings: &Wordings) -> Vec<(String, Reference)> {
    let names = match step.construct() {
        None | Some(Construct::Value) if !step.is_output() => {
            return vec![(variable_of(step, wordings), Reference::output(step.id(), Path::default()))];
        }
        Some(Construct::Lines | Construct::For) => {
            let assigned = step.program().into_iter().flatten().flat_map(|program| Names::of(&program.body).assigns);
            assigned.chain(step.keys().changes.iter().flatten().map(String::as_str)).collect()
        }
        Some(Construct::EndFor) => step.variables().map(|(name, _)| name).collect(),
        Some(Construct::Except) => Vec::from_iter(step.keys().code.as_deref()),
        _ => Vec::new(),
    };
    names.into_iter().map(|name| (name.to_owned(), Reference::output(step.id(), Path::key(name)))).collect()
}

/// Every assignment of a variable, in the order of the steps, after `input`.
pub fn variables(document: &Document) -> Vec<(String, Reference)> {
    let wordings = wording::read(document.field(wording::KEY));
    let steps = document.steps().iter().filter(|step| !step.is(Construct::Value));
    let input = (INPUT.to_owned(), Reference::output(INPUT_ID, Path::default()));
    [input].into_iter().chain(steps.flat_map(|step| assigned_by(step, &wordings))).collect()
}
