//! Steps to text. Whatever would not read back the same is written as the document holds it.

use planwire_language::{Alternative, Channel, Part, Slot, Template, is_valid_id};
use planwire_value::compare::Op;
use serde_json::{Map, Value};

use super::scan::Parser;
use crate::{Document, INPUT_ID, OUTPUT_ID, step::TEMPLATE_KEYS};

/// One line for each step.
pub fn write(document: &Document) -> String {
    lines(&mut document.steps().iter().map(|step| step.json()))
}

pub fn write_steps(steps: &[Value]) -> String {
    lines(&mut steps.iter())
}

fn lines(steps: &mut dyn Iterator<Item = &Value>) -> String {
    let writer = Writer { no_tools: Document::default() };
    steps.map(|step| writer.call(step).unwrap_or_else(|| step.to_string()) + "\n").collect()
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn name(text: &str) -> String {
    let is_plain = text.split('.').all(is_valid_id) && !["return", "input"].contains(&text);
    if is_plain { text.to_owned() } else { quoted(text) }
}

fn slot(slot: &Slot) -> String {
    let write = |alternative: &Alternative| match alternative {
        Alternative::Literal { value, .. } => value.to_string(),
        Alternative::Reference { reference, .. } => {
            let mut text = if reference.step == INPUT_ID { "input".to_owned() } else { reference.step.clone() };
            if reference.channel != Channel::Output {
                text.extend(["@", reference.channel.word()]);
            }
            text.extend(reference.path.0.iter().map(ToString::to_string));
            text
        }
    };
    slot.alternatives.iter().map(write).collect::<Vec<_>>().join(" ?? ")
}

struct Writer {
    no_tools: Document,
}

impl Writer {
    /// `None` for a step whose `name`, `id` or `args` is of the wrong type.
    fn call(&self, step: &Value) -> Option<String> {
        let fields = step.as_object()?;
        let mut line = match fields.get("id") {
            Some(id) => name(id.as_str()?) + " = ",
            None => String::new(),
        };
        let tool = step["name"].as_str()?;
        line += &if tool == OUTPUT_ID { "return".to_owned() } else { name(tool) };
        let args = match fields.get("args") {
            Some(args) => self.fields(args.as_object()?, name, "="),
            None => String::new(),
        };
        line.extend(["(", &args, ")"]);
        let mut others = Vec::new();
        for (key, value) in fields.iter().filter(|(key, _)| !["id", "name", "args"].contains(&key.as_str())) {
            match self.clause(key, value) {
                Some(clause) => line.extend([" ", &clause]),
                None if TEMPLATE_KEYS.contains(&key.as_str()) => others.push(format!("{key}={}", self.value(value))),
                None => others.push(format!("{}={value}", name(key))),
            }
        }
        if !others.is_empty() {
            line.extend([" with ", &others.join(", ")]);
        }
        Some(line)
    }

    fn clause(&self, key: &str, value: &Value) -> Option<String> {
        Some(match key {
            "for_each" => format!("for item in {}", self.value(value)),
            // `if not …` would read as `unless`.
            "when" => format!(
                "if {}",
                self.condition(value).filter(|text| !Parser::new(text, &self.no_tools, false).eat_word("not"))?
            ),
            "unless" => format!("unless {}", self.condition(value)?),
            "after" => {
                let ids = value.as_array().filter(|ids| !ids.is_empty())?.iter().map(|id| id.as_str().map(name));
                format!("after {}", ids.collect::<Option<Vec<_>>>()?.join(", "))
            }
            _ => return None,
        })
    }

    fn condition(&self, condition: &Value) -> Option<String> {
        let Some(parts) = condition.as_object() else { return Some(self.value(condition)) };
        let op = Op::ALL.into_iter().map(Op::word).find(|word| condition["op"] == *word)?;
        let is_usual = parts.keys().eq(["left", "op", "right"]);
        is_usual.then(|| format!("{} {op} {}", self.value(&condition["left"]), self.value(&condition["right"])))
    }

    fn fields(&self, fields: &Map<String, Value>, key: fn(&str) -> String, mark: &str) -> String {
        let entries = fields.iter().map(|(name, value)| format!("{}{mark}{}", key(name), self.value(value)));
        entries.collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Object(fields) => format!("{{{}}}", self.fields(fields, quoted, ": ")),
            Value::String(text) => self.with_references(text).unwrap_or_else(|| quoted(text)),
            _ => value.to_string(),
        }
    }

    fn with_references(&self, text: &str) -> Option<String> {
        let template = Template::parse(text)?;
        let part = |part: &Part| match part {
            Part::Slot(inside) => format!("{{{}}}", slot(inside)),
            Part::Text(plain) => {
                let escaped = quoted(&plain.replace('{', "{{").replace('}', "}}"));
                escaped[1..escaped.len() - 1].to_owned()
            }
        };
        let formatted = || format!("f\"{}\"", template.parts.iter().map(part).collect::<String>());
        let written = template.whole().map_or_else(formatted, slot);
        let mut parser = Parser::new(&written, &self.no_tools, false);
        (parser.value().is_ok_and(|read| read == text) && parser.rest().is_empty()).then_some(written)
    }
}
