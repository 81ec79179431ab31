//! Why a `fetch` failed. The browser gives the same `TypeError` for every cause, so this asks around.

use std::time::Duration;

use futures::future::join;
use js_sys::{Object, Reflect};
use leptos::prelude::window;
use planwire_connect::exchange::{HostError, HostErrorKind};
use planwire_connect::host::within;
use planwire_connect::relay;
use url::{Host, Url};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{PermissionState, PermissionStatus, RequestMode};

use super::{BrowserHost, page_url, plain_get, prepare};

const PROBE_PATIENCE: Duration = Duration::from_secs(3);

/// From the most private to the least. A page needs permission to reach one more private than its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Network {
    Loopback,
    Local,
    Public,
}

pub(super) async fn failed_fetch(url: &Url) -> HostError {
    let origin = url.origin().ascii_serialization();
    let page = page_url().unwrap_or_else(|| url.clone());
    let page_origin = page.origin().ascii_serialization();
    // `Cross-Origin-Resource-Policy`, which Helmet sends, blocks only the probe that does not ask for CORS.
    let (is_seen, allows_page) = join(answers(&origin, RequestMode::NoCors), answers(&origin, RequestMode::Cors)).await;
    if is_seen || allows_page {
        return refused_by_live_server(&origin, &page_origin, allows_page);
    }

    let target = network(url);
    let is_more_private = target < network(&page);
    let is_insecure = page.scheme() == "https" && url.scheme() == "http";
    let permission = if target == Network::Public { None } else { permission_for(target).await };
    // The page's own network is only guessed from its name, so a denial counts even where none seemed to be needed.
    let permission = permission.filter(|state| is_more_private || *state == PermissionState::Denied);
    if permission == Some(PermissionState::Denied) {
        let remedy = if window().is_secure_context() {
            "Allow local network access in this site's settings, beside the address bar"
        } else {
            "A page on plain http cannot be given it: open Planwire over https or on localhost"
        };
        let message =
            format!("This page lacks the local network permission that it needs to reach {origin}. {remedy}.");
        return HostError::new(HostErrorKind::Blocked, message);
    }
    // A browser that knows the permission exempts private addresses from the rule on mixed content.
    if is_insecure && target != Network::Loopback && permission.is_none() {
        let message = format!(
            "The browser blocks {origin} as mixed content: a page on https may not call plain http. Use an https \
             address, or open Planwire on localhost."
        );
        return HostError::new(HostErrorKind::Blocked, message);
    }
    let other_cause = match permission {
        Some(PermissionState::Prompt) => " If the browser asks about the local network, allow it.",
        None if is_insecure => " Safari also keeps a page on https from calling http://localhost.",
        _ => "",
    };
    let mut message =
        format!("Nothing answers at {origin}. Check that the server is running and the address is right.{other_cause}");
    if origin != page_origin {
        message += &format!(
            " If it is running, it hides from pages, as Helmet makes a server do: have it allow the origin \
             {page_origin}, or run `{}`.",
            relay::command(&origin)
        );
    }
    // The server is down now, but it may have gone down after it took the request.
    HostError { may_have_arrived: true, ..HostError::new(HostErrorKind::Unreachable, message) }
}

fn refused_by_live_server(origin: &str, page_origin: &str, allows_page: bool) -> HostError {
    let by_relay = format!("run `{}` and use the page that it serves", relay::command(origin));
    if origin == page_origin {
        let message = format!("{origin} is up, but dropped the connection or redirected it to another site.");
        HostError::new(HostErrorKind::Interrupted, message)
    } else if allows_page {
        let message = format!(
            "{origin} is up, but this request got no readable answer. Either the connection broke, or the server's \
             CORS rules do not cover this path, method or header. If it is CORS, {by_relay}."
        );
        HostError::new(HostErrorKind::Interrupted, message)
    } else {
        let message = format!(
            "{origin} is up, but does not let this page read its answers (CORS). Have it allow the origin {page_origin}, \
             or {by_relay}."
        );
        HostError::new(HostErrorKind::Cors, message)
    }
}

/// Asks for the server's root, with no headers, so that nothing is repeated and no secret is sent.
async fn answers(origin: &str, mode: RequestMode) -> bool {
    let Ok((probe, _abort)) = prepare(&plain_get(format!("{origin}/"), true), mode) else { return false };
    matches!(within(&BrowserHost, PROBE_PATIENCE, probe.send()).await, Some(Ok(_)))
}

/// `None` in a browser that has no such permission.
async fn permission_for(network: Network) -> Option<PermissionState> {
    let name = if network == Network::Loopback { "loopback-network" } else { "local-network" };
    let descriptor = Object::new();
    Reflect::set(&descriptor, &"name".into(), &name.into()).ok()?;
    let query = window().navigator().permissions().ok()?.query(&descriptor).ok()?;
    Some(JsFuture::from(query).await.ok()?.unchecked_into::<PermissionStatus>().state())
}

fn network(url: &Url) -> Network {
    match url.host() {
        Some(Host::Domain(name)) if name == "localhost" || name.ends_with(".localhost") => Network::Loopback,
        Some(Host::Ipv4(address)) if address.is_loopback() => Network::Loopback,
        Some(Host::Ipv6(address)) if address.is_loopback() => Network::Loopback,
        Some(Host::Domain(name)) if name.ends_with(".local") => Network::Local,
        Some(Host::Ipv4(address)) if address.is_private() || address.is_link_local() => Network::Local,
        Some(Host::Ipv6(address)) if address.is_unique_local() || address.is_unicast_link_local() => Network::Local,
        _ => Network::Public,
    }
}
