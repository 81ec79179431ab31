//! Lists and dictionaries as Python prints them, respelled token by token as JSON for the JSON parser to judge.
//!
//! `py_literal` reads neither the line breaks nor the split strings of `pprint`, and a parser of all Python is far
//! larger than the page can spare.

use planwire_value::limits::MAX_DEPTH;

/// `None` unless `text` has something that only Python writes, so that a slip in JSON stays an error.
pub(super) fn respell(text: &str) -> Option<String> {
    let respelled = Respelling::up_to(text, usize::MAX);
    respelled.is_python.then_some(respelled.json)
}

/// Where in `text` the token starts that gave this byte of its respelling.
pub(super) fn origin(text: &str, byte: usize) -> usize {
    Respelling::up_to(text, byte).token_start
}

#[derive(Default)]
struct Respelling<'a> {
    rest: &'a str,
    json: String,
    token_start: usize,
    is_python: bool,
    /// The open brackets: each as written, its place in `json`, and whether a comma stands directly inside it.
    open: Vec<(char, usize, bool)>,
}

impl<'a> Respelling<'a> {
    fn up_to(text: &'a str, byte: usize) -> Self {
        let mut this = Self { rest: text, ..Self::default() };
        while this.json.len() <= byte && this.open.len() <= MAX_DEPTH {
            this.token_start = text.len() - this.rest.len();
            let Some(first) = this.rest.chars().next() else { break };
            if is_word(first) {
                this.word();
            } else {
                this.rest = &this.rest[first.len_utf8()..];
                this.mark(first);
            }
        }
        this
    }

    fn word(&mut self) {
        let (word, rest) = self.rest.split_at(self.rest.find(|it| !is_word(it)).unwrap_or(self.rest.len()));
        self.rest = rest;
        let constant = [("True", "true"), ("False", "false"), ("None", "null")].into_iter().find(|it| it.0 == word);
        self.is_python |= constant.is_some();
        let word = constant.map_or(word, |(_, json)| json);
        // As `json.dumps` writes a key that is a number.
        let is_key = rest.starts_with(':') && word.parse::<i64>().is_ok();
        self.json.extend(if is_key { ["\"", word, "\""] } else { ["", word, ""] });
    }

    fn mark(&mut self, mark: char) {
        self.is_python |= matches!(mark, '\'' | '(');
        let json = match mark {
            '\'' | '"' => return self.string(mark),
            '(' | '[' | '{' => {
                self.open.push((mark, self.json.len(), false));
                if mark == '(' { '[' } else { mark }
            }
            ')' | ']' | '}' => match (self.open.pop(), mark) {
                // Without a comma, parentheses only group.
                (Some(('(', at, false)), ')') if !self.json[at + 1..].trim_start().is_empty() => {
                    self.json.replace_range(at..=at, " ");
                    ' '
                }
                (Some(('(', ..)), ')') => ']',
                (Some(('(', ..)), _) => ')',
                _ => mark,
            },
            ',' => {
                if let Some((.., has_comma)) = self.open.last_mut() {
                    *has_comma = true;
                }
                let follows_value = !self.json.trim_end().ends_with(['[', '{']);
                if follows_value && self.rest.trim_start().starts_with([')', ']', '}']) { ' ' } else { ',' }
            }
            _ => mark,
        };
        self.json.push(json);
    }

    fn string(&mut self, mut quote: char) {
        self.json.push('"');
        let mut last = quote;
        while let Some(mut character) = self.next() {
            if character == quote {
                // `pprint` breaks a long string after white space. Any other pair of strings lacks a comma.
                let Some(next) = self.quote_on_next_line().filter(|_| last.is_whitespace() || last.is_control()) else {
                    return self.json.push('"');
                };
                self.rest = &self.rest.trim_start()[1..];
                quote = next;
                continue;
            }
            match character {
                '\n' | '\r' => return self.json.push(character),
                '\\' => match self.escape() {
                    Some(meant) => character = meant,
                    // JSON has the others too, or else reports them.
                    None => {
                        self.json.push('\\');
                        continue;
                    }
                },
                _ => {}
            }
            last = character;
            match character {
                '"' | '\\' | '\0'..' ' => self.json += &format!("\\u{:04x}", u32::from(character)),
                _ => self.json.push(character),
            }
        }
    }

    fn quote_on_next_line(&self) -> Option<char> {
        let next = self.rest.trim_start();
        let gap = &self.rest[..self.rest.len() - next.len()];
        next.chars().next().filter(|quote| matches!(quote, '\'' | '"') && gap.contains(['\n', '\r']))
    }

    /// Reads what follows a backslash, if it is an escape that `repr` writes.
    fn escape(&mut self) -> Option<char> {
        let coded = |digits: usize| {
            let code = self.rest.get(1..=digits).filter(|code| !code.starts_with('+'))?;
            Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, digits))
        };
        let (meant, digits) = match self.rest.chars().next()? {
            same @ ('\\' | '\'' | '"') => (same, 0),
            'n' => ('\n', 0),
            'r' => ('\r', 0),
            't' => ('\t', 0),
            'x' => coded(2)?,
            'u' => coded(4)?,
            'U' => coded(8)?,
            _ => return None,
        };
        self.rest = &self.rest[1 + digits..];
        Some(meant)
    }

    fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|next| self.rest = &self.rest[next.len_utf8()..])
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '+' | '-')
}
