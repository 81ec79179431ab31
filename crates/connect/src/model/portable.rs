//! Schemas that any model server can take.
//!
//! Local servers compile a schema into a grammar, and crash on some keywords and on large grammars. So what they get
//! is built afresh from a few safe keywords. The finer rules are told in words, and enforced on the reply.

use planwire_value::schema::{Kind, Schema, shape::shapes_of};
use planwire_value::text::start_of;
use serde_json::{Map, Value, json};

/// Ollama cuts a grammar at 32 KiB and then crashes on it.
pub const GRAMMAR_BYTES: usize = 28_000;
/// Choosing among more names than this slows every token down.
pub const MOST_NAMES: usize = 200;
const DEEPEST: usize = 6;
/// Recursive and shared definitions would otherwise multiply.
const MOST_NODES: usize = 400;
const LONGEST_NOTE: usize = 600;
const RULES: [&str; 9] =
    ["format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "default"];

/// Each field makes a few rules, and each rule spells out the field's whole path several times.
pub fn grammar_bytes(path_bytes: usize) -> usize {
    250 + 10 * path_bytes
}

/// Whether a name can stand in a grammar without escaping, which compilers get wrong.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.contains(|character: char| character.is_control() || matches!(character, '"' | '\\'))
}

/// The schema as that of an object, without the fields in `hidden`.
pub fn portable(schema: Schema<'_>, hidden: &Map<String, Value>) -> Value {
    object(schema, hidden, 0, &mut { MOST_NODES })
}

/// A schema made by [`portable`], or that of any object where its grammar would be too large.
pub(super) fn constraint(schema: Value) -> Value {
    if cost(&schema, 0) <= GRAMMAR_BYTES { schema } else { json!({"type": "object"}) }
}

pub(super) fn cost(schema: &Value, path_bytes: usize) -> usize {
    let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| match is_plain(name) {
        true => grammar_bytes(path_bytes + name.len()) + cost(field, path_bytes + name.len()),
        false => GRAMMAR_BYTES + 1,
    });
    let inner = schema["anyOf"].as_array().into_iter().flatten().chain(schema.get("items"));
    fields.sum::<usize>() + inner.map(|inner| cost(inner, path_bytes + "-item".len())).sum::<usize>()
}

fn object(schema: Schema<'_>, hidden: &Map<String, Value>, depth: usize, room: &mut usize) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for field in schema.fields().into_iter().filter(|field| !hidden.contains_key(field.name)) {
        properties.insert(field.name.to_owned(), value(field.schema, depth + 1, room));
        required.extend(field.required.then_some(field.name));
    }
    let allows_more = |keyword| schema.keyword(keyword).is_some_and(|more| *more != false);
    let is_open = schema.keyword("properties").is_none() || allows_more("additionalProperties");
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": is_open})
}

fn value(schema: Schema<'_>, depth: usize, room: &mut usize) -> Value {
    *room = room.saturating_sub(1);
    let (goes_deeper, choices) = (depth < DEEPEST && *room > 0, schema.choices());
    let shapes = shapes_of(&[schema]);
    let is_listed = (1..=MOST_NAMES).contains(&choices.len())
        && shapes.len() <= choices.len() + 1
        && choices.iter().all(|choice| choice.as_str().is_some_and(is_plain))
        && schema.keyword("anyOf").or(schema.keyword("oneOf")).is_none();
    let of_kind = |kind| match kind {
        Kind::Object if goes_deeper => object(schema, &Map::new(), depth, room),
        Kind::Object => json!({"type": "object"}),
        Kind::Array => {
            let items = schema.items().filter(|_| goes_deeper).unwrap_or(Schema::ANY);
            json!({"type": "array", "items": value(items, depth + 1, room)})
        }
        Kind::String if is_listed => json!({"type": "string", "enum": choices}),
        Kind::String => json!({"type": "string"}),
        scalar => json!({"type": scalar.word()}),
    };
    let mut branches: Vec<Value> = schema.kinds().into_iter().map(of_kind).collect();
    if branches.is_empty() {
        // `{}` would do in JSON Schema, but grammar compilers read it as "any object".
        let scalars = json!({"type": ["string", "number", "boolean", "null"]});
        branches = vec![scalars.clone(), json!({"type": "object"}), json!({"type": "array", "items": scalars})];
    } else if shapes.iter().any(|shape| shape.is_null()) {
        branches.push(json!({"type": "null"}));
    }
    let mut made = if branches.len() == 1 { branches.remove(0) } else { json!({"anyOf": branches}) };
    let mut notes = Vec::from_iter(schema.description().map(str::to_owned));
    notes.extend(RULES.iter().filter_map(|rule| Some(format!("({rule}: {})", schema.keyword(rule)?))));
    notes.extend((!is_listed && !choices.is_empty()).then(|| format!("(such as: {})", json!(choices))));
    if !notes.is_empty() {
        made["description"] = start_of(&notes.join(" "), LONGEST_NOTE).into();
    }
    made
}
