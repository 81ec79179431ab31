//! What a change to a step's Python, or to an argument that may be Python, makes of the workflow.

use std::collections::HashSet;

use planwire_builtin::Construct;
use planwire_document::{Document, Edit, Step};
use planwire_program::{Fault, Reading, with_code, with_expression};
use planwire_value::Path;
use serde_json::Value;

/// The id of the step that computes this argument, if it is an expression.
pub fn expression_at(document: &Document, key: &str, at: &Path) -> Option<String> {
    let (_, template) = document.step(key)?.templates().iter().find(|(place, _)| place == at)?;
    template.whole()?.references().find(|wire| document.is_value(&wire.step)).map(|wire| wire.step.clone())
}

/// The edit that sets a value in a step, and takes away the expressions that nothing reads then.
pub fn replacing(document: &Document, step: String, at: Path, value: Option<Value>) -> Edit {
    let read = document.step(&step).into_iter().flat_map(|step| step.references());
    let mut orphans: HashSet<&str> = read.map(|(_, wire)| &*wire.step).filter(|id| document.is_value(id)).collect();
    let (edit, mut after) = (Edit::SetValue { step, at, value }, document.clone());
    if orphans.is_empty() || after.apply(&edit).is_err() {
        return edit;
    }
    after.steps().iter().flat_map(|step| step.references()).for_each(|(_, wire)| _ = orphans.remove(&*wire.step));
    Edit::Batch { edits: vec![edit, Edit::RemoveSteps { steps: orphans.into_iter().map(str::to_owned).collect() }] }
}

/// The steps with `code` as the step's own, or as one of its arguments.
pub fn revised(document: &Document, key: &str, argument: Option<&Path>, code: &str) -> Result<Reading, Vec<Fault>> {
    let Some(at) = argument else { return with_code(document, key, code) };
    let mut cleared = document.clone();
    // A list or a record that goes may have had expressions in it, and a result may have had no step so far.
    if expression_at(document, key, at).is_none() {
        let edit = replacing(document, key.to_owned(), at.clone(), Some(Value::Null));
        cleared.apply(&edit).map_err(|refusal| vec![Fault { line: 1, column: 1, message: refusal.to_string() }])?;
    }
    with_expression(&cleared, key, at, code)
}

/// Whether all of `code` stays in its field. What goes into other steps would go there again with the next keystroke.
pub fn stays_in_place(document: &Document, reading: &Reading, key: &str, argument: Option<&Path>, code: &str) -> bool {
    let steps = Vec::from_iter(reading.steps.iter().filter_map(|json| json.as_object().cloned().map(Step::new)));
    let is_own = |step: &&Step| !step.is(Construct::Value) && !step.is(Construct::EndFor) && !step.is_output();
    let was_whole = document.step(key).is_some_and(|step| step.is_whole());
    let is_kept = |step: &Step| step.is_whole() == was_whole && (argument.is_some() || step.code() == code.trim());
    steps.iter().filter(is_own).count() == document.steps().iter().map(AsRef::as_ref).filter(is_own).count()
        && steps.iter().any(|step| step.id() == key && is_kept(step))
}
