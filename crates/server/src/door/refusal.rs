//! Why a request from outside starts no run, and the status that says so.

use std::time::Duration;

use axum::Json;
use axum::http::header::{ALLOW, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use planwire_api::Problem;

#[derive(Debug, Clone)]
pub struct Refusal {
    pub cause: Cause,
    /// Sentences that a stranger may read.
    pub message: String,
    /// The paths of the fields at fault.
    pub fields: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    NoAddress,
    /// With the methods that the address takes.
    Method(&'static str),
    /// A token or signature is missing or wrong.
    Unproven,
    /// The request comes from another site's page, or names another host.
    Foreign,
    Unreadable,
    UnsupportedType,
    Misfit,
    TooLarge,
    TooSlow,
    /// With the time after which the request may be taken.
    TooOften(Duration),
    Full,
    Paused,
    Unavailable,
}

impl Cause {
    pub fn saying(self, message: impl Into<String>) -> Refusal {
        Refusal { cause: self, message: message.into(), fields: Vec::new() }
    }

    /// A refusal that names one field.
    pub fn at(self, field: &str, problem: &str) -> Refusal {
        let field = planwire_value::text::start_of(field, 200);
        Refusal { cause: self, message: format!("`{field}` {problem}."), fields: vec![field] }
    }

    /// As the metrics name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoAddress | Self::Method(_) => "misdirected",
            Self::Unproven | Self::Foreign => "unproven",
            Self::Unreadable | Self::UnsupportedType | Self::Misfit => "bad_input",
            Self::TooLarge => "too_large",
            Self::TooSlow => "too_slow",
            Self::TooOften(_) => "too_often",
            Self::Full => "full",
            Self::Paused => "paused",
            Self::Unavailable => "unavailable",
        }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::NoAddress => StatusCode::NOT_FOUND,
            Self::Method(_) => StatusCode::METHOD_NOT_ALLOWED,
            Self::Unproven => StatusCode::UNAUTHORIZED,
            Self::Foreign => StatusCode::FORBIDDEN,
            Self::Unreadable => StatusCode::BAD_REQUEST,
            Self::UnsupportedType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::Misfit => StatusCode::UNPROCESSABLE_ENTITY,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::TooOften(_) | Self::Full => StatusCode::TOO_MANY_REQUESTS,
            Self::Paused | Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// `body` with this cause's status and headers.
    pub fn answer(self, body: impl IntoResponse) -> Response {
        let mut response = (self.status(), body).into_response();
        let header = match self {
            Self::Method(allowed) => Some((ALLOW, HeaderValue::from_static(allowed))),
            Self::Unproven => Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            Self::TooOften(wait) => Some((RETRY_AFTER, (wait.as_secs() + 1).into())),
            Self::Full => Some((RETRY_AFTER, 5.into())),
            Self::Paused | Self::Unavailable => Some((RETRY_AFTER, 60.into())),
            _ => None,
        };
        response.headers_mut().extend(header);
        response
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        self.cause.answer(Json(Problem { error: self.message, fields: self.fields }))
    }
}
