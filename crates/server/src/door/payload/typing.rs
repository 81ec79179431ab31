//! A form's text as the number, boolean or list that a schema asks for. What cannot be one stays text, so that
//! validation names the field.

use planwire_language::json;
use planwire_value::Segment;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::as_text;
use serde_json::{Map, Number, Value};

use super::{fields::Node, parts::Part};
use crate::door::refusal::Refusal;

/// Longer JSON has no place inside a form's field, and would get round the limit on values.
pub const LONGEST_JSON: usize = 256 * 1024;

pub fn is_file(schema: Schema<'_>) -> bool {
    schema.fields().iter().any(|field| field.name == "base64")
}

/// `None` where the field was left empty.
pub fn value(node: &Node, schema: Schema<'_>, name: &str) -> Result<Option<Value>, Refusal> {
    let kinds = schema.kinds();
    let element = |index| schema.child(&Segment::Index(index));
    if node.parts.is_empty() {
        let is_list = |rows: &Vec<_>| {
            kinds.contains(&Kind::Array) || kinds.is_empty() && node.children.contains_key("0") && !rows.is_empty()
        };
        if let Some(rows) = node.rows().filter(is_list) {
            let rows = rows.into_iter().enumerate().map(|(index, row)| value(row, element(index), name));
            return rows.filter_map(Result::transpose).collect::<Result<_, _>>().map(Some);
        }
        let mut fields = Map::new();
        for (key, child) in &node.children {
            fields.extend(value(child, schema.child(&key.as_str().into()), key)?.map(|field| (key.clone(), field)));
        }
        return Ok(Some(fields.into()));
    }
    match node.parts.as_slice() {
        [Part::Text(text)]
            if kinds == [Kind::Array]
                && !node.is_list
                && let Some(list @ Value::Array(_)) = embedded(text) =>
        {
            Ok(Some(list))
        }
        [only] if kinds != [Kind::Array] && !(node.is_list && kinds.is_empty()) => of_part(only, schema, name),
        // Many forms put a hidden “no” before a checkbox of the same name.
        [.., last] if kinds == [Kind::Boolean] => of_part(last, schema, name),
        parts => {
            let given = parts.iter().filter(|part| !matches!(part, Part::Text(text) if text.is_empty()));
            let items = given.enumerate().map(|(index, part)| of_part(part, element(index), name));
            items.filter_map(Result::transpose).collect::<Result<_, _>>().map(Some)
        }
    }
}

fn of_part(part: &Part, schema: Schema<'_>, name: &str) -> Result<Option<Value>, Refusal> {
    match part {
        Part::Text(text) => Ok(of_text(text, schema)),
        Part::File(upload) if schema.kind() == Some(Kind::String) => upload.text(name).map(|text| Some(text.into())),
        Part::File(upload) => Ok(Some(upload.value())),
    }
}

pub fn of_text(text: &str, schema: Schema<'_>) -> Option<Value> {
    let (kinds, choices) = (schema.kinds(), schema.choices());
    if let Some(choice) = choices.iter().find(|choice| as_text(choice) == text) {
        return Some((*choice).clone());
    }
    let is_empty = text.trim().is_empty();
    if (kinds.is_empty() || kinds.contains(&Kind::String)) && (choices.is_empty() || !is_empty) {
        return Some(text.into());
    }
    let typed = kinds.iter().find_map(|kind| match kind {
        Kind::Integer | Kind::Number => number(text.trim()).map(Value::Number),
        Kind::Boolean => boolean(text.trim()).map(Value::Bool),
        Kind::Array | Kind::Object => embedded(text),
        Kind::String | Kind::Null => None,
    });
    (!is_empty).then(|| typed.unwrap_or_else(|| text.into()))
}

/// A whole number that is too long to keep exactly is none, so that it is never rounded unseen.
fn number(text: &str) -> Option<Number> {
    if text.contains(['.', 'e', 'E']) {
        Number::from_f64(text.parse().ok()?)
    } else {
        Number::from_i128(text.parse().ok()?)
    }
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    }
}

fn embedded(text: &str) -> Option<Value> {
    (text.len() <= LONGEST_JSON).then(|| json::received(text).ok())?
}
