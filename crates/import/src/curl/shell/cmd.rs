//! Quoting for Windows: `cmd` takes the carets, and then the program reads the quotes by its own rules.
//!
//! Browsers have written three forms: doubled quotes, carets inside plain quotes, and carets inside `^"`. Not all that
//! they write survives `cmd`, so a word in a browser's form is read as the text that was copied.

use super::Splitter;

/// What no browser puts a caret before, beside letters, digits and spaces.
const NEVER_ESCAPED: &str = "_-:=+~'/.,?;()*`";

/// Goes word by word, since inside bash's single quotes anything may stand.
pub(super) fn is_quoted_for_it(text: &str) -> bool {
    if has_carets_in_plain_quotes(text) {
        return true;
    }
    let (mut rest, mut previous, mut continues_by_caret) = (text.trim_start(), "", false);
    while !rest.is_empty() {
        if rest.starts_with('\'') || rest.starts_with("$'") {
            return false;
        }
        if rest.starts_with("^\"") || has_doubled_quotes(rest, previous.starts_with('-')) {
            return true;
        }
        (previous, rest) = rest.split_at(word_length(rest));
        continues_by_caret |= previous == "^" && rest.trim_start_matches([' ', '\t']).starts_with('\n');
        rest = rest.trim_start();
    }
    continues_by_caret
}

/// To a shell such a caret is text. So it is taken for an escape only if all the rest is as a browser writes it too:
/// the URL first, and every value in one of its forms.
fn has_carets_in_plain_quotes(text: &str) -> bool {
    let (mut rest, mut previous, mut is_found) = (text.trim_start(), "", false);
    while !rest.is_empty() {
        let copied = copied_word(rest).map(|(_, after)| rest.len() - after.len());
        let (word, after) = rest.split_at(copied.unwrap_or_else(|| word_length(rest)));
        if copied.is_none() && (word.contains(['"', '\'', '\\']) || matches!(previous, "curl" | "curl.exe")) {
            return false;
        }
        is_found |= word.starts_with('"') && word.contains('^');
        (previous, rest) = (word, after.trim_start());
    }
    is_found
}

fn word_length(text: &str) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends = |character: char| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        character.is_whitespace() && !is_quoted
    };
    text.find(ends).unwrap_or(text.len())
}

/// Whether the first word is in the oldest form. To bash, two quotes would only close a string and open the next.
fn has_doubled_quotes(text: &str, follows_option: bool) -> bool {
    let word = &text[..word_length(text)];
    let inside = word.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or_default();
    let is_all_doubled = inside.matches("\"\"").count() > 1 && !inside.replace("\"\"", "").contains('"');
    let has_own_escapes = inside.contains("\"%\"") || inside.contains("\"^\n");
    text.strip_prefix("\"{\"\"").is_some_and(|key| !key.starts_with('\\'))
        || follows_option && (is_all_doubled || has_own_escapes)
}

/// The text that a browser wrote as the first word, in either form with carets, and what follows the word.
fn copied_word(text: &str) -> Option<(String, &str)> {
    let quote = ["^\"", "\""].into_iter().find(|quote| text.starts_with(quote))?;
    let (mut copied, mut rest) = (String::new(), &text[quote.len()..]);
    loop {
        if let Some(after) = rest.strip_prefix(quote) {
            return after.chars().next().is_none_or(char::is_whitespace).then_some((copied, after));
        }
        let spelt = [("^\\^\\", '\\'), ("^\\^\"", '"'), ("^\n\n", '\n')];
        if let Some((after, meant)) = spelt.iter().find_map(|(form, meant)| Some((rest.strip_prefix(form)?, meant))) {
            copied.push(*meant);
            rest = after;
            continue;
        }
        let is_escaped = rest.starts_with('^');
        let mut characters = rest[usize::from(is_escaped)..].chars();
        let character = characters.next().filter(|next| !matches!(next, '"' | '\n'))?;
        let is_plain =
            character.is_ascii_alphanumeric() || character.is_whitespace() || NEVER_ESCAPED.contains(character);
        let goes_either_way = character == '&' || !character.is_ascii();
        if is_escaped == is_plain && !goes_either_way {
            return None;
        }
        copied.push(character);
        rest = characters.as_str();
        let starts_name = |name: &&str| name.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
        match character {
            // A caret after it keeps `cmd` from seeing a variable.
            '%' => rest = rest.strip_prefix('^').filter(starts_name).unwrap_or(rest),
            // A URL's brackets get their backslash after their caret.
            '\\' => {
                copied.push(rest.chars().next().filter(|next| "[]{}".contains(*next))?);
                rest = &rest[1..];
            }
            _ => {}
        }
    }
}

/// `text` as one word to the program.
fn in_quotes(text: &str) -> String {
    let doubled = |piece: &str| format!("{piece}{}", &piece[piece.trim_end_matches('\\').len()..]);
    format!("\"{}\"", Vec::from_iter(text.split('"').map(doubled)).join("\\\""))
}

/// What `cmd` hands to the program.
pub(super) fn without_carets(text: &str) -> String {
    let (mut plain, mut is_quoted, mut rest) = (String::new(), false, text);
    let reads_plain_quotes = has_carets_in_plain_quotes(text);
    loop {
        let starts_word =
            !is_quoted && plain.ends_with(char::is_whitespace) && (reads_plain_quotes || rest.starts_with('^'));
        if starts_word && let Some((copied, after)) = copied_word(rest) {
            plain += &in_quotes(&copied);
            rest = after;
        }
        let mut characters = rest.chars();
        let Some(character) = characters.next() else { return plain };
        rest = characters.as_str();
        if character != '^' || is_quoted {
            is_quoted ^= character == '"';
            plain.push(character);
            continue;
        }
        let after_breaks = rest.trim_start_matches('\n');
        let breaks = rest.len() - after_breaks.len();
        // The oldest form steps out of its quotes for a line break, which it may write twice.
        if breaks > 0 && plain.ends_with('"') && after_breaks.starts_with('"') {
            plain.pop();
            // The backslashes were doubled for the quote that has just gone.
            plain.truncate(plain.len() - (plain.len() - plain.trim_end_matches('\\').len()) / 2);
            plain += &"\n".repeat(breaks.div_ceil(2));
            (is_quoted, rest) = (true, &after_breaks[1..]);
        } else if let Some(next_line) = rest.trim_start_matches([' ', '\t']).strip_prefix('\n') {
            rest = next_line;
        } else {
            plain.extend(characters.next());
            rest = characters.as_str();
        }
    }
}

impl Splitter<'_> {
    pub(super) fn split_cmd(&mut self) -> Option<()> {
        let mut is_quoted = false;
        while let Some(character) = self.rest.next() {
            match character {
                '\\' => {
                    let count = 1 + self.take_while(|next| next == '\\').len();
                    let is_before_quote = self.rest.peek() == Some(&'"');
                    self.word().extend(b"\\".repeat(if is_before_quote { count / 2 } else { count }));
                    if count % 2 == 1 && self.rest.next_if_eq(&'"').is_some() {
                        self.push('"');
                    }
                }
                '"' if is_quoted && self.rest.next_if_eq(&'"').is_some() => self.push('"'),
                '"' => {
                    is_quoted = !is_quoted;
                    self.word();
                }
                _ if is_quoted => self.push(character),
                '\n' => self.end_line(),
                '&' | '|' if self.word.is_none() => self.end_command(),
                _ if character.is_whitespace() => self.end_word(),
                _ => self.push(character),
            }
        }
        (!is_quoted).then_some(())
    }
}
