//! A server's own words in a message.

use planwire_value::text::as_text;
use serde_json::Value;

/// How many characters of them a message quotes.
const LONGEST_QUOTE: usize = 300;

/// The start of a value, between quotes.
pub fn quote(value: &Value) -> String {
    format!("“{}”", harmless(&as_text(value)))
}

/// The start of a text, on one line and without the control characters that could steer a terminal.
pub(super) fn harmless(text: &str) -> String {
    // A colour code goes whole: the escape and its bracket, any numbers, and the letter that ends it.
    let mut parts = text.trim().split("\u{1b}[");
    let plain = parts.next().unwrap_or_default().chars();
    let coded = parts.flat_map(|part| part.trim_start_matches(|next| matches!(next, '0'..='?')).chars().skip(1));
    let mut characters = plain.chain(coded).map(|character| if character.is_control() { ' ' } else { character });
    let start: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    format!("{start}{}", if characters.next().is_some() { "…" } else { "" })
}
