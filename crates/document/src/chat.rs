//! How a workflow takes part in a chat: which input is the message, and which part of its result is the reply.

use planwire_value::Path;
use planwire_value::schema::{Field, Kind};
use serde_json::Value;

use crate::{Document, Edit};

/// The keyword by which a field that was `message` stays the message under another name.
const MARK: &str = "x-message";

/// The text field `message` of the input or, failing that, the one that is marked, or its only required text field.
pub fn chat_field(document: &Document) -> Option<String> {
    let mut texts = document.schema(document.input_schema()).fields();
    texts.retain(|field| field.schema.kind() == Some(Kind::String) && field.schema.choices().is_empty());
    let required: Vec<&Field<'_>> = texts.iter().filter(|field| field.required).collect();
    let only = if let [only] = required[..] { Some(only) } else { None };
    let marked = texts.iter().find(|field| field.schema.node[MARK] == true);
    texts.iter().find(|field| field.name == "message").or(marked).or(only).map(|field| field.name.to_owned())
}

/// For a document in which the message's field may have been renamed: the edit that keeps it the message.
pub(crate) fn keeping_field(document: &Document, old: &str, new: &str) -> Option<Edit> {
    let mut schema = document.field("input_schema").filter(|it| it["properties"].get(old).is_none())?.clone();
    let field = schema.get_mut("properties")?.get_mut(new)?.as_object_mut()?;
    if new == "message" {
        field.shift_remove(MARK)?;
    } else if chat_field(document).is_none_or(|message| message != new) {
        field.insert(MARK.to_owned(), true.into());
    }
    Some(Edit::SetField { key: "input_schema".to_owned(), value: Some(schema) })
}

/// A field's schema, whether or not it is the message's.
pub(crate) fn unmarked(field: &Value) -> Value {
    let mut field = field.clone();
    Path::key(MARK).remove(&mut field);
    field
}

/// The `reply`, `answer` or `text` of a result, or of its only field.
pub fn reply_text(result: &Value) -> Option<&str> {
    fn within(value: &Value) -> Option<&str> {
        value.as_str().or_else(|| ["reply", "answer", "text"].into_iter().find_map(|key| value[key].as_str()))
    }
    within(result).or_else(|| within(result.as_object().filter(|fields| fields.len() == 1)?.values().next()?))
}
