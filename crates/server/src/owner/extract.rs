//! A request's JSON and query, refused in the form that all errors have.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::{StatusCode, request::Parts};
use planwire_language::json::read_stored;
use serde::de::DeserializeOwned;

use crate::trouble::Trouble;

/// The body.
pub struct Sent<T>(pub T);

/// The query.
pub struct Asked<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Sent<T> {
    type Rejection = Trouble;

    async fn from_request(request: Request, state: &S) -> Result<Self, Trouble> {
        let bytes =
            Bytes::from_request(request, state).await.map_err(|why| Trouble::new(why.status(), why.body_text()))?;
        // The parser's own words could quote a secret.
        let misread = |place: String| {
            Trouble::new(StatusCode::BAD_REQUEST, format!("The body is not the JSON that this route takes{place}."))
        };
        let text = str::from_utf8(&bytes).map_err(|_| misread(String::new()))?;
        read_stored(text)
            .map(Self)
            .map_err(|error| misread(format!(", at line {}, column {}", error.line(), error.column())))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Asked<T> {
    type Rejection = Trouble;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Trouble> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(query)| Self(query))
            .map_err(|why| Trouble::new(why.status(), why.body_text()))
    }
}
