//! Finding a text however a server has escaped or encoded it.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};

/// A fragment or a variant of a secret that is shorter than this would match ordinary text by chance.
pub(super) const TELLING_LENGTH: usize = 8;

/// A text of which each character may be escaped in its own way, as encoders differ in what they escape.
#[derive(Clone)]
pub(super) struct Pattern {
    text: String,
    is_base64: bool,
    /// A header's name arrives in lower case, whatever the server sent.
    ignores_case: bool,
}

impl Pattern {
    /// Those of `text` itself and of its Base64.
    pub fn all_of(text: &str) -> impl Iterator<Item = Self> + use<> {
        let new =
            |text: String, is_base64| Self { ignores_case: text.chars().count() >= TELLING_LENGTH, text, is_base64 };
        [new(text.to_owned(), false)].into_iter().chain(in_base64(text).into_iter().map(move |text| new(text, true)))
    }

    /// The start and end of each match. They may overlap.
    pub fn matches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (usize, usize)> + 'a {
        let first = self.text.bytes().next().unwrap_or_default();
        // No spelling is shorter than what it stands for.
        let starts = text[..(text.len() + 1).saturating_sub(self.text.len().max(1))].iter().enumerate();
        let likely = starts.filter(move |(at, _)| may_spell(first, &text[*at..]));
        likely.filter_map(|(at, _)| Some((at, at + self.length_at(&text[at..])?)))
    }

    /// The length of the longest match at the start of `text`.
    fn length_at(&self, text: &[u8]) -> Option<usize> {
        let alike = self.text.bytes().zip(text).take_while(|(own, found)| own == *found && !is_ambiguous(*own));
        let plain = self.text.floor_char_boundary(alike.count());
        self.text.as_bytes().get(plain).is_none_or(|next| may_spell(*next, &text[plain..])).then_some(())?;
        let mut ends = vec![plain];
        for character in self.text[plain..].chars() {
            ends = ends.into_iter().flat_map(|start| self.ends_of(character, text, start)).collect();
            ends.sort_unstable();
            ends.dedup();
            ends.first()?;
        }
        let end = *ends.last()?;
        // The next digit of Base64 holds the secret's last few bits, and padding may follow it.
        Some(end + text[end..].iter().take(3).take_while(|byte| self.is_base64 && is_base64(**byte)).count())
    }

    /// Where each spelling of `character` ends that begins at `start`.
    fn ends_of(&self, character: char, text: &[u8], start: usize) -> Vec<usize> {
        let (rest, mut buffer) = (&text[start..], [0; 4]);
        let end_of = |spelling: &str, ignores_case: bool| {
            let (found, spelling) = (rest.get(..spelling.len())?, spelling.as_bytes());
            (found == spelling || ignores_case && found.eq_ignore_ascii_case(spelling)).then_some(start + found.len())
        };
        let mut ends = Vec::from_iter(end_of(character.encode_utf8(&mut buffer), self.ignores_case));
        if let Some(mark) = rest.first().filter(|mark| begins_escape(**mark)) {
            ends.extend(escapes(character, *mark).iter().filter_map(|escape| end_of(escape, true)));
        }
        ends
    }
}

/// A quick test of whether `text` can begin with a spelling of the character whose first byte is `own`.
fn may_spell(own: u8, text: &[u8]) -> bool {
    match text {
        [b'%', high, low, ..] if own != b'%' => {
            let byte =
                char::from(*high).to_digit(16).zip(char::from(*low).to_digit(16)).map(|(high, low)| high * 16 + low);
            byte.is_some_and(|byte| [own, b'%', b'+'].map(u32::from).contains(&byte))
        }
        [b'+' | b' ', ..] => matches!(own, b'+' | b' '),
        [found, ..] => found.eq_ignore_ascii_case(&own) || is_ambiguous(*found),
        [] => false,
    }
}

fn begins_escape(byte: u8) -> bool {
    is_ambiguous(byte) || matches!(byte, b'+' | b' ')
}

/// Whether it may stand for itself, or begin a longer spelling of itself.
fn is_ambiguous(byte: u8) -> bool {
    matches!(byte, b'%' | b'\\' | b'&')
}

/// Those that begin with `mark`: in a URL (once or twice), in JSON (once or twice) and in HTML.
fn escapes(character: char, mark: u8) -> Vec<String> {
    let (plain, code) = (|| character.to_string(), u32::from(character));
    let mut escapes = match mark {
        b'%' => ["%", "%25"].map(|sign| plain().bytes().map(|byte| format!("{sign}{byte:02X}")).collect()).into(),
        b'\\' => vec![plain().encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()],
        b'&' => vec![format!("&#{code};"), format!("&#x{code:x};")],
        _ => Vec::new(),
    };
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
    escapes.extend(others.iter().map(|other| (*other).to_owned()));
    escapes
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

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte)
}
