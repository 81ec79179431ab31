//! A tool's declaration.

use serde_json::{Map, Value};

/// The keys that bind a tool to something that can be called. A tool has one at most.
pub const BINDING_KEYS: [&str; 4] = ["http", "mcp", "workflow", "agent"];
/// What a `workflow` binding holds.
pub const BODY_KEYS: [&str; 3] = ["steps", "layout", "notes"];

/// A tool as it was written, however faulty.
#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    json: Value,
    pub(crate) is_builtin: bool,
}

impl Tool {
    pub fn new(fields: Map<String, Value>) -> Self {
        Self { json: Value::Object(fields), is_builtin: false }
    }

    pub(crate) fn builtin(mut fields: Map<String, Value>) -> Self {
        fields.entry("read_only").or_insert(true.into());
        Self { is_builtin: true, ..Self::new(fields) }
    }

    /// The tool as it is exported. Always an object.
    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn name(&self) -> &str {
        self.json["name"].as_str().unwrap_or_default()
    }

    pub fn description(&self) -> &str {
        self.json["description"].as_str().unwrap_or_default()
    }

    pub fn input_schema(&self) -> Option<&Value> {
        self.field("input_schema")
    }

    pub fn output_schema(&self) -> Option<&Value> {
        self.field("output_schema")
    }

    /// The binding's key and its settings.
    pub fn binding(&self) -> Option<(&'static str, &Value)> {
        BINDING_KEYS.into_iter().find_map(|key| Some((key, self.field(key)?)))
    }

    /// Whether its binding is `workflow`.
    pub fn has_body(&self) -> bool {
        matches!(self.binding(), Some(("workflow", _)))
    }

    /// The method of an `http` binding, in upper case.
    pub fn http_method(&self) -> Option<String> {
        self.json["http"]["method"].as_str().map(str::to_ascii_uppercase)
    }

    /// Whether the method is one that only reads, whatever the document claims in `read_only`.
    pub fn has_safe_method(&self) -> bool {
        matches!(self.http_method().as_deref(), Some("GET" | "HEAD"))
    }

    pub fn is_read_only(&self) -> bool {
        self.json["read_only"].as_bool().unwrap_or_else(|| self.has_safe_method())
    }

    fn field(&self, key: &str) -> Option<&Value> {
        self.json.get(key).filter(|value| !value.is_null())
    }
}
