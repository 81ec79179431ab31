//! Literals and wires as Python.

use planwire_document::{INPUT_ID, ITEM_ID};
use planwire_language::{Alternative, Channel, Part, Reference, Slot, Template};
use planwire_python_syntax::names::is_identifier;
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::Writer;
use crate::callees::{INPUT, WIRE};
use crate::variables::variable_of;

/// JSON's escapes are all Python's too.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

pub(super) fn literal(value: &Value) -> String {
    with_texts(value, &quoted)
}

fn with_texts(value: &Value, text: &dyn Fn(&str) -> String) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(written) => text(written),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| with_texts(item, text))).join(", "))
        }
        Value::Object(fields) => {
            let entries = fields.iter().map(|(key, field)| format!("{}: {}", quoted(key), with_texts(field, text)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
    }
}

impl Writer<'_> {
    pub(super) fn value(&self, value: &Value) -> String {
        with_texts(value, &|text| match Template::parse(text) {
            Some(template) => self.template(&template).unwrap_or_else(|| format!("{WIRE}.raw({})", quoted(text))),
            None => quoted(text),
        })
    }

    fn template(&self, template: &Template) -> Option<String> {
        if let Some(slot) = template.whole() {
            return match &slot.alternatives[..] {
                [Alternative::Reference { reference, .. }, Alternative::Literal { value: Value::Null, .. }]
                    if reference.channel == Channel::Output && reference.step != ITEM_ID =>
                {
                    self.reference(reference)
                }
                _ => self.slot(slot),
            };
        }
        if let [Part::Text(text)] = &template.parts[..] {
            return Some(quoted(text));
        }
        let part = |part: &Part| match part {
            Part::Slot(slot) => Some(format!("{{{}}}", self.slot(slot)?)),
            Part::Text(text) => {
                let escaped = quoted(&text.replace('{', "{{").replace('}', "}}"));
                Some(escaped[1..escaped.len() - 1].to_owned())
            }
        };
        (!template.has_broken_fallback).then_some(())?;
        Some(format!("f\"{}\"", template.parts.iter().map(part).collect::<Option<String>>()?))
    }

    fn slot(&self, slot: &Slot) -> Option<String> {
        let alternative = |one: &Alternative| match one {
            Alternative::Reference { reference, .. } => self.reference(reference),
            Alternative::Literal { value, .. } => Some(literal(value)),
        };
        match &slot.alternatives.iter().map(alternative).collect::<Option<Vec<_>>>()?[..] {
            [only] => Some(only.clone()),
            several => Some(format!("{WIRE}.first({})", several.join(", "))),
        }
    }

    /// `None` if no name stands for its step here.
    pub(super) fn reference(&self, wire: &Reference) -> Option<String> {
        let index = self.document.step_index(&wire.step);
        let (root, depth) = match (index.map(|index| self.step(index)), wire.path.0.first()) {
            (Some(value), _) if self.outline.is_in_line(index?) => return Some(value.code().to_owned()),
            (None, _) if wire.step == INPUT_ID => (INPUT.to_owned(), 0),
            (None, _) if wire.step == ITEM_ID && wire.channel == Channel::Output => (self.item.clone()?, 0),
            (Some(code), Some(Segment::Key(name))) if code.construct().is_some_and(|it| it.gives_variables()) => {
                (name.clone(), 1)
            }
            (call, _) => (variable_of(call?, &self.wordings), 0),
        };
        let (head, rest) = wire.path.0.split_at(depth);
        let whole = Reference::output(&wire.step, Path(head.to_vec()));
        let is_at_hand = self.scope.get(&root).is_some_and(|binding| binding.wires().any(|bound| *bound == whole));
        (is_at_hand || wire.step == ITEM_ID).then_some(())?;
        let root = match wire.channel {
            Channel::Output => root,
            channel => format!("{WIRE}.{}({root})", channel.word()),
        };
        let segment = |segment: &Segment| match segment {
            Segment::Key(key) if is_identifier(key) && key.is_ascii() && !key.starts_with("__") => format!(".{key}"),
            Segment::Key(key) => format!("[{}]", quoted(key)),
            Segment::Index(position) => format!("[{position}]"),
        };
        Some(root + &String::from_iter(rest.iter().map(segment)))
    }
}
