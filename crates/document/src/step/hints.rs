//! What the JSON Schema of a step tells an editor about the built-ins.

use planwire_builtin::{self as builtin, Builtin};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use crate::{OUTPUT_ID, keys::at_most_one};

#[derive(JsonSchema)]
#[schemars(schema_with = "tool_name")]
pub(crate) struct ToolName;

/// Any text, with the names that need no declaration on offer.
fn tool_name(_: &mut SchemaGenerator) -> Schema {
    let builtins = builtin::all().iter().chain(builtin::constructs()).map(|entry| (entry.name, entry.help));
    let known = builtins.chain([(OUTPUT_ID, "Calls nothing: its arguments are the run's result.")]);
    let offers = known.map(|(name, description)| json!({"const": name, "description": description}));
    json_schema!({"type": "string", "anyOf": Vec::from_iter(offers.chain([json!({"minLength": 1})]))})
}

pub(super) fn add_step_rules(step: &mut Schema) {
    at_most_one(&["for_each", "repeat"])(step);
    step.insert("allOf".to_owned(), builtin::all().iter().filter_map(argument_hints).collect());
}

/// They constrain nothing: any argument may be a reference, and a declared tool may have taken the name.
fn argument_hints(entry: &Builtin) -> Option<Value> {
    let hint = |(name, schema): (&String, &Value)| {
        let hints = [("description", "description"), ("examples", "enum")].into_iter();
        (name.clone(), hints.filter_map(|(hint, keyword)| Some((hint, schema.get(keyword)?.clone()))).collect())
    };
    let arguments: Map<String, Value> =
        entry.input_schema.as_ref()?["properties"].as_object()?.iter().map(hint).collect();
    Some(json!({
        "if": {"properties": {"name": {"const": entry.name}}, "required": ["name"]},
        "then": {"properties": {"args": {"properties": arguments}}},
    }))
}
