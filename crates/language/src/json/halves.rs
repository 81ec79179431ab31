//! Half of a surrogate pair, which JSON's grammar allows and no text can hold. A program in Java or JavaScript leaves
//! one where it cuts a text in the middle of an emoji.

use std::ops::RangeInclusive;

use serde_json::Value;

const FIRST: RangeInclusive<u16> = 0xd800..=0xdbff;
const SECOND: RangeInclusive<u16> = 0xdc00..=0xdfff;
/// The length of an escape such as `\ud83d`.
const ESCAPE: usize = 6;

/// Where each half stands that lacks its partner, and its code.
fn halves(json: &str) -> impl Iterator<Item = (usize, u16)> {
    let code_at = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let at = next + json.as_bytes().get(next..)?.iter().position(|byte| *byte == b'\\')?;
            next = at + 2;
            let Some(code) = code_at(at) else { continue };
            if FIRST.contains(&code) && code_at(at + ESCAPE).is_some_and(|code| SECOND.contains(&code)) {
                next = at + 2 * ESCAPE;
            } else if FIRST.contains(&code) || SECOND.contains(&code) {
                return Some((at, code));
            }
        }
    })
}

/// `json` with U+FFFD for each half, as a browser shows it. Nothing moves, so errors keep their place.
pub(super) fn replaced(json: &str) -> Option<String> {
    let (mut whole, mut copied) = (String::new(), 0);
    for (at, _) in halves(json) {
        whole.extend([&json[copied..at], "\\ufffd"]);
        copied = at + ESCAPE;
    }
    (copied > 0).then(|| whole + &json[copied..])
}

/// Reads the messages of a stream, whose text may be cut between the halves of a pair.
#[derive(Default)]
pub struct Pieces {
    /// The half that a text of an earlier message ended in.
    held: Option<u16>,
}

impl Pieces {
    /// As [`super::received`], but a half that ends a text goes to the half that starts the next.
    pub fn read(&mut self, json: &str) -> serde_json::Result<Value> {
        serde_json::from_str(json).or_else(|_| {
            let (mut joined, mut copied, mut held) = (String::new(), 0, self.held);
            for (at, code) in halves(json) {
                joined += &json[copied..at];
                copied = at;
                if FIRST.contains(&code) && json[at + ESCAPE..].starts_with('"') {
                    (held, copied) = (Some(code), at + ESCAPE);
                } else if SECOND.contains(&code) && json[..at].ends_with('"') {
                    joined.extend(held.take().map(|first| format!("\\u{first:x}")));
                }
            }
            super::received(&(joined + &json[copied..])).inspect(|_| self.held = held)
        })
    }
}
