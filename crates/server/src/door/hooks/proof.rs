//! Checking a webhook's token or signature.

use axum::http::HeaderMap;
use planwire_document::trigger::Scheme;
use ring::hmac;
use subtle::ConstantTimeEq;

use crate::door::headers::{bearer, is_secret, text};

/// How far a signed time may be from the server's, as in Stripe's and Slack's own libraries.
const TOLERANCE_SECONDS: u64 = 300;

/// Beside `Authorization`. GitLab and Telegram let their users choose no header.
const TOKEN_HEADERS: [&str; 4] = ["x-webhook-token", "x-api-key", "x-gitlab-token", "x-telegram-bot-api-secret-token"];

#[derive(Debug, thiserror::Error)]
pub enum Unproven {
    #[error("This webhook needs its token, as `Authorization: Bearer TOKEN` or in the header `X-Webhook-Token`.")]
    NoToken,
    #[error("The token is wrong.")]
    WrongToken,
    #[error("This webhook needs a signature, and the header `{0}` is missing. Give the sender the webhook's secret.")]
    Unsigned(&'static str),
    #[error("The signature in `{0}` does not match the body. The sender and the webhook need the same secret.")]
    WrongSignature(&'static str),
    #[error("The signature is right, but its time is over five minutes from the server's. Check both clocks.")]
    Stale,
}

pub fn check(scheme: Scheme, secret: &str, headers: &HeaderMap, body: &[u8]) -> Result<(), Unproven> {
    let required = |name| text(headers, name).ok_or(Unproven::Unsigned(name));
    let matching = |name, is_right: bool| is_right.then_some(()).ok_or(Unproven::WrongSignature(name));
    match scheme {
        Scheme::Token => check_token(secret, headers),
        Scheme::Github => {
            const NAME: &str = "X-Hub-Signature-256";
            matching(NAME, signs(required(NAME)?.strip_prefix("sha256="), secret, &[body]))
        }
        Scheme::Gitea => {
            const NAME: &str = "X-Gitea-Signature";
            let given = Some(required(NAME)?);
            // Of a form, Gitea signs the JSON before it is encoded.
            let signs_json = || sole_payload(body).is_some_and(|json| signs(given, secret, &[&json]));
            matching(NAME, signs(given, secret, &[body]) || signs_json())
        }
        Scheme::Stripe => {
            const NAME: &str = "Stripe-Signature";
            let header = required(NAME)?;
            let values = |key: &'static str| header.split(',').filter_map(move |pair| pair.trim().strip_prefix(key));
            let time = values("t=").next().unwrap_or_default();
            // While a secret is being replaced, there is a signature for each.
            matching(NAME, signs(values("v1="), secret, &[time.as_bytes(), b".", body]))?;
            check_time(time)
        }
        Scheme::Slack => {
            const NAME: &str = "X-Slack-Signature";
            let (given, time) = (required(NAME)?.strip_prefix("v0="), required("X-Slack-Request-Timestamp")?);
            matching(NAME, signs(given, secret, &[b"v0:", time.as_bytes(), b":", body]))?;
            check_time(time)
        }
    }
}

fn check_token(secret: &str, headers: &HeaderMap) -> Result<(), Unproven> {
    let others = TOKEN_HEADERS.into_iter().chain(["authorization"]).filter_map(|name| text(headers, name));
    let mut given = bearer(headers).into_iter().chain(others).peekable();
    given.peek().ok_or(Unproven::NoToken)?;
    given.any(|token| is_secret(token, secret)).then_some(()).ok_or(Unproven::WrongToken)
}

/// Whether one of `signatures` is the HMAC-SHA256 of `parts`, in hex.
fn signs<'a>(signatures: impl IntoIterator<Item = &'a str>, secret: &str, parts: &[&[u8]]) -> bool {
    let mut context = hmac::Context::with_key(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()));
    parts.iter().for_each(|part| context.update(part));
    let expected = context.sign();
    signatures
        .into_iter()
        .filter_map(|given| hex::decode(given).ok())
        .any(|given| given.ct_eq(expected.as_ref()).into())
}

/// The value of a form that has only `payload`. Any other field would be unsigned.
fn sole_payload(body: &[u8]) -> Option<Vec<u8>> {
    let encoded = body.strip_prefix(b"payload=").filter(|encoded| !encoded.contains(&b'&'))?;
    Some(crate::door::payload::url_decoded(encoded))
}

fn check_time(seconds: &str) -> Result<(), Unproven> {
    let now = jiff::Timestamp::now().as_second();
    seconds.parse().is_ok_and(|then| now.abs_diff(then) <= TOLERANCE_SECONDS).then_some(()).ok_or(Unproven::Stale)
}
