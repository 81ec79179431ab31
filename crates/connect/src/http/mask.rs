//! Keeps secret values out of all that is shown, however a server spells them when it echoes them.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};
use serde_json::{Number, Value};

const HIDDEN: &str = "••••••";

/// A fragment or a variant of a secret that is shorter than this would match ordinary text by chance.
const TELLING_LENGTH: usize = 8;

pub struct Mask {
    values: Vec<String>,
    patterns: Vec<Pattern>,
}

/// A text of which each character may be escaped in its own way, as encoders differ in what they escape.
struct Pattern {
    /// For each character, its spellings. The first is the character itself.
    characters: Vec<Vec<String>>,
    is_base64: bool,
}

impl Mask {
    pub(super) fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        // Of `Bearer TOKEN` or `user:password`, a server may echo the last part alone.
        let last_part = |secret: &'a str| secret.rsplit([' ', ':']).next().filter(|part| part.len() >= TELLING_LENGTH);
        let mut values: Vec<String> =
            secrets.flat_map(|secret| [Some(secret), last_part(secret)]).flatten().map(str::to_owned).collect();
        values.dedup();
        let plain = values.iter().map(|value| Pattern::new(value, false));
        let encoded = values.iter().flat_map(|value| in_base64(value)).map(|text| Pattern::new(&text, true));
        Self { patterns: plain.chain(encoded).collect(), values }
    }

    pub fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()
    }

    pub fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        if self.values.is_empty() {
            return bytes.to_vec();
        }
        let (mut masked, mut hidden_until) = (Vec::with_capacity(bytes.len()), 0);
        // Every place is tried, even inside a match, so that secrets which overlap are both hidden whole.
        for (at, byte) in bytes.iter().enumerate() {
            let rest = &bytes[at..];
            let lengths = self.patterns.iter().filter_map(|pattern| pattern.length_at(rest));
            let length = lengths.chain(self.short_basic_credentials(&bytes[..at], rest)).max();
            match length {
                _ if at < hidden_until => {}
                Some(_) => masked.extend(HIDDEN.as_bytes()),
                None => masked.push(*byte),
            }
            hidden_until = hidden_until.max(at + length.unwrap_or_default());
        }
        masked
    }

    /// The length of the Base64 after `Basic `, if it holds a secret. This finds those too short for a pattern.
    fn short_basic_credentials(&self, before: &[u8], rest: &[u8]) -> Option<usize> {
        let word = before.ends_with(b"Basic ").then(|| rest.split(|byte| !is_base64(*byte)).next())??;
        let decoded = String::from_utf8(STANDARD.decode(word).ok()?).ok()?;
        self.values.iter().any(|value| decoded.contains(value)).then_some(word.len())
    }

    pub fn value(&self, value: Value) -> Value {
        match value {
            _ if self.values.is_empty() => value,
            Value::String(text) => self.text(&text).into(),
            Value::Number(number) if self.values.iter().any(|secret| gives_away(&number, secret)) => HIDDEN.into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, field)| (self.text(&key), self.value(field))).collect()
            }
            other => other,
        }
    }
}

impl Pattern {
    fn new(text: &str, is_base64: bool) -> Self {
        Self { characters: text.chars().map(spellings).collect(), is_base64 }
    }

    /// The length of the longest match at the start of `text`.
    fn length_at(&self, text: &[u8]) -> Option<usize> {
        let first = self.characters.first()?.first()?.as_bytes().first()?;
        text.first().filter(|byte| byte.eq_ignore_ascii_case(first) || b"%\\&+".contains(byte))?;
        // A header's name arrives in lower case, whatever the server sent.
        let ignores_case = self.characters.len() >= TELLING_LENGTH;
        let mut ends = vec![0];
        for spellings in &self.characters {
            let after = |start: usize| {
                spellings.iter().enumerate().filter_map(move |(index, spelling)| {
                    let (end, spelling) = (start + spelling.len(), spelling.as_bytes());
                    let found = text.get(start..end)?;
                    (found == spelling || (ignores_case || index > 0) && found.eq_ignore_ascii_case(spelling))
                        .then_some(end)
                })
            };
            ends = ends.into_iter().flat_map(after).collect();
            ends.sort_unstable();
            ends.dedup();
            ends.first()?;
        }
        let end = *ends.last()?;
        // The next digit of Base64 holds the secret's last few bits, and padding may follow it.
        Some(end + text[end..].iter().take(3).take_while(|byte| self.is_base64 && is_base64(**byte)).count())
    }
}

/// As it is, in a URL (once or twice), in JSON (once or twice) and in HTML.
fn spellings(character: char) -> Vec<String> {
    let (plain, code) = (character.to_string(), u32::from(character));
    let in_url: String = plain.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let in_json: String = plain.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    let others: &[&str] = match character {
        ' ' => &["+", "%2B"],
        // A server that reads a key as form data echoes its plus as a space.
        '+' => &[" "],
        '"' => &["\\\"", "\\\\\\\"", "&quot;"],
        '\\' => &["\\\\", "\\\\\\\\"],
        '/' => &["\\/", "\\\\\\/"],
        '\'' => &["\\'", "&apos;", "&#039;"],
        '&' => &["&amp;"],
        '<' => &["&lt;"],
        '>' => &["&gt;"],
        _ => &[],
    };
    let escapes = [in_url.replace('%', "%25"), in_url, in_json, format!("&#{code};"), format!("&#x{code:x};")];
    [plain].into_iter().chain(escapes).chain(others.iter().map(|other| (*other).to_owned())).collect()
}

/// The secret's own Base64, and the digits that it alone decides at each of its three places in a longer text.
fn in_base64(secret: &str) -> Vec<String> {
    let mut texts = vec![STANDARD.encode(secret)];
    for shift in 0..3 {
        let shifted = [&[0; 2][..shift], secret.as_bytes()].concat();
        let decided = (shift * 8).div_ceil(6)..shifted.len() * 8 / 6;
        let alphabets = [STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|alphabet| alphabet.encode(&shifted));
        let digits = alphabets.iter().filter_map(|text| text.get(decided.clone()));
        texts.extend(digits.filter(|digits| digits.len() >= TELLING_LENGTH).map(str::to_owned));
    }
    texts.dedup();
    texts
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte)
}

/// As a number, a secret loses its leading zeros, and past 64 bits its last digits.
fn gives_away(number: &Number, secret: &str) -> bool {
    let is_equal = match number.as_i128() {
        Some(whole) => secret.parse() == Ok(whole),
        None => secret.parse().ok() == number.as_f64(),
    };
    is_equal || secret.len() >= TELLING_LENGTH && number.to_string().contains(secret)
}
