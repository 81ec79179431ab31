//! Other programs' workflows as Planwire documents.
//!
//! Each importer gives a document whose `import_notes` say where it departs from the original.

pub(crate) mod agentflow;
pub(crate) mod aglet;

use planwire_language::Reference;
use planwire_value::{Path, Segment};
use serde_json::{Map, Value, json};

/// Stands for `source: ` in the arguments of the document's own steps. The loader escapes
/// whatever looks like a reference in them, and only then writes this out. Unicode keeps it for such private use.
pub(crate) const WIRE: char = '\u{fdd0}';

/// A reference to these keys, one inside the other, of a step's output.
fn reference(step: &str, keys: &[&str]) -> String {
    format!("{WIRE}{}", Reference::output(step, Path(keys.iter().copied().map(Segment::from).collect())))
}

/// A part of an argument's text.
enum Piece {
    Text(String),
    Reference(String),
}

fn argument(pieces: &[Piece]) -> String {
    let written = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Reference(reference) if pieces.len() == 1 => reference.clone(),
        Piece::Reference(reference) => format!("{{{reference}}}"),
    };
    pieces.iter().map(written).collect()
}

/// The schema of an object that has these texts, and nothing else.
fn texts<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    let properties: Map<_, _> = names.into_iter().map(|name| (name.to_owned(), json!({"type": "string"}))).collect();
    let required = Vec::from_iter(properties.keys());
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// "`a`, `b` and `c`", without repeats, and cut short if there are many.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 10;
    let distinct: Map<_, _> = names.into_iter().map(|name| (format!("`{name}`"), Value::Null)).collect();
    let mut shown: Vec<String> = distinct.keys().take(MOST_LISTED).cloned().collect();
    if distinct.len() > MOST_LISTED {
        shown.push(format!("{} more", distinct.len() - MOST_LISTED));
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// Leaves out the keys that hold nothing.
fn document(mut fields: Value) -> Value {
    let is_empty =
        |value: &Value| value.is_null() || [json!([]), json!({})].contains(value) || value.as_str() == Some("");
    if let Value::Object(fields) = &mut fields {
        fields.retain(|_, value| !is_empty(value));
    }
    fields
}
