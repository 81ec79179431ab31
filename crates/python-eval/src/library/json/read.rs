//! `json.loads`.

use super::super::numbers::parse_int;
use crate::{
    meter::{LEVEL, charge, descend},
    value::{Args, Class, Items, Res, Table, Value},
};

pub fn loads(a: &Args<'_>) -> Res {
    if !a.keywords.is_empty() {
        return unsupported!("`json.loads` takes only the text.");
    }
    let text = match &a[0] {
        Value::Text(_) => a.text(0)?.to_string(),
        Value::Bytes(_) => match String::from_utf8(a.bytes(0)?) {
            Ok(text) if !text.contains('\0') => text.trim_start_matches('\u{feff}').to_owned(),
            _ => return unsupported!("`json.loads` reads bytes only as UTF-8."),
        },
        other => return raise!(TypeError, "the JSON object must be str, bytes or bytearray, not {}", other.kind()),
    };
    charge(text.len())?;
    let mut reader = Reader { text: &text, at: 0 };
    let value = reader.value()?;
    if reader.next_sign().is_some() { reader.fail("Extra data") } else { Ok(value) }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn fail<T>(&self, what: &str) -> Res<T> {
        let before = &self.text[..self.at];
        let (line, column) =
            (before.split('\n').count(), before.chars().rev().take_while(|it| *it != '\n').count() + 1);
        raise!(JSONDecodeError, "{what}: line {line} column {column} (char {})", before.chars().count())
    }

    fn next_sign(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.rest().trim_start_matches([' ', '\t', '\n', '\r']).len();
        self.rest().bytes().next()
    }

    fn takes(&mut self, sign: u8) -> bool {
        let is_next = self.next_sign() == Some(sign);
        self.at += usize::from(is_next);
        is_next
    }

    fn value(&mut self) -> Res {
        charge(6)?;
        if self.takes(b'[') {
            let mut items = Items::default();
            self.until(b']', |this| items.push(this.value()?))?;
            return Ok(Value::list(items));
        }
        if self.takes(b'{') {
            let mut table = Table::default();
            self.until(b'}', |this| {
                if !this.takes(b'"') {
                    return this.fail("Expecting property name enclosed in double quotes");
                }
                let key = this.string()?;
                if this.takes(b':') { table.insert(&key, this.value()?) } else { this.fail("Expecting ':' delimiter") }
            })?;
            return Ok(Value::keyed(Class::Dict, table));
        }
        if self.takes(b'"') { self.string() } else { self.word() }
    }

    fn until(&mut self, end: u8, mut part: impl FnMut(&mut Self) -> Res<()>) -> Res<()> {
        let _descent = descend(LEVEL)?;
        if self.takes(end) {
            return Ok(());
        }
        loop {
            part(self)?;
            if self.takes(end) {
                return Ok(());
            }
            if !self.takes(b',') {
                return self.fail("Expecting ',' delimiter");
            }
        }
    }

    fn word(&mut self) -> Res {
        let words = [
            ("null", Value::None),
            ("true", true.into()),
            ("false", false.into()),
            ("NaN", f64::NAN.into()),
            ("Infinity", f64::INFINITY.into()),
            ("-Infinity", f64::NEG_INFINITY.into()),
        ];
        let rest = self.rest();
        if let Some((word, value)) = words.into_iter().find(|(word, _)| rest.starts_with(word)) {
            self.at += word.len();
            return Ok(value);
        }
        let is = |at: usize, among: &[u8]| rest.as_bytes().get(at).is_some_and(|byte| among.contains(byte));
        let digits_end = |from: usize| {
            Some(from + rest.bytes().skip(from).take_while(u8::is_ascii_digit).count()).filter(|end| *end > from)
        };
        let start = usize::from(is(0, b"-"));
        let Some(whole) = (if is(start, b"0") { Some(start + 1) } else { digits_end(start) }) else {
            return self.fail("Expecting value");
        };
        let mut end = is(whole, b".").then(|| digits_end(whole + 1)).flatten().unwrap_or(whole);
        end = is(end, b"eE").then(|| digits_end(end + 1 + usize::from(is(end + 1, b"+-")))).flatten().unwrap_or(end);
        self.at += end;
        if end == whole { parse_int(&rest[..end], 10) } else { Ok(rest[..end].parse::<f64>().ok().into()) }
    }

    /// After its opening quote.
    fn string(&mut self) -> Res {
        let (start, mut out) = (self.at - 1, String::new());
        loop {
            let rest = self.rest();
            let end = rest.find(|it| matches!(it, '"' | '\\' | ..' ')).unwrap_or(rest.len());
            out.push_str(&rest[..end]);
            self.at += end;
            match rest.as_bytes()[end..] {
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(out.into());
                }
                [b'\\', b'u', ..] => out.push(self.code_point()?),
                [b'\\', letter, ..] => {
                    let Some(place) = b"\"\\/bfnrt".iter().position(|it| *it == letter) else {
                        return self.fail("Invalid \\escape");
                    };
                    out.push(b"\"\\/\x08\x0c\n\r\t"[place].into());
                    self.at += 2;
                }
                [] | [b'\\'] => {
                    self.at = start;
                    return self.fail("Unterminated string starting at");
                }
                _ => return self.fail("Invalid control character at"),
            }
        }
    }

    fn code_point(&mut self) -> Res<char> {
        let unit = |at: usize| {
            let digits = self.text.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
            u16::from_str_radix(digits, 16).ok()
        };
        let Some(first) = unit(self.at) else {
            self.at += 1;
            return self.fail("Invalid \\uXXXX escape");
        };
        let Some(Ok(letter)) = char::decode_utf16([first].into_iter().chain(unit(self.at + 6))).next() else {
            return unsupported!("Text cannot hold half of a surrogate pair.");
        };
        self.at += 6 * letter.len_utf16();
        Ok(letter)
    }
}
