//! Tool calls for a model that has none: the prompt lists the tools, and each reply is one JSON object.

use planwire_language::json::received;
use planwire_value::text::as_text;
use serde_json::{Value, json};

use super::portable::cost;
use super::turn::{Offer, Talk};
use super::{GRAMMAR_BYTES, json_object, next_json, without_reasoning};
use crate::provider::{Message, Role};

pub(super) fn guidance(talk: Talk<'_>) -> String {
    let line = |Offer { name, description, parameters }: &Offer| format!("{name}: {description}\n  {parameters}\n");
    let tools: String = talk.tools.iter().map(line).collect();
    if talk.must_call {
        return format!("Reply with one JSON object: the arguments for this tool.\n{tools}");
    }
    let answer =
        talk.schema.map_or_else(|| "\"your answer\"".to_owned(), |schema| format!("an object that fits {schema}"));
    format!(
        "These are your tools, each with the schema of its arguments.\n{tools}\nReply with one JSON object and nothing \
         else. To call a tool: {{\"tool\": \"its name\", \"arguments\": {{...}}}}. Its result will follow. When you \
         need no more tools: {{\"answer\": {answer}}}"
    )
}

pub(super) fn schema(talk: Talk<'_>) -> Value {
    if let ([only], true) = (talk.tools, talk.must_call) {
        return only.parameters.clone();
    }
    let closed = |properties: Value| {
        let required: Vec<&String> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    // The name comes first, so that the model has chosen the tool before it writes arguments.
    let call = |names: Value, arguments: &Value| {
        closed(json!({"tool": {"type": "string", "enum": names}, "arguments": arguments}))
    };
    let answer = closed(json!({"answer": talk.schema.cloned().unwrap_or_else(|| json!({"type": "string"}))}));
    let calls = talk.tools.iter().map(|offer| call(json!([offer.name]), &offer.parameters));
    let typed = json!({"type": "object", "anyOf": calls.chain([answer.clone()]).collect::<Value>()});
    if cost(&typed, 0) <= GRAMMAR_BYTES {
        return typed;
    }
    let names = talk.tools.iter().map(|offer| offer.name.as_str()).collect();
    json!({"type": "object", "anyOf": [call(names, &json!({"type": "object"})), answer]})
}

/// The words of a reply and its calls, or what is wrong with it. Prose counts as words, but broken JSON does not.
pub(super) fn read(reply: &str, talk: Talk<'_>) -> Result<(String, Vec<Value>), String> {
    let text = without_reasoning(reply);
    let call = |name: &str, arguments: &Value| json!({"id": "", "name": name, "arguments": arguments});
    let written_call = |object: &Value| {
        let name = object["tool"].as_str().or(object["name"].as_str().filter(|_| object.get("arguments").is_some()))?;
        Some(call(name, object.get("arguments").unwrap_or(&json!({}))))
    };
    let (first, mut calls, mut rest) = (json_object(text), Vec::new(), text);
    if let ([only], true, Some(object)) = (talk.tools, talk.must_call, &first) {
        // Earlier calls were shown in the long form, which a model without a grammar may copy.
        let long = written_call(object).filter(|call| call["name"] == only.name && call["arguments"].is_object());
        return Ok((String::new(), vec![long.unwrap_or_else(|| call(&only.name, object))]));
    }
    let mut is_broken = false;
    while let Some((span, after)) = next_json(rest) {
        rest = after;
        let object = received(span).ok();
        is_broken |=
            object.is_none() && ["\"tool\"", "\"arguments\"", "\"answer\""].iter().any(|key| span.contains(key));
        calls.extend(object.as_ref().and_then(written_call));
    }
    match first.as_ref().and_then(|object| object.get("answer")) {
        _ if is_broken => Err("Its JSON is broken.".to_owned()),
        _ if !calls.is_empty() => Ok((String::new(), calls)),
        Some(answer) => Ok((as_text(answer), Vec::new())),
        None if text.starts_with('{') && talk.schema.is_none() => Err("It has neither `tool` nor `answer`.".to_owned()),
        None => Ok((text.to_owned(), Vec::new())),
    }
}

/// A message in the three roles that every model knows.
pub(super) fn plain(message: &Value) -> Message {
    let content = message["content"].as_str().unwrap_or_default();
    match message["role"].as_str() {
        Some("system") => Message::new(Role::System, content),
        Some("assistant") => {
            let calls = message["tool_calls"].as_array().into_iter().flatten();
            let calls = calls.map(|call| json!({"tool": call["name"], "arguments": call["arguments"]}).to_string());
            let lines: Vec<String> =
                (!content.is_empty()).then(|| content.to_owned()).into_iter().chain(calls).collect();
            Message::new(Role::Assistant, lines.join("\n"))
        }
        Some("tool") => Message::new(Role::User, format!("The result of {}:\n{content}", as_text(&message["name"]))),
        _ => Message::new(Role::User, content),
    }
}
