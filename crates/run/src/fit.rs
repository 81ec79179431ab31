//! Holding real values up against schemas: the run's input, a call's arguments and its output.

use planwire_check::{file_advice, unknown_input_keys};
use planwire_document::{Document, Step};
use planwire_value::sample::is_beyond_sample;
use planwire_value::schema::{Kind, Schema, Violation, shape::follow};
use planwire_value::{Path, Segment};
use serde_json::Value;

/// How many violations one message spells out.
const MOST_LISTED: usize = 5;

/// Each holds the sentences that say how a value departs from its schema.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Misfit {
    #[error("{0}")]
    Value(String),
    #[error("Nothing was sent: {0}")]
    Arguments(String),
    #[error("The result does not fit the output schema: {0}")]
    Result(String),
}

/// The run's input with the defaults of its absent fields filled in and its warnings, or how it departs from its schema.
pub(super) fn fit_input(document: &Document, input: Value) -> Result<(Value, Vec<String>), Misfit> {
    let slips = unknown_input_keys(document, &input);
    let input = with_defaults(document, input);
    let Some(schema) = document.enforced_input_schema() else { return Ok((input, slips)) };
    let violations = departures(document, schema, &input);
    if violations.is_empty() {
        return Ok((input, slips));
    }
    // A misspelt key is often why a required one is missing.
    Err(Misfit::Value([vec![list(&violations, |violation| violation.message.clone())], slips].concat().join(" ")))
}

/// An input that one event has typed is held to that event's own fields. What they hold differs from event to event.
fn departures(document: &Document, schema: &Value, input: &Value) -> Vec<Violation> {
    let mut violations = document.violations(schema, input);
    violations.retain(|violation| violation.at.0.len() < 2 || !is_beyond_sample(schema, input, violation));
    violations
}

/// Why a run would refuse this input, place by place.
pub fn input_violations(document: &Document, input: &Value) -> Vec<Violation> {
    let Some(schema) = document.input_schema() else { return Vec::new() };
    departures(document, schema, &with_defaults(document, input.clone()))
}

pub(super) fn with_defaults(document: &Document, mut input: Value) -> Value {
    if let Value::Object(given) = &mut input {
        for field in document.schema(document.input_schema()).fields() {
            if let Some(default) = field.schema.keyword("default").filter(|default| !default.is_null()) {
                given.entry(field.name).or_insert_with(|| default.clone());
            }
        }
    }
    input
}

/// How a value that a person gave departs from its schema.
pub(super) fn fit_answer(document: &Document, schema: &Value, given: &Value) -> Result<(), Misfit> {
    let violations = document.violations(schema, given);
    if violations.is_empty() {
        Ok(())
    } else {
        Err(Misfit::Value(list(&violations, |violation| violation.message.clone())))
    }
}

/// A step's resolved arguments as its tool takes them, or how they depart from its schema.
pub(super) fn fit_args(document: &Document, step: &Step, args: Value) -> Result<Value, Misfit> {
    fit_args_beside(document, step, args, &[])
}

/// As [`fit_args`], where what belongs in the `fitted` places is known to fit.
pub(super) fn fit_args_beside(
    document: &Document,
    step: &Step,
    mut args: Value,
    fitted: &[Path],
) -> Result<Value, Misfit> {
    let schema = document.args_schema(step);
    let violations_in = |args: &Value| document.violations_beside(schema.node, args, fitted);
    // Arguments that fit are left alone, so a number stays a number wherever some branch of a union takes one.
    if is_any(schema) || violations_in(&args).is_empty() {
        return Ok(args);
    }
    make_text_where_wanted(&mut args, schema);
    let violations = violations_in(&args);
    if violations.is_empty() {
        return Ok(args);
    }
    let explained = list(&violations, |violation| {
        let mut wires = step.references();
        let sentence =
            match wires.find(|(place, _)| place.within_args().is_some_and(|place| violation.at.starts_with(&place))) {
                Some((_, reference)) => format!("{} It comes from `{reference}`.", violation.message),
                None => violation.message.clone(),
            };
        match file_advice(document, step, &violation.at) {
            Some(advice) => format!("{sentence} {advice}"),
            None => sentence,
        }
    });
    Err(if document.gives_result(step) { Misfit::Result(explained) } else { Misfit::Arguments(explained) })
}

/// A warning, if the output departs from what the step's tool declares.
pub(super) fn drift(document: &Document, step: &Step, output: &Value) -> Option<String> {
    let schema = document.tool(step.name()).filter(|tool| !tool.talks_to_model())?.output_schema()?;
    let mut violations = document.violations(schema, output);
    // Many servers write `null` for a field that they could have left out.
    let is_as_if_absent = |violation: &Violation| {
        violation.at.get(output).is_some_and(Value::is_null)
            && follow(document.schema(Some(schema)), &violation.at).is_ok_and(|place| place.is_optional)
    };
    violations.retain(|violation| !is_beyond_sample(schema, output, violation) && !is_as_if_absent(violation));
    let explained = list(&violations, |violation| violation.message.clone());
    (!violations.is_empty()).then(|| format!("The reply departs from the tool's output schema: {explained}"))
}

fn is_any(schema: Schema<'_>) -> bool {
    schema.node.as_bool() == Some(true)
}

fn make_text_where_wanted(value: &mut Value, schema: Schema<'_>) {
    match value {
        _ if is_any(schema) => {}
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                make_text_where_wanted(item, schema.child(&Segment::Index(index)));
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                make_text_where_wanted(field, schema.child(&key.as_str().into()));
            }
        }
        Value::Number(_) | Value::Bool(_) => {
            let (wanted, kind) = (schema.kinds(), Kind::of(value));
            let fits = wanted.contains(&kind) || (kind == Kind::Integer && wanted.contains(&Kind::Number));
            if !fits && wanted.contains(&Kind::String) {
                *value = value.to_string().into();
            }
        }
        Value::String(_) | Value::Null => {}
    }
}

fn list(violations: &[Violation], sentence: impl Fn(&Violation) -> String) -> String {
    let mut sentences: Vec<String> = violations.iter().take(MOST_LISTED).map(sentence).collect();
    if violations.len() > MOST_LISTED {
        sentences.push(format!("And {} more.", violations.len() - MOST_LISTED));
    }
    sentences.join(" ")
}
