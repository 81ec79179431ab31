//! The format that follows a colon.

use crate::{meter::afford, value::Res};

#[derive(Default, Clone)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    /// `z`
    pub drops_negative_zero: bool,
    /// `#`
    pub is_alternate: bool,
    pub is_zero_padded: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the first character if it is one of these.
pub fn take(rest: &mut &str, among: &str) -> Option<char> {
    let first = rest.chars().next().filter(|first| among.contains(*first))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

pub fn take_number(rest: &mut &str) -> Option<usize> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

impl Spec {
    pub fn parse(text: &str) -> Res<Self> {
        let fill = text.chars().next().filter(|_| text.chars().nth(1).is_some_and(|second| "<>=^".contains(second)));
        let rest = &mut &text[fill.map_or(0, char::len_utf8)..];
        let (align, sign) = (take(rest, "<>=^"), take(rest, "+- "));
        let (drops_negative_zero, is_alternate) = (take(rest, "z").is_some(), take(rest, "#").is_some());
        let is_zero_padded = fill.is_none() && take(rest, "0").is_some();
        let (width, grouping) = (take_number(rest).unwrap_or(0), take(rest, ",_"));
        let precision = match take(rest, ".").map(|_| take_number(rest)) {
            Some(None) => return raise!(ValueError, "Format specifier missing precision"),
            precision => precision.flatten(),
        };
        if rest.chars().count() > 1 {
            return raise!(ValueError, "Invalid format specifier '{text}'");
        }
        let kind = rest.chars().next();
        Ok(Self {
            fill,
            align,
            sign,
            drops_negative_zero,
            is_alternate,
            is_zero_padded,
            width,
            grouping,
            precision,
            kind,
        })
    }

    pub fn fill(&self) -> char {
        self.fill.unwrap_or(if self.is_zero_padded { '0' } else { ' ' })
    }

    /// `=` pads between the head and the body.
    pub fn pad(&self, head: &str, body: &str, align: char) -> Res<String> {
        let gap = self.width.saturating_sub(head.len() + body.chars().count());
        afford(gap.saturating_mul(8).saturating_add(body.len()))?;
        let fill = |count: usize| self.fill().to_string().repeat(count);
        Ok(match align {
            _ if gap == 0 => [head, body].concat(),
            '<' => [head, body, &fill(gap)].concat(),
            '>' => [&fill(gap), head, body].concat(),
            '=' => [head, &fill(gap), body].concat(),
            _ => [&fill(gap / 2), head, body, &fill(gap - gap / 2)].concat(),
        })
    }

    pub fn text(&self, text: &str) -> Res<String> {
        if let Some(kind) = self.kind.filter(|kind| *kind != 's') {
            return raise!(ValueError, "Unknown format code '{kind}' for object of type 'str'");
        }
        if let Some(grouping) = self.grouping {
            return raise!(ValueError, "Cannot specify '{grouping}' with 's'.");
        }
        if self.sign.is_some() || self.is_alternate || self.drops_negative_zero || self.align == Some('=') {
            return raise!(ValueError, "A sign, '#', 'z' or '=' is not allowed in string format specifier");
        }
        let end = self.precision.and_then(|most| text.char_indices().nth(most)).map_or(text.len(), |(end, _)| end);
        self.pad("", &text[..end], self.align.unwrap_or('<'))
    }
}
