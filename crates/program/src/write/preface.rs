//! The lines of the triggers and of the input's fields, which come first.

use planwire_document::INPUT_ID;
use planwire_document::trigger::place;
use planwire_python_syntax::names::identifier_for;
use serde_json::Value;

use super::calls::LONGEST_LINE;
use super::values::{literal, quoted};
use super::{Detail, Writer};
use crate::callees::WIRE;
use crate::indent::LEVEL;
use crate::preface::{Declaration, INPUT_FIELDS, fields};

impl Writer<'_> {
    pub(super) fn preface(&mut self) {
        let (document, entries) = (self.document, self.document.trigger_entries());
        for (index, entry) in entries.iter().enumerate() {
            let line = self.commented(&place::key(index), &self.trigger(entry));
            self.written.lines.push(line);
        }
        let is_shown = (!entries.is_empty() || self.wordings.contains_key(INPUT_ID))
            && !(self.detail == Detail::Plan && fields::is_ready_made(document));
        if let Some(fields) = fields::of_input(document).filter(|_| is_shown)
            && Declaration::named(INPUT_FIELDS, document).is_some()
        {
            self.commented(INPUT_ID, &format!("{INPUT_FIELDS}({})", type_text(&fields, 0, INPUT_FIELDS.len() + 2)));
        }
        if self.count > 0 && !document.steps().is_empty() {
            self.row("");
        }
    }

    fn trigger(&self, entry: &Value) -> String {
        let function = entry["type"].as_str().map(|kind| format!("on_{kind}"));
        let is_free = |name: &String| Declaration::named(name, self.document).is_some() && !self.names.contains(name);
        let Some((function, keys)) = function.filter(is_free).zip(entry.as_object()) else {
            return format!("{WIRE}.trigger({})", literal(entry));
        };
        let argument = |(key, value): (&String, &Value)| match identifier_for(key) == *key {
            true => format!("{key}={}", literal(value)),
            false => format!("**{{{}: {}}}", quoted(key), literal(value)),
        };
        let arguments = Vec::from_iter(keys.iter().filter(|(key, _)| *key != "type").map(argument));
        self.bracketed(&format!("{function}("), &arguments, ")")
    }
}

/// `taken` is how much of its line is not its own. Fields that do not fit in the rest get a line each.
fn type_text(short: &Value, depth: usize, taken: usize) -> String {
    match short {
        Value::String(name) => name.clone(),
        Value::Array(item) if !fields::is_choice(short) => {
            format!("[{}]", String::from_iter(item.iter().map(|item| type_text(item, depth, taken + 2))))
        }
        Value::Object(all) => {
            let (margin, inner) = (LEVEL.repeat(depth), LEVEL.repeat(depth + 1));
            let field = |(key, field): (&String, &Value)| {
                format!("{}: {}", quoted(key), type_text(field, depth + 1, inner.len() + key.len() + 5))
            };
            let fields = Vec::from_iter(all.iter().map(field));
            let flat = format!("{{{}}}", fields.join(", "));
            match taken + flat.chars().count() <= LONGEST_LINE && !flat.contains('\n') {
                true => flat,
                false => {
                    format!("{{{}\n{margin}}}", String::from_iter(fields.iter().flat_map(|it| ["\n", &inner, it, ","])))
                }
            }
        }
        _ => literal(short),
    }
}
