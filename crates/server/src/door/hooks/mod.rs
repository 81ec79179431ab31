//! `POST /hooks/PATH`.

mod proof;
mod sender;

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use planwire_api::Heard;
use planwire_document::Document;
use planwire_document::trigger::{Reply, Trigger, Webhook};
use serde_json::{Value, json};

use super::refusal::{Cause, Refusal};
use super::{Door, address::Address, bodies::Incoming, listening::Listener, payload::Payload};
use crate::intake::{Accepted, Ending};

/// What a delivery turns out to be.
enum Sent {
    Event(Value),
    /// A test of the address, with its answer.
    Greeting(Value),
    /// With the reason.
    PassedOver(String),
}

/// What has become of a delivery that was not refused.
enum Taken<'a> {
    Run(&'a Address<'a>, Accepted),
    Answered(Value),
}

pub async fn answer(State(door): State<Arc<Door>>, Path(path): Path<String>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let (route, body) = (format!("/hooks/{}", path.trim_end_matches('/')), Incoming::from(body));
    let (address, listeners) = (Address::find(&door.hub, &route), door.listeners.on(&door.hub, &route).await);
    if address.is_none() && listeners.is_empty() {
        return no_webhook().into_response();
    }
    if head.method != Method::POST {
        return Cause::Method("POST").saying("This is a webhook. It takes only POST.").into_response();
    }
    let taken = take(&door, &route, address.as_ref(), &listeners, &head.headers, body).await;
    let mut response = match taken {
        Ok(Taken::Run(address, accepted)) => reply(address, accepted).await,
        Ok(Taken::Answered(answer)) => Json(answer).into_response(),
        Err(refusal) => {
            address.iter().for_each(|address| address.note_refusal(&refusal));
            refusal.into_response()
        }
    };
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn no_webhook() -> Refusal {
    Cause::NoAddress.saying("No published workflow has a webhook at this address.")
}

/// Listeners read the body each by their own settings. The sender hears from the published workflow, if there is one.
async fn take<'a>(
    door: &Door,
    route: &str,
    address: Option<&'a Address<'a>>,
    listeners: &[Arc<Listener>],
    headers: &HeaderMap,
    body: Incoming,
) -> Result<Taken<'a>, Refusal> {
    let received = door.room.receive(body).await.inspect_err(|refusal| {
        listeners.iter().for_each(|listener| listener.tell(Heard::Refused { reason: refusal.message.clone() }));
    })?;
    let mut of_listener = Err(no_webhook());
    for listener in listeners {
        if let Trigger::Webhook(webhook) = &listener.trigger {
            of_listener = overhear(listener, webhook, headers, &received.bytes).await;
        }
    }
    let Some((address, Trigger::Webhook(webhook))) = address.map(|address| (address, address.trigger())) else {
        return of_listener.map(Taken::Answered);
    };
    let edition = address.edition();
    if let Some(verify) = &webhook.verify {
        let secret = edition.secrets.hooks.get(&verify.secret).filter(|secret| !secret.is_empty());
        let unset = || Cause::Unavailable.saying("This webhook's secret is not set. Publish it again with one.");
        if let Err(unproven) = proof::check(verify.scheme, secret.ok_or_else(unset)?, headers, &received.bytes) {
            door.wrong_proofs.spend(route)?;
            return Err(Cause::Unproven.saying(unproven.to_string()));
        }
    }
    door.requests.spend(route)?;
    let answer = match read(webhook, &edition.document, headers, &received.bytes).await? {
        Sent::Event(input) => {
            let id = sender::delivery_id(headers, &input).map(str::to_owned);
            return address.start(input, id.as_deref()).await.map(|accepted| Taken::Run(address, accepted));
        }
        Sent::Greeting(answer) => answer,
        Sent::PassedOver(reason) => json!({"ignored": reason}),
    };
    address.count("passed_over");
    Ok(Taken::Answered(answer))
}

async fn read(webhook: &Webhook, document: &Document, headers: &HeaderMap, bytes: &Bytes) -> Result<Sent, Refusal> {
    let input = Payload::new(headers, bytes)?.input(document.schema(document.input_schema())).await?;
    Ok(match (sender::greeting(webhook, headers, &input), sender::reason_to_pass(webhook, headers, &input)) {
        (Some(answer), _) => Sent::Greeting(answer),
        (None, Some(reason)) => Sent::PassedOver(reason),
        (None, None) => Sent::Event(input),
    })
}

/// A greeting leaves the listener waiting, since the real event is yet to come.
async fn overhear(
    listener: &Listener,
    webhook: &Webhook,
    headers: &HeaderMap,
    bytes: &Bytes,
) -> Result<Value, Refusal> {
    let sent = async {
        if let (Some(verify), Some(secret)) = (&webhook.verify, &listener.secret) {
            proof::check(verify.scheme, secret, headers, bytes)
                .map_err(|why| Cause::Unproven.saying(why.to_string()))?;
        }
        read(webhook, &listener.document, headers, bytes).await
    };
    let (heard, answer) = match sent.await {
        Ok(Sent::Greeting(answer)) => return Ok(answer),
        Ok(Sent::Event(input)) => {
            (Heard::Event { input }, Ok(json!({"heard": "The editor has this event. No run was started."})))
        }
        Ok(Sent::PassedOver(reason)) => (Heard::Refused { reason: reason.clone() }, Ok(json!({"ignored": reason}))),
        Err(refusal) => (Heard::Refused { reason: refusal.message.clone() }, Err(refusal)),
    };
    listener.tell(heard);
    answer
}

async fn reply(address: &Address<'_>, Accepted { run, is_repeat }: Accepted) -> Response {
    let wants_result = matches!(address.trigger(), Trigger::Webhook(Webhook { reply: Some(Reply::Result), .. }));
    let mut response = match if wants_result { address.ending(run).await } else { Ending::Waits } {
        Ending::Succeeded(result) => Json(result).into_response(),
        // The cause may quote another service's reply, or name a host of the owner's network.
        Ending::Failed => {
            let problem = json!({"error": "The run failed. The workflow's owner can see why.", "run": run.to_string()});
            (StatusCode::INTERNAL_SERVER_ERROR, Json(problem)).into_response()
        }
        Ending::Waits | Ending::Gone => (StatusCode::ACCEPTED, Json(json!({"run": run.to_string()}))).into_response(),
    };
    response.headers_mut().insert("planwire-run", run.into());
    if is_repeat {
        response.headers_mut().insert("idempotent-replayed", HeaderValue::from_static("true"));
    }
    response
}
