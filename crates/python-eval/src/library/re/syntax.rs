//! The flags, escapes and sets of characters of Python's patterns, in fancy-regex's spelling.

use crate::value::Res;

pub const IGNORECASE: i64 = 2;
pub const MULTILINE: i64 = 8;
pub const DOTALL: i64 = 16;
pub const UNICODE: i64 = 32;
pub const VERBOSE: i64 = 64;
pub const ASCII: i64 = 256;

pub struct Cursor<'a> {
    pub whole: &'a str,
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(whole: &'a str) -> Self {
        Self { whole, rest: whole }
    }

    pub fn fail<T>(&self, what: &str) -> Res<T> {
        let position = self.whole[..self.whole.len() - self.rest.len()].chars().count().saturating_sub(1);
        raise!(PatternError, "{what} at position {position}")
    }

    pub fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    pub fn takes(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    pub fn digits(&mut self, radix: u32, most: usize) -> &'a str {
        let (digits, rest) =
            self.rest.split_at(self.rest.chars().take(most).take_while(|it| it.is_digit(radix)).count());
        self.rest = rest;
        digits
    }

    pub fn until(&mut self, end: char) -> Res<&'a str> {
        let Some((name, rest)) = self.rest.split_once(end) else {
            return self.fail(&format!("missing {end}, unterminated name"));
        };
        self.rest = rest;
        Ok(name)
    }

    /// After a backslash, the number of a group, unless the digits are a character's octal code.
    pub fn group_number(&mut self) -> Option<usize> {
        let is_octal = self.rest.starts_with('0') || Self::new(self.rest).digits(8, 3).len() == 3;
        if is_octal { None } else { self.digits(10, 2).parse().ok() }
    }

    /// After a backslash, the one character that is meant.
    pub fn escaped(&mut self) -> Res<char> {
        if let Ok(code) = u32::from_str_radix(self.digits(8, 3), 8) {
            return u8::try_from(code)
                .map_or_else(|_| self.fail("octal escape value outside of range"), |byte| Ok(byte.into()));
        }
        let Some(letter) = self.next() else { return self.fail("bad escape (end of pattern)") };
        let length = match letter {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            'N' => return unsupported!("A pattern cannot name a character with `\\N`. Write the character."),
            _ if let Some(place) = "abtnvfr".find(letter) => return Ok(char::from(7 + place as u8)),
            _ if letter.is_ascii_alphanumeric() => return self.fail(&format!("bad escape \\{letter}")),
            _ => return Ok(letter),
        };
        match self.digits(16, length) {
            digits if digits.len() < length => self.fail(&format!("incomplete escape \\{letter}{digits}")),
            digits => match u32::from_str_radix(digits, 16).ok().and_then(char::from_u32) {
                Some(letter) => Ok(letter),
                None => unsupported!("There is no character `\\{letter}{digits}`."),
            },
        }
    }

    /// After a backslash, `d`, `s` or `w`, or their opposites.
    pub fn category(&mut self, flags: i64, is_text_ascii: bool) -> Option<String> {
        let letter = self.rest.chars().next()?;
        let members = match letter.to_ascii_lowercase() {
            'd' if is_text_ascii || flags & ASCII != 0 => "0-9",
            'd' => r"\p{Nd}",
            'w' => word(flags, is_text_ascii),
            's' if flags & ASCII != 0 => r"\x09-\x0d\x20",
            's' => r"\x09-\x0d\x1c-\x20\x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}",
            _ => return None,
        };
        self.next();
        Some(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }))
    }

    /// After its `[`.
    pub fn set(&mut self, flags: i64, is_text_ascii: bool) -> Res<String> {
        let (start, mut members) = (if self.takes("^") { "[^" } else { "[" }, String::new());
        let member = |this: &mut Self| match this.next() {
            None => this.fail("unterminated character set"),
            Some('\\') if let Some(category) = this.category(flags, is_text_ascii) => Ok(Err(category)),
            Some('\\') => this.escaped().map(Ok),
            Some(letter) => Ok(Ok(letter)),
        };
        while members.is_empty() || !self.takes("]") {
            let low = member(self)?;
            if self.rest.starts_with("-]") || !self.takes("-") {
                members += &low.map_or_else(|category| category, literal);
                continue;
            }
            match (low, member(self)?) {
                (Ok(low), Ok(high)) if low <= high => members += &format!("{}-{}", literal(low), literal(high)),
                _ => return self.fail("bad character range"),
            }
        }
        Ok(format!("{start}{members}]"))
    }
}

pub fn word(flags: i64, is_text_ascii: bool) -> &'static str {
    if is_text_ascii || flags & ASCII != 0 { "0-9A-Za-z_" } else { r"\p{L}\p{N}_" }
}

pub fn literal(letter: char) -> String {
    if letter.is_ascii_alphabetic() { letter.into() } else { format!("\\x{{{:x}}}", letter as u32) }
}
