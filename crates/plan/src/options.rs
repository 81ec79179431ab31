//! How the planner goes about its work.

use planwire_connect::http::Secrets;
use serde::{Deserialize, Serialize};
use url::Url;

/// The form that the model is asked to answer in. A JSON list is accepted either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    /// [`Self::Values`] for a model whose name gives it 3 billion parameters at most, and else [`Self::Calls`].
    #[default]
    Auto,
    Calls,
    Json,
    /// The plan is drafted without the model, which only finds the arguments' values. Changes are asked for in calls.
    Values,
}

const SMALL_MODEL_BILLIONS: f64 = 3.0;

impl Syntax {
    pub(super) fn asks_only_for_values(self, model: &str) -> bool {
        let billions = |word: &str| match word.split_at_checked(word.len().checked_sub(1)?)? {
            (number, "b") => number.parse::<f64>().ok(),
            (number, "m") => {
                number.parse::<f64>().ok().filter(|millions| *millions >= 50.0).map(|millions| millions / 1000.0)
            }
            _ => None,
        };
        let name = model.to_lowercase();
        let size = name.split([':', '-', '_', '/', ' ']).filter_map(billions).reduce(f64::max);
        self == Self::Values || (self == Self::Auto && size.is_some_and(|size| size <= SMALL_MODEL_BILLIONS))
    }
}

#[derive(Debug, Clone)]
pub struct Options {
    pub syntax: Syntax,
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
        Self { syntax: Syntax::Auto, mends: true, context_tokens: None, lookups: None }
    }
}
