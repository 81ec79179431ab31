//! Tool calls in the servers' own protocols, which differ in little but how they write arguments.

use serde_json::{Value, json};

use super::turn::Offer;
use crate::provider::{Concessions, Forcing, Provider};

pub(super) fn tools(offers: &[Offer]) -> Value {
    let tool = |Offer { name, description, parameters }: &Offer| json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}});
    offers.iter().map(tool).collect()
}

pub(super) fn messages(messages: &[Value], provider: Provider) -> Value {
    messages.iter().map(|message| written(message, provider)).collect()
}

pub(super) fn offer(body: &mut Value, tools: &Value, must_call: bool, made: &Concessions) {
    let Some(first) = tools.get(0) else { return };
    body["tools"] = tools.clone();
    if made.no_reasoning_with_tools {
        body["reasoning_effort"] = "none".into();
    }
    body["tool_choice"] = match made.forcing {
        Forcing::ByName if must_call => json!({"type": "function", "function": {"name": first["function"]["name"]}}),
        Forcing::AnyTool if must_call => "required".into(),
        _ => return,
    };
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
