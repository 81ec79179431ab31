//! The OpenAI-compatible protocol: `chat/completions`, streamed as server-sent events.

use serde_json::{Value, json};

use super::protocol::{Facts, Frame, Protocol, TokenLimit};
use super::{Chat, Complaint, Concessions, Finish, Usage, give_up};
use crate::exchange::HostErrorKind;

pub(super) struct OpenAi;

impl Protocol for OpenAi {
    fn facts(&self) -> Facts {
        Facts {
            label: "OpenAI-compatible",
            default_url: "https://api.openai.com/v1",
            default_port: None,
            default_path: "/v1",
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

    fn concessions_for(&self, origin: &str) -> Concessions {
        let is_openai = origin == "https://api.openai.com";
        let token_limit = if is_openai { TokenLimit::MaxCompletionTokens } else { TokenLimit::MaxTokens };
        Concessions { token_limit, ..Concessions::default() }
    }

    fn body(&self, model: &str, chat: &Chat<'_>, concessions: Concessions) -> Value {
        let mut body = json!({"model": model, "messages": chat.messages, "stream": true});
        if !concessions.no_usage {
            body["stream_options"] = json!({"include_usage": true});
        }
        if !concessions.no_temperature {
            body["temperature"] = chat.temperature.into();
        }
        match concessions.token_limit {
            TokenLimit::MaxTokens => body["max_tokens"] = chat.max_tokens.into(),
            TokenLimit::MaxCompletionTokens => body["max_completion_tokens"] = chat.max_tokens.into(),
            TokenLimit::Unstated => {}
        }
        if let Some(schema) = chat.schema.filter(|_| !concessions.no_schema) {
            // Strict mode cannot express optional fields or free-form objects. Local servers enforce the schema anyway.
            let format = json!({"name": "reply", "strict": false, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        body
    }

    fn frame<'j>(&self, json: &'j Value) -> Option<Frame<'j>> {
        let (choice, usage) = (&json["choices"][0], &json["usage"]);
        // A server that does not stream sends the whole message.
        let message = choice.get("delta").unwrap_or(&choice["message"]);
        let filtered =
            (choice["finish_reason"] == "content_filter").then_some("(stopped by the provider's content filter)");
        let reason = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty());
        (json["choices"].is_array() || usage.is_object()).then(|| Frame {
            text: message["content"].as_str(),
            thinking: message["reasoning_content"].as_str().or(message["reasoning"].as_str()),
            declined: message["refusal"].as_str().or(filtered),
            calls: &message["tool_calls"],
            finish: (reason.is_some() || choice.get("message").is_some()).then(|| Finish::for_reason(reason)),
            usage: usage["completion_tokens"]
                .as_u64()
                .map(|output| Usage { input: usage["prompt_tokens"].as_u64().unwrap_or(0), output }),
        })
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

    fn concede(
        &self,
        Complaint { is_invalid, is_too_long, mentions }: &Complaint<'_>,
        made: &mut Concessions,
    ) -> Option<&'static str> {
        let objects_to = |words| *is_invalid && mentions(words);
        if objects_to(&["max_tokens", "max_completion_tokens"]) && made.token_limit != TokenLimit::Unstated {
            let is_first = made.token_limit == TokenLimit::MaxTokens;
            made.token_limit = if is_first { TokenLimit::MaxCompletionTokens } else { TokenLimit::Unstated };
            return Some("The server refused the limit on the reply's length, so it is asked in another way.");
        }
        if objects_to(&["temperature"]) && give_up(&mut made.no_temperature) {
            return Some("The server refused the temperature, so it is left out.");
        }
        if objects_to(&["stream_options", "include_usage"]) && give_up(&mut made.no_usage) {
            return Some("The server does not count tokens, so it is not asked to.");
        }
        // Some servers count the room for the reply against the context.
        let was_limited =
            *is_too_long && std::mem::replace(&mut made.token_limit, TokenLimit::Unstated) != TokenLimit::Unstated;
        (was_limited && mentions(&["completion"]))
            .then_some("The prompt and the longest reply did not fit together, so the reply has no set limit.")
    }

    fn connection_advice(&self, kind: HostErrorKind) -> &'static str {
        if kind == HostErrorKind::Cors { " Some providers also answer a wrong API key in this way." } else { "" }
    }

    fn model_advice(&self, _: &str) -> String {
        "Choose one from the server's list.".to_owned()
    }
}
