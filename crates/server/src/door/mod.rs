//! All that comes in from outside: webhooks and forms, which are open, and the guard before the rest.

mod address;
mod bodies;
mod forms;
pub mod guard;
mod headers;
mod hooks;
mod listening;
mod monitoring;
mod payload;
mod rates;
mod refusal;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use planwire_value::limits::MAX_BYTES;

use self::bodies::{Incoming, Room};
use self::{listening::Listeners, rates::Allowance, refusal::Cause};
use crate::hub::Hub;

pub struct Door {
    hub: Arc<Hub>,
    room: Room,
    requests: Allowance,
    wrong_proofs: Allowance,
    listeners: Listeners,
}

impl Door {
    pub fn new(hub: Arc<Hub>) -> Arc<Self> {
        let (requests, wrong_proofs) = (Allowance::of_requests(hub.settings.rate), Allowance::of_wrong_proofs());
        Arc::new(Self { hub, room: Room::default(), requests, wrong_proofs, listeners: Listeners::default() })
    }

    /// Those that anyone may call.
    pub fn open_routes(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/hooks/{*path}", any(hooks::answer))
            .route("/forms/{*path}", any(forms::answer))
            .route_layer(from_fn_with_state(self.hub.clone(), caught_up))
            .route("/health", get(monitoring::health))
            .with_state(self.clone())
    }

    /// Those that belong behind the guard.
    pub fn owners_routes(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/api/listen", post(listening::listen).layer(DefaultBodyLimit::max(MAX_BYTES)))
            .route("/metrics", get(monitoring::metrics))
            .with_state(self.clone())
    }
}

/// Whichever of several servers a request comes to, it meets what has been published before it.
pub async fn caught_up(State(hub): State<Arc<Hub>>, request: Request, next: Next) -> Response {
    if hub.catch_up().await.is_ok() {
        return next.run(request).await;
    }
    drop(Incoming::from(request.into_body()));
    Cause::Unavailable.saying("The server cannot read its store now. Try again later.").into_response()
}
