//! Short names for types, as ports and messages show them.

use serde_json::Value;

use super::{Kind, Schema};

const LONGEST_EXCERPT: usize = 60;
const LONGEST_LIST: usize = 8;

/// A value as a message quotes it: short, and a list or object by its kind alone.
pub fn excerpt(value: &Value) -> String {
    match value {
        Value::Array(_) | Value::Object(_) => Kind::of(value).phrase().to_owned(),
        Value::String(text) if text.chars().nth(LONGEST_EXCERPT).is_some() => {
            Value::from(text.chars().take(LONGEST_EXCERPT).chain(['…']).collect::<String>()).to_string()
        }
        _ => value.to_string(),
    }
}

/// The first few entries with commas between them, and how many more there are.
pub fn some_of(entries: impl ExactSizeIterator<Item = String>) -> String {
    let more = entries.len().saturating_sub(LONGEST_LIST);
    let shown = entries.take(LONGEST_LIST).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Array => "list",
            Self::Object => "object",
            Self::Null => "null",
        }
    }

    /// The word as it stands in a sentence.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::Array => "a list",
            Self::Object => "an object",
            Self::String | Self::Null => self.word(),
        }
    }
}

impl Schema<'_> {
    /// Such as `text`, `list of integer`, `text or number`, or `any`.
    pub fn label(self) -> String {
        let word = |kind: Kind| match self.items().and_then(Schema::kind) {
            Some(element) if kind == Kind::Array => format!("list of {}", element.word()),
            _ => kind.word().to_owned(),
        };
        let words: Vec<String> = self.kinds().into_iter().map(word).collect();
        if words.is_empty() { "any".to_owned() } else { words.join(" or ") }
    }
}
