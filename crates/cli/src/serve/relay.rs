//! The relay, which makes requests for the app's own page to the origins that the command line lists.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::DefaultBodyLimit,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use planwire_connect::exchange::{Headers, HostError, HostErrorKind};
use planwire_connect::relay::{HEADER, PATH, RequestHead, ResponseHead, command, decode, encode};
use planwire_server::Guard;
use planwire_value::limits::MAX_BYTES;
use reqwest::{Client, redirect::Policy};
use url::Url;

use super::own_page::guarded;
use crate::host::{client, dispatch, is_left_to_follow};
use crate::input::web_address;

const MOST_REDIRECTS: usize = 10;

/// Cookies, and what describes one connection. The client writes its own `Host` and length.
const NOT_RELAYED: [&str; 11] = [
    "cookie",
    "set-cookie",
    "host",
    "origin",
    "connection",
    "keep-alive",
    "content-length",
    "transfer-encoding",
    "accept-encoding",
    "upgrade",
    "te",
];

/// A POST from the page's own script is the only way to a relayed reply. These keep it inert even so.
const INERT: [(header::HeaderName, &str); 4] = [
    (header::CONTENT_TYPE, "application/octet-stream"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CONTENT_DISPOSITION, "attachment"),
    (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
];

/// Reads the value of `--relay`.
pub fn origin(text: &str) -> Result<String, String> {
    let url = web_address(text)?;
    let origin = url.origin().ascii_serialization();
    if url.as_str() != format!("{origin}/") || origin.contains('*') {
        return Err("expected one origin with no path, such as https://api.example.com; all of it is relayed".into());
    }
    Ok(origin)
}

struct Relay {
    origins: Vec<String>,
    following: Client,
    direct: Client,
}

pub fn router(origins: Vec<String>, guard: &Arc<Guard>) -> Result<Router, HostError> {
    let listed = Json(origins.clone());
    let mut route = get(async move || listed);
    if !origins.is_empty() {
        let relay = Arc::new(Relay { origins, following: client(within_origin())?, direct: client(Policy::none())? });
        route = route.post(async move |headers, body| match relay.forward(headers, body).await {
            Ok(response) => response,
            Err((status, error)) => (status, Json(error)).into_response(),
        });
    }
    Ok(guarded(Router::new().route(PATH, route), guard).layer(DefaultBodyLimit::max(MAX_BYTES)))
}

fn within_origin() -> Policy {
    Policy::custom(|attempt| {
        if attempt.previous().first().map(Url::origin) != Some(attempt.url().origin()) {
            let why = leads_away(attempt.url());
            attempt.error(why)
        } else if attempt.previous().len() > MOST_REDIRECTS {
            attempt.error("there are too many in a row")
        } else {
            attempt.follow()
        }
    })
}

fn leads_away(target: &Url) -> String {
    format!("it leads to {}, and the relay follows none elsewhere", target.origin().ascii_serialization())
}

impl Relay {
    async fn forward(&self, headers: HeaderMap, body: Bytes) -> Result<Response, (StatusCode, HostError)> {
        let head = headers.get(HEADER).and_then(|head| decode::<RequestHead>(head.to_str().ok()?));
        let Some((url, head)) = head.and_then(|head| Some((web_address(&head.url).ok()?, head))) else {
            let error = HostError::new(HostErrorKind::Invalid, "The relay cannot read this request. Reload the page.");
            return Err((StatusCode::BAD_REQUEST, error));
        };
        let origin = url.origin().ascii_serialization();
        if !self.origins.contains(&origin) {
            let message = format!("{origin} is not relayed. To relay it, run `{}`.", command(&origin));
            return Err((StatusCode::FORBIDDEN, HostError::new(HostErrorKind::Blocked, message)));
        }
        let RequestHead { method, headers, follow_redirects, .. } = head;
        let body = (!body.is_empty()).then(|| body.into());
        let request = planwire_connect::exchange::Request {
            method,
            url: url.to_string(),
            headers: relayed(headers),
            body,
            follow_redirects,
        };
        let client = if is_left_to_follow(&request) { &self.following } else { &self.direct };
        let (headers, response) = dispatch(client, request).await.map_err(|error| (StatusCode::BAD_GATEWAY, error))?;
        // The page follows the redirect of a write itself, and would let one relayed server send it on to another.
        let location = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection());
        let target = location.and_then(|location| url.join(location.to_str().ok()?).ok());
        if let Some(target) = target.filter(|target| follow_redirects && target.origin() != url.origin()) {
            let message = format!("A redirect from {origin} could not be followed: {}.", leads_away(&target));
            return Err((StatusCode::BAD_GATEWAY, HostError::new(HostErrorKind::Redirected, message)));
        }
        let head = ResponseHead { status: response.status().as_u16(), headers: relayed(headers) };
        Ok((INERT, [(HEADER, encode(&head))], Body::from_stream(response.bytes_stream())).into_response())
    }
}

fn relayed(mut headers: Headers) -> Headers {
    headers.retain(|(name, _)| !NOT_RELAYED.iter().any(|dropped| name.eq_ignore_ascii_case(dropped)));
    headers
}
