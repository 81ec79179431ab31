//! All in which one kind of model server differs from another.

use serde_json::Value;

use super::{Chat, Complaint, Concessions, Frame};
use crate::exchange::HostErrorKind;

pub(crate) trait Protocol {
    fn facts(&self) -> Facts;

    fn body(&self, model: &str, chat: &Chat<'_>, concessions: &Concessions) -> Value;

    /// The object of a request's body that holds `temperature` and its like.
    fn sampling<'b>(&self, body: &'b mut Value) -> &'b mut Value;

    fn ask_not_to_reason(&self, _body: &mut Value) {}

    /// Rewrites a message that holds tool calls, or the result of one, from OpenAI's form with arguments as objects.
    fn adapt_message(&self, message: &mut Value, tool_name: &Value);

    /// `None` for a piece that is no part of a reply. One that `is_whole` is all of a body that was not streamed.
    fn frame<'j>(&self, json: &'j Value, is_whole: bool) -> Option<Frame<'j>>;

    fn model_names<'j>(&self, json: &'j Value) -> Option<Vec<&'j str>>;

    /// Gives up one thing that the server objects to, and says which.
    fn concede(&self, complaint: &Complaint<'_>, made: &mut Concessions) -> Option<String>;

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
