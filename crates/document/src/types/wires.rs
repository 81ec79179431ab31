//! The types at the two ends of a wire.

use std::sync::LazyLock;

use planwire_language::{Channel, Reference};
use planwire_value::{Path, schema::Schema};
use serde_json::{Value, json};

use crate::{Document, INPUT_ID, Step};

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

/// Whether the reference reads a field of the run's input that the runner fills with its default.
pub fn has_default(document: &Document, reference: &Reference) -> bool {
    let default = || document.schema(document.input_schema()).descend(&reference.path).keyword("default");
    reference.step == INPUT_ID && reference.path.0.len() == 1 && default().is_some_and(|default| !default.is_null())
}
