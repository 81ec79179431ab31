//! Keeps all but the owner from the owner's routes.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header::AUTHORIZATION};
use axum::{middleware::Next, response::Response};
use subtle::ConstantTimeEq;

use crate::trouble::Trouble;

pub async fn owner_only(State(token): State<Arc<str>>, request: Request, next: Next) -> Result<Response, Trouble> {
    let given = request.headers().get(AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    match given.is_some_and(|given| given.ct_eq(token.as_bytes()).into()) {
        true => Ok(next.run(request).await),
        false => Err(Trouble::new(StatusCode::UNAUTHORIZED, "This needs the owner's token.")),
    }
}
