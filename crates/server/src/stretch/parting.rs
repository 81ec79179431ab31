//! How a stretch has ended. These are kept in Temporal's histories, which later releases have to read.

use std::sync::Arc;

use planwire_document::http::SecretName;
use planwire_run::{Failure, Spent};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::waits::Waits;

#[derive(Serialize, Deserialize)]
pub struct Parting {
    pub next: Next,
    /// As JSON, with what the run has used of its limits. One that has not begun has none.
    pub account: Option<(String, Spent)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    Succeeded {
        result: Arc<Value>,
        has_failures: bool,
    },
    Failed {
        step: String,
        failure: Failure,
    },
    /// It fails with no step, for this reason.
    Broken(String),
    Aside(Waits),
    SignIn(SecretName),
    /// To be taken up again at once.
    Back,
}

impl From<Next> for Parting {
    fn from(next: Next) -> Self {
        Self { next, account: None }
    }
}

impl Next {
    pub fn broken(cause: impl ToString) -> Self {
        Self::Broken(cause.to_string())
    }

    pub fn unstored(fault: impl std::fmt::Display) -> Self {
        Self::Broken(format!("Where the run had got to could not be stored. {fault}"))
    }
}
