//! Redirects. A host follows those of a GET or HEAD. Any other request may change something, and then what has become
//! of it depends on which redirect it got, so that is decided here.

use std::cell::RefCell;

use url::Url;

use crate::call::Stage;
use crate::exchange::{Headers, HostError, HostErrorKind, Request, Response};
use crate::host::Host;

/// Under this name, which no server can send, a host that has followed a redirect gives the address where it ended.
pub const FINAL_URL: &str = ":url";

const MOST_IN_A_ROW: usize = 10;

pub struct Arrival {
    pub response: Response,
    /// Where the response came from, if that is not where the request went.
    pub moved_to: Option<Url>,
    /// A browser has followed a redirect of more than a GET, and does not tell which kind it was.
    pub is_blind: bool,
}

pub fn is_safe(method: &str) -> bool {
    matches!(method, "GET" | "HEAD")
}

/// The response at the end of any redirects. `stage` is kept up to date, as the caller may give up part-way.
pub async fn follow(host: &dyn Host, mut request: Request, stage: &RefCell<Stage>) -> Result<Arrival, HostError> {
    let (first, mut may_have_acted) = (Url::parse(&request.url).ok(), false);
    for hops in 0..=MOST_IN_A_ROW {
        let mut response = host.send(request.clone()).await.map_err(|error| in_doubt_if(may_have_acted, error))?;
        let followed_to = take_final_url(&mut response);
        let is_blind = followed_to.is_some() && !is_safe(&request.method);
        let location = response.header("location").filter(|_| matches!(response.status, 301..=303 | 307 | 308));
        let from = Url::parse(&request.url).ok();
        let (Some(location), Some(from)) = (location.filter(|_| !is_blind), &from) else {
            if matches!(response.status, 300..=302 | 304..=399) && !is_safe(&request.method) {
                let why = format!(
                    "The server answered {}, which is no success and gives no address to go to.",
                    response.status
                );
                return Err(stopped(why, may_have_acted || is_blind || response.status == 302));
            }
            if may_have_acted && response.status >= 400 {
                let message = format!("The server answered 302, and then {} at the new address.", response.status);
                return Err(HostError::new(HostErrorKind::Redirected, message));
            }
            let moved_to = followed_to.or(from.filter(|_| hops > 0));
            if let Some((first, moved_to)) = first.zip(moved_to.as_ref()) {
                anchor_links(&mut response.headers, &first, moved_to);
            }
            return Ok(Arrival { response, moved_to, is_blind });
        };
        let status = response.status;
        if status == 303 && !is_safe(&request.method) {
            stage.replace(Stage::Accepted(response.headers.clone()));
        }
        // Many servers answer 302 where they mean 303.
        may_have_acted |= status == 302 && !is_safe(&request.method);
        request = next_request(request, status, from, location).map_err(|why| stopped(why, may_have_acted))?;
    }
    Err(stopped(format!("The request was redirected more than {MOST_IN_A_ROW} times in a row."), may_have_acted))
}

/// For a caller that knows by a reply's content whether its request arrived whole.
pub async fn send(host: &dyn Host, request: Request) -> Result<Response, HostError> {
    let stage = RefCell::new(Stage::Out);
    let arrived = follow(host, request, &stage).await;
    arrived.map(|arrival| arrival.response).map_err(|error| in_doubt_if(stage.into_inner() != Stage::Out, error))
}

/// The response, and all of its body.
pub async fn transfer(host: &dyn Host, request: Request) -> Result<(Response, Vec<u8>), HostError> {
    let mut response = send(host, request).await?;
    let bytes = response.bytes().await?;
    Ok((response, bytes))
}

/// The request that a redirect asks for, as a browser would make it, or why there is none.
fn next_request(mut request: Request, status: u16, from: &Url, location: &str) -> Result<Request, String> {
    let to = from.join(location).ok().filter(|to| matches!(to.scheme(), "http" | "https"));
    let to = to.ok_or_else(|| format!("The server answered {status}, with a `Location` that is no web address."))?;
    let moved = format!("The server answered {status}, a redirect to {}", without_query(&to));
    if !request.follow_redirects {
        return Err(format!("{moved}, which a request that carries a secret does not follow. Use the final address."));
    }
    if matches!(status, 301 | 302) && request.method == "POST" {
        return Err(format!("{moved}, which would turn this POST into a GET without its body. Use the final address."));
    }
    if status == 303 && !is_safe(&request.method) {
        (request.method, request.body) = ("GET".to_owned(), None);
        request.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("content-"));
    }
    if to.origin() != from.origin() {
        let is_credential = |name: &str| ["authorization", "cookie"].iter().any(|it| name.eq_ignore_ascii_case(it));
        request.headers.retain(|(name, _)| !is_credential(name));
    }
    Ok(Request { url: to.into(), ..request })
}

/// For a message, as a query may hold a key.
pub(crate) fn without_query(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn stopped(why: String, may_have_arrived: bool) -> HostError {
    HostError { may_have_arrived, ..HostError::new(HostErrorKind::Redirected, why) }
}

fn in_doubt_if(may_have_acted: bool, error: HostError) -> HostError {
    HostError { may_have_arrived: error.may_have_arrived || may_have_acted, ..error }
}

fn take_final_url(response: &mut Response) -> Option<Url> {
    let at = response.headers.iter().position(|(name, _)| name == FINAL_URL)?;
    Url::parse(&response.headers.remove(at).1).ok()
}

/// A relative `Link` starts from the address that sent it, which whoever reads the header will not know.
fn anchor_links(headers: &mut Headers, first: &Url, sender: &Url) {
    let anchored = |link: &str| match link.split_once('>') {
        Some((address, rest)) if let Ok(whole) = sender.join(address.trim()) => format!("<{whole}>{rest}"),
        _ => format!("<{link}"),
    };
    for (_, value) in headers.iter_mut().filter(|(name, _)| name == "link" && first.origin() == sender.origin()) {
        let mut parts = value.split('<');
        *value = parts.next().map(str::to_owned).into_iter().chain(parts.map(anchored)).collect();
    }
}
