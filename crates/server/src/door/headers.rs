//! Reading a request's headers, and comparing the tokens in them.

use axum::http::HeaderMap;
use ring::digest::{SHA256, digest};
use subtle::ConstantTimeEq;

/// A header's value, unless that is empty or not text.
pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok().map(str::trim).filter(|text| !text.is_empty())
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start())
}

/// Compares digests, so that the time which it takes does not even tell the secret's length.
pub fn is_secret(given: &str, secret: &str) -> bool {
    let [given, secret] = [given, secret].map(|text| digest(&SHA256, text.as_bytes()));
    given.as_ref().ct_eq(secret.as_ref()).into()
}
