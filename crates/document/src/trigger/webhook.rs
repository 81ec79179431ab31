//! A trigger that another service calls.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::keys::{keys, plain};

keys! {
    Closed,
    /// Starts a run for each `POST /hooks/PATH`, with the body as its input.
    pub struct Webhook {
        /// What follows `/hooks/`.
        path: String,
        /// What the caller gets. By default `accepted`.
        reply: Option<Reply>,
        /// How a caller proves who it is. Without it, anyone who knows the address can start a run.
        verify: Option<Verify>,
        /// Only deliveries of this event start a run, as GitHub's and Gitea's header names it, such as `issues`.
        event: Option<String>,
        /// Only bodies with these values start a run, by path, such as `{"action": "opened"}`.
        only: Option<Map<String, Value>>,
    }
}

keys! {
    Closed,
    /// How a webhook's caller proves who it is.
    pub struct Verify {
        /// What the caller sends as proof.
        scheme: Scheme,
        /// The name of the secret that the caller shares. Its value is given when the workflow is published.
        secret: String,
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// 202 and the run's id, once the event is on disk.
    #[default]
    Accepted,
    /// The run's result.
    Result,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scheme {
    /// The secret itself, in a header.
    Token,
    /// GitHub's signature of the body.
    Github,
    /// Gitea's signature of the body.
    Gitea,
    /// Stripe's signature of the time and the body.
    Stripe,
    /// Slack's signature of the time and the body.
    Slack,
}

plain! {
    Reply: "`accepted` or `result`",
    Scheme: "`token`, `github`, `gitea`, `stripe` or `slack`",
}
