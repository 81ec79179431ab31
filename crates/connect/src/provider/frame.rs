//! One piece of a reply, and the parts of it that the protocols write alike.

use serde_json::Value;

use super::Usage;

pub(crate) struct Frame<'a> {
    /// As the server wrote it, with its tool calls and whatever else it attached.
    pub message: &'a Value,
    /// Whether the server marks it as only a piece of the message.
    pub is_delta: bool,
    pub text: String,
    pub thinking: String,
    /// A piece of the model's reason for not answering.
    pub declined: String,
    /// The parts of its content that are not the answer's text.
    pub other_parts: Vec<Value>,
    pub ending: Option<Ending<'a>>,
    pub usage: Option<Usage>,
}

/// Why the server says that a reply ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending<'a> {
    Answered,
    Called,
    Length,
    Filtered,
    /// A failure, or a reason that is not known to mean a whole answer.
    Other(&'a str),
}

/// Servers name the same thing differently, and some send it under two names at once.
pub(crate) const REASONING_KEYS: [&str; 4] = ["reasoning_content", "reasoning", "reasoning_text", "thinking"];

impl<'a> Frame<'a> {
    pub fn new(message: &'a Value, ending: Option<Ending<'a>>, usage: Option<Usage>) -> Self {
        let thinking = REASONING_KEYS.iter().map(|key| words_in(&message[key])).find(|words| !words.is_empty());
        let (thinking, declined) = (thinking.unwrap_or_default(), words_in(&message["refusal"]));
        let mut frame = Self {
            message,
            is_delta: false,
            text: String::new(),
            thinking,
            declined,
            other_parts: vec![],
            ending,
            usage,
        };
        match &message["content"] {
            Value::Null => {}
            Value::Array(parts) => parts.iter().for_each(|part| frame.take_part(part)),
            part => frame.take_part(part),
        }
        frame
    }

    fn take_part(&mut self, part: &Value) {
        let kind = if part["thought"] == true { Some("thinking") } else { part["type"].as_str() };
        match kind {
            None | Some("text" | "output_text") => self.text += &words_in(part),
            Some("refusal") => self.declined += &words_in(&part["refusal"]),
            Some(kind) => {
                if REASONING_KEYS.contains(&kind) {
                    self.thinking += &words_in(part.get(kind).unwrap_or(part));
                }
                self.other_parts.push(part.clone());
            }
        }
    }
}

fn words_in(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(words_in).collect(),
        Value::Object(part) => part.get("text").map(words_in).unwrap_or_default(),
        _ => String::new(),
    }
}

impl<'a> Ending<'a> {
    /// Gateways pass on the words of the model's maker, so OpenAI's own are not enough.
    pub fn for_reason(reason: &'a Value) -> Option<Self> {
        let reason = reason.as_str().filter(|reason| !["", "null"].contains(reason))?;
        // Gemini adds the filter's name after a colon.
        Some(match reason.split(':').next().unwrap_or(reason).to_ascii_lowercase().as_str() {
            "stop" | "eos" | "eos_token" | "end_turn" | "stop_sequence" | "complete" => Self::Answered,
            "tool_calls" | "tool_call" | "tool_use" | "function_call" => Self::Called,
            "length" | "max_tokens" | "max_output_tokens" | "model_length" | "model_context_window_exceeded" => {
                Self::Length
            }
            "content_filter" | "safety" | "recitation" | "prohibited_content" | "refusal" | "sensitive" => {
                Self::Filtered
            }
            _ => Self::Other(reason),
        })
    }
}
