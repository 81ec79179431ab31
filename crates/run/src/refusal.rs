//! The reasons for not starting a run.

use planwire_check::{Diagnostic, review::Unbound};
use planwire_document::http::SecretName;

/// Why a run did not start. Nothing has been sent.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// The checker's errors.
    #[error("The workflow has errors. Fix them, then run it.")]
    Errors(Vec<Diagnostic>),
    #[error("The step `{step}` cannot call its tool `{tool}`. {reason}")]
    Unrunnable { step: String, tool: String, reason: String },
    #[error("The input does not fit the workflow: {0}")]
    Input(String),
    #[error("The saved run cannot be resumed. {0}")]
    Journal(String),
    #[error("{message}")]
    Secret { secret: SecretName, message: String },
}

impl From<Unbound> for Refusal {
    fn from(Unbound { step, tool, cause }: Unbound) -> Self {
        Self::Unrunnable { step, tool, reason: cause.to_string() }
    }
}
