//! Tool calls in the servers' own protocols, which differ in little but how they write arguments.

use serde_json::{Value, json};

use super::turn::{MOST_CALLS, Offer};
use crate::provider::Provider;

pub(super) fn tools(offers: &[Offer]) -> Value {
    let tool = |Offer { name, description, parameters }: &Offer| json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}});
    offers.iter().map(tool).collect()
}

pub(super) fn amend(body: &mut Value, provider: Provider, messages: &[Value], tools: &Value, must_call: bool) {
    body["messages"] = messages.iter().map(|message| written(message, provider)).collect();
    if let Some(first) = tools.get(0) {
        body["tools"] = tools.clone();
        if must_call {
            body["tool_choice"] = json!({"type": "function", "function": {"name": first["function"]["name"]}});
        }
    }
}

fn written(message: &Value, provider: Provider) -> Value {
    let mut written = json!({"role": message["role"], "content": message["content"]});
    let call = |call: &Value| {
        let arguments = if call["arguments"].is_object() { call["arguments"].clone() } else { json!({}) };

        json!({"id": call["id"], "type": "function", "function": {"name": call["name"], "arguments": arguments}})
    };
    if let Some(calls) = message["tool_calls"].as_array().filter(|calls| !calls.is_empty()) {
        written["tool_calls"] = calls.iter().map(call).collect();
    }
    if message["role"] == "tool" {
        written["tool_call_id"] = message["tool_call_id"].clone();
    }
    provider.protocol().adapt_message(&mut written, &message["name"]);
    written
}

/// The calls of a reply, which OpenAI sends in pieces and Ollama whole.
#[derive(Default)]
pub(super) struct Gathered(Vec<Call>);

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Gathered {
    pub fn take_in(&mut self, pieces: &Value) {
        for piece in pieces.as_array().into_iter().flatten() {
            // One more than the limit is enough for the caller to refuse the reply.
            if self.0.len() > MOST_CALLS {
                return;
            }
            let (index, function) = (piece["index"].as_u64(), &piece["function"]);
            let [id, name] = [&piece["id"], &function["name"]].map(|text| text.as_str().unwrap_or_default());
            // Some servers number every call 0, and some none at all.
            let goes_on = |call: &Call| match (id, index) {
                ("", None) => name.is_empty(),
                ("", _) => call.index == index,
                _ => call.id == id && call.index == index,
            };
            let at = self.0.iter().rposition(goes_on).unwrap_or_else(|| {
                self.0.push(Call { index, id: id.to_owned(), ..Call::default() });
                self.0.len() - 1
            });
            let call = &mut self.0[at];
            if call.name != name {
                call.name.push_str(name);
            }
            match &function["arguments"] {
                Value::Null => {}
                Value::String(text) => call.arguments.push_str(text),
                whole => call.arguments = whole.to_string(),
            }
        }
    }

    /// Arguments that are not JSON stay text, for the caller to refuse.
    pub fn into_calls(self) -> Vec<Value> {
        let call = |Call { id, name, arguments, .. }| {
            let arguments = if arguments.trim().is_empty() { "{}".to_owned() } else { arguments };
            let arguments = serde_json::from_str(&arguments).unwrap_or(Value::String(arguments));
            json!({"id": id, "name": name, "arguments": arguments})
        };
        self.0.into_iter().map(call).collect()
    }
}
