//! Pins as the outputs of a run.

use planwire_connect::call::Output;
use planwire_document::{Document, Step, pin::pin_of};
use planwire_value::sample::is_beyond_sample;
use serde_json::Value;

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
    let violations = document.violations(schema, value);
    let first = violations.into_iter().find(|violation| !is_beyond_sample(schema, value, violation))?;
    Some(format!("This does not fit the step's output type: {}", first.message))
}
