//! All that the engine needs from the outside world.

use std::{pin::pin, time::Duration};

use futures::{
    StreamExt,
    future::{Either, LocalBoxFuture, select},
    stream::LocalBoxStream,
};
use serde::{Deserialize, Serialize};

use crate::{knowledge::Library, limits::MAX_BYTES, model::ModelSettings};

/// Streaming HTTP, sleep and the time. Dropping a future or a body aborts its request.
pub trait Host {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>>;
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()>;
    /// Milliseconds since the Unix epoch.
    fn now_ms(&self) -> u64;

    /// The model that the user has chosen. A document can name another of that server's, but never an address or key.
    fn model(&self) -> Option<ModelSettings> {
        None
    }

    /// A model of the planner's server that makes embeddings, by which it finds tools in a large catalog.
    fn embedding_model(&self) -> Option<String> {
        None
    }

    /// The files that the user has added to the workflow that runs over this host, and to no other.
    fn knowledge(&self) -> Option<&dyn Library> {
        None
    }
}

/// What `work` gives, or `None` if it takes longer than `patience`, and is dropped.
pub async fn within<T>(host: &dyn Host, patience: Duration, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), host.sleep(patience)).await {
        Either::Left((done, _)) => Some(done),
        Either::Right(_) => None,
    }
}

pub type Headers = Vec<(String, String)>;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: String,
    /// Always absolute.
    pub url: String,
    pub headers: Headers,
    pub body: Option<Vec<u8>>,
    /// When false, a redirect is not followed and gives [`HostErrorKind::Redirected`].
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
