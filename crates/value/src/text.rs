//! Text from bytes and from values, and parts of it.

use std::borrow::Cow;

use encoding_rs::UTF_8;
use serde_json::Value;

/// A file's text: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    (!is_malformed).then_some(text)
}

/// A string as it is, and any other value as compact JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The first `limit` characters of `text`, with an ellipsis if there were more.
pub fn start_of(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The words in a name, in lower case: `userId`, `user_id` and `User-ID` all give `user` and `id`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for character in name.chars() {
        if follows_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// At most `length` characters, the last of which are `ending` if some were left out.
pub fn shortened(text: &str, length: usize, ending: &str) -> String {
    if text.chars().nth(length).is_none() {
        return text.to_owned();
    }
    text.chars().take(length.saturating_sub(ending.chars().count())).chain(ending.chars()).take(length).collect()
}
