//! A reply that is a file, as a JSON value that steps can pass on.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::schema::Schema;

const FIELDS: [&str; 3] = ["content_type", "size", "base64"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Binary<'a> {
    pub content_type: &'a str,
    pub size: u64,
    base64: &'a str,
}

impl<'a> Binary<'a> {
    pub fn value(content_type: &str, bytes: &[u8]) -> Value {
        json!({"content_type": content_type, "size": bytes.len(), "base64": STANDARD.encode(bytes)})
    }

    /// The output schema of a tool that gives a file.
    pub fn schema() -> Value {
        let properties = json!({
            "content_type": {"type": "string"},
            "size": {"type": "integer", "description": "In bytes"},
            "base64": {"type": "string", "contentEncoding": "base64"},
        });
        json!({"type": "object", "properties": properties, "required": FIELDS})
    }

    pub fn is_promised_by(schema: Schema<'_>) -> bool {
        let fields = schema.fields();
        fields.len() == FIELDS.len() && fields.iter().all(|field| FIELDS.contains(&field.name))
    }

    pub fn of(value: &'a Value) -> Option<Self> {
        let [content_type, size, base64] = FIELDS.map(|name| &value[name]);
        let binary = Self { content_type: content_type.as_str()?, size: size.as_u64()?, base64: base64.as_str()? };
        (value.as_object()?.len() == FIELDS.len()).then_some(binary)
    }

    pub fn bytes(self) -> Option<Vec<u8>> {
        STANDARD.decode(self.base64).ok()
    }
}
