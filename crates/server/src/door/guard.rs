//! Keeps strangers, and the pages of other sites in the owner's browser, from the owner's routes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use url::{Host, Url};

use super::bodies::Incoming;
use super::headers::{bearer, is_secret, text};
use super::rates::Allowance;
use super::refusal::{Cause, Refusal};

/// A proxy adds one of these, so the request may be anyone's although it comes from this computer.
const PROXY_MARKS: [&str; 4] = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

pub struct Guard {
    /// A server with no data has no owner.
    token: Option<String>,
    public_url: Option<Url>,
    /// Whether other computers may reach the server.
    is_exposed: bool,
    wrong_tokens: Allowance,
}

impl Guard {
    /// `public_url` is the one that the command line names, if it does.
    pub fn new(token: Option<&str>, public_url: Option<Url>, listens_on_loopback: bool) -> Arc<Self> {
        let is_exposed = public_url.is_some() || !listens_on_loopback;
        Arc::new(Self {
            token: token.map(str::to_owned),
            public_url,
            is_exposed,
            wrong_tokens: Allowance::of_wrong_proofs(),
        })
    }

    /// `routes`, for the owner alone.
    pub(crate) fn before(self: &Arc<Self>, routes: Router) -> Router {
        routes.route_layer(from_fn_with_state(self.clone(), owner_only))
    }

    /// For what the server does in its own page's name, such as relaying. As long as only this computer can reach it,
    /// the page needs no token. The error says why the request is refused.
    pub fn admit_page(&self, request: &Request) -> Result<(), String> {
        let headers = request.headers();
        let is_local = !self.is_exposed && !PROXY_MARKS.iter().any(|mark| headers.contains_key(*mark));
        // A browser names the page in all but a GET.
        let is_from_page = headers.contains_key("origin") || request.method().is_safe();
        let admitted = self
            .check_site(headers)
            .and_then(|()| if is_local && is_from_page { Ok(()) } else { self.check_token(headers) });
        admitted.map_err(|refusal| refusal.message)
    }

    /// `Host` gives away a site whose name was pointed at this computer, and the other two any other page.
    fn check_site(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let host = text(headers, "host").unwrap_or_default();
        if !Url::parse(&format!("http://{host}")).is_ok_and(|url| url.host().is_some_and(|host| self.is_own(&host))) {
            return Err(
                Cause::Foreign.saying("The server is not known by this host name. Name its address with --public-url.")
            );
        }
        let is_own_page = |page: &str| {
            matches!(page.split_once("://"), Some(("http" | "https", authority)) if authority.eq_ignore_ascii_case(host))
                || self.public_url.as_ref().is_some_and(|public| public.origin().ascii_serialization() == page)
        };
        let is_own = (!headers.contains_key("origin") || text(headers, "origin").is_some_and(is_own_page))
            && text(headers, "sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none"));
        is_own
            .then_some(())
            .ok_or_else(|| Cause::Foreign.saying("This answers only Planwire's own page, and no other site's."))
    }

    /// No other site can have its name stand for an address, or for `localhost`.
    fn is_own(&self, host: &Host<&str>) -> bool {
        let Host::Domain(name) = *host else { return true };
        name == "localhost"
            || name.ends_with(".localhost")
            || self.public_url.as_ref().and_then(Url::host_str) == Some(name)
    }

    /// The right token always passes, since the owner could otherwise be locked out by anyone.
    fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let message = match (bearer(headers), &self.token) {
            (Some(given), Some(token)) if is_secret(given, token) => return Ok(()),
            (_, None) => "This answers only Planwire's own page, on the computer that serves it.",
            (None, _) => {
                "This needs the owner's token. Open the link that the server printed, or send `Authorization: Bearer TOKEN`."
            }
            (Some(_), _) => {
                self.wrong_tokens.spend("owner")?;
                "This is not the owner's token. The server prints it in a link when it starts."
            }
        };
        Err(Cause::Unproven.saying(message))
    }
}

async fn owner_only(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.check_site(request.headers()).and_then(|()| guard.check_token(request.headers())) {
        Ok(()) => next.run(request).await,
        Err(refusal) => {
            drop(Incoming::from(request.into_body()));
            refusal.into_response()
        }
    }
}
