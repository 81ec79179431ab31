//! The ways to an event: listening for a real one, pasting one, or running with a sample.

use leptos::prelude::*;
use planwire_check::review::review;
use planwire_document::trigger::{Kind, Poll, Trigger, event};
use serde_json::Value;

use super::{address::address, entry::Entry};
use crate::browser::page_url;
use crate::form::{JsonEditor, SubmitError, submitting};
use crate::state::{Connection, Consent, Listening, use_runs, use_secrets, use_server};
use crate::ui::{Dialog, Icon, Tone, callout, icons, once, problem_callout, small_button, to_copy};
use crate::views::run::Reviewed;
use crate::views::secrets::{SecretAnswers, SecretFields};
use crate::views::server::NeedsServer;

pub fn controls(entry: Entry, kind: Kind) -> AnyView {
    let (editor, runs) = (entry.editor, use_runs());
    let run_sample = move || {
        let trigger = Trigger::parse(&entry.json.read_untracked()).0;
        editor.when_checked(move || runs.request_with(event::sample(&editor.document_untracked(), trigger.as_ref())));
    };
    let sample =
        small_button(icons::LuPlay, "Run with a sample event", Signal::derive(move || runs.is_running()), run_sample);
    if matches!(kind, Kind::Schedule | Kind::Failure) {
        return view! { <div class="trigger-buttons">{sample}</div> }.into_any();
    }
    let (listening, server) = (expect_context::<Listening>(), use_server());
    let is_waiting = Memo::new(move |_| listening.waits_for(&entry.json.read()));
    let (wants_server, is_pasting, secret) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(String::new()));
    let at_address =
        move || listening.at_address(entry.index, kind, Some(secret.get_untracked()).filter(|it| !it.is_empty()));
    Effect::new(move || {
        if wants_server.get() && server.is_ready() {
            wants_server.set(false);
            at_address();
        }
    });
    let (call, consent) = calling(entry);
    let is_on = move || is_waiting.get() || wants_server.get();
    // The second click of a double click would cancel what the first one started.
    let toggle = once(move || match Trigger::parse(&entry.json.read_untracked()).0 {
        _ if untrack(is_on) => {
            wants_server.set(false);
            listening.cancel();
        }
        Some(Trigger::Poll(poll)) if editor.document_untracked().tool(&poll.tool).is_none() => {
            editor.notices.show(Tone::Info, "Choose the poll's tool first.");
        }
        Some(Trigger::Poll(poll)) => call.run(poll),
        Some(_) => wants_server.set(true),
        None => editor.notices.show(Tone::Info, "Mend this trigger first."),
    });
    let label = move || {
        let (icon, word) = match (is_waiting.get(), wants_server.get()) {
            (true, _) => (icons::LuSquare, "Stop listening"),
            (false, true) => (icons::LuX, "Cancel"),
            (false, false) => (icons::LuEar, "Listen"),
        };
        view! { <Icon icon /><span>{word}</span> }
    };
    let waiting = move || {
        let address = is_waiting.get().then(|| untrack(|| address(entry, server)))?;
        let (status, way) = match address {
            Some(address) if kind == Kind::Form => (
                "Waiting for the form to be sent…",
                view! { <a href=address target="_blank" rel="noopener noreferrer">"Open the form"</a> }.into_any(),
            ),
            Some(address) => {
                ("Waiting for one request…", to_copy("Send a POST to", address, "Listening starts no run."))
            }
            None => ("Asking the tool for an item…", ().into_any()),
        };
        let secret = (!untrack(|| entry.text("verify")).is_empty())
            .then(|| secret_field(secret, Callback::new(move |()| at_address())));
        Some(view! {
            <div class="trigger-waiting">
                <p class="row" role="status"><Icon icon=icons::LuLoaderCircle spin=true />{status}</p>
                {way}
                {secret}
            </div>
        })
    };
    view! {
        <div class="trigger-buttons">
            <button type="button" class="button small" title="Catch one real event, to build against" on:click=toggle>{label}</button>
            {small_button(icons::LuClipboardPaste, "Paste an event", false.into(), move || is_pasting.set(true))}
            {sample}
        </div>
        <Show when=move || wants_server.get()><div class="trigger-waiting"><NeedsServer purpose="Listening">""</NeedsServer></div></Show>
        {waiting}
        <div class="problem-notes" aria-live="polite">{move || listening.remark_on(&entry.json.read()).map(|(tone, text)| callout(tone, text))}</div>
        <Show when=move || is_pasting.get()>{paste_dialog(kind, is_pasting)}</Show>
        {consent}
    }
    .into_any()
}

/// `on_change` listens anew, with the secret.
fn secret_field(secret: RwSignal<String>, on_change: Callback<()>) -> AnyView {
    view! {
        <label class="field">
            <span class="field-label">"Secret to verify with"</span>
            <input type="password" autocomplete="off" placeholder="Optional, and not kept" bind:value=secret on:change=move |_| on_change.run(()) />
        </label>
    }
    .into_any()
}

/// What calls a poll's tool, and the dialog on the way there: the review of a workflow from outside, and secret values.
fn calling(entry: Entry) -> (Callback<Poll>, AnyView) {
    let (editor, secrets, listening) = (entry.editor, use_secrets(), expect_context::<Listening>());
    let (connection, asked) = (expect_context::<Connection>(), RwSignal::new(None::<(Poll, Consent)>));
    // An answer holds only for the workflow that was shown, and a link or another tab can replace that.
    Effect::watch(move || editor.content.track(), move |_, _, _| asked.set(None), false);
    let start = move |poll: Poll| _ = entry.json.try_get_untracked().map(|json| listening.by_calling(json, poll));
    let call = move |poll: Poll| {
        let workflow = poll.as_workflow(&editor.document_untracked());
        let is_trusted = editor.trusted.get_untracked();
        match review(&workflow, page_url().as_ref()) {
            Ok(_) if workflow.tool(&poll.tool).is_some_and(|tool| !tool.is_read_only() || workflow.writes(tool)) => {
                editor.notices.show(Tone::Warning, format!("`{}` may change data, so it cannot be polled.", poll.tool));
            }
            Ok(_) if !connection.is_ready_for_all(&workflow) => {}
            Ok(review) => match Consent::needed(&workflow, review, is_trusted, &secrets.secrets(), None).filter(|it| {
                it.needs_review || !it.review.secrets.iter().all(|secret| secrets.secrets().contains(secret))
            }) {
                Some(consent) => _ = asked.try_set(Some((poll, consent))),
                None => start(poll),
            },
            Err(refusal) => editor.notices.show(Tone::Warning, refusal),
        }
    };
    let dialog = move |(poll, Consent { document, review, needs_review, .. }): (Poll, Consent)| {
        let (answers, problem) = (SecretAnswers::new(review.secrets.clone()).within(&document), RwSignal::new(None));
        let title = format!("Before {} is called", poll.tool);
        let on_submit = submitting(problem, move || {
            answers.keep()?;
            start(poll.clone());
            asked.set(None);
            Ok(())
        });
        view! {
            <Dialog title on_close=move |()| asked.set(None)>
                <form class="stack" on:submit=on_submit>
                    {needs_review.then(|| view! { <Reviewed review document /> })}
                    <SecretFields answers />
                    {problem_callout(problem)}
                    {actions("Listen", Callback::new(move |()| asked.set(None)))}
                </form>
            </Dialog>
        }
    };
    let call = move |poll: Poll| editor.when_checked(move || untrack(|| call(poll)));
    (Callback::new(call), (move || asked.get().map(dialog)).into_any())
}

fn paste_dialog(kind: Kind, is_open: RwSignal<bool>) -> AnyView {
    let (listening, pasted, problem) =
        (expect_context::<Listening>(), RwSignal::new(None::<Value>), RwSignal::new(None));
    let on_submit = submitting(problem, move || {
        let event = pasted.get_untracked().filter(Value::is_object);
        let event =
            event.ok_or_else(|| SubmitError::Misfit("Paste an object, such as `{\"name\": \"Ada\"}`.".to_owned()))?;
        listening.keep(Some((kind, event)));
        is_open.set(false);
        Ok(())
    });
    view! {
        <Dialog title="Paste an event" on_close=move |()| is_open.set(false)>
            <form class="stack trigger-paste" on:submit=on_submit>
                <p class="muted">"The body of a request, or one item of a list, such as a service's manual shows."</p>
                <JsonEditor label="Event as JSON" value=pasted on_input=move |value| pasted.set(value) />
                {problem_callout(problem)}
                {actions("Use it", Callback::new(move |()| is_open.set(false)))}
            </form>
        </Dialog>
    }
    .into_any()
}

fn actions(submit: &'static str, on_cancel: Callback<()>) -> AnyView {
    view! {
        <div class="dialog-actions">
            <button type="button" class="button" on:click=move |_| on_cancel.run(())>"Cancel"</button>
            <button type="submit" class="button primary">{submit}</button>
        </div>
    }
    .into_any()
}
