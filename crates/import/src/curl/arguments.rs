//! A command's fields as typed arguments, with its values as their examples.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use planwire_value::{sample::infer_argument, schema::excerpt, text::as_text};
use serde_json::{Map, Value, json};

use super::{credentials::placeholder, lift::Lifter};

#[derive(Default)]
pub(super) struct Arguments {
    properties: Map<String, Value>,
    required: Vec<String>,
    pub parameters: Map<String, Value>,
    /// The fields that hold secrets, which the binding fills and no step can.
    pub fixed: Map<String, Value>,
}

impl Arguments {
    /// Declares a field that the server calls `name`, and gives the argument's name. `parameter` says where it goes.
    pub fn declare(&mut self, name: &str, schema: Value, is_required: bool, mut parameter: Value) -> String {
        let mut argument = name.to_owned();
        if self.properties.contains_key(name) || self.fixed.contains_key(name) {
            argument = format!("{name}_{}", self.properties.len() + 1);
            parameter["name"] = name.into();
        }
        if !parameter.is_null() {
            self.parameters.insert(argument.clone(), parameter);
        }
        self.required.extend(is_required.then(|| argument.clone()));
        self.properties.insert(argument.clone(), schema);
        argument
    }

    /// The command does not say which fields the server needs, unless it leaves a blank to fill in.
    pub fn add(&mut self, name: &str, example: &Value, parameter: Value) -> String {
        let is_blank = example.as_str().and_then(placeholder).is_some();
        let mut schema = infer_argument(name, example);
        if !is_blank {
            schema["description"] = format!("For example {}", excerpt(example)).into();
            schema["examples"] = json!([example]);
        }
        self.declare(name, schema, is_blank, parameter)
    }

    /// Adds a field of the body, less the secrets in it.
    pub fn add_to_body(&mut self, name: &str, value: &Value, lifter: &mut Lifter) {
        let (open, fixed) = without_secrets(name, value, lifter);
        let argument = open.map_or_else(|| name.to_owned(), |open| self.add(name, &open, Value::Null));
        self.fixed.extend(fixed.map(|fixed| (argument, fixed)));
    }

    pub fn schema(&self) -> Value {
        let mut schema = json!({"type": "object", "properties": self.properties});
        if !self.required.is_empty() {
            schema["required"] = json!(self.required);
        }
        schema
    }
}

/// Splits a value into what a step may give, and what holds a secret. A list goes to one side whole.
fn without_secrets(name: &str, value: &Value, lifter: &mut Lifter) -> (Option<Value>, Option<Value>) {
    let Value::Object(fields) = value else {
        let lifted = with_placeholders(name, value, lifter);
        return if lifted == *value { (Some(lifted), None) } else { (None, Some(lifted)) };
    };
    let (mut open, mut fixed) = (Map::new(), Map::new());
    for (key, field) in fields {
        let (open_part, fixed_part) = without_secrets(key, field, lifter);
        open.extend(open_part.map(|part| (key.clone(), part)));
        fixed.extend(fixed_part.map(|part| (key.clone(), part)));
    }
    ((!open.is_empty() || fixed.is_empty()).then(|| open.into()), (!fixed.is_empty()).then(|| fixed.into()))
}

fn with_placeholders(name: &str, value: &Value, lifter: &mut Lifter) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| with_placeholders(name, item, lifter)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), with_placeholders(key, field, lifter))).collect()
        }
        Value::String(_) | Value::Number(_) => lifter.field(name, &as_text(value)).map_or(value.clone(), Value::from),
        _ => value.clone(),
    }
}

/// The name and value of `a=b%20c`. `None` if it is no pair, or would not be the same once encoded again.
pub(super) fn decoded_pair(pair: &str) -> Option<(String, String)> {
    let decoded = |text: &str| Some(percent_decode_str(&text.replace('+', " ")).decode_utf8().ok()?.into_owned());
    let (name, value) = pair.split_once('=').filter(|(name, _)| !name.is_empty())?;
    Some((decoded(name)?, decoded(value)?))
}

/// Texts as the values that they spell. A name that repeats, or ends in `[]`, is a list.
pub(super) fn typed(pairs: Vec<(String, String)>) -> IndexMap<String, Value> {
    let mut texts = IndexMap::<String, Vec<String>>::new();
    for (name, text) in pairs {
        texts.entry(name).or_default().push(text);
    }
    // `007` and `1.10` would not come back as they were written, so they stay text.
    let exact = |text: &String| {
        text.parse().ok().filter(|value: &Value| (value.is_number() || value.is_boolean()) && as_text(value) == *text)
    };
    let field = |(name, texts): (String, Vec<String>)| {
        let values: Option<Vec<Value>> = texts.iter().map(exact).collect();
        let mut values = values.unwrap_or_else(|| texts.into_iter().map(Value::from).collect());
        let value = if values.len() == 1 && !name.ends_with("[]") { values.remove(0) } else { values.into() };
        (name, value)
    };
    texts.into_iter().map(field).collect()
}
