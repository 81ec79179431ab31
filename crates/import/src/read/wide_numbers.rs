//! Numbers that JSON has no room for, such as `1e999` and `Infinity`, which generators write as a schema's bounds.

/// `json` with each of them in quotes. `None` if it has none.
pub(super) fn quoted(json: &str) -> Option<String> {
    let (mut written, mut rest, mut has_any) = (String::new(), json, false);
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || "+-.".contains(character);
    while let Some(start) = rest.find(|character| character == '"' || is_in_word(character)) {
        let (before, from) = rest.split_at(start);
        let length = match from.strip_prefix('"') {
            Some(inside) => 2 + closing_quote(inside)?,
            None => from.find(|character| !is_in_word(character)).unwrap_or(from.len()),
        };
        let (token, after) = from.split_at(length);
        let is_wide = token.parse::<f64>().is_ok_and(|number| !number.is_finite());
        let quote = if is_wide { "\"" } else { "" };
        written.extend([before, quote, token, quote]);
        (rest, has_any) = (after, has_any || is_wide);
    }
    has_any.then(|| written + rest)
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut is_escaped = false;
    inside.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })
}
