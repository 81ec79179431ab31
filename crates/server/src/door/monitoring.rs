//! `/health` and `/metrics`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::{Door, refusal::Cause};
use crate::store::{health, waits};
use crate::{metrics::Census, trouble::Trouble};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn health(State(door): State<Arc<Door>>) -> Response {
    let store = &door.hub.store;
    // Only a write shows that a fault is over, and a balancer sends no events to a server that it takes for ill.
    let is_faulty = store.fault().borrow().is_some();
    let error = if is_faulty && store.write(health::try_writing).await.is_err() {
        "The server cannot write to its store, and refuses events."
    } else if store.feel_pulse().await.is_err() {
        "The server cannot read its store, and refuses events."
    } else if let Some(cluster) = &door.hub.cluster
        && cluster.check().await.is_err()
    {
        "The server cannot reach Temporal, and refuses events."
    } else {
        return Json(json!({"status": "ok"})).into_response();
    };
    Cause::Unavailable.answer(Json(json!({"status": "failing", "error": error})))
}

pub async fn metrics(State(door): State<Arc<Door>>) -> Result<Response, Trouble> {
    let store = &door.hub.store;
    let (runs, inbox) = store.read(|db| Ok((health::runs(db)?, waits::inbox_size(db)?))).await?;
    let is_writable = store.fault().borrow().is_none();
    let census = Census { runs, inbox, is_writable, longest_queue: door.hub.settings.queue };
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], door.hub.metrics.text(&census)).into_response())
}
