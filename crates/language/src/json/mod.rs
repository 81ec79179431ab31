//! JSON text to a value, with errors that say where and why.

mod halves;
mod python;
mod stored;

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

pub use self::halves::Pieces;
pub use self::stored::{read_all_stored, read_stored};
use crate::fence::{first_block, is_json};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum JsonError {
    #[error("This is empty.")]
    Empty,
    #[error("This nests lists and objects too deeply; the limit is 128 levels.")]
    TooDeep,
    #[error("The JSON is broken at line {line}, column {column}: {cause}.")]
    Syntax { line: usize, column: usize, cause: String },
}

/// A value that a person or a model wrote: JSON, or what Python prints, bare or in a Markdown fence.
pub fn read_value(text: &str) -> Result<Value, JsonError> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(JsonError::Empty);
    }
    let (lines_before, text) = if is_json(text) { None } else { first_block(text, is_json) }.unwrap_or((0, text));
    parse(text, lines_before)
}

/// Parses `text`, as JSON or as Python prints it. It starts after `lines_before` lines of its file.
pub fn parse(text: &str, lines_before: usize) -> Result<Value, JsonError> {
    strictly(text).or_else(|error| {
        let at = offset(&error, text);
        let Some(json) = python::respell(text) else { return Err(explain(&error, text, at, lines_before)) };
        strictly(&json).map_err(|error| {
            // The origin is the start of a token. Where JSON came further into that token, it has the better place.
            explain(&error, text, python::origin(text, offset(&error, &json)).max(at), lines_before)
        })
    })
}

/// JSON that a program sent. Of two values under one key the last counts, as in a browser.
pub fn received(text: &str) -> serde_json::Result<Value> {
    in_spite_of_halves(text, |text| serde_json::from_str(text))
}

pub fn strictly(text: &str) -> serde_json::Result<Value> {
    in_spite_of_halves(text, lossless)
}

fn in_spite_of_halves(text: &str, read: fn(&str) -> serde_json::Result<Value>) -> serde_json::Result<Value> {
    read(text).or_else(|error| halves::replaced(text).map_or(Err(error), |whole| read(&whole)))
}

fn lossless(text: &str) -> serde_json::Result<Value> {
    match serde_json::from_str(text) {
        Ok(Lossless(value)) => Ok(value),
        Err(error) if is_too_deep(&error) => entry_by_entry(text).ok_or(error),
        Err(error) => Err(error),
    }
}

/// serde_json gives this error no kind of its own.
pub fn is_too_deep(error: &serde_json::Error) -> bool {
    error.to_string().starts_with("recursion limit exceeded")
}

/// serde_json gives up one level short of the limit, so each outermost key and value gets a parser of its own.
fn entry_by_entry(text: &str) -> Option<Value> {
    // This checks the syntax at any depth, without recursion.
    serde_json::from_str::<de::IgnoredAny>(text).ok()?;
    let (mut rest, mut parts) = (text.trim_start(), Vec::new());
    while let Some(entry) = rest.strip_prefix(['[', '{', ',', ':']) {
        let mut values = serde_json::Deserializer::from_str(entry).into_iter::<Lossless>();
        parts.push(values.next()?.ok()?.0);
        rest = entry.get(values.byte_offset()..)?.trim_start();
    }
    if rest.starts_with(']') {
        return Some(parts.into());
    }
    let (mut fields, mut parts) = (Map::new(), parts.into_iter());
    while let (Some(Value::String(key)), Some(value)) = (parts.next(), parts.next()) {
        fields.insert(key, value).is_none().then_some(())?;
    }
    Some(fields.into())
}

/// The byte at which the parser stopped.
fn offset(error: &serde_json::Error, text: &str) -> usize {
    let lines_above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    (lines_above.map(str::len).sum::<usize>() + error.column()).saturating_sub(1)
}

fn explain(error: &serde_json::Error, text: &str, at: usize, lines_before: usize) -> JsonError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    if is_too_deep(error) {
        return JsonError::TooDeep;
    }
    let (before, after) = text.split_at(text.floor_char_boundary(at));
    let wants_value = ["expected value", "expected ident"].contains(&cause);
    let cause = match after.chars().next() {
        _ if error.is_eof() => "the text ends too early. Check that all of it was copied",
        Some('“' | '”' | '‘' | '’') => "JSON needs straight double quotes (\") here",
        Some('/' | '#') => "JSON has no comments. Remove this one",
        Some('\u{a0}') => "this is a non-breaking space. Type a plain one",
        _ if wants_value && ["NaN", "nan", "Inf", "inf"].iter().any(|word| after.starts_with(word)) => {
            "JSON has no NaN or Infinity. Write null or a number"
        }
        Some(first) if wants_value && first.is_alphabetic() => {
            "this is not a plain value. Put text in quotes, and print a Python object with `json.dumps`"
        }
        _ if cause == "trailing comma" => "the comma before this bracket must go",
        _ if cause == "trailing characters" => "more text follows the end of the JSON. Remove it",
        _ => cause,
    };
    // serde_json counts columns in bytes, and editors in characters.
    let column = 1 + before.chars().rev().take_while(|character| *character != '\n').count();
    JsonError::Syntax { line: lines_before + 1 + before.matches('\n').count(), column, cause: cause.to_owned() }
}

/// As `Value`, which would let the last of two values under one key silently win.
struct Lossless(Value);

impl<'de> Deserialize<'de> for Lossless {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LosslessVisitor).map(Self)
    }
}

struct LosslessVisitor;

impl<'de> Visitor<'de> for LosslessVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Lossless(value)) = entries.next_element()? {
            list.push(value);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Lossless(value))) = entries.next_entry::<String, _>()? {
            if fields.get(&key).is_some_and(|earlier| *earlier != value) {
                return Err(de::Error::custom(format!("`{key}` is given twice, with different values. Remove one")));
            }
            fields.insert(key, value);
        }
        Ok(fields.into())
    }
}
