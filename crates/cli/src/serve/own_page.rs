//! Keeps strangers, and the pages of other sites, from what the server does for the app's own page.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Request, State},
    http::StatusCode,
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
};
use planwire_connect::exchange::{HostError, HostErrorKind};
use planwire_server::Guard;

pub fn guarded(routes: Router, guard: &Arc<Guard>) -> Router {
    routes.layer(from_fn_with_state(guard.clone(), own_page_only))
}

async fn own_page_only(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.admit_page(&request) {
        Ok(()) => next.run(request).await,
        Err(reason) => (StatusCode::FORBIDDEN, Json(HostError::new(HostErrorKind::Blocked, reason))).into_response(),
    }
}
