//! All in which one kind of model server differs from another.

use serde_json::Value;

use super::{Chat, Finish, Usage};
use crate::exchange::HostErrorKind;

pub(crate) trait Protocol {
    fn facts(&self) -> Facts;

    /// What the server at this origin is known not to take before it has refused anything.
    fn concessions_for(&self, _origin: &str) -> Concessions {
        Concessions::default()
    }

    fn body(&self, model: &str, chat: &Chat<'_>, concessions: Concessions) -> Value;

    /// The object of a request's body that holds `temperature` and its like.
    fn sampling<'b>(&self, body: &'b mut Value) -> &'b mut Value;

    fn ask_not_to_reason(&self, _body: &mut Value) {}

    /// Rewrites a message that holds tool calls, or the result of one, from OpenAI's form with arguments as objects.
    fn adapt_message(&self, message: &mut Value, tool_name: &Value);

    /// `None` for a piece that is no part of a reply.
    fn frame<'j>(&self, json: &'j Value) -> Option<Frame<'j>>;

    fn model_names<'j>(&self, json: &'j Value) -> Option<Vec<&'j str>>;

    /// Gives up one thing that the server objects to, and says which.
    fn concede(&self, complaint: &Complaint<'_>, made: &mut Concessions) -> Option<&'static str>;

    /// A sentence to follow the error, with a space in front, or nothing.
    fn connection_advice(&self, kind: HostErrorKind) -> &'static str;

    /// What to do about a model that the server lacks.
    fn model_advice(&self, model: &str) -> String;
}

pub(crate) struct Facts {
    pub label: &'static str,
    pub default_url: &'static str,
    /// For a local address that is typed without a scheme or a port.
    pub default_port: Option<u16>,
    /// For an address that is typed without a path.
    pub default_path: &'static str,
    /// Endpoints that people paste along with the base, longest first.
    pub pasted_endpoints: &'static [&'static str],
    pub models_path: &'static str,
    pub chat_path: &'static str,
    pub embed_path: &'static str,
    pub image_path: &'static str,
    /// Whether it has to be told a model for an image.
    pub needs_image_model: bool,
    /// Whether a reply is one JSON object to a line, the last of which says so, and not server-sent events.
    pub streams_lines: bool,
    /// Whether it can be made to call a tool, and shows earlier calls to a model that is offered none.
    pub steers_calls: bool,
}

/// One piece of a streamed reply.
pub(crate) struct Frame<'a> {
    pub text: Option<&'a str>,
    pub thinking: Option<&'a str>,
    /// A piece of the model's reason for not answering.
    pub declined: Option<&'a str>,
    /// A list of tool calls, or of pieces of them.
    pub calls: &'a Value,
    pub finish: Option<Finish>,
    pub usage: Option<Usage>,
}

/// What a server has said against a request.
pub(crate) struct Complaint<'a> {
    pub is_invalid: bool,
    pub is_too_long: bool,
    /// Whether it has any of these words, in a message, a code or a parameter.
    pub mentions: &'a dyn Fn(&[&str]) -> bool,
}

/// Whether this is the first time.
pub(crate) fn give_up(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

/// What this server has been found not to take. Each field only ever moves one way, so retries end.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Concessions {
    pub no_schema: bool,
    pub no_temperature: bool,
    pub no_usage: bool,
    pub no_tools: bool,
    pub token_limit: TokenLimit,
    /// The prompt has more tokens than its length suggests.
    pub dense_prompt: bool,
    /// The model reasons before it answers, whatever it is told.
    pub reasons: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum TokenLimit {
    /// Tried first, because Ollama's `/v1` silently ignores the newer name.
    #[default]
    MaxTokens,
    MaxCompletionTokens,
    Unstated,
}
