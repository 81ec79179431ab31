//! The keywords of a schema that hold no schema: older forms are brought up to date, and invalid ones dropped.

use indexmap::IndexSet;
use planwire_value::schema::Kind;
use serde_json::{Map, Value, json};

use super::description::{list, prose, size_of};

const LONGEST_EXAMPLE: usize = 200;
/// Keywords that are kept whenever their value is valid.
const CONSTRAINTS: &str = "$ref type format pattern contentMediaType contentEncoding minLength maxLength minItems \
    maxItems minProperties maxProperties minContains maxContains multipleOf minimum maximum enum allOf anyOf oneOf \
    prefixItems items additionalProperties unevaluatedProperties unevaluatedItems propertyNames contains not if then else";

/// What `keyword` of `schema` is in JSON Schema 2020-12, if it is anything.
pub(super) fn plain(schema: &Value, keyword: &str, value: &Value) -> Option<(String, Value)> {
    let kept = |is_valid: bool| is_valid.then(|| (keyword.to_owned(), value.clone()));
    let written = |keyword: &str, value: Value| Some((keyword.to_owned(), value));
    match keyword {
        "type" if value == "file" => written("type", "string".into()),
        "type" if value.is_array() => {
            let names: IndexSet<&Value> = list(value).iter().collect();
            let is_valid = !names.is_empty() && names.iter().all(|name| name.as_str().and_then(Kind::named).is_some());
            written("type", names.into_iter().cloned().collect()).filter(|_| is_valid)
        }
        "type" => kept(value.as_str().and_then(Kind::named).is_some()),
        "title" | "description" => written(keyword, prose(value)?.into()),
        "format" | "pattern" | "contentMediaType" | "contentEncoding" => kept(value.is_string()),
        "uniqueItems" | "deprecated" => kept(*value == true),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" | "minContains"
        | "maxContains" => kept(value.is_u64()),
        "multipleOf" => kept(value.as_f64().is_some_and(|factor| factor > 0.0)),
        "minimum" if schema["exclusiveMinimum"] == true => plain(schema, "exclusiveMinimum", value),
        "maximum" if schema["exclusiveMaximum"] == true => plain(schema, "exclusiveMaximum", value),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => kept(value.is_number()),
        "enum" if !list(value).is_empty() => {
            let choices: IndexSet<Value> = list(value).iter().map(|choice| typed(schema, choice)).collect();
            written("enum", choices.into_iter().collect())
        }
        "const" | "default" => written(keyword, typed(schema, value)),
        "example" => written("examples", json!([typed(schema, value)])).filter(|_| size_of(value) <= LONGEST_EXAMPLE),
        "examples" => plain(schema, "example", list(value).first()?),
        _ => None,
    }
}

/// Whether a keyword that was not kept is a known one with a value that it cannot have. The others are extensions, or
/// say nothing, or have had their effect through another keyword.
pub(super) fn is_odd(schema: &Value, keyword: &str, value: &Value) -> bool {
    match keyword {
        "exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems" | "deprecated" | "nullable" | "readOnly"
        | "writeOnly" => !value.is_boolean(),
        // In 2.0 a parameter is its own schema, and this is the parameter's.
        "required" => schema.get("in").is_none() && *value != false,
        "title" | "description" => !value.is_string() && !value.is_null(),
        "properties" | "patternProperties" | "dependentSchemas" => !value.is_object(),
        _ => CONSTRAINTS.split_whitespace().any(|known| known == keyword),
    }
}

/// In YAML, `enum: [1, 2]` under `type: string` is a common slip, and would allow no value at all.
fn typed(schema: &Value, value: &Value) -> Value {
    let is_meant_as_text = schema["type"] == "string" && (value.is_number() || value.is_boolean());
    if is_meant_as_text { value.to_string().into() } else { value.clone() }
}

/// Lets `null` through, as `nullable: true` meant to.
pub(super) fn allow_null(mut keywords: Map<String, Value>) -> Map<String, Value> {
    if ["$ref", "allOf", "anyOf", "oneOf", "const"].iter().any(|keyword| keywords.contains_key(*keyword)) {
        let notes = ["title", "description", "default"].into_iter().filter_map(|key| keywords.shift_remove_entry(key));
        let mut outer: Map<String, Value> = notes.collect();
        outer.insert("anyOf".into(), json!([keywords, {"type": "null"}]));
        return outer;
    }
    for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
        match keywords.get_mut(keyword) {
            Some(Value::Array(allowed)) if !allowed.contains(&null) => allowed.push(null),
            Some(only) if only.is_string() && *only != null => *only = vec![only.take(), null].into(),
            _ => {}
        }
    }
    keywords
}
