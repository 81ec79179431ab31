//! A string split into plain text and the slots that references fill.

use std::{collections::HashSet, ops::Range};

use planwire_value::path::is_word_char;
use serde_json::Value;

use crate::grammar::{Cursor, KEYWORD};
use crate::{Alternative, Reference};

/// A bare reference, or a braced group whose first present alternative counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub alternatives: Vec<Alternative>,
    pub span: Range<usize>,
}

impl Slot {
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.alternatives.iter().filter_map(Alternative::reference)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    /// Plain text, with escapes already taken out.
    Text(String),
    Slot(Slot),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Template {
    source: String,
    pub parts: Vec<Part>,
    /// A reference is followed by `??` outside a well-formed group, so that its fallback would be sent as text.
    pub has_broken_fallback: bool,
}

impl Template {
    /// `None` when `text` has no reference and no escape, and so stands for itself.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_from(Cursor { text, at: 0, tool_names: None })
    }

    /// As [`Self::parse`], where a step may also be given by one of these names, as in a plain list.
    pub fn parse_with_tool_names(text: &str, tool_names: &HashSet<&str>) -> Option<Self> {
        Self::parse_from(Cursor { text, at: 0, tool_names: Some(tool_names) })
    }

    fn parse_from(mut cursor: Cursor<'_>) -> Option<Self> {
        let text = cursor.text;
        let (mut parts, mut plain, mut has_broken_fallback) = (Vec::new(), String::new(), false);
        for (start, _) in text.match_indices(KEYWORD) {
            if start < cursor.at || text[..start].ends_with(is_word_char) {
                continue;
            }
            let mut end = Cursor { at: start, ..cursor };
            let Some(reference) = end.reference() else { continue };
            let before = &text[cursor.at..start];
            if let Some(unescaped) = before.strip_suffix('\\') {
                plain.extend([unescaped, KEYWORD]);
                cursor.at = start + KEYWORD.len();
                continue;
            }
            let group = before.trim_end().strip_suffix('{').and_then(|outside| {
                let open = cursor.at + outside.len();
                let mut close = Cursor { at: open, ..cursor };
                close.group().map(|alternatives| Slot { alternatives, span: open..close.at })
            });
            let slot = group.unwrap_or_else(|| {
                let after = text[end.at..].trim_start();
                // "Is it source: a.output.x??" is a question, not a fallback.
                let fallback = after.strip_prefix("??").map(str::trim_start);
                let opened = before.trim_end().ends_with('{');
                has_broken_fallback |=
                    fallback.is_some_and(|next| opened || next.starts_with(KEYWORD) || next.starts_with('"'));
                Slot { alternatives: vec![reference], span: start..end.at }
            });
            plain.push_str(&text[cursor.at..slot.span.start]);
            if !plain.is_empty() {
                parts.push(Part::Text(std::mem::take(&mut plain)));
            }
            cursor.at = slot.span.end;
            parts.push(Part::Slot(slot));
        }
        if cursor.at == 0 {
            return None;
        }
        plain.push_str(&text[cursor.at..]);
        if !plain.is_empty() {
            parts.push(Part::Text(plain));
        }
        Some(Self { source: text.to_owned(), parts, has_broken_fallback })
    }

    /// The string as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The slot that is the whole string, if there is one. Such a slot keeps its value's type.
    pub fn whole(&self) -> Option<&Slot> {
        match self.parts.as_slice() {
            [Part::Slot(slot)] => Some(slot),
            _ => None,
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.parts.iter().filter_map(|part| match part {
            Part::Slot(slot) => Some(slot),
            Part::Text(_) => None,
        })
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.slots().flat_map(Slot::references)
    }

    /// The string with each reference for which `replace` gives another rewritten, and all else as it was.
    pub fn rewrite(&self, mut replace: impl FnMut(&Reference) -> Option<Reference>) -> String {
        let mut changes = Vec::new();
        for slot in self.slots() {
            for alternative in &slot.alternatives {
                let Some(new) = alternative.reference().and_then(&mut replace) else { continue };
                let span = alternative.span();
                // A reference that ended in `]` can be followed by a letter; its replacement may need braces.
                let runs_on = span == slot.span && self.source[span.end..].starts_with(is_word_char);
                changes.push((span, if runs_on { format!("{{{}}}", new.source()) } else { new.source() }));
            }
        }
        self.splice(changes)
    }

    /// The string less the references that `unwanted` picks. A group left with no reference goes altogether.
    pub fn without(&self, unwanted: impl Fn(&Reference) -> bool) -> String {
        let changes = self.slots().filter(|slot| slot.references().any(&unwanted)).map(|slot| {
            let kept: Vec<&str> = slot
                .alternatives
                .iter()
                .filter(|alternative| !alternative.reference().is_some_and(&unwanted))
                .skip_while(|alternative| alternative.reference().is_none())
                .map(|alternative| &self.source[alternative.span()])
                .collect();
            (slot.span.clone(), if kept.is_empty() { String::new() } else { format!("{{{}}}", kept.join(" ?? ")) })
        });
        self.splice(changes.collect())
    }

    /// The string with these spans of it, in their order, replaced.
    pub fn splice(&self, changes: Vec<(Range<usize>, String)>) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for (span, replacement) in changes {
            text.extend([&self.source[copied..span.start], &replacement]);
            copied = span.end;
        }
        text + &self.source[copied..]
    }
}

/// `text` as a document must write it to mean just that text: whatever would be a reference gets a backslash.
pub fn escape(text: &str) -> String {
    let (mut escaped, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(KEYWORD) {
        let mut cursor = Cursor { text, at: start, tool_names: None };
        if !text[..start].ends_with(is_word_char) && cursor.reference().is_some() {
            escaped.extend([&text[copied..start], "\\"]);
            copied = start;
        }
    }
    escaped + &text[copied..]
}

/// `value` as arguments that hold no references, whatever its text says.
pub fn escape_all(value: &Value) -> Value {
    match value {
        Value::String(text) => escape(text).into(),
        Value::Array(items) => items.iter().map(escape_all).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), escape_all(field))).collect(),
        other => other.clone(),
    }
}

/// Text that is known before the run.
pub fn literal(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| Template::parse(text).is_none())
}
