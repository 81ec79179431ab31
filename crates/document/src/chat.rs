//! How a workflow takes part in a chat: which input is the message, and which part of its result is the reply.

use planwire_value::schema::{Field, Kind};
use serde_json::Value;

use crate::Document;

/// The text field `message` of the input or, failing that, its only required text field.
pub fn chat_field(document: &Document) -> Option<String> {
    let mut texts = document.schema(document.field("input_schema")).fields();
    texts.retain(|field| field.schema.kind() == Some(Kind::String) && field.schema.choices().is_empty());
    let required: Vec<&Field<'_>> = texts.iter().filter(|field| field.required).collect();
    let only = if let [only] = required[..] { Some(only) } else { None };
    texts.iter().find(|field| field.name == "message").or(only).map(|field| field.name.to_owned())
}

/// The `reply`, `answer` or `text` of a result, or of its only field.
pub fn reply_text(result: &Value) -> Option<&str> {
    fn within(value: &Value) -> Option<&str> {
        value.as_str().or_else(|| ["reply", "answer", "text"].into_iter().find_map(|key| value[key].as_str()))
    }
    within(result).or_else(|| within(result.as_object().filter(|fields| fields.len() == 1)?.values().next()?))
}
