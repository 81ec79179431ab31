//! The `http` binding, read from JSON.

use planwire_connect::{
    exchange::{Request, Response},
    http,
};
pub use planwire_connect::{
    exchange::{ShownRequest, ShownResponse},
    http::{Mask, Secrets},
};
pub use planwire_document::http::SecretName;
use planwire_document::{http::Endpoint, keys::Parsed};
use planwire_value::schema::Schema;
pub use planwire_value::{binary::Binary, text::as_text};
use serde_json::Value;
pub use url::Url;

#[deprecated = "use `planwire_document::http::Endpoint`"]
#[derive(Debug, Clone)]
pub struct Binding {
    pub method: String,
    pub origin: String,
    endpoint: Endpoint,
}

impl Binding {
    pub fn new(settings: &Value, base: Option<&Url>) -> Result<Self, String> {
        let endpoint = Endpoint::new(&Parsed::of(settings), base).map_err(|error| error.to_string())?;
        Ok(Self { method: endpoint.method.clone(), origin: endpoint.origin.clone(), endpoint })
    }

    pub fn secrets(&self) -> impl Iterator<Item = SecretName> {
        self.endpoint.secrets()
    }

    pub fn address(&self) -> String {
        self.endpoint.address()
    }

    pub fn request(&self, args: &Value, secrets: &Secrets) -> Result<(Request, ShownRequest), String> {
        http::request_for(&self.endpoint, args, secrets).map_err(|error| error.to_string())
    }
}

#[deprecated = "use `planwire_connect::http::read_response`"]
pub fn read_response(
    response: &Response,
    bytes: &[u8],
    promised: Schema<'_>,
    mask: &Mask,
) -> (ShownResponse, Option<String>) {
    let (shown, problem) = http::read_response(response, bytes, promised, mask);
    (shown, problem.map(|problem| problem.to_string()))
}
