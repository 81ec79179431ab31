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

use axum::routing::{any, get, post};
use axum::{Router, extract::DefaultBodyLimit};
use planwire_value::limits::MAX_BYTES;

use self::{bodies::Room, listening::Listeners, rates::Allowance};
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
