//! The result of `tools/call` to a step's output, or to the reason that it is none.

use planwire_language::json::received;
use planwire_value::schema::{Kind, Schema, some_of};
use serde_json::{Value, json};

use super::McpError;
use crate::http::{Mask, grounds, quote};

pub fn output_of(result: &Value, promised: Schema<'_>, mask: &Mask) -> Result<Value, McpError> {
    if result["resultType"].as_str().is_some_and(|kind| kind != "complete") {
        return Err(McpError::Incomplete);
    }
    let (parts, promised) = (parts_of(result), promised.kinds());
    let structured = match &result["structuredContent"] {
        // The name in the protocol's first draft.
        Value::Null if parts.is_empty() => &result["toolResult"],
        structured => structured,
    };
    let texts: Vec<&str> = parts.iter().filter_map(text_of).collect();
    if result["isError"] == true {
        return Err(McpError::ToolFailed(match (texts.join("\n"), structured) {
            (text, Value::Null) if text.is_empty() => {
                (!parts.is_empty() && texts.is_empty()).then(|| quote(&mask.value(parts.into())))
            }
            (text, structured) if text.is_empty() => Some(grounds(&mask.value(structured.clone()))),
            // Many servers pass on the body of their API's refusal.
            (text, structured) => {
                let mut body = received(&text).unwrap_or_else(|_| json!({"message": text}));
                if body.is_object() && body["data"].is_null() && !structured.is_null() && body != *structured {
                    body["data"] = structured.clone();
                }
                Some(grounds_with_data(mask.value(body)))
            }
        }));
    }
    let wants_list = promised == [Kind::Array];
    Ok(mask.value(match structured {
        _ if wants_list && texts.len() < parts.len() && !structured.is_array() => parts.into(),
        Value::Null if wants_list => list_in(&texts).unwrap_or_else(|| parts.into()),
        Value::Null if texts.is_empty() && !parts.is_empty() => parts.into(),
        Value::Null => from_texts(&texts, &promised),
        empty if *empty == json!({}) && says_something(parts) => match from_texts(&texts, &promised) {
            said if said.is_object() || !promised.contains(&Kind::Object) => said,
            _ => empty.clone(),
        },
        structured => structured.clone(),
    }))
}

/// The grounds in a masked error, whose `data` is about the error whatever its shape.
pub(super) fn grounds_with_data(mut error: Value) -> String {
    let said = grounds(&error);
    match error.as_object_mut().and_then(|keys| keys.remove("data")) {
        Some(data) if error["details"].is_null() && grounds(&error) == said => {
            error["details"] = data;
            grounds(&error)
        }
        _ => said,
    }
}

fn says_something(parts: &[Value]) -> bool {
    parts.iter().filter_map(text_of).any(|text| !text.trim().is_empty() && received(text).ok() != Some(json!({})))
}

/// A warning, if the masked `result` has parts that the `output` made of it lacks.
pub fn left_out(result: &Value, output: &Value) -> Option<String> {
    let parts = parts_of(result);
    let lacks_text = *output == json!({}) && says_something(parts);
    let others: Vec<&Value> = parts.iter().filter(|part| lacks_text || text_of(part).is_none()).collect();
    let name = |part: &&Value| {
        let detail = [&part["text"], &part["uri"], &part["resource"]["uri"], &part["mimeType"]]
            .into_iter()
            .find(|it| it.is_string());
        let kind = match part["type"].as_str() {
            Some("text") => "the text",
            Some("image") => "the image",
            Some("audio") => "the audio",
            Some("resource_link") => "the link",
            Some("resource") => "the file",
            _ => "the part",
        };
        format!("{kind} {}", quote(detail.unwrap_or(&part["type"])))
    };
    (!others.is_empty() && output.as_array().is_none_or(|output| output != parts)).then(|| {
        format!(
            "The output leaves out {}. To get every part of the result, give the tool the output schema \
             `{{\"type\": \"array\"}}`.",
            some_of(others.iter().map(name))
        )
    })
}

fn parts_of(result: &Value) -> &[Value] {
    match &result["content"] {
        Value::Null => &[],
        Value::Array(parts) => parts,
        only => std::slice::from_ref(only),
    }
}

fn text_of(part: &Value) -> Option<&str> {
    part.as_str().or(part["text"].as_str()).or(part["resource"]["text"].as_str())
}

/// A list comes as one text of JSON, or as one for each element.
fn list_in(texts: &[&str]) -> Option<Value> {
    let mut values: Vec<Value> = texts.iter().map(|text| received(text).ok()).collect::<Option<_>>()?;
    if matches!(values[..], [Value::Array(_)]) { values.pop() } else { Some(values.into()) }
}

/// Many servers put JSON in their text. It is read as such only where the output schema rules text out.
fn from_texts(texts: &[&str], promised: &[Kind]) -> Value {
    let text = texts.join("\n");
    if promised.is_empty() || promised.contains(&Kind::String) {
        return text.into();
    }
    // A caption may stand beside the one part that is JSON.
    let only_json = || {
        let mut values = texts.iter().filter_map(|text| received(text).ok());
        values.next().filter(|_| values.next().is_none())
    };
    received(&text).ok().or_else(only_json).unwrap_or_else(|| text.into())
}
