//! A step's `pin`: an output kept in the document, which stands in for calling the step.

use serde_json::Value;

use crate::{
    document::{Document, Step},
    edit::Edit,
    path::Path,
    run::Output,
    schema::{Validator, is_beyond_sample},
};

pub const PIN: &str = "pin";

/// A pin travels with every save and link.
const MOST_BYTES: usize = 1 << 20;

/// The result's step and `end` do more than give an output, so no output can stand in for them.
pub fn can_pin(document: &Document, step: &Step) -> bool {
    !step.is_output() && !document.is_end(step)
}

/// As with every key, `null` counts as absent.
pub fn pin_of<'a>(document: &Document, step: &'a Step) -> Option<&'a Value> {
    step.json().get(PIN).filter(|pin| !pin.is_null() && can_pin(document, step))
}

/// What each pinned step gives, by its id.
pub fn pins(document: &Document) -> Vec<(String, Output)> {
    let pinned = document.steps().iter().filter_map(|step| Some((step.id().to_owned(), output(document, step)?)));
    pinned.collect()
}

/// A pin stands for a call that went well, so an HTTP step's has the status 200.
pub(super) fn output(document: &Document, step: &Step) -> Option<Output> {
    let value = pin_of(document, step)?.clone();
    let status = document.tool(step.name()).and_then(|tool| tool.http_method()).map(|_| 200);
    Some(Output { status, ..value.into() })
}

/// How `value` departs from the output type of the step with this key, if it does.
pub fn misfit(document: &Document, key: &str, value: &Value) -> Option<String> {
    let schema = document.output_schema_of(key)?.node;
    let violations = Validator::default().validate(document, schema, value);
    let first = violations.into_iter().find(|violation| !is_beyond_sample(schema, value, violation))?;
    Some(format!("This does not fit the step's output type: {}", first.message))
}

/// The edit that pins `value`, or with `None` unpins the step.
pub fn pin_edit(key: &str, value: Option<&Value>) -> Result<Edit, String> {
    match value {
        Some(Value::Null) => Err("`null` cannot be pinned, as it means that there is no pin.".to_owned()),
        Some(value) if value.to_string().len() > MOST_BYTES => {
            Err("This output is over the limit of 1 MB for a pin. Type a shorter one.".to_owned())
        }
        _ => Ok(Edit::SetValue { step: key.to_owned(), at: Path::key(PIN), value: value.cloned() }),
    }
}
