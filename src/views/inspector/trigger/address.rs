//! The fields of the triggers that have an address: a webhook and a form.

use leptos::prelude::*;
use planwire_document::{INPUT_ID, trigger::Trigger};
use planwire_value::{Path, schema::some_of};
use serde_json::{Value, json};

use super::entry::{Entry, Line};
use crate::form::{FormSchema, fold};
use crate::state::{Server, use_server};
use crate::ui::{Icon, Prose, icons, to_copy};

const SCHEMES: [(&str, &str); 6] = [
    ("", "Not at all"),
    ("token", "By a token"),
    ("github", "By GitHub's signature"),
    ("gitea", "By Gitea's signature"),
    ("stripe", "By Stripe's signature"),
    ("slack", "By Slack's signature"),
];
const USUAL_SECRET: &str = "WEBHOOK_SECRET";

/// Whole once the server is known, and until then from `/hooks` or `/forms` on. Tracked.
pub fn address(entry: Entry, server: Server) -> Option<String> {
    let route = Trigger::parse(&entry.json.read()).0?.route()?;
    Some(server.about().map(|about| about.public_url).unwrap_or_default() + &route)
}

fn path_fields(entry: Entry) -> AnyView {
    let server = use_server();
    let shown = Memo::new(move |_| (address(entry, server), server.is_ready()));
    let to_call = move || {
        let (address, is_whole) = shown.get();
        let hint = if is_whole { "" } else { "It follows the address of your server." };
        address.map(|address| move || to_copy("Address", address.clone(), hint))
    };
    let path = Line { label: "Path", key: "path", is_required: true, is_code: true, ..Line::default() };
    view! { {entry.line(path)} {to_call} }.into_any()
}

fn reply(entry: Entry, label: &'static str, options: &'static [(&'static str, &'static str)]) -> AnyView {
    let choose = Box::new(move |reply: Option<&str>| entry.set("reply", reply.map(Value::from), false));
    view! { {entry.choice(label, "reply", options, choose)} {entry.notes(Path::key("reply"))} }.into_any()
}

pub fn webhook_fields(entry: Entry) -> AnyView {
    let verify = move |scheme: Option<&str>| {
        let secret = Some(untrack(|| entry.text("verify.secret"))).filter(|name| !name.is_empty());
        let secret = secret.as_deref().unwrap_or(USUAL_SECRET);
        entry.set("verify", scheme.map(|scheme| json!({"scheme": scheme, "secret": secret})), false);
    };
    let is_verified = Memo::new(move |_| !entry.text("verify").is_empty());
    let secret = move || match is_verified.get() {
        true => {
            let hint = "Only its name is in the workflow. You give its value when you publish.";
            entry.line(Line {
                label: "Secret's name",
                key: "verify.secret",
                hint,
                is_required: true,
                is_code: true,
                ..Line::default()
            })
        }
        false => view! { <p class="hint">"Anyone who knows the address can start a run."</p> }.into_any(),
    };
    let hint = "As GitHub's or Gitea's header names it, such as `issues`.";
    let event = Line { label: "Event", key: "event", hint, placeholder: "Any", is_code: true, ..Line::default() };
    let filters = view! {
        {entry.line(event)}
        {entry.form("Only with these values", "only", Signal::stored(FormSchema::new(&entry.editor.document_untracked(), None)))}
        <p class="hint"><Prose text="A field of the body, such as `action` or `issue.state`, and the value that it must have." /></p>
    };
    let is_filtered = untrack(|| !entry.text("event").is_empty() || !entry.text("only").is_empty());
    view! {
        {path_fields(entry)}
        {reply(entry, "Reply", &[("accepted", "At once, with the run's id"), ("result", "With the run's result")])}
        <div class="form">{entry.choice("Verify the caller", "verify.scheme", &SCHEMES, Box::new(verify))}{secret}</div>
        {entry.notes(Path::key("verify"))}
        {fold("Run for some deliveries only", is_filtered, filters.into_any())}
    }
    .into_any()
}

pub fn form_fields(entry: Entry) -> AnyView {
    let editor = entry.editor;
    let title = Line { label: "Form title", key: "title", placeholder: "The workflow's title", ..Line::default() };
    let asked = move || {
        let document = editor.content.read();
        let fields = document.schema(document.input_schema()).fields();
        let text = match fields.is_empty() {
            true => "The form asks for the fields of the input, and there are none yet.".to_owned(),
            false => format!("The form asks for {}.", some_of(fields.iter().map(|field| format!("`{}`", field.name)))),
        };
        view! { <Prose text /> }
    };
    view! {
        {path_fields(entry)}
        {entry.line(title)}
        {reply(entry, "After sending, show", &[("accepted", "Thanks"), ("result", "The run's result")])}
        <p class="muted">{asked}</p>
        <button type="button" class="button" on:click=move |_| editor.reveal(INPUT_ID)>
            <Icon icon=icons::LuLogIn />
            "Edit the form's fields"
        </button>
    }
    .into_any()
}
