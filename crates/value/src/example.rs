//! A value made up from a schema, for a person to try a workflow with. It heeds no `pattern`, so it may need mending.

use serde_json::{Map, Value, json};

use crate::binary::Binary;
use crate::schema::{Kind, Schema};

/// Below this depth an object has only its required fields, and a list only the items that it must have.
const FULL_DEPTH: usize = 3;
const DEEPEST: usize = 12;
/// A schema that refers to itself, or asks for long lists, has no end otherwise.
const MOST_VALUES: usize = 2_000;
const LONGEST_TEXT: u64 = 1_000;

pub fn example_of(schema: Schema<'_>) -> Value {
    let mut room = MOST_VALUES;
    example(schema, "text", 0, &mut room)
}

fn example(schema: Schema<'_>, name: &str, depth: usize, room: &mut usize) -> Value {
    *room = room.saturating_sub(1);
    let listed = schema.keyword("examples").and_then(|examples| examples.get(0));
    let given = [listed, schema.keyword("example"), schema.keyword("default"), schema.keyword("const")];
    if let Some(given) = given.into_iter().flatten().chain(schema.choices()).find(|given| !given.is_null()) {
        return given.clone();
    }
    if Binary::is_promised_by(schema) {
        return json!({"content_type": "text/plain", "size": 6, "base64": "U2FtcGxl", "filename": "sample.txt"});
    }
    let kinds = schema.kinds();
    let kind = kinds.iter().find(|kind| **kind != Kind::Null).or(kinds.first()).copied();
    match kind.unwrap_or(if depth == 0 || !schema.fields().is_empty() { Kind::Object } else { Kind::String }) {
        Kind::Null => Value::Null,
        Kind::Boolean => true.into(),
        Kind::Integer | Kind::Number => number(schema, kind == Some(Kind::Integer)),
        Kind::String => text(schema, name).into(),
        Kind::Array => {
            let least = schema.keyword("minItems").and_then(Value::as_u64).unwrap_or_default();
            let mut items = Vec::new();
            while (items.len() as u64) < least.max((depth < FULL_DEPTH).into()) && *room > 0 && depth < DEEPEST {
                items.push(example(schema.child(&items.len().into()), name, depth + 1, room));
            }
            items.into()
        }
        Kind::Object => {
            let mut fields = Map::new();
            for field in schema.fields().into_iter().filter(|field| field.required || depth < FULL_DEPTH) {
                if *room > 0 && depth < DEEPEST {
                    fields.insert(field.name.to_owned(), example(field.schema, field.name, depth + 1, room));
                }
            }
            fields.into()
        }
    }
}

/// 1, or what is nearest to that within the bounds.
fn number(schema: Schema<'_>, is_whole: bool) -> Value {
    let bound = |keyword: &str| schema.keyword(keyword).and_then(Value::as_f64);
    let (above, below) = (bound("exclusiveMinimum"), bound("exclusiveMaximum"));
    let least = bound("minimum").or(above.map(|it| it.floor() + 1.0)).unwrap_or(f64::MIN);
    let most = bound("maximum").or(below.map(|it| it.ceil() - 1.0)).unwrap_or(f64::MAX);
    let number = match (bound("minimum").or(above), bound("maximum").or(below)) {
        (Some(low), Some(high)) if least > most => low.midpoint(high),
        _ => 1.0_f64.max(least).min(most),
    };
    if is_whole || number.fract() == 0.0 { (number.ceil() as i64).into() } else { number.into() }
}

fn text(schema: Schema<'_>, name: &str) -> String {
    let formatted = match schema.keyword("format").and_then(Value::as_str) {
        Some("email") => "someone@example.com",
        Some("uri" | "url") => "https://example.com/",
        Some("date") => "2025-01-31",
        Some("date-time") => "2025-01-31T08:00:00Z",
        Some("time") => "08:00:00Z",
        Some("uuid") => "00000000-0000-4000-8000-000000000000",
        _ => {
            let length = |keyword: &str| Some(schema.keyword(keyword)?.as_u64()?.min(LONGEST_TEXT) as usize);
            let padded = format!("{:.<1$}", format!("Sample {name}"), length("minLength").unwrap_or_default());
            return padded.chars().take(length("maxLength").unwrap_or(usize::MAX)).collect();
        }
    };
    formatted.to_owned()
}
