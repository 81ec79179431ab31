//! The routes under `/api`, as `planwire_api` describes them.

mod connections;
mod extract;
mod runs;
mod workflows;

use std::{sync::Arc, time::Duration};

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use planwire_api::{About, Changes};
use planwire_value::limits::MAX_BYTES;
use serde::Deserialize;

use self::extract::Asked;
pub use self::extract::Sent;
use crate::{hub::Hub, trouble::Trouble};

/// Under the time after which proxies give up on a reply.
const LONGEST_SILENCE: Duration = Duration::from_secs(25);

pub fn routes() -> Router<Arc<Hub>> {
    Router::new()
        .route("/api/server", get(about))
        .route("/api/changes", get(changes))
        .route("/api/workflows", get(workflows::list).post(workflows::publish))
        .route("/api/workflows/{id}/standing", put(workflows::set_standing))
        .route("/api/workflows/{id}/version", put(workflows::roll_to))
        .route("/api/workflows/{id}/versions", get(workflows::versions))
        .route("/api/workflows/{id}/versions/{number}", get(workflows::document))
        .route("/api/runs", get(runs::list))
        .route("/api/runs/{id}", get(runs::detail))
        .route("/api/runs/{id}/files/{name}", get(runs::file))
        .route("/api/runs/{id}/retry", post(runs::retry))
        .route("/api/runs/{id}/stop", post(runs::stop))
        .route("/api/inbox", get(runs::inbox))
        .route("/api/inbox/{id}", post(runs::answer))
        .merge(connections::routes())
        // A file grows when it is written as JSON.
        .layer(DefaultBodyLimit::max(2 * MAX_BYTES))
}

async fn about(State(hub): State<Arc<Hub>>) -> Result<Json<About>, Trouble> {
    let public_url = hub.settings.public_url.clone();
    let telling = hub.engine.run(async move |outside| {
        let options = outside.options();
        About {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            public_url,
            secrets: options.secrets.bound().cloned().collect(),
            base_url: options.base.map(String::from),
            programs: outside.programs().into_iter().map(str::to_owned).collect(),
        }
    });
    Ok(Json(telling.await?))
}

#[derive(Deserialize)]
struct Seen {
    after: Option<u64>,
}

async fn changes(State(hub): State<Arc<Hub>>, Asked(Seen { after }): Asked<Seen>) -> Json<Changes> {
    let mut beat = hub.store.beat();
    tokio::select! {
        _ = beat.wait_for(|beat| Some(beat.mark) != after) => {}
        () = tokio::time::sleep(LONGEST_SILENCE) => {}
        () = hub.underway.closing() => {}
    }
    Json(Changes { mark: hub.store.beat().borrow().mark })
}
