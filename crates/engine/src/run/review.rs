//! What a workflow would do if it ran, and the reasons for not starting it.

use indexmap::IndexSet;
use serde::Serialize;
use url::Url;

use super::bindings::{Binding, Bindings};
use crate::{diagnostic::Diagnostic, document::Document, http::SecretName};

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

/// Each list is in the order of the steps, without repeats.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Review {
    /// Origins, such as `https://api.example.com`.
    pub hosts: Vec<String>,
    pub writes: Vec<Write>,
    pub secrets: Vec<SecretName>,
}

/// A step whose method may change something, whatever its tool claims in `read_only`. Any MCP call may.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Write {
    pub step: String,
    pub method: String,
    pub url: String,
}

/// What a person should see before running a workflow that someone else wrote.
pub fn review(document: &Document, base: Option<&Url>) -> Result<Review, Refusal> {
    Ok(Review::of(document, &Bindings::of(document, base, &[])?))
}

impl Review {
    pub(super) fn of(document: &Document, bindings: &Bindings) -> Self {
        let (mut hosts, mut secrets, mut writes) = (IndexSet::new(), IndexSet::new(), Vec::new());
        for (id, step) in &bindings.steps {
            let Some((tool, binding)) = document.tool(step.name()).zip(bindings.get(step.name())) else { continue };
            hosts.extend(binding.origin());
            secrets.extend(binding.secrets());
            let (method, url) = match binding {
                Binding::Workflow(_) => continue,
                Binding::Http(_) if tool.has_safe_method() => continue,
                Binding::Http(http) => (http.method.clone(), http.address()),
                Binding::Mcp(mcp) => ("MCP".to_owned(), format!("{} at {}", mcp.tool, mcp.server.address())),
            };
            writes.push(Write { step: id.clone(), method, url });
        }
        Self { hosts: hosts.into_iter().collect(), writes, secrets: secrets.into_iter().collect() }
    }
}
