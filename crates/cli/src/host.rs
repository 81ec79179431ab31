//! The engine's way out to the world, over reqwest and tokio.

use std::{
    cell::OnceCell,
    error::Error,
    time::{Duration, SystemTime},
};

use futures::{FutureExt, StreamExt, future::LocalBoxFuture};
use planwire_connect::connection::Vault;
use planwire_connect::exchange::{Headers, HostError, HostErrorKind, Request, Response};
use planwire_connect::host::Host;
use planwire_connect::mail::Mailer;
use planwire_connect::redirect::{FINAL_URL, is_safe};
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, LOCATION};
use reqwest::{Client, Method, redirect::Policy};
use url::Url;

use crate::{mail::SmtpMailer, vault::Keeping};

/// How long the calls in flight get to end in, once a server or a worker has been [`interrupted`].
pub const GRACE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct NativeHost {
    /// Each is made when first needed, as that reads the certificates.
    following: OnceCell<Result<Client, HostError>>,
    direct: OnceCell<Result<Client, HostError>>,
    embedding_model: Option<String>,
    vault: Option<Keeping>,
    mailer: SmtpMailer,
}

impl NativeHost {
    pub fn embedding_with(embedding_model: Option<String>) -> Self {
        Self { embedding_model, ..Self::default() }
    }

    pub fn keeping(vault: Option<Keeping>) -> Self {
        Self { mailer: SmtpMailer(vault.clone()), vault, ..Self::default() }
    }

    async fn exchange(&self, request: Request) -> Result<Response, HostError> {
        // reqwest sets the redirect policy per client.
        let (made, policy) = if is_left_to_follow(&request) {
            (&self.following, Policy::default())
        } else {
            (&self.direct, Policy::none())
        };
        let (headers, response) = dispatch(&made.get_or_init(|| client(policy)).clone()?, request).await?;
        let origin = response.url().origin().ascii_serialization();
        Ok(Response {
            status: response.status().as_u16(),
            headers,
            body: response
                .bytes_stream()
                .map(move |chunk| chunk.map(Vec::from).map_err(|error| explain(error, &origin)))
                .boxed_local(),
        })
    }
}

pub fn client(policy: Policy) -> Result<Client, HostError> {
    // It fails only if the provider is already installed.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no more than a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = concat!("planwire/", env!("CARGO_PKG_VERSION"));
    Client::builder().user_agent(agent).referer(false).redirect(policy).build().map_err(|error| {
        HostError::new(HostErrorKind::Invalid, format!("HTTP could not be set up: {}.", root_cause(error)))
    })
}

/// Whether the client is to follow the request's redirects. It would turn a POST into a GET without a word.
pub fn is_left_to_follow(request: &Request) -> bool {
    request.follow_redirects && is_safe(&request.method)
}

/// The response, with its headers as the engine takes them. `client` follows redirects only if [`is_left_to_follow`].
pub async fn dispatch(client: &Client, request: Request) -> Result<(Headers, reqwest::Response), HostError> {
    let mut url = Url::parse(&request.url).map_err(|error| invalid(&error.to_string()))?;
    url.set_fragment(None);
    let method = Method::from_bytes(request.method.as_bytes()).map_err(|error| invalid(&error.to_string()))?;
    let origin = url.origin().ascii_serialization();
    // As a browser does. Without the length, some servers answer 411.
    let states_empty_body =
        request.body.as_ref().map_or(matches!(method, Method::POST | Method::PUT | Method::PATCH), Vec::is_empty);
    let mut builder = client.request(method, url.clone());
    for (name, value) in request.headers.into_iter().filter(|(name, _)| !name.eq_ignore_ascii_case("content-length")) {
        builder = builder.header(name, value.into_bytes());
    }
    if states_empty_body {
        builder = builder.header(CONTENT_LENGTH, 0);
    }
    if let Some(body) = request.body {
        builder = builder.body(body);
    }
    let response = builder.send().await.map_err(|error| explain(error, &origin))?;
    let is_redirect = response.status().is_redirection() && response.headers().contains_key(LOCATION);
    if is_redirect && !request.follow_redirects && is_safe(&request.method) {
        let message = format!("{origin} redirected the request, which was not followed. Use the final address.");
        return Err(HostError::new(HostErrorKind::Redirected, message));
    }
    // The client takes this header away where it has decoded the body. Any word that names no packing means nothing.
    let coding = response.headers().get(CONTENT_ENCODING).and_then(|coding| coding.to_str().ok()).unwrap_or_default();
    let is_packing = |word: &str| ["gzip", "x-gzip", "deflate", "br", "zstd"].contains(&word.trim());
    if coding.to_lowercase().split(',').any(is_packing)
        && request.method != "HEAD"
        && response.content_length() != Some(0)
    {
        let message = format!(
            "The reply from {origin} has the `Content-Encoding` “{coding}”, which is not read. Have the tool send the \
             header `Accept-Encoding: identity`."
        );
        return Err(HostError { may_have_arrived: true, ..HostError::new(HostErrorKind::Invalid, message) });
    }
    let headers = response.headers().iter();
    let headers = headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let is_moved = is_safe(&request.method) && *response.url() != url;
    Ok((headers.chain(is_moved.then(|| (FINAL_URL.to_owned(), response.url().to_string()))).collect(), response))
}

impl Host for NativeHost {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        self.exchange(request).boxed_local()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        tokio::time::sleep(duration).boxed_local()
    }

    fn now_ms(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
    }

    fn keeps_real_time(&self) -> bool {
        true
    }

    fn time_zone(&self) -> Option<String> {
        machine_zone()
    }

    fn embedding_model(&self) -> Option<String> {
        self.embedding_model.clone()
    }

    fn vault(&self) -> Option<&dyn Vault> {
        self.vault.as_ref().map(Keeping::vault)
    }

    fn mailer(&self) -> Option<&dyn Mailer> {
        Some(&self.mailer)
    }
}

/// The zone that `TZ` names, or else the system's.
pub fn machine_zone() -> Option<String> {
    let named = std::env::var("TZ").ok().map(|zone| zone.trim_start_matches(':').to_owned());
    let is_known = |zone: &String| planwire_schedule::Timetable::new("@daily", Some(zone)).is_ok();
    named
        .filter(is_known)
        .or_else(|| iana_time_zone::get_timezone().ok().filter(is_known))
        .map(|zone| zone.replace("Etc/UTC", "UTC"))
}

/// Completes at Ctrl-C, or at the SIGTERM by which a service manager stops a program. A signal that cannot be listened
/// for ends the program.
pub async fn interrupted() {
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(not(unix))]
    let terminated = async { None::<()> };
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminated => {}
        else => std::future::pending().await,
    }
}

fn invalid(cause: &str) -> HostError {
    HostError::new(HostErrorKind::Invalid, format!("The request could not be formed: {cause}."))
}

fn explain(error: reqwest::Error, origin: &str) -> HostError {
    let (is_builder, is_connect, is_redirect) = (error.is_builder(), error.is_connect(), error.is_redirect());
    let is_undecodable = error.is_decode() && !causes(&error).skip(1).any(|cause| cause.is::<reqwest::Error>());
    let cause = root_cause(error);
    if is_builder {
        invalid(&cause)
    } else if is_connect {
        let message =
            format!("Could not connect to {origin}: {cause}. Check the address, and that the server is running.");
        HostError::new(HostErrorKind::Unreachable, message)
    } else if is_redirect {
        HostError::new(HostErrorKind::Redirected, format!("A redirect from {origin} could not be followed: {cause}."))
    } else if is_undecodable {
        let message = format!(
            "The reply from {origin} is cut short, or is not in the `Content-Encoding` that it names: {cause}."
        );
        HostError::new(HostErrorKind::Interrupted, message)
    } else {
        HostError::new(HostErrorKind::Interrupted, format!("The connection to {origin} broke: {cause}."))
    }
}

/// Without the URL, which may hold a secret.
fn root_cause(error: reqwest::Error) -> String {
    causes(&error.without_url()).last().map(ToString::to_string).unwrap_or_default()
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &dyn Error), |&error| error.source())
}
