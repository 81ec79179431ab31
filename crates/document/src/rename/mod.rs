//! A rename reaches everything that names the thing.
//!
//! A field or an option is renamed by the edit that [`field`] or [`option`] gives, and [`leftovers`] finds the text in code
//! that may have been missed. A step or a tool gets its new name from any edit, and [`Edit::RenameStep`] and
//! [`Edit::RenameTool`] rewrite the steps and agents that name it. [`complete`] then brings along the rest of the document,
//! and [`Renamed`] tells what is kept outside it. `places` lists every key.

mod change;
mod fields;
mod flow;
mod holder;
mod leftovers;
mod lists;
mod moves;
mod places;
mod python;
mod reach;
mod renamed;
mod spots;
mod triggers;

use std::collections::HashMap;

use planwire_value::{Path, text::as_text};
use serde_json::Value;

use self::change::{Change, rename_key};
use self::fields::changing;
pub use self::holder::{Holder, Side, schema_argument};
pub use self::leftovers::{Leftover, leftovers};
pub use self::renamed::Renamed;
use crate::catalog::{guidance, redirect_steps};
use crate::edit::EditError;
use crate::{Document, Edit, OUTPUT_ID, Step, cases, chat};

/// Each takes a walk through the document. An edit that renames more steps at once is a new plan.
const MOST_RESULT_FIELDS: usize = 16;

/// Why a field or an option cannot have a name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("A field needs a name.")]
    FieldUnnamed,
    #[error("There is a field `{0}` already.")]
    FieldTaken(String),
    #[error("An option needs a value.")]
    OptionEmpty,
    #[error("There is an option `{0}` already.")]
    OptionTaken(String),
    #[error("The workflow's Python has not been read yet, so it could not follow. Try again in a moment.")]
    CodeUnread,
}

/// The edit that renames a field of the object at `owner`, where `[0]` stands for every element of a list.
pub fn field(document: &Document, holder: &Holder, owner: &Path, old: &str, new: &str) -> Result<Edit, Refusal> {
    if new.is_empty() {
        return Err(Refusal::FieldUnnamed);
    }
    let change = Change::Field { old: old.to_owned(), new: new.to_owned() };
    let mut edits = edits_for(document, &change, holder, owner, Refusal::FieldTaken(new.to_owned()))?;
    if chat::chat_field(document).is_some_and(|message| message == old) {
        let mut after = document.clone();
        _ = after.apply(&Edit::Batch { edits: edits.clone() });
        edits.extend(chat::keeping_field(&after, old, new));
    }
    Ok(Edit::Batch { edits })
}

/// The edit that renames one of the options of the value at `at`.
pub fn option(document: &Document, holder: &Holder, at: &Path, old: &Value, new: &Value) -> Result<Edit, Refusal> {
    if *new == "" {
        return Err(Refusal::OptionEmpty);
    }
    let change = Change::Option { old: old.clone(), new: new.clone() };
    Ok(Edit::Batch { edits: edits_for(document, &change, holder, at, Refusal::OptionTaken(as_text(new)))? })
}

fn edits_for(
    document: &Document,
    change: &Change,
    holder: &Holder,
    spot: &Path,
    taken: Refusal,
) -> Result<Vec<Edit>, Refusal> {
    if let [_, true] = change.is_declared(document.schema(holder.schema(document)), spot) {
        return Err(taken);
    }
    let is_unread = |step: &Step| step.form().is_some() && step.program().is_none();
    let bodies = document.tools().iter().filter(|tool| tool.json().get("workflow").is_some());
    if document.steps().iter().map(AsRef::as_ref).chain(bodies.flat_map(|tool| tool.body_steps())).any(is_unread) {
        return Err(Refusal::CodeUnread);
    }
    Ok(fields::edits(document, change, holder, spot))
}

/// Makes the rest of `after` follow the steps and tools that have been renamed since `before`.
pub fn complete(before: &Document, after: &mut Document) -> Result<(), EditError> {
    let Some(renamed) = Renamed::between(before, after) else { return Ok(()) };
    let in_cases = |all: &mut Value| {
        let cases = all.as_array_mut().into_iter().flatten();
        for answers in cases.filter_map(|case| case.get_mut("answers")?.as_object_mut()) {
            let paths = Vec::from_iter(answers.keys().cloned());
            paths.iter().for_each(|path| rename_key(answers, path, &renamed.step_path(path)));
        }
    };
    let tools: HashMap<String, String> = renamed.tools().cloned().collect();
    let in_guidance = |guidance: &mut Value| {
        let examples = guidance.get_mut("examples").and_then(Value::as_array_mut).into_iter().flatten();
        examples.for_each(|example| redirect_steps(example.get_mut("steps"), &tools));
    };
    let edits = [changing(after, cases::KEY, &in_cases), changing(after, guidance::KEY, &in_guidance)];
    after.apply(&Edit::Batch { edits: edits.into_iter().flatten().collect() })?;
    // Where nothing maps the result, a step's id is a field of it.
    for ((body, old), new) in renamed.steps.iter().take(MOST_RESULT_FIELDS) {
        let body = body.as_deref().map(|tool| renamed.tool(tool));
        if after.step_in(body, OUTPUT_ID).is_none() && (body.is_some() || after.field(cases::KEY).is_some()) {
            let change = Change::Field { old: old.clone(), new: new.clone() };
            let result = Holder::around(body, Side::Output);
            after.apply(&Edit::Batch { edits: fields::edits(after, &change, &result, &Path::default()) })?;
        }
    }
    Ok(())
}
