//! Quoting as bash reads it, with the slips that pasting from documentation brings.

use super::Splitter;

impl Splitter<'_> {
    pub(super) fn split_bash(&mut self) -> Option<()> {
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
                // Postman can end its lines for `cmd` while it quotes for bash.
                '^' if starts_word && self.rest.next_if_eq(&'\n').is_some() => {}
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
            'a' => self.push('\x07'),
            'b' => self.push('\x08'),
            'v' => self.push('\x0b'),
            'f' => self.push('\x0c'),
            'e' | 'E' => self.push('\x1b'),
            'c' => {
                let letter = self.rest.next()?;
                self.word().push(letter as u8 & 0x1f);
            }
            letter @ ('x' | 'u' | 'U') if self.rest.peek().is_some_and(char::is_ascii_hexdigit) => match letter {
                'x' => self.number(16, 2).into_iter().for_each(|byte| self.word().push(byte as u8)),
                _ => self.code_point(if letter == 'u' { 4 } else { 8 })?,
            },
            plain @ ('\\' | '\'' | '"' | '?') => self.push(plain),
            other => ['\\', other].into_iter().for_each(|character| self.push(character)),
        }
        Some(())
    }

    /// Browsers write a character beyond 16 bits as its two halves.
    fn code_point(&mut self, most_digits: usize) -> Option<()> {
        const NOT_UTF_8: u8 = 0xff;
        let mut code = self.number(16, most_digits)?;
        if (0xd800..0xdc00).contains(&code) && self.rest.clone().take(2).eq(['\\', 'u']) {
            self.rest.nth(1);
            let halves = [code as u16, self.number(16, 4).unwrap_or_default() as u16];
            code = char::decode_utf16(halves).next()?.map_or(code, u32::from);
        }
        match char::from_u32(code) {
            Some(character) => self.push(character),
            None => self.word().push(NOT_UTF_8),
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
