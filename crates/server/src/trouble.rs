//! Why a route did not do what it was asked.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use planwire_api::Problem;

use crate::{edition::EditionError, key::KeyError, objects::ObjectError, outside::BrokenOff, store::StoreError};

#[derive(Debug, thiserror::Error)]
#[error("{}", problem.error)]
pub struct Trouble {
    pub status: StatusCode,
    pub problem: Problem,
}

impl Trouble {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self { status, problem: Problem { error: error.to_string(), fields: Vec::new() } }
    }

    /// What was asked for is well formed, and cannot be done.
    pub fn unfit(error: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, error)
    }

    /// It cannot be done as things stand.
    pub fn conflict(error: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, error)
    }

    pub fn absent(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("The server has no such {what}, or no longer."))
    }
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        (self.status, Json(self.problem)).into_response()
    }
}

macro_rules! with_status {
    ($($error:ty: $status:ident,)*) => {$(
        impl From<$error> for Trouble {
            fn from(error: $error) -> Self {
                Self::new(StatusCode::$status, error)
            }
        }
    )*};
}

with_status! {
    StoreError: SERVICE_UNAVAILABLE,
    ObjectError: SERVICE_UNAVAILABLE,
    BrokenOff: SERVICE_UNAVAILABLE,
    KeyError: INTERNAL_SERVER_ERROR,
    EditionError: UNPROCESSABLE_ENTITY,
}
