//! Generators of schemas write `"properties": {}` for an object that may hold anything. To the checker, the form and
//! the planner it would mean one that holds nothing.

use serde_json::Value;

/// The keywords whose values are data, and those whose values are schemas by name.
const DATA: [&str; 5] = ["const", "enum", "default", "examples", "example"];
const NAMED: [&str; 5] = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/// The schema of a tool's arguments. At its top, no properties does mean no arguments.
pub(crate) fn in_arguments(mut schema: Value) -> Value {
    open_within(&mut schema);
    schema
}

pub(crate) fn in_output(mut schema: Value) -> Value {
    open(&mut schema);
    schema
}

fn open(schema: &mut Value) {
    open_within(schema);
    if let Value::Object(keywords) = schema
        && keywords.get("properties").and_then(Value::as_object).is_some_and(|all| all.is_empty())
    {
        keywords.shift_remove("properties");
        keywords.entry("type").or_insert("object".into());
    }
}

fn open_within(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    // Go writes an empty map or list as `null`, and PHP an empty map as a list.
    keywords.retain(|keyword, value| !(keyword == "required" && value.is_null()));
    for (keyword, value) in keywords.iter_mut().filter(|(keyword, _)| !DATA.contains(&keyword.as_str())) {
        match value {
            _ if keyword == "properties" && (value.is_null() || value.as_array().is_some_and(Vec::is_empty)) => {
                *value = Value::Object(Default::default());
            }
            Value::Object(named) if NAMED.contains(&keyword.as_str()) => named.values_mut().for_each(open),
            Value::Array(schemas) => schemas.iter_mut().for_each(open),
            _ => open(value),
        }
    }
}
