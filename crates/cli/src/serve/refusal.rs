//! What the sample API refuses, and with which status.

use axum::{
    Json,
    extract::rejection::{JsonRejection, PathRejection, QueryRejection},
    http::{Method, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::json;

use super::trucks::TruckError;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "The sample API has weather, weather-report, database, email, outbox, tickets, labels, sales, trucks, orders, \
         refunds, status and openapi.json."
    )]
    NoRoute,
    #[error("This does not take {0}. Email, labelling, refunds and trucks take POST, the rest GET.")]
    Method(Method),
    #[error("{}", .0.body_text())]
    Query(#[from] QueryRejection),
    #[error("{}", .0.body_text())]
    Body(#[from] JsonRejection),
    #[error("{}", .0.body_text())]
    Path(#[from] PathRejection),
    #[error("`{0}` is missing or empty.")]
    Missing(&'static str),
    #[error("There is no weather station in {0}.")]
    NoStation(String),
    #[error("The sample database has nothing on `{0}`. Its topics are birds, trees, fish and insects.")]
    NoTopic(String),
    #[error("No entry on `{topic}` has the id `{uid}`. Try `{general}`.")]
    NoEntry { topic: String, uid: String, general: &'static str },
    #[error("There is no customer `{0}`. Try `ada` or `ben`.")]
    NoCustomer(String),
    #[error("`{customer}` has no order {order_id}.")]
    NoOrder { customer: &'static str, order_id: u32 },
    #[error("There is no source `{0}`. The sources are web, shop and wholesale.")]
    NoSource(String),
    #[error("`{0}` is not a cursor. Use the `next_cursor` of the page before.")]
    NoCursor(String),
    #[error("There is no ticket `{0}`. Try 101 to 112.")]
    NoTicket(String),
    #[error(transparent)]
    Truck(#[from] TruckError),
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::Method(_) => StatusCode::METHOD_NOT_ALLOWED,
            Self::Query(rejection) => rejection.status(),
            Self::Body(rejection) => rejection.status(),
            Self::Path(rejection) => rejection.status(),
            Self::Missing(_) => StatusCode::BAD_REQUEST,
            Self::Truck(error) if !matches!(error, TruckError::Unknown(_)) => StatusCode::CONFLICT,
            _ => StatusCode::NOT_FOUND,
        };
        (status, Json(json!({"error": self.to_string()}))).into_response()
    }
}
