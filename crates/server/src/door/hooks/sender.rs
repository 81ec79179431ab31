//! What senders say beside an event: which one it is, which delivery, or that it is only a test of the address.

use axum::http::HeaderMap;
use planwire_document::trigger::{Scheme, Webhook, path_in};
use planwire_value::compare::canonical;
use planwire_value::schema::{Schema, excerpt};
use planwire_value::text::{as_text, start_of};
use serde_json::{Value, json};

use crate::door::headers::text;

const STRIPE: &str = "stripe-signature";
const SLACK: &str = "x-slack-signature";

/// The answer to a sender that only tries the address out.
pub fn greeting(webhook: &Webhook, headers: &HeaderMap, body: &Value) -> Option<Value> {
    let may_be_slack = webhook.verify.as_ref().is_none_or(|verify| verify.scheme == Scheme::Slack);
    if may_be_slack && body["type"] == "url_verification" && body["challenge"].is_string() {
        return Some(json!({"challenge": body["challenge"]}));
    }
    let is_ping = text(headers, "x-github-event") == Some("ping") && webhook.event.as_deref() != Some("ping");
    is_ping.then(|| json!({"ignored": "The address works. A ping starts no run."}))
}

/// Why the webhook's `event` or `only` passes this delivery over.
pub fn reason_to_pass(webhook: &Webhook, headers: &HeaderMap, body: &Value) -> Option<String> {
    if let Some(wanted) = &webhook.event {
        let names = event_names(headers, body);
        if !names.iter().any(|name| name.eq_ignore_ascii_case(wanted)) {
            return Some(match names.first() {
                Some(name) => format!("The event is `{}`, and this webhook takes only `{wanted}`.", start_of(name, 60)),
                None => format!("The delivery names no event, and this webhook takes only `{wanted}`."),
            });
        }
    }
    // The wanted value is not told, since a caller who knew it could get past the filter.
    webhook.only.iter().flatten().find_map(|(path, wanted)| match find(body, path) {
        None if wanted.is_null() => None,
        None => Some(format!("The body has no `{path}`, which this webhook's `only` asks for.")),
        Some(found) if is_same(found, wanted) => None,
        Some(found) => Some(format!("`{path}` is {}, which this webhook's `only` passes over.", excerpt(found))),
    })
}

/// Gitea names an event twice: broadly, as in `issues`, and exactly, as in `issue_label`.
fn event_names<'a>(headers: &'a HeaderMap, body: &'a Value) -> Vec<&'a str> {
    let in_headers = ["x-github-event", "x-gitea-event", "x-gitea-event-type"].map(|name| text(headers, name));
    let in_body = [(STRIPE, &body["type"]), (SLACK, &body["event"]["type"])]
        .map(|(sender, name)| name.as_str().filter(|_| headers.contains_key(sender)));
    in_headers.into_iter().chain(in_body).flatten().collect()
}

fn find<'a>(body: &'a Value, path: &str) -> Option<&'a Value> {
    body.get(path).or_else(|| path_in(Schema::ANY, path).get(body))
}

/// A form has only text, so `"7"` there is the number 7.
fn is_same(found: &Value, wanted: &Value) -> bool {
    canonical(found) == canonical(wanted) || found.as_str() == Some(&as_text(wanted))
}

/// What a repeated delivery has in common with the first. An id in a signed body comes first, as it cannot be altered.
pub fn delivery_id<'a>(headers: &'a HeaderMap, body: &'a Value) -> Option<&'a str> {
    let in_body = [(STRIPE, "id"), (SLACK, "event_id")]
        .into_iter()
        .find_map(|(sender, key)| body[key].as_str().filter(|_| headers.contains_key(sender)));
    let names = ["idempotency-key", "x-github-delivery", "x-gitea-delivery"];
    in_body.or_else(|| names.into_iter().find_map(|name| text(headers, name)))
}
