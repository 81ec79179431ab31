//! Quoted text, and text put together from plain parts and references.

use planwire_language::{Part, Template, escape};
use planwire_value::path::is_word_char;
use serde_json::Value;

use super::scan::{Parsed, Parser, Stop, is_name_char};

/// A string of the document in the making.
#[derive(Default)]
pub struct Joined {
    /// Each slot's alternatives as the document writes them, with the text before it.
    slots: Vec<(String, Vec<String>)>,
    tail: String,
}

/// What a value adds to a chain of `??`, if it is a reference or such a chain itself.
pub(super) fn alternatives(value: &Value) -> Option<Vec<String>> {
    let template = Template::parse(value.as_str()?)?;
    Some(template.whole()?.alternatives.iter().map(|one| template.source()[one.span()].to_owned()).collect())
}

impl Joined {
    pub fn push(&mut self, value: &Value) {
        let Some(text) = value.as_str() else { return self.tail.push_str(&value.to_string()) };
        let Some(template) = Template::parse(text) else { return self.tail.push_str(text) };
        for part in &template.parts {
            match part {
                Part::Text(plain) => self.tail.push_str(plain),
                Part::Slot(slot) => {
                    let written = slot.alternatives.iter().map(|one| text[one.span()].to_owned());
                    self.slots.push((std::mem::take(&mut self.tail), written.collect()));
                }
            }
        }
    }

    /// Braces go only where a reference would otherwise run into its neighbours.
    pub fn finish(self) -> Value {
        let mut joined = String::new();
        for (index, (before, slot)) in self.slots.iter().enumerate() {
            joined.push_str(&escape(before));
            let next = self.slots.get(index + 1);
            let after = next.map_or(&self.tail, |(text, _)| text);
            let beyond_dot = after.strip_prefix('.').unwrap_or(after);
            let runs_on = beyond_dot.starts_with(is_word_char)
                || (beyond_dot.is_empty() && next.is_some())
                || after.starts_with('[')
                || after.trim_start().starts_with("??");
            let is_run_into =
                before.ends_with(|last| is_word_char(last) || last == '\\') || before.trim_end().ends_with('{');
            match slot.as_slice() {
                [only] if !runs_on && !is_run_into => joined.push_str(only),
                _ => joined.extend(["{", &slot.join(" ?? "), "}"]),
            }
        }
        (joined + &escape(&self.tail)).into()
    }
}

impl Parser<'_> {
    pub fn plain_string(&mut self) -> Parsed<String> {
        Ok(self.quoted(false)?.tail)
    }

    /// Text in quotes, as the document would hold it. Models often leave out the `f` before text with references.
    pub fn string(&mut self) -> Parsed<Value> {
        let start = self.at;
        let plain = self.plain_string()?;
        let names_a_step = |inside: &str| {
            let (name, after) = inside.split_at(inside.find(|next| !is_name_char(next)).unwrap_or(inside.len()));
            after.starts_with(['.', '[']) && (self.names.contains_key(name) || name == "input" || name == "item")
        };
        if self.is_reply && plain.split('{').skip(1).any(names_a_step) {
            self.at = start;
            return Ok(self.quoted(true)?.finish());
        }
        Ok(plain.into())
    }

    pub fn quoted(&mut self, has_slots: bool) -> Parsed<Joined> {
        let start = self.at;
        let quote = ["\"\"\"", "'''", "\"", "'", "“"].into_iter().find(|quote| self.eat_here(quote));
        let close = quote.map_or("\"", |quote| if quote == "“" { "”" } else { quote });
        let is_triple = close.chars().count() == 3;
        let mut joined = Joined::default();
        while !self.eat_here(close) {
            let Some(character) = self.rest().chars().next().filter(|next| *next != '\n' || is_triple) else {
                return Err(Stop { at: start, message: format!("This text has no closing `{close}`.") });
            };
            self.at += character.len_utf8();
            match character {
                '\\' => joined.tail.push(self.escaped()),
                '{' if has_slots && !self.eat_here("{") => joined.push(&self.slot()?),
                '}' if has_slots => {
                    self.eat_here("}");
                    joined.tail.push('}');
                }
                _ => joined.tail.push(character),
            }
        }
        Ok(joined)
    }

    fn slot(&mut self) -> Parsed<Value> {
        self.open()?;
        let value = self.value()?;
        // Python's `:.2f` only says how a number looks.
        if self.is_reply && self.eat(":") {
            self.take_while(&|character| is_name_char(character) || ".,%".contains(character));
        }
        self.require("}")?;
        self.depth -= 1;
        Ok(value)
    }

    /// JSON's escapes and `\'`. Any other backslash stands for itself, as in Python.
    fn escaped(&mut self) -> char {
        if self.eat_here("'") {
            return '\'';
        }
        // `n`, `u00e9` or a surrogate pair.
        for length in [1, 5, 11] {
            let escape = self.rest().get(..length).unwrap_or_default();
            if let Ok(Value::String(text)) = serde_json::from_str(&format!("\"\\{escape}\""))
                && let Some(character) = text.chars().next()
            {
                self.at += length;
                return character;
            }
        }
        '\\'
    }
}
