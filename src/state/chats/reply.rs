//! What to show as the reply: of a run's result, and of the text that a model is still writing.

use planwire_document::chat::reply_text;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A session is stored whole at every turn, so it leaves larger fields to the history.
const MOST_BYTES_OF_FIELDS: usize = 64 << 10;
const REPLY_FIELDS: [&str; 3] = ["reply", "answer", "text"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: Option<String>,
    /// The rest of the result.
    pub fields: Option<Value>,
    pub is_too_large: bool,
}

impl Reply {
    pub fn of(result: &Value) -> Self {
        let text = reply_text(result);
        let fields = text.map_or_else(|| Some(result.clone()), |text| beside(text, result));
        let is_too_large = fields.as_ref().is_some_and(|fields| fields.to_string().len() > MOST_BYTES_OF_FIELDS);
        Self { text: text.map(str::to_owned), fields: fields.filter(|_| !is_too_large), is_too_large }
    }
}

/// The fields that stand beside `text`, less those that the chat shows in other ways or that hold nothing.
fn beside(text: &str, result: &Value) -> Option<Value> {
    let mut fields = result.as_object()?;
    if let (1, Some(only)) = (fields.len(), fields.values().next()) {
        fields = only.as_object()?;
    }
    let is_an_agents = fields.contains_key("agent") && fields.contains_key("state");
    let mut fields = fields.clone();
    fields.retain(|name, value| match name.as_str() {
        "conversation" => !value.is_array(),
        "agent" => !is_an_agents,
        "state" => !is_an_agents || value.as_object().is_some_and(|state| !state.is_empty()),
        name => !REPLY_FIELDS.contains(&name) || value.as_str() != Some(text),
    });
    (!fields.is_empty()).then(|| fields.into())
}

/// The words in a model's unfinished text: all of it, or if it is a JSON object, as much of its reply as has come.
pub fn words_so_far(written: &str) -> Option<String> {
    let written = written.trim_start();
    if !written.starts_with('{') {
        return (!written.is_empty()).then(|| written.to_owned());
    }
    let value = REPLY_FIELDS.iter().find_map(|name| {
        let (_, rest) = written.split_once(&format!("\"{name}\""))?;
        Some(rest.trim_start().strip_prefix(':')?.trim_start())
    })?;
    let read = |json: &str| String::deserialize(&mut serde_json::Deserializer::from_str(json)).ok();
    // The text may stop within an escape, of which the longest is a pair such as `\ud83d\ude00`.
    let ends = value.char_indices().rev().map(|(at, last)| at + last.len_utf8());
    ends.take(12).find_map(|end| read(&format!("{}\"", &value[..end])))
}
