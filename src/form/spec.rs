//! What a field looks like, worked out from its schema and its value.

use planwire_value::schema::{Kind, Schema, excerpt};
use planwire_value::{Path, Segment};
use serde_json::{Number, Value, json};

use super::FormSchema;

#[derive(Clone, PartialEq)]
pub struct Spec {
    pub kinds: Vec<Kind>,
    pub choices: Vec<Value>,
    pub type_label: String,
    pub description: Option<String>,
    /// What stands in an empty control.
    pub placeholder: Option<String>,
    pub is_required: bool,
    /// Whether the schema has the field by name, so that its row stays when its value goes.
    pub is_declared: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    Text,
    Number,
    Choice,
    Object,
    List,
    Json,
}

impl Spec {
    pub fn of(root: &FormSchema, at: &Path) -> Self {
        let siblings = root.at(&at.parent().unwrap_or_default()).fields();
        let declared =
            siblings.iter().find(|field| matches!(at.0.last(), Some(Segment::Key(name)) if name == field.name));
        let schema = root.at(at);
        let kinds = schema.kinds();
        let listed = schema.choices().into_iter().cloned().collect::<Vec<_>>();
        let choices =
            if listed.is_empty() && kinds == [Kind::Boolean] { vec![true.into(), false.into()] } else { listed };
        let default = schema.keyword("default").filter(|default| !default.is_null());
        Self {
            choices,
            kinds,
            type_label: schema.label(),
            description: schema.description().map(str::to_owned),
            placeholder: default.map(|default| format!("Default: {}", excerpt(default))),
            is_required: declared.is_some_and(|field| field.required),
            is_declared: declared.is_some(),
        }
    }

    /// The control for the schema's type, unless it could not show the value that is there.
    pub fn control(&self, value: Option<&Value>) -> Control {
        let takes = |kind| self.kinds.contains(&kind);
        let is_numeric = !takes(Kind::String) && (takes(Kind::Integer) || takes(Kind::Number));
        match (value, self.kinds.as_slice()) {
            (Some(value), _) if self.choices.contains(value) => Control::Choice,
            (None, _) if !self.choices.is_empty() => Control::Choice,
            (Some(Value::Object(_)), _) | (None, [Kind::Object]) => Control::Object,
            (Some(Value::Array(_)), _) | (None, [Kind::Array]) => Control::List,
            (Some(Value::Null | Value::Bool(_)), _) => Control::Json,
            (Some(Value::Number(_)), [Kind::String]) => Control::Json,
            (Some(Value::Number(_)), _) => Control::Number,
            _ if is_numeric => Control::Number,
            _ => Control::Text,
        }
    }
}

/// What a new element or field starts as.
pub fn blank(schema: Schema<'_>) -> Value {
    schema.choices().first().copied().cloned().unwrap_or_else(|| match schema.kinds().first() {
        Some(Kind::Object) => json!({}),
        Some(Kind::Array) => json!([]),
        Some(Kind::Boolean) => json!(false),
        Some(Kind::Integer | Kind::Number) => json!(0),
        _ => json!(""),
    })
}

/// A number as people type it. A whole number too long to keep exactly is none, so that it is never rounded unseen.
pub fn parse_number(text: &str) -> Option<Number> {
    let text = text.trim();
    if text.contains(['.', 'e', 'E']) {
        return Number::from_f64(text.parse().ok()?);
    }
    Number::from_i128(text.parse().ok()?)
}

/// A value as a text control or an option shows it.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The types that need no more said about them, by the label that the engine gives each.
pub fn types() -> [(&'static str, Value); 10] {
    let of = |name: &str| json!({"type": name});
    let list = |name: &str| json!({"type": "array", "items": of(name)});
    [
        ("text", of("string")),
        ("integer", of("integer")),
        ("number", of("number")),
        ("boolean", of("boolean")),
        ("object", of("object")),
        ("list of text", list("string")),
        ("list of integer", list("integer")),
        ("list of number", list("number")),
        ("list of object", list("object")),
        ("any", json!({})),
    ]
}
