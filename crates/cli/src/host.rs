//! The engine's way out to the world, over reqwest and tokio.

use std::{
    cell::OnceCell,
    error::Error,
    time::{Duration, SystemTime},
};

use futures::{FutureExt, StreamExt, future::LocalBoxFuture};
use planwire_connect::exchange::{Headers, HostError, HostErrorKind, Request, Response};
use planwire_connect::host::Host;
use reqwest::{Client, Method, header::LOCATION, redirect::Policy};
use url::Url;

#[derive(Default)]
pub struct NativeHost {
    /// Each is made when first needed, as that reads the certificates.
    following: OnceCell<Result<Client, HostError>>,
    direct: OnceCell<Result<Client, HostError>>,
    embedding_model: Option<String>,
}

impl NativeHost {
    pub fn embedding_with(embedding_model: Option<String>) -> Self {
        Self { embedding_model, ..Self::default() }
    }

    async fn exchange(&self, request: Request) -> Result<Response, HostError> {
        // reqwest sets the redirect policy per client.
        let (made, policy) = if request.follow_redirects {
            (&self.following, Policy::default())
        } else {
            (&self.direct, Policy::none())
        };
        let response = dispatch(&made.get_or_init(|| client(policy)).clone()?, request).await?;
        let origin = response.url().origin().ascii_serialization();
        Ok(Response {
            status: response.status().as_u16(),
            headers: headers_of(&response),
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

/// `client` must have the redirect policy that the request asks for.
pub async fn dispatch(client: &Client, request: Request) -> Result<reqwest::Response, HostError> {
    let url = Url::parse(&request.url).map_err(|error| invalid(&error.to_string()))?;
    let method = Method::from_bytes(request.method.as_bytes()).map_err(|error| invalid(&error.to_string()))?;
    let origin = url.origin().ascii_serialization();
    let mut builder = client.request(method, url);
    for (name, value) in request.headers {
        builder = builder.header(name, value.into_bytes());
    }
    if let Some(body) = request.body {
        builder = builder.body(body);
    }
    let response = builder.send().await.map_err(|error| explain(error, &origin))?;
    if !request.follow_redirects && response.status().is_redirection() && response.headers().contains_key(LOCATION) {
        let message = format!("{origin} redirected the request, which was not followed. Use the final address.");
        return Err(HostError::new(HostErrorKind::Redirected, message));
    }
    Ok(response)
}

pub fn headers_of(response: &reqwest::Response) -> Headers {
    let headers = response.headers().iter();
    headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())).collect()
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

    fn embedding_model(&self) -> Option<String> {
        self.embedding_model.clone()
    }
}

/// Completes at Ctrl-C. Where that cannot be listened for, it never does, and the signal ends the program.
pub async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

fn invalid(cause: &str) -> HostError {
    HostError::new(HostErrorKind::Invalid, format!("The request could not be formed: {cause}."))
}

fn explain(error: reqwest::Error, origin: &str) -> HostError {
    let (is_builder, is_connect, is_redirect) = (error.is_builder(), error.is_connect(), error.is_redirect());
    let cause = root_cause(error);
    if is_builder {
        invalid(&cause)
    } else if is_connect {
        let message =
            format!("Could not connect to {origin}: {cause}. Check the address, and that the server is running.");
        HostError::new(HostErrorKind::Unreachable, message)
    } else if is_redirect {
        HostError::new(HostErrorKind::Redirected, format!("A redirect from {origin} could not be followed: {cause}."))
    } else {
        HostError::new(HostErrorKind::Interrupted, format!("The connection to {origin} broke: {cause}."))
    }
}

/// Without the URL, which may hold a secret.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
