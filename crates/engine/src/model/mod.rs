//! A streaming chat client for Ollama and OpenAI-compatible servers. It knows nothing of planning.

mod calls_as_json;
mod client;
mod embed;
mod error;
mod image;
mod native_calls;
mod ollama;
mod openai;
mod portable;
mod reasoning;
mod refusal;
mod reply_text;
mod settings;
mod talk;
mod transport;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use client::Client;
pub(crate) use embed::embed;
pub use error::ModelError;
pub(crate) use image::{Image, ImageRequest};
pub(crate) use portable::{GRAMMAR_BYTES, MOST_NAMES, grammar_bytes, is_plain, portable};
pub(crate) use reasoning::REASONING_TEMPERATURE;
pub(crate) use reply_text::{json_object, next_json, without_reasoning};
pub use settings::{ModelSettings, Provider};
pub(crate) use talk::{Heard, Offer, Said, Talk, Talker};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

impl Message {
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }
}

/// One question to a model. All but `messages` is a wish: what a server refuses is left out.
#[derive(Debug, Clone, Copy)]
pub struct Chat<'a> {
    pub messages: &'a [Message],
    /// A JSON Schema for the reply. Not every server enforces it, so always check what comes back.
    pub schema: Option<&'a Value>,
    /// The longest reply, reasoning included.
    pub max_tokens: u32,
    pub temperature: f64,
}

/// What happens while a chat is under way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Text(String),
    /// Reasoning that the server sends apart from the reply.
    Thinking(String),
    /// The request is being sent again, and why.
    Retry(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub finish: Finish,
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Finish {
    Complete,
    /// The reply reached `max_tokens` or filled the model's context.
    Length,
    /// The stream ended without the server saying that it was done.
    #[default]
    Abrupt,
}

/// Tokens, as the server counted them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

/// One piece of a streamed reply, in either protocol.
struct Frame<'a> {
    text: Option<&'a str>,
    thinking: Option<&'a str>,
    finish: Option<Finish>,
    usage: Option<Usage>,
}

impl Finish {
    fn for_reason(reason: Option<&str>) -> Self {
        if reason == Some("length") { Self::Length } else { Self::Complete }
    }
}

/// The first `limit` characters of `text`, with an ellipsis if there were more.
pub fn excerpt(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
