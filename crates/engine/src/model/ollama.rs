//! Ollama's own protocol: `/api/chat`, streamed as one JSON object per line.

use serde_json::{Value, json};

use super::{Chat, Finish, Frame, Usage, refusal::Concessions};

const SMALLEST_CONTEXT: usize = 8192;
const LARGEST_CONTEXT: usize = 262_144;
/// Up to here, a chat wants exact text rather than varied prose.
const EXACT_TEMPERATURE: f64 = 0.2;

pub(super) fn body(model: &str, chat: &Chat<'_>, concessions: Concessions) -> Value {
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

/// A power of two, because Ollama reloads the model whenever the size changes.
fn context_size(chat: &Chat<'_>, concessions: Concessions) -> usize {
    let bytes: usize = chat.messages.iter().map(|message| message.content.len() + 32).sum();
    // Prose and JSON take about four bytes a token; nothing takes less than one.
    let prompt = if concessions.dense_prompt { bytes } else { bytes / 3 };
    prompt.saturating_add(chat.max_tokens as usize).clamp(SMALLEST_CONTEXT, LARGEST_CONTEXT).next_power_of_two()
}

pub(super) fn frame(json: &Value) -> Option<Frame<'_>> {
    let message = &json["message"];
    let is_done = json["done"] == true;
    (message.is_object() || is_done).then(|| Frame {
        text: message["content"].as_str(),
        thinking: message["thinking"].as_str(),
        finish: is_done.then(|| Finish::for_reason(json["done_reason"].as_str())),
        usage: json["eval_count"]
            .as_u64()
            .map(|output| Usage { input: json["prompt_eval_count"].as_u64().unwrap_or(0), output }),
    })
}

pub(super) fn model_names(json: &Value) -> Option<Vec<&str>> {
    Some(json["models"].as_array()?.iter().filter_map(|model| model["name"].as_str()).collect())
}
