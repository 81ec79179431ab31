//! The selected trigger.

mod address;
mod entry;
mod event;
mod listen;
mod poll;
mod schedule;

use leptos::prelude::*;
use planwire_check::Diagnostic;
use planwire_document::trigger::{Failure, Form, Kind, Poll, Schedule, Webhook, place};
use planwire_graph::triggers;
use planwire_value::Path;
use serde_json::{Value, json};

use self::entry::Entry;
use crate::form::{FormSchema, JsonEditor, JsonSwitch, ValueForm, json_mode};
use crate::state::{use_editor, use_server, use_stage};
use crate::ui::{IconButton, Prose, icons};
use crate::views::problems::Notes;

/// What a kind does, and the keys that have a field in its form.
fn about(kind: Option<Kind>) -> (&'static str, &'static [&'static str]) {
    match kind {
        Some(Kind::Schedule) => ("Starts a run at set times.", Schedule::KEYS),
        Some(Kind::Webhook) => ("Starts a run for each POST to its address. The body is the input.", Webhook::KEYS),
        Some(Kind::Form) => {
            ("Shows a form made from the input's fields, and starts a run for each that is sent.", Form::KEYS)
        }
        Some(Kind::Poll) => {
            ("Calls a tool again and again, and starts a run for each new item in its list.", Poll::KEYS)
        }
        Some(Kind::Failure) => ("Starts a run when another workflow's run fails on the same server.", Failure::KEYS),
        None => ("This is no kind of trigger that Planwire knows. Mend its JSON, or delete it.", &[]),
    }
}

pub fn panel(index: usize) -> AnyView {
    let (entry, stage, server) = (Entry::at(use_editor(), index), use_stage(), use_server());
    let kind = Memo::new(move |_| triggers::kind_of(&entry.json.read()));
    let wants_json = json_mode(Some(entry.spot));
    // Once it has needed JSON it stays there, so that the editor is not taken away mid-word.
    Effect::new(move || _ = kind.get().is_none().then(|| wants_json.set(true)));
    let shown_kind = Memo::new(move |_| kind.get().filter(|_| !wants_json.get()));
    let settings = move || {
        let kind = shown_kind.get();
        untrack(|| match kind {
            Some(Kind::Schedule) => schedule::fields(entry),
            Some(Kind::Webhook) => address::webhook_fields(entry),
            Some(Kind::Form) => address::form_fields(entry),
            Some(Kind::Poll) => poll::fields(entry),
            Some(Kind::Failure) => failure_fields(entry),
            None => {
                let value = Signal::derive(move || Some(entry.json.get()));
                let on_input = move |json: Option<Value>| entry.replace(json.unwrap_or_else(|| json!({})), true);
                view! { <JsonEditor label="Trigger as JSON" value on_input spot=entry.spot /> }.into_any()
            }
        })
    };
    let has_no_field = move |found: &Diagnostic| {
        let is_under = |key: &&str| found.at.as_ref().is_some_and(|at| at.starts_with(&place::path(index).join(*key)));
        !about(shown_kind.get()).1.iter().any(is_under)
    };
    let when_live = move || match server.is_ready() {
        _ if kind.get().is_none() => "",
        true => "It does so once the workflow is published.",
        false => {
            "That takes a server: start `planwire serve --data DIR`, open the link that it prints, and publish there."
        }
    };
    view! {
        <section class="inspector-section">
            <div class="inspector-title">
                <h2 class="grow">{move || triggers::name(kind.get())}</h2>
                <JsonSwitch name="the trigger" is_on=wants_json spot=entry.spot />
                <IconButton icon=icons::LuTrash2 label="Delete trigger" on_click=move |_| stage.delete_selection() />
            </div>
            <p class="muted">{move || view! { <Prose text=format!("{} {}", about(kind.get()).0, when_live()) /> }}</p>
            <Notes problems=entry.problems concerns=has_no_field />
            {move || kind.get().map(|kind| untrack(|| listen::controls(entry, kind)))}
        </section>
        {move || kind.get().map(|kind| untrack(|| event::section(entry, kind)))}
        <section class="inspector-section trigger-fields" aria-label="Settings of the trigger">{settings}</section>
    }
    .into_any()
}

fn failure_fields(entry: Entry) -> AnyView {
    let about = "Their names, as they are published. With none, it follows all others.";
    let list = json!({"type": "array", "items": {"type": "string"}, "description": about});
    let schema = FormSchema::new(&entry.editor.document_untracked(), Some(&json!({"properties": {"workflows": list}})));
    let on_change = move |change| entry.change(Path::default(), change);
    view! {
        <ValueForm schema value=entry.json on_change only=vec![Path::key("workflows")] spot=entry.spot />
        {entry.notes(Path::key("workflows"))}
    }
    .into_any()
}
