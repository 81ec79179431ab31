//! Requests by way of `planwire serve --relay`, for the origins that it lists.

use std::{cell::RefCell, time::Duration};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use planwire_connect::exchange::{HostError, HostErrorKind, Request, Response};
use planwire_connect::host::within;
use planwire_connect::relay::{HEADER, PATH, RequestHead, ResponseHead, decode, encode};
use url::Url;

use super::{BrowserHost, fetch, page_url, plain_get};
use crate::storage::web::{self, OWNER_TOKEN};

const PATIENCE: Duration = Duration::from_secs(3);

thread_local! {
    static ORIGINS: RefCell<Option<Shared<LocalBoxFuture<'static, Vec<String>>>>> = const { RefCell::new(None) };
}

/// The relay's address, if requests for `target` go through it. It is first asked when such a request is made.
pub(super) async fn serving(target: &Url) -> Option<Url> {
    let relay = of_binary(PATH).filter(|relay| relay.origin() != target.origin())?;
    let ask = || origins(relay.clone()).map(Option::unwrap_or_default).boxed_local().shared();
    let origins = ORIGINS.with_borrow_mut(|known| known.get_or_insert_with(ask).clone()).await;
    origins.contains(&target.origin().ascii_serialization()).then_some(relay)
}

/// The address of that route, if the page is where `planwire serve` would put it.
pub(super) fn of_binary(path: &str) -> Option<Url> {
    let page = page_url()?;
    let is_ours = matches!(page.host_str()?, "127.0.0.1" | "localhost") || as_owner().is_some();
    page.join(path).ok().filter(|_| is_ours && page.join(".").is_ok_and(|folder| folder.path() == "/"))
}

/// A server that other computers can reach relays and sends mail only for its owner.
pub(super) fn as_owner() -> Option<(String, String)> {
    let token: String = web::read(web::device(), OWNER_TOKEN)?;
    Some(("authorization".to_owned(), format!("Bearer {token}")))
}

/// With the relay's header, a tool could reach a host that its review does not name, and take a secret there.
pub(super) fn refuse_envelope(request: &Request) -> Result<(), HostError> {
    if request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(HEADER)) {
        let message = format!("The header `{HEADER}` is Planwire's own. Take it out, and give the tool its real URL.");
        return Err(HostError::new(HostErrorKind::Invalid, message));
    }
    Ok(())
}

/// After a failure the user may restart the server with other origins, and try again without reloading.
pub(super) fn forget_origins() {
    ORIGINS.take();
}

async fn origins(relay: Url) -> Option<Vec<String>> {
    let mut request = plain_get(relay.into(), false);
    request.headers.extend(as_owner());
    let listed = within(&BrowserHost, PATIENCE, async { fetch(&request).await.ok()??.bytes().await.ok() }).await??;
    serde_json::from_slice(&listed).ok()
}

pub(super) async fn send(relay: Url, request: Request) -> Result<Response, HostError> {
    let Request { method, url, headers, body, follow_redirects } = request;
    let mut headers = vec![(HEADER.to_owned(), encode(&RequestHead { method, url, headers, follow_redirects }))];
    headers.extend(as_owner());
    let wrapped = Request { method: "POST".into(), url: relay.into(), headers, body, follow_redirects: false };
    let gone = || {
        let message = "The relay did not answer. Check that `planwire serve` is still running, with its `--relay`.";
        HostError::new(HostErrorKind::Interrupted, message)
    };
    let mut response = fetch(&wrapped).await?.ok_or_else(gone)?;
    match response.header(HEADER).and_then(decode) {
        Some(ResponseHead { status, headers }) => Ok(Response { status, headers, body: response.body }),
        None => Err(serde_json::from_slice(&response.bytes().await?).unwrap_or_else(|_| gone())),
    }
}
