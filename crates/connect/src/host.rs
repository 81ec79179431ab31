//! All that the engine needs from the outside world.

use std::{pin::pin, time::Duration};

use futures::future::{Either, LocalBoxFuture, select};

use crate::connection::Vault;
use crate::exchange::{HostError, Request, Response};
use crate::library::Library;
use crate::mailer::Mailer;
use crate::provider::ModelSettings;

/// Streaming HTTP, sleep and the time. Dropping a future or a body aborts its request.
pub trait Host {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>>;
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()>;
    /// Milliseconds since the Unix epoch.
    fn now_ms(&self) -> u64;

    /// Whether its clock goes on by itself. One that jumps ahead whenever nothing is to be done, as a test's, does not.
    fn keeps_real_time(&self) -> bool {
        false
    }

    /// The model that the user has chosen. A document can name another of that server's, but never an address or key.
    fn model(&self) -> Option<ModelSettings> {
        None
    }

    /// A model of the planner's server that makes embeddings, by which it finds tools in a large catalog.
    fn embedding_model(&self) -> Option<String> {
        None
    }

    /// The user's time zone, such as `Europe/Berlin`, which the planner gives to a schedule that names none.
    fn time_zone(&self) -> Option<String> {
        None
    }

    /// The files that the user has added to the workflow that runs over this host, and to no other.
    fn knowledge(&self) -> Option<&dyn Library> {
        None
    }

    /// Where the user's connections are kept, so that a run can renew their tokens.
    fn vault(&self) -> Option<&dyn Vault> {
        None
    }

    /// What sends the mail of `send_mail`.
    fn mailer(&self) -> Option<&dyn Mailer> {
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
