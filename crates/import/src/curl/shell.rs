//! Pasted text to commands and their words, as bash or Windows `cmd` would split it. Nothing is expanded or run.

use std::{iter::Peekable, mem::take, str::Chars};

use super::CurlError;

/// A variable that the shell would expand comes out as `${NAME}`.
pub(super) fn commands(text: &str) -> Result<Vec<Vec<String>>, CurlError> {
    let text = text.replace("\r\n", "\n");
    let is_cmd = text.lines().any(|line| line.trim_end().ends_with(" ^"))
        || text.split_whitespace().take(4).any(|word| word.starts_with("^\""))
        // `cmd` doubles the quotes of a key. With a backslash after them, they close and open a string of bash's.
        || text.split(" \"{\"\"").skip(1).any(|key| !key.starts_with('\\'));
    let text = if is_cmd { without_carets(&text) } else { text };
    let mut splitter = Splitter { rest: text.chars().peekable(), word: None, words: Vec::new(), commands: Vec::new() };
    if is_cmd { splitter.split_cmd() } else { splitter.split_bash() }.ok_or(CurlError::OpenQuote)?;
    splitter.end_command();
    Ok(splitter.commands)
}

/// What `cmd` hands to the program, which then reads the quotes by its own rules.
fn without_carets(text: &str) -> String {
    let text = text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let (mut plain, mut is_quoted, mut rest) = (String::new(), false, text.chars().peekable());
    while let Some(character) = rest.next() {
        if character == '^' && !is_quoted {
            // At the end of a line it joins the next, and escapes that one's first character.
            let joins = rest.next_if_eq(&'\n').is_some();
            plain.extend(rest.next_if(|next| !(joins && *next == '"')));
        } else {
            is_quoted ^= character == '"';
            plain.push(character);
        }
    }
    plain
}

struct Splitter<'a> {
    rest: Peekable<Chars<'a>>,
    word: Option<Vec<u8>>,
    words: Vec<String>,
    commands: Vec<Vec<String>>,
}

impl Splitter<'_> {
    /// Bytes, since `$'\xc3\xa9'` spells one character in two escapes.
    fn word(&mut self) -> &mut Vec<u8> {
        self.word.get_or_insert_default()
    }

    fn push(&mut self, character: char) {
        self.word().extend(character.encode_utf8(&mut [0; 4]).bytes());
    }

    fn end_word(&mut self) {
        self.words.extend(self.word.take().map(|word| String::from_utf8_lossy(&word).into_owned()));
    }

    fn end_command(&mut self) {
        self.end_word();
        self.commands.push(take(&mut self.words));
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(|next| wanted(*next))).collect()
    }

    /// Documentation often loses its backslashes, so a line that starts with an option goes on with the command.
    fn end_line(&mut self) {
        self.end_word();
        self.take_while(char::is_whitespace);
        if self.rest.peek() != Some(&'-') {
            self.end_command();
        }
    }

    fn split_cmd(&mut self) -> Option<()> {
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

    fn split_bash(&mut self) -> Option<()> {
        while let Some(character) = self.rest.next() {
            let starts_word = self.word.is_none();
            match character {
                // PowerShell continues a line with a backtick.
                '\\' | '`' if self.rest.peek().is_none_or(|next| next.is_whitespace()) => {
                    let gap = self.take_while(char::is_whitespace);
                    let is_space = character == '\\' && gap.starts_with(' ') && !gap.contains('\n');
                    if is_space && !starts_word && self.rest.peek() != Some(&'-') {
                        self.push(' ');
                        if gap != " " {
                            self.end_word();
                        }
                    } else if gap != "\n" || self.rest.peek() == Some(&'-') {
                        self.end_word();
                    }
                }
                '\\' => self.rest.next().into_iter().for_each(|next| self.push(next)),
                '\'' => {
                    let text = self.take_while(|next| next != '\'');
                    self.word().extend(text.bytes());
                    self.rest.next()?;
                }
                '"' => self.double_quoted()?,
                '‘' | '’' => self.smart_quoted(['‘', '’', '\''])?,
                '“' | '”' => self.smart_quoted(['“', '”', '"'])?,
                '$' if self.rest.next_if_eq(&'\'').is_some() => self.c_quoted()?,
                '$' => self.variable()?,
                '#' if starts_word => drop(self.take_while(|next| next != '\n')),
                '–' | '—' if starts_word => {
                    let name = self.take_while(|next| next.is_ascii_alphabetic());
                    let is_long = name.len() > 2 && !name.contains(char::is_uppercase);
                    self.word().extend([if is_long { "--" } else { "-" }, &name].concat().bytes());
                }
                '\n' => self.end_line(),
                // Inside a word these are taken for part of a URL that should have been quoted.
                '&' | '|' | ';' if starts_word || self.rest.peek().is_none_or(|next| next.is_whitespace()) => {
                    self.end_command();
                }
                '>' if starts_word && !self.words.is_empty() => self.end_command(),
                _ if character.is_whitespace() => self.end_word(),
                _ => self.push(character),
            }
        }
        Some(())
    }

    fn double_quoted(&mut self) -> Option<()> {
        self.word();
        loop {
            match self.rest.next()? {
                '"' => return Some(()),
                '\\' if self.rest.next_if_eq(&'\n').is_some() => {}
                '\\' => {
                    let escaped = self.rest.next_if(|next| "\"\\$`".contains(*next));
                    self.push(escaped.unwrap_or('\\'));
                }
                '$' => self.variable()?,
                other => self.push(other),
            }
        }
    }

    /// A word processor makes an apostrophe and a closing quote alike, so only one that ends the word closes it.
    fn smart_quoted(&mut self, closers: [char; 3]) -> Option<()> {
        self.word();
        loop {
            let character = self.rest.next()?;
            if closers.contains(&character) && self.rest.peek().is_none_or(|next| next.is_whitespace()) {
                return Some(());
            }
            self.push(character);
        }
    }

    /// The inside of `$'…'`.
    fn c_quoted(&mut self) -> Option<()> {
        self.word();
        loop {
            match self.rest.next()? {
                '\'' => return Some(()),
                '\\' => self.c_escape()?,
                other => self.push(other),
            }
        }
    }

    fn c_escape(&mut self) -> Option<()> {
        if let Some(octal) = self.number(8, 3) {
            self.word().push(octal as u8);
            return Some(());
        }
        match self.rest.next()? {
            'n' => self.push('\n'),
            'r' => self.push('\r'),
            't' => self.push('\t'),
            'x' => self.number(16, 2).into_iter().for_each(|byte| self.word().push(byte as u8)),
            letter @ ('u' | 'U') => {
                let code = self.number(16, if letter == 'u' { 4 } else { 8 });
                self.push(code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            plain @ ('\\' | '\'' | '"' | '?') => self.push(plain),
            other => ['\\', other].into_iter().for_each(|character| self.push(character)),
        }
        Some(())
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let digits = std::iter::from_fn(|| self.rest.next_if(|next| next.is_digit(radix)));
        u32::from_str_radix(&digits.take(most_digits).collect::<String>(), radix).ok()
    }

    /// What follows a `$`.
    fn variable(&mut self) -> Option<()> {
        let is_in_name = |next: char| next.is_ascii_alphanumeric() || next == '_';
        let name = if self.rest.next_if_eq(&'(').is_some() {
            // The command may hold a credential, so none of it is kept.
            self.take_while(|next| next != ')');
            self.rest.next()?;
            "VALUE".to_owned()
        } else if self.rest.peek().is_some_and(|next| next.is_ascii_alphabetic() || *next == '_') {
            let name = self.take_while(is_in_name);
            if name == "env" && self.rest.next_if_eq(&':').is_some() { self.take_while(is_in_name) } else { name }
        } else {
            self.push('$');
            return Some(());
        };
        // OData's `$filter=` is meant as it stands, though a shell would expand it.
        let is_key = self.rest.peek() == Some(&'=');
        self.word().extend(if is_key { format!("${name}") } else { format!("${{{name}}}") }.bytes());
        Some(())
    }
}
