//! What the page and the relay of `planwire serve` say to each other.
//!
//! The page posts a request's body to [`PATH`], with the rest of the request in [`HEADER`], and the reply comes back
//! the same way. So the browser never acts on a relayed status or header, and adds none of its own to the request.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::exchange::Headers;

/// A GET gives the relayed origins as a JSON list. A POST that fails gives a `HostError` as JSON, and no [`HEADER`].
pub const PATH: &str = "/relay";
pub const HEADER: &str = "planwire-relay";

#[derive(Serialize, Deserialize)]
pub struct RequestHead {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    /// Even then, only within the origin.
    pub follow_redirects: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ResponseHead {
    pub status: u16,
    pub headers: Headers,
}

pub fn encode(head: &impl Serialize) -> String {
    BASE64_STANDARD.encode(serde_json::to_vec(head).unwrap_or_default())
}

pub fn decode<T: DeserializeOwned>(header: &str) -> Option<T> {
    serde_json::from_slice(&BASE64_STANDARD.decode(header).ok()?).ok()
}

/// The command that relays `origin`, fit to paste into a shell: a URL's host may hold `$`, `;` or a quote.
pub fn command(origin: &str) -> String {
    if origin.chars().all(|character| character.is_ascii_alphanumeric() || ":/.-_".contains(character)) {
        format!("planwire serve --relay {origin}")
    } else {
        format!("planwire serve --relay '{}'", origin.replace('\'', r"'\''"))
    }
}
