//! What a server has said against a request, and what is given up so that the next one passes.

use serde::{Deserialize, Serialize};

use serde_json::Value;

/// What this server has been found not to take. Each field only ever moves one way, so retries end.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Concessions {
    /// The names of fields, of the request or of its messages.
    pub left_out: Vec<String>,
    pub no_schema: bool,
    pub no_tools: bool,
    /// It takes back nothing that it attached to its earlier turns.
    pub no_attached: bool,
    pub forcing: Forcing,
    /// It wants `reasoning_content` even on the turns that had none.
    pub wants_reasoning_back: bool,
    /// It takes tools only with reasoning turned off.
    pub no_reasoning_with_tools: bool,
    /// The prompt has more tokens than its length suggests.
    pub dense_prompt: bool,
    /// The model reasons before it answers, whatever it is told.
    pub reasons: bool,
}

/// How a model is made to call its only tool, in the order tried.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Forcing {
    /// The older form, and the only one that some servers know.
    #[default]
    ByName,
    /// `"required"`. LM Studio refuses the other form, and llama.cpp ignores it.
    AnyTool,
    Unforced,
}

impl Concessions {
    pub fn sends(&self, field: &str) -> bool {
        !self.left_out.iter().any(|name| name == field)
    }

    /// Whether it was still being sent.
    pub fn leave_out(&mut self, field: &str) -> bool {
        let was_sent = self.sends(field);
        self.left_out.extend(was_sent.then(|| field.to_owned()));
        was_sent
    }
}

/// Whether this is the first time.
pub(crate) fn give_up(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

pub(crate) struct Complaint<'a> {
    /// The body of the request.
    pub sent: &'a Value,
    pub is_invalid: bool,
    pub is_too_long: bool,
    /// Whether it has any of these as whole words, in a message, a code or a parameter.
    pub names: &'a dyn Fn(&[&str]) -> bool,
}
