//! A request and its response, as they pass through a host.

use std::sync::Arc;

use futures::{StreamExt, stream::LocalBoxStream};
use planwire_value::limits::MAX_BYTES;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Headers = Vec<(String, String)>;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: String,
    /// Always absolute.
    pub url: String,
    pub headers: Headers,
    pub body: Option<Vec<u8>>,
    /// When false, a redirect is not followed and gives [`HostErrorKind::Redirected`]. Either way, a host that can see
    /// the redirect of more than a GET or HEAD gives it as the response, for [`crate::redirect`] to decide on.
    pub follow_redirects: bool,
}

pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Headers,
    pub body: LocalBoxStream<'static, Result<Vec<u8>, HostError>>,
}

impl Response {
    pub fn header(&self, lower_case_name: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name == lower_case_name).map(|(_, value)| value.as_str())
    }

    /// Reads the rest of the body, up to the size limit.
    pub async fn bytes(&mut self) -> Result<Vec<u8>, HostError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.body.next().await {
            bytes.extend(chunk?);
            if bytes.len() > MAX_BYTES {
                return Err(HostError::too_large());
            }
        }
        Ok(bytes)
    }
}

/// A request that got no complete response. The message names the cause and what to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct HostError {
    pub kind: HostErrorKind,
    pub message: String,
    /// False only where it is certain that the server did not get the request.
    pub may_have_arrived: bool,
}

impl HostError {
    pub fn new(kind: HostErrorKind, message: impl Into<String>) -> Self {
        let may_have_arrived =
            !matches!(kind, HostErrorKind::Unreachable | HostErrorKind::Blocked | HostErrorKind::Invalid);
        Self { kind, message: message.into(), may_have_arrived }
    }

    /// Whether another attempt may fare better.
    pub fn is_transient(&self) -> bool {
        matches!(self.kind, HostErrorKind::Unreachable | HostErrorKind::Interrupted)
    }

    pub fn too_large() -> Self {
        Self::new(HostErrorKind::TooLarge, "The response is over the limit of 32 MB.")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostErrorKind {
    /// Nothing answers at that address.
    Unreachable,
    /// The server is up, but does not let this page read its answers.
    Cors,
    /// The browser did not send it: local network permission denied, or mixed content.
    Blocked,
    /// The request could not be formed, and was not sent.
    Invalid,
    /// The connection broke. The request may have arrived.
    Interrupted,
    Redirected,
    TooLarge,
}

/// A request as people may see it: with its secrets masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownRequest {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Option<Value>,
}

/// A response with its secrets masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownResponse {
    pub status: u16,
    pub headers: Headers,
    /// JSON as its value, a file as a `Binary`, anything else as text, and no body as `null`.
    pub body: Arc<Value>,
}

impl ShownResponse {
    pub fn status_and_body(&self) -> Arc<Value> {
        Arc::new(serde_json::json!({"status": self.status, "body": self.body}))
    }
}
