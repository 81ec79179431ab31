//! Ollama's own protocol: `/api/chat`, streamed as one JSON object per line.

use serde_json::{Value, json};

use super::protocol::{Facts, Protocol};
use super::{Chat, Complaint, Concessions, Ending, Frame, Usage, give_up};
use crate::exchange::HostErrorKind;

const SMALLEST_CONTEXT: usize = 8192;
const LARGEST_CONTEXT: usize = 262_144;
/// Up to here, a chat wants exact text rather than varied prose.
const EXACT_TEMPERATURE: f64 = 0.2;

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn facts(&self) -> Facts {
        Facts {
            label: "Ollama",
            default_url: "http://localhost:11434",
            default_port: Some(11434),
            pasted_endpoints: &["/api/chat", "/api/generate", "/api/tags", "/api", "/v1/chat/completions", "/v1"],
            models_path: "api/tags",
            chat_path: "api/chat",
            embed_path: "api/embed",
            image_path: "v1/images/generations",
            needs_image_model: true,
            streams_lines: true,
            steers_calls: false,
        }
    }

    fn body(&self, model: &str, chat: &Chat<'_>, concessions: &Concessions) -> Value {
        let mut body = json!({
            "model": model,
            "messages": chat.messages,
            "stream": true,
            // Without these two, Ollama silently drops the start of a conversation that outgrows its context.
            "truncate": false,
            "shift": false,
            "options": {
                "num_ctx": context_size(chat, concessions),
                "num_predict": chat.max_tokens,
                "temperature": chat.temperature,
            },
        });
        // JSON and calls repeat their names and brackets, which the default penalty works against.
        if chat.schema.is_some() || chat.temperature <= EXACT_TEMPERATURE {
            body["options"]["repeat_penalty"] = 1.into();
        }
        if let Some(schema) = chat.schema.filter(|_| !concessions.no_schema) {
            body["format"] = schema.clone();
        }
        body
    }

    fn frame<'j>(&self, json: &'j Value, _: bool) -> Option<Frame<'j>> {
        let (message, is_done) = (&json["message"], json["done"] == true);
        let ending = is_done.then(|| Ending::for_reason(&json["done_reason"]).unwrap_or(Ending::Answered));
        let input = json["prompt_eval_count"].as_u64().unwrap_or(0);
        let usage = json["eval_count"].as_u64().map(|output| Usage { input, output });
        (message.is_object() || is_done).then(|| Frame::new(message, ending, usage))
    }

    fn model_names<'j>(&self, json: &'j Value) -> Option<Vec<&'j str>> {
        Some(json["models"].as_array()?.iter().filter_map(|model| model["name"].as_str()).collect())
    }

    fn sampling<'b>(&self, body: &'b mut Value) -> &'b mut Value {
        &mut body["options"]
    }

    fn ask_not_to_reason(&self, body: &mut Value) {
        body["think"] = false.into();
    }

    fn adapt_message(&self, message: &mut Value, tool_name: &Value) {
        if message["role"] == "tool" {
            message["tool_name"] = tool_name.clone();
        }
    }

    fn concede(&self, complaint: &Complaint<'_>, made: &mut Concessions) -> Option<String> {
        (complaint.is_too_long && give_up(&mut made.dense_prompt))
            .then(|| "The prompt did not fit, so the context is enlarged.".to_owned())
    }

    fn connection_advice(&self, kind: HostErrorKind) -> &'static str {
        if kind == HostErrorKind::Unreachable { " To start Ollama, run `ollama serve`." } else { "" }
    }

    fn model_advice(&self, model: &str) -> String {
        format!("Choose another, or download it with `ollama pull {model}`.")
    }
}

/// A power of two, because Ollama reloads the model whenever the size changes.
fn context_size(chat: &Chat<'_>, concessions: &Concessions) -> usize {
    let bytes: usize = chat.messages.iter().map(|message| message.content.len() + 32).sum();
    // Prose and JSON take about four bytes a token; nothing takes less than one.
    let prompt = if concessions.dense_prompt { bytes } else { bytes / 3 };
    prompt.saturating_add(chat.max_tokens as usize).clamp(SMALLEST_CONTEXT, LARGEST_CONTEXT).next_power_of_two()
}
