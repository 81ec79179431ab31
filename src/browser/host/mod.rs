//! The engine's [`Host`] in a browser: `fetch`, timers and the clock.

mod diagnose;
mod mail;
mod own_server;
mod relay;
mod vault;

use std::{sync::OnceLock, time::Duration};

use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream};
use gloo_timers::future::TimeoutFuture;
use js_sys::Uint8Array;
use leptos::prelude::{GetUntracked, RwSignal, Signal};
use planwire_connect::connection::Vault;
use planwire_connect::exchange::{HostError, HostErrorKind, Request, Response};
use planwire_connect::host::Host;
use planwire_connect::mail::Mailer;
use planwire_connect::provider::ModelSettings;
use planwire_connect::redirect::FINAL_URL;
use url::Url;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, RequestCredentials,
    RequestInit, RequestMode, RequestRedirect, ResponseType,
};

pub use self::mail::{served_mail_accounts, test_mail_account};
pub use self::own_server::ask_own_server;
pub use self::vault::{PageVault, vault_changes};

/// A longer `setTimeout` fires at once.
const LONGEST_SLEEP_MS: u128 = i32::MAX as u128;

static MODEL: OnceLock<RwSignal<Option<ModelSettings>>> = OnceLock::new();
static EMBEDDING_MODEL: OnceLock<Signal<Option<String>>> = OnceLock::new();

/// Makes whichever model these settings hold the one of every run, trial and test case.
pub fn follow_model(settings: RwSignal<Option<ModelSettings>>, embedding_model: Signal<Option<String>>) {
    _ = EMBEDDING_MODEL.set(embedding_model);
    _ = MODEL.set(settings);
}

#[derive(Clone, Copy)]
pub struct BrowserHost;

impl Host for BrowserHost {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        send(request).boxed_local()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        let slept = TimeoutFuture::new(duration.as_millis().min(LONGEST_SLEEP_MS) as u32);
        match duration.checked_sub(Duration::from_millis(LONGEST_SLEEP_MS as u64)) {
            Some(rest) => slept.then(move |()| self.sleep(rest)).boxed_local(),
            None => slept.boxed_local(),
        }
    }

    fn now_ms(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    fn mailer(&self) -> Option<&dyn Mailer> {
        Some(&mail::PageMailer)
    }

    fn model(&self) -> Option<ModelSettings> {
        MODEL.get()?.get_untracked()
    }

    fn time_zone(&self) -> Option<String> {
        Some(super::zones::own_zone())
    }

    fn embedding_model(&self) -> Option<String> {
        EMBEDDING_MODEL.get()?.get_untracked()
    }

    fn vault(&self) -> Option<&dyn Vault> {
        Some(&PageVault)
    }
}

/// Whether requests for that address go through `planwire serve --relay`, as it is running now.
pub async fn is_relayed(url: &Url) -> bool {
    relay::forget_origins();
    relay::serving(url).await.is_some()
}

/// The page's address, which a tool's relative URL resolves against.
pub fn page_url() -> Option<Url> {
    Url::parse(&leptos::prelude::location().href().ok()?).ok()
}

/// A GET with no headers.
pub fn plain_get(url: String, follow_redirects: bool) -> Request {
    Request { method: "GET".into(), url, headers: Vec::new(), body: None, follow_redirects }
}

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn send(request: Request) -> Result<Response, HostError> {
    let url = Url::parse(&request.url).map_err(|_| invalid())?;
    relay::refuse_envelope(&request)?;
    let sent = match relay::serving(&url).await {
        Some(relay) => relay::send(relay, request).await,
        None => match fetch(&request).await? {
            Some(response) => Ok(response),
            None => Err(diagnose::failed_fetch(&url).await),
        },
    };
    sent.inspect_err(|_| relay::forget_origins())
}

/// The browser's own words are left out, since they can quote a URL or header with a key in it.
fn invalid() -> HostError {
    let message = "The browser cannot form this request. Check its method, that its URL has no user name or \
                   password, and that its headers and keys have no unusual characters.";
    HostError::new(HostErrorKind::Invalid, message)
}

/// `None` where it failed and the browser does not say why.
async fn fetch(request: &Request) -> Result<Option<Response>, HostError> {
    let origin = Url::parse(&request.url).map_err(|_| invalid())?.origin().ascii_serialization();
    let (prepared, abort) = prepare(request, RequestMode::Cors).map_err(|_| invalid())?;
    let Ok(response) = prepared.send().await else { return Ok(None) };
    if response.type_() == ResponseType::Opaqueredirect {
        let message = format!(
            "{origin} answered with a redirect, which a request that carries a secret does not follow. Use the final URL."
        );
        return Err(HostError::new(HostErrorKind::Redirected, message));
    }

    let reader = response.body().map(|body| body.get_reader().unchecked_into::<ReadableStreamDefaultReader>());
    let body = stream::try_unfold((reader, abort, origin), async |(reader, abort, origin)| {
        let Some(open) = &reader else { return Ok(None) };
        let read: ReadableStreamReadResult =
            JsFuture::from(open.read()).await.map(JsCast::unchecked_into).map_err(|_| {
                HostError::new(
                    HostErrorKind::Interrupted,
                    format!("The connection to {origin} broke during its reply."),
                )
            })?;
        let chunk = read.get_value().dyn_into::<Uint8Array>().ok();
        Ok(chunk.map(|chunk| (chunk.to_vec(), (reader, abort, origin))))
    });
    let final_url = response.redirected().then(|| (FINAL_URL.to_owned(), response.url()));
    let headers = response.headers().entries().chain(final_url).collect();
    Ok(Some(Response { status: response.status(), headers, body: body.boxed_local() }))
}

/// Built with web-sys, because gloo-net's builder throws on a bad header.
fn prepare(request: &Request, mode: RequestMode) -> Result<(gloo_net::http::Request, AbortOnDrop), JsValue> {
    let (init, headers, abort) = (RequestInit::new(), web_sys::Headers::new()?, AbortOnDrop(AbortController::new()?));
    for (name, value) in &request.headers {
        // A browser sends each character as one byte, so this sends UTF-8, as the binary does.
        headers.append(name, &String::from_iter(value.bytes().map(char::from)))?;
    }
    init.set_method(&request.method);
    init.set_headers(&headers);
    init.set_mode(mode);
    init.set_credentials(RequestCredentials::Omit);
    init.set_cache(RequestCache::NoStore);
    init.set_redirect(if request.follow_redirects { RequestRedirect::Follow } else { RequestRedirect::Manual });
    init.set_signal(Some(&abort.0.signal()));
    if let Some(body) = &request.body {
        init.set_body(&Uint8Array::from(body.as_slice()));
    }
    Ok((web_sys::Request::new_with_str_and_init(&request.url, &init)?.into(), abort))
}
