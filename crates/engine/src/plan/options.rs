//! How the planner goes about its work.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::http::Secrets;

/// The form that the model is asked to answer in. A JSON list is accepted either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Calls,
    Json,
}

#[derive(Debug, Clone)]
pub struct Options {
    pub syntax: Syntax,
    /// Show the model the draft that needs no model. Only with [`Syntax::Calls`].
    pub hints: bool,
    /// Apply the fixes that are certain, instead of asking the model for them.
    pub mends: bool,
    /// What the model can hold. Without it, the prompt is shortened once the server finds it too long.
    pub context_tokens: Option<usize>,
    /// Lets the model call tools that only read.
    pub lookups: Option<Lookups>,
}

#[derive(Debug, Clone, Default)]
pub struct Lookups {
    /// What a tool's relative URL resolves against.
    pub base: Option<Url>,
    pub secrets: Secrets,
}

impl Default for Options {
    fn default() -> Self {
        Self { syntax: Syntax::Calls, hints: true, mends: true, context_tokens: None, lookups: None }
    }
}
