//! `/forms/PATH`: a plain HTML form, made from the input schema.

mod control;
mod line;
mod markup;
mod page;
mod reading;
mod receipt;

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use planwire_api::Heard;
use planwire_document::Document;
use planwire_document::trigger::{Form, Reply, Trigger};
use planwire_value::schema::Schema;
use serde_json::Value;

use self::control::Control;
use self::markup::{GROW, ONCE};
use self::page::{bad_news, good_news, page, shown};
use super::payload::{Payload, fields::Node};
use super::refusal::{Cause, Refusal};
use super::{Door, address::Address, bodies::Incoming, headers, listening::Listener};
use crate::{intake::Ending, key::random_id, store::RunId};

/// The query of the page that thanks the sender.
const SENT: &str = "sent";

/// The form that an address shows.
struct Shown<'a> {
    form: &'a Form,
    name: Option<&'a str>,
    document: &'a Document,
    /// `None` for one that is only listened to.
    address: Option<&'a Address<'a>>,
}

/// What a sent form has led to.
enum Taken<'a> {
    Run { address: &'a Address<'a>, run: RunId, is_from_page: bool },
    Answered(Response),
}

pub async fn answer(State(door): State<Arc<Door>>, Path(path): Path<String>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let (route, body) = (format!("/forms/{}", path.trim_end_matches('/')), Incoming::from(body));
    let (address, listeners) = (Address::find(&door.hub, &route), door.listeners.on(&door.hub, &route).await);
    let Some(shown) = Shown::of(address.as_ref(), &listeners) else {
        let absence =
            html! { p { "There is no form at this address. Check the link, or ask whoever gave it to you." } };
        return Cause::NoAddress.answer(page("Form not found", absence));
    };
    match head.method {
        Method::GET | Method::HEAD => shown.get(&door, head.uri.query().unwrap_or_default()).await,
        Method::POST => match shown.take(&door, &route, &listeners, &head.headers, body).await {
            // A reload then sends nothing again.
            Ok(Taken::Run { address, run, is_from_page: true }) => {
                let receipt = || receipt::query(&door.hub.key, &address.edition().workflow, run);
                let query = if shown.has_result() { receipt() } else { SENT.to_owned() };
                Redirect::to(&format!("?{query}")).into_response()
            }
            Ok(Taken::Run { address, run, .. }) if shown.has_result() => shown.result(address.ending(run).await, run),
            Ok(Taken::Run { .. }) => shown.thanks(html! {}),
            Ok(Taken::Answered(response)) => response,
            Err(refusal) => shown.refuse(&refusal, html! { p { "Nothing was sent. Go back to find what you typed." } }),
        },
        _ => Cause::Method("GET, HEAD, POST").saying("This is a form. It takes only GET and POST.").into_response(),
    }
}

impl<'a> Shown<'a> {
    /// Visitors of a live form are never shown a draft of it.
    fn of(address: Option<&'a Address<'a>>, listeners: &'a [Arc<Listener>]) -> Option<Self> {
        let address = address.filter(|address| !address.is_paused() || listeners.is_empty());
        let (trigger, name, document) = match address {
            Some(address) => (address.trigger(), Some(address.edition().name.as_str()), &address.edition().document),
            None => listeners.first().map(|draft| (&draft.trigger, draft.document.name(), &draft.document))?,
        };
        let Trigger::Form(form) = trigger else { return None };
        Some(Self { form, name, document, address })
    }

    fn schema(&self) -> Schema<'a> {
        self.document.schema(self.document.input_schema())
    }

    fn page(&self, content: Markup) -> Response {
        page(self.form.title.as_deref().or(self.name).unwrap_or("Form"), content)
    }

    fn controls(&self, root: &Control<'_>, once: Option<&str>, growing: Option<&str>) -> Markup {
        let once = once.map_or_else(|| random_id().unwrap_or_default(), str::to_owned);
        html! {
            @if let Some(about) = self.schema().description().filter(|_| root.name.is_empty()) { p.about dir="auto" { (about) } }
            @if self.address.is_none() { p.notice { "This is a test. What you send goes to the editor, and starts nothing." } }
            (markup::form(root, &once, growing))
        }
    }

    fn has_result(&self) -> bool {
        self.form.reply == Some(Reply::Result)
    }

    async fn get(&self, door: &Door, query: &str) -> Response {
        if let Some(address) = self.address.filter(|_| self.has_result())
            && let Some(run) = receipt::run_in(query, &door.hub.key, &address.edition().workflow)
        {
            return self.result(address.ending(run).await, run);
        }
        if query == SENT { self.thanks(html! {}) } else { self.fresh() }
    }

    fn fresh(&self) -> Response {
        if self.address.is_some_and(Address::is_paused) {
            return Cause::Paused
                .answer(self.page(html! { p.notice { "This form is closed for now. Please come back later." } }));
        }
        self.page(self.controls(&Control::fresh(self.schema()), None, None))
    }

    /// An error is a refusal that comes before the fields are known.
    async fn take(
        &self,
        door: &Door,
        route: &str,
        listeners: &[Arc<Listener>],
        headers: &HeaderMap,
        body: Incoming,
    ) -> Result<Taken<'a>, Refusal> {
        let received = door.room.receive(body).await?;
        let sent = Node::of(Payload::new(headers, &received.bytes)?.parts().await?, self.schema())?;
        let own = |name: &str| sent.children.get(name)?.texts().next().filter(|text| !text.is_empty());
        let (once, growing) = (own(ONCE), own(GROW));
        let mut root = Control::sent(self.schema(), &sent, growing);
        if growing.is_some() {
            return Ok(Taken::Answered(self.page(self.controls(&root, once, growing))));
        }
        let Some(input) = reading::input(&mut root, self.document) else {
            // A visitor's slip is no trouble of the trigger's.
            self.address.iter().for_each(|address| address.count(Cause::Misfit.name()));
            return Ok(Taken::Answered(Cause::Misfit.answer(self.page(self.controls(&root, once, None)))));
        };
        listeners.iter().for_each(|listener| listener.tell(Heard::Event { input: input.clone() }));
        let Some(address) = self.address else {
            return Ok(Taken::Answered(self.page(good_news("The editor has it", "You can close this page."))));
        };
        // Whoever goes back and changes an answer means to send that too.
        let id = once
            .map(|once| format!("{once} {input}"))
            .or_else(|| headers::text(headers, "idempotency-key").map(Into::into));
        let started = async {
            door.requests.spend(route)?;
            address.start(input, id.as_deref()).await
        };
        Ok(match started.await {
            Ok(accepted) => Taken::Run { address, run: accepted.run, is_from_page: once.is_some() },
            Err(refusal) => Taken::Answered(self.refuse(&refusal, self.controls(&root, once, None))),
        })
    }

    fn refuse(&self, refusal: &Refusal, rest: Markup) -> Response {
        self.address.iter().for_each(|address| address.note_refusal(refusal));
        let news = match refusal.cause {
            Cause::Paused => "This form is closed for now, so nothing was sent. Please try again later.",
            Cause::Full | Cause::TooOften(_) | Cause::Unavailable => {
                "This could not be taken just now. Please send it again shortly."
            }
            _ => &refusal.message,
        };
        refusal.cause.answer(self.page(html! { (bad_news(news)) (rest) }))
    }

    fn thanks(&self, result: Markup) -> Response {
        self.page(
            html! { (good_news("Thank you", "It has been received.")) (result) p { a href="?" { "Send another" } } },
        )
    }

    fn result(&self, ending: Ending, run: RunId) -> Response {
        match ending {
            Ending::Succeeded(result) if !is_nothing(&result) => {
                self.thanks(shown(&result, self.document.schema(self.document.field("output_schema"))))
            }
            Ending::Succeeded(_) | Ending::Gone => self.thanks(html! {}),
            Ending::Waits => {
                let advice = html! { p { "The result is not ready yet. Reload this page later to see it." } };
                (StatusCode::ACCEPTED, self.thanks(advice)).into_response()
            }
            Ending::Failed => {
                let news = format!(
                    "It was received, but could not be completed. The form's owner can see why, under run {run}."
                );
                (StatusCode::INTERNAL_SERVER_ERROR, self.page(bad_news(&news))).into_response()
            }
        }
    }
}

fn is_nothing(result: &Value) -> bool {
    result.is_null() || result.as_object().is_some_and(|fields| fields.is_empty())
}
