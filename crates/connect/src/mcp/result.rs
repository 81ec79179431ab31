//! The result of `tools/call` to a step's output, or to the reason that it is none.

use planwire_value::schema::{Kind, Schema};
use serde_json::Value;

use super::McpError;
use crate::http::{Mask, quote};

pub fn output_of(result: &Value, promised: Schema<'_>, mask: &Mask) -> Result<Value, McpError> {
    if result["resultType"].as_str().is_some_and(|kind| kind != "complete") {
        return Err(McpError::Incomplete);
    }
    let blocks = result["content"].as_array().map_or(&[][..], Vec::as_slice);
    let texts: Vec<&str> =
        blocks.iter().filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str())).collect();
    let output = mask.value(match &result["structuredContent"] {
        Value::Null if texts.is_empty() && !blocks.is_empty() => blocks.into(),
        Value::Null => from_text(texts.join("\n"), &promised.kinds()),
        structured => structured.clone(),
    });
    if result["isError"] != true {
        return Ok(output);
    }
    let said = if texts.is_empty() { output } else { mask.text(&texts.join("\n")).into() };
    Err(McpError::ToolFailed((said != "").then(|| quote(&said))))
}

/// Many servers put JSON in their text. It is read as such only where the output schema rules text out.
fn from_text(text: String, promised: &[Kind]) -> Value {
    if promised.is_empty() || promised.contains(&Kind::String) {
        return text.into();
    }
    serde_json::from_str(&text).unwrap_or_else(|_| text.into())
}
