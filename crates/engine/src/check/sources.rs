//! What a reference reads, and which sources could evidently fill an empty place.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{
    report::{Report, fix},
    wire_fit,
};
use crate::{
    diagnostic::Fix,
    document::{Document, INPUT_ID, Step},
    edit::Edit,
    path::{Path, Segment},
    reference::{Channel, Reference},
    schema::{Schema, shape::shapes_of},
};

/// How many steps back to look for a field of the wanted name.
const NEARBY_STEPS: usize = 16;

static STATUS: LazyLock<Value> = LazyLock::new(|| json!({"type": "integer"}));
static ERROR: LazyLock<Value> = LazyLock::new(|| json!({"type": "string"}));
static BOOLEAN: LazyLock<Value> = LazyLock::new(|| json!({"type": "boolean"}));
static LIST: LazyLock<Value> = LazyLock::new(|| json!({"type": "array"}));
static HEADERS: LazyLock<Value> =
    LazyLock::new(|| json!({"type": "object", "additionalProperties": {"type": "string"}}));

/// The schema that the reference's path starts from, or `None` when there is no such step.
pub fn source_schema<'a>(document: &'a Document, reference: &Reference) -> Option<Schema<'a>> {
    Some(channel_schema(reference.channel, document.output_schema_of(&reference.step)?))
}

/// What a channel gives, for a step whose output is `output`.
pub(crate) fn channel_schema(channel: Channel, output: Schema<'_>) -> Schema<'_> {
    match channel {
        Channel::Output => output,
        Channel::Status => Schema::new(&STATUS, None),
        Channel::Headers => Schema::new(&HEADERS, None),
        Channel::Error => Schema::new(&ERROR, None),
    }
}

/// As [`source_schema`], seen from the place `at` in `reader`, where the loop's item or its own reply may be at hand.
pub fn read_schema<'a>(document: &'a Document, reader: &Step, at: &Path, reference: &Reference) -> Option<Schema<'a>> {
    if reader.is_own_item(at, reference) {
        document.item_schema(reader)
    } else if reader.is_own_reply(at, reference) && reference.channel == Channel::Output {
        Some(document.schema(document.tool(reader.name()).and_then(|tool| tool.output_schema())))
    } else {
        source_schema(document, reference)
    }
}

/// What the place `at` in a step takes: a schema, and the path to that place within it.
pub fn wanted_schema<'a>(document: &'a Document, step: &Step, at: &Path) -> (Schema<'a>, Path) {
    if let Some(inner) = at.within_args() {
        return (document.args_schema(step), inner);
    }
    let schema = match (at.to_string().as_str(), step.json()["repeat"]["cursor"]["arg"].as_str()) {
        ("when" | "unless" | "repeat.until", _) => Schema::new(&BOOLEAN, None),
        ("for_each" | "repeat.page.items", _) => Schema::new(&LIST, None),
        ("repeat.cursor.from", Some(arg)) => return (document.args_schema(step), Path::key(arg)),
        _ => Schema::ANY,
    };
    (schema, Path::default())
}

/// Whether the output of the step with this id declares a field of this name.
pub(super) fn declares(document: &Document, id: &str, name: &str) -> bool {
    let shapes = shapes_of(document.output_schema_of(id).as_slice());
    shapes.iter().any(|shape| shape.declares(name))
}

/// Whether the reference reads a field of the run's input that the runner fills with its default.
pub(crate) fn has_default(document: &Document, reference: &Reference) -> bool {
    let default = || document.schema(document.field("input_schema")).descend(&reference.path).keyword("default");
    reference.step == INPUT_ID && reference.path.0.len() == 1 && default().is_some_and(|default| !default.is_null())
}

/// Whether `id` is one of the names that people and models give to the run's input.
pub(super) fn is_input_alias(document: &Document, id: &str) -> bool {
    let title = document.field("input_schema").and_then(|schema| schema["title"].as_str());
    let aliases = [INPUT_ID, "input", "inputs", "input_schema", "workflow_input", "user_input"];
    aliases.into_iter().chain(title).any(|alias| alias.eq_ignore_ascii_case(id))
}

/// Wires into the empty place `at` from the run's input or the steps just ahead: fields of the same name that fit, then
/// those that the matcher finds likely.
pub(super) fn wires_by_name(report: &mut Report<'_>, key: &str, at: &Path) -> Vec<Fix> {
    let document = report.document;
    let Some(Segment::Key(name)) = at.0.last() else { return Vec::new() };
    // Only where every wire runs down the list is a wire from an earlier step sure to close no cycle.
    let flows_forward = *report.flows_forward.get_or_init(|| {
        let mut steps = document.steps().iter().enumerate();
        steps.all(|(index, step)| step.dependencies().all(|id| document.step_index(id) < Some(index)))
    });
    let end = if flows_forward { document.step_index(key).unwrap_or(document.steps().len()) } else { 0 };
    let earlier = document.steps()[..end].iter().rev().take(NEARBY_STEPS).map(|step| step.id());
    let mut ids: Vec<&str> = std::iter::once(INPUT_ID).chain(earlier).collect();
    let named = ids.iter().filter(|id| declares(document, id, name));
    let mut sources: Vec<Reference> = named.map(|id| Reference::output(id, Path::key(name))).collect();
    ids[1..].reverse();
    for likely in report.suggester.sources(document, key, at, &ids) {
        if !sources.contains(&likely) {
            sources.push(likely);
        }
    }
    let connect = |from: Reference| {
        report.meant.insert(from.step.clone());
        fix(format!("Wire from `{from}`"), Edit::Connect { from, step: key.to_owned(), at: at.clone() })
    };
    sources.into_iter().filter(|from| wire_fit(document, from, key, at).is_ok()).take(3).map(connect).collect()
}
