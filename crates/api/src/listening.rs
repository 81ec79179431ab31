//! Catching one real event for a workflow that is still being built.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `POST /api/listen`. Until it answers, or the request is dropped, the trigger's address takes one event and starts no
/// run for it. A live workflow on that address still gets the event.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listen {
    /// Of a document, only `name`, `input_schema`, `definitions` and `triggers` count.
    pub document: Value,
    /// The index of a webhook or form in `triggers`.
    pub trigger: usize,
    /// Without it, a webhook's `verify` is not checked.
    pub secret: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "heard", rename_all = "snake_case")]
pub enum Heard {
    /// What a run would have had as its input. A webhook's need not fit the input schema.
    Event { input: Value },
    /// Something came, and was refused or passed over for this reason.
    Refused { reason: String },
    /// Five minutes have passed.
    Nothing,
}
