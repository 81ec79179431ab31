//! What a text is compared by: statements, and the words of one. The text need not be valid Python.

use planwire_python_syntax::names::is_identifier;

/// The variable that a statement assigns, and what it calls.
pub(super) fn assignment(statement: &str) -> Option<(&str, &str)> {
    let (name, value) = statement.trim_start().split_once(" = ").filter(|(name, _)| is_identifier(name))?;
    Some((name, value.split('(').next()?))
}

/// The lines, with those of a call that has a line for each argument as one.
pub(super) fn statements(text: &str) -> Vec<&str> {
    let (mut all, mut start, mut end, mut is_open) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        if !is_open && !code.starts_with([')', ']', '}']) && end > start {
            all.push(&text[start..end]);
            start = end;
        }
        end += line.len();
        if !code.starts_with('#') {
            is_open = code.ends_with(['(', '[', '{', ',']);
        }
    }
    all.extend((end > start).then(|| &text[start..]));
    all
}

/// A text in quotes is one word, as is a number, so that two edits of one value are never blended.
pub(super) fn words(mut text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = |is_part: &dyn Fn(char) -> bool| text.find(|next| !is_part(next)).unwrap_or(text.len());
        let length = match first {
            '"' | '\'' => {
                let mut is_escaped = false;
                let closes = |next: char| {
                    let is_literal = is_escaped;
                    is_escaped = !is_literal && next == '\\';
                    !is_literal && next == first
                };
                text[1..].find(closes).map_or(1, |at| at + 2)
            }
            '0'..='9' => run(&|next| next.is_alphanumeric() || "._".contains(next)),
            _ if first.is_alphanumeric() || first == '_' => run(&|next| next.is_alphanumeric() || next == '_'),
            _ if first.is_whitespace() => run(&char::is_whitespace),
            _ => first.len_utf8(),
        };
        all.push(&text[..length]);
        text = &text[length..];
    }
    all
}

pub(super) fn margin(statement: &str) -> &str {
    &statement[..statement.len() - statement.trim_start_matches([' ', '\t']).len()]
}

/// `statement` at another indentation.
pub(super) fn shifted(statement: &str, to: &str) -> String {
    let from = margin(statement);
    let shift = |line: &str| line.strip_prefix(from).map_or_else(|| line.to_owned(), |code| format!("{to}{code}"));
    statement.split_inclusive('\n').map(shift).collect()
}
