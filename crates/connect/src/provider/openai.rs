//! The OpenAI-compatible protocol: `chat/completions`, streamed as server-sent events.

use serde_json::{Value, json};

use super::protocol::{Facts, Protocol};
use super::{Chat, Complaint, Concessions, Ending, Forcing, Frame, Usage, give_up};
use crate::exchange::HostErrorKind;

/// In the order tried. Ollama's `/v1` silently ignores the newer name.
const TOKEN_LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];

/// What a request can do without, each with any other word that servers have for it. Of two that a server does not
/// take together, the earlier goes.
const OPTIONAL: [&[&str]; 5] = [
    &["top_p"],
    &["temperature"],
    &["presence_penalty", "penalty"],
    &["frequency_penalty", "penalty"],
    &["stream_options", "include_usage"],
];

pub(super) struct OpenAi;

impl Protocol for OpenAi {
    fn facts(&self) -> Facts {
        Facts {
            label: "OpenAI-compatible",
            default_url: "https://api.openai.com/v1",
            default_port: None,
            pasted_endpoints: &["/chat/completions", "/completions", "/responses", "/models"],
            models_path: "models",
            chat_path: "chat/completions",
            embed_path: "embeddings",
            image_path: "images/generations",
            needs_image_model: false,
            streams_lines: false,
            steers_calls: true,
        }
    }

    fn body(&self, model: &str, chat: &Chat<'_>, concessions: &Concessions) -> Value {
        let mut body = json!({"model": model, "messages": chat.messages, "stream": true});
        if concessions.sends("stream_options") {
            body["stream_options"] = json!({"include_usage": true});
        }
        if concessions.sends("temperature") {
            body["temperature"] = chat.temperature.into();
        }
        if let Some(key) = TOKEN_LIMITS.into_iter().find(|key| concessions.sends(key)) {
            body[key] = chat.max_tokens.into();
        }
        if let Some(schema) = chat.schema.filter(|_| !concessions.no_schema) {
            // Strict mode cannot express optional fields or free-form objects. Local servers enforce the schema anyway.
            let format = json!({"name": "reply", "strict": false, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        body
    }

    fn frame<'j>(&self, json: &'j Value, is_whole: bool) -> Option<Frame<'j>> {
        let choice = &json["choices"][0];
        // A server that does not stream sends the whole message.
        let is_delta = choice["delta"].is_object();
        let message = &choice[if is_delta { "delta" } else { "message" }];
        let ending = match choice.get("finish_reason") {
            // OpenRouter may say `tool_calls` of a call that the model's own server cut off.
            _ if Ending::for_reason(&choice["native_finish_reason"]) == Some(Ending::Length) => Some(Ending::Length),
            Some(reason) => Ending::for_reason(reason),
            None => (is_whole && choice["message"].is_object()).then_some(Ending::Answered),
        };
        let usage = usage_in(&json["usage"]).or_else(|| usage_in(&json["x_groq"]["usage"]));
        (json["choices"].is_array() || json["usage"].is_object())
            .then(|| Frame { is_delta, ..Frame::new(message, ending, usage) })
    }

    fn model_names<'j>(&self, json: &'j Value) -> Option<Vec<&'j str>> {
        let models = json["data"].as_array().or(json.as_array())?;
        Some(models.iter().filter_map(|model| model["id"].as_str()).collect())
    }

    fn sampling<'b>(&self, body: &'b mut Value) -> &'b mut Value {
        body
    }

    fn adapt_message(&self, message: &mut Value, _: &Value) {
        for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
            call["function"]["arguments"] = call["function"]["arguments"].to_string().into();
        }
    }

    fn concede(&self, complaint: &Complaint<'_>, made: &mut Concessions) -> Option<String> {
        let Complaint { sent, is_invalid, is_too_long, names } = complaint;
        let objects_to = |field: &str, words: &[&str]| *is_invalid && sent.get(field).is_some() && names(words);
        if TOKEN_LIMITS.into_iter().any(|key| objects_to(key, &TOKEN_LIMITS) && made.leave_out(key)) {
            return Some("The server refused the limit on the reply's length, so it is asked in another way.".into());
        }
        if objects_to("tools", &["reasoning_effort"]) && give_up(&mut made.no_reasoning_with_tools) {
            return Some("The model takes tools only when it does not reason, so it is asked not to.".into());
        }
        if objects_to("tool_choice", &["tool_choice", "tool choice"]) {
            made.forcing = if made.forcing == Forcing::ByName { Forcing::AnyTool } else { Forcing::Unforced };
            return Some("The server refused to force the call, so it is asked in another way.".into());
        }
        if let Some([field, ..]) =
            OPTIONAL.into_iter().find(|words| objects_to(words[0], words) && made.leave_out(words[0]))
        {
            return Some(format!("The server refused `{field}`, so it is left out."));
        }
        let misses_reasoning = names(&["reasoning_content"]) && names(&["missing", "passed back"]);
        if *is_invalid && misses_reasoning && give_up(&mut made.wants_reasoning_back) {
            return Some("The server wants reasoning with every earlier turn, so those with none get a blank.".into());
        }
        // Some servers count the room for the reply against the context, or against the tokens of a minute.
        let is_limited = TOKEN_LIMITS.iter().any(|key| sent.get(key).is_some());
        (*is_too_long && is_limited && names(&["completion", "max_tokens", "tokens per minute"])).then(|| {
            made.left_out.extend(TOKEN_LIMITS.map(str::to_owned));
            "The prompt and the longest reply did not fit together, so the reply has no set limit.".to_owned()
        })
    }

    fn connection_advice(&self, kind: HostErrorKind) -> &'static str {
        if kind == HostErrorKind::Cors { " Some providers also answer a wrong API key in this way." } else { "" }
    }

    fn model_advice(&self, _: &str) -> String {
        "Choose one from the server's list, or on Azure give the name of a deployment.".to_owned()
    }
}

fn usage_in(usage: &Value) -> Option<Usage> {
    let (input, written) = (usage["prompt_tokens"].as_u64().unwrap_or(0), usage["completion_tokens"].as_u64()?);
    // Gemini counts reasoning only in the total.
    let output = written.max(usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(input));
    Some(Usage { input, output })
}
