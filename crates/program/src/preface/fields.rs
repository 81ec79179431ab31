//! The input's type in short: `{"name": str, "tags?": [str], "size": ["small", "large"]}`. As a value, each type is its
//! name. It has no descriptions, formats or bounds, so a field that reads as it did keeps its whole schema.

use planwire_document::Document;
use planwire_value::binary::Binary;
use planwire_value::schema::{Field, Kind, Schema};
use serde_json::{Map, Value, json};

/// Each type's name in Python, and in JSON Schema.
const TYPES: [(&str, &str); 6] = [
    ("str", "string"),
    ("int", "integer"),
    ("float", "number"),
    ("bool", "boolean"),
    ("list", "array"),
    ("dict", "object"),
];
const FILE: &str = "bytes";
const ANY: &str = "object";

/// Schemas may refer to themselves, so what lies deeper, or after so many fields, is only a `dict` or a `list`.
const DEEPEST: usize = 3;
const MOST_FIELDS: usize = 40;

/// The type of this name. A model may use the names of JSON Schema, which it has seen in the tools' signatures.
pub(crate) fn type_named(name: &str) -> Option<&'static str> {
    let plain = TYPES.into_iter().find(|(python, json)| [*python, *json].contains(&name)).map(|(python, _)| python);
    [FILE, ANY].into_iter().find(|own| *own == name).or(plain)
}

/// Two or more values are those to choose from, and one is the type of a list's items.
pub(crate) fn is_choice(short: &Value) -> bool {
    short.as_array().is_some_and(|values| values.len() > 1)
}

/// The declared input, if it is an object.
pub(crate) fn of_input(document: &Document) -> Option<Value> {
    let schema = document.schema(Some(document.field("input_schema")?));
    (!schema.fields().is_empty()).then(|| of_fields(schema, 0))
}

/// Whether the input is the event of a ready-made trigger, which the planner puts in by itself.
pub(crate) fn is_ready_made(document: &Document) -> bool {
    let (input, mut offers) = (document.field("input_schema"), document.tools().iter().flat_map(|tool| tool.offers()));
    input.is_some_and(|input| offers.any(|offer| offer.input_schema.as_ref() == input.as_object()))
}

fn key_of(field: &Field<'_>) -> String {
    format!("{}{}", field.name, if field.required { "" } else { "?" })
}

fn of_fields(schema: Schema<'_>, depth: usize) -> Value {
    schema.fields().iter().map(|field| (key_of(field), in_short(field.schema, depth + 1))).collect()
}

fn in_short(schema: Schema<'_>, depth: usize) -> Value {
    let (choices, count) = (schema.choices(), schema.fields().len());
    match schema.kind() {
        _ if choices.len() > 1 => choices.into_iter().cloned().collect(),
        _ if Binary::is_promised_by(schema) => FILE.into(),
        Some(Kind::Object) if depth < DEEPEST && (1..=MOST_FIELDS).contains(&count) => of_fields(schema, depth),
        Some(Kind::Array) if let Some(items) = schema.items().filter(|_| depth < DEEPEST) => {
            json!([in_short(items, depth + 1)])
        }
        kind => TYPES.iter().find(|(_, name)| Kind::named(name) == kind).map_or(ANY, |(python, _)| python).into(),
    }
}

/// The `input_schema` of `document` once its fields are these. `None` for no fields.
pub(crate) fn schema_for(fields: &Value, document: &Document) -> Option<Value> {
    let (fields, old) = (fields.as_object().filter(|fields| !fields.is_empty())?, document.field("input_schema"));
    match of_input(document) {
        Some(written) if written.as_object().is_some_and(|written| written.iter().eq(fields)) => old.cloned(),
        _ => Some(object(fields, document.schema(old), 0)),
    }
}

fn object(fields: &Map<String, Value>, old: Schema<'_>, depth: usize) -> Value {
    let (known, mut properties, mut required) = (old.fields(), Map::new(), Vec::new());
    for (key, short) in fields {
        // A field's own name may end in the mark.
        let same = known.iter().find(|field| key_of(field) == *key).map(|field| (field.name, field.required));
        let (name, is_required) = same.unwrap_or(key.strip_suffix('?').map_or((key, true), |name| (name, false)));
        let before = known.iter().find(|field| field.name == name).map(|field| field.schema);
        properties.insert(name.to_owned(), spelt_out(short, before, depth + 1));
        required.extend(is_required.then_some(name));
    }
    let mut schema = if old.node["properties"].is_object() { old.node.clone() } else { json!({"type": "object"}) };
    (schema["properties"], schema["required"]) = (properties.into(), required.into());
    schema
}

fn spelt_out(short: &Value, old: Option<Schema<'_>>, depth: usize) -> Value {
    if let Some(old) = old.filter(|old| in_short(*old, depth) == *short) {
        return old.node.clone();
    }
    let mut schema = match short {
        Value::Object(fields) => object(fields, old.unwrap_or(Schema::ANY), depth),
        Value::Array(choices) if is_choice(short) && choices.iter().all(Value::is_string) => {
            json!({"type": "string", "enum": choices})
        }
        Value::Array(choices) if is_choice(short) => json!({"enum": choices}),
        Value::Array(item) => match item.first() {
            Some(item) => json!({"type": "array", "items": spelt_out(item, old.and_then(Schema::items), depth + 1)}),
            None => json!({"type": "array"}),
        },
        _ if short == FILE => Binary::schema(),
        _ if short == ANY => json!({}),
        _ => TYPES
            .iter()
            .find(|(python, name)| short == python || short == name)
            .map_or(json!({}), |(_, name)| json!({"type": name})),
    };
    for keyword in ["title", "description"] {
        old.and_then(|old| old.node.get(keyword)).into_iter().for_each(|words| schema[keyword] = words.clone());
    }
    schema
}
