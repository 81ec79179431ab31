//! A chat and its reply, in no protocol's terms.

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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

impl Usage {
    pub(crate) fn plus(self, more: Self) -> Self {
        Self { input: self.input.saturating_add(more.input), output: self.output.saturating_add(more.output) }
    }
}
