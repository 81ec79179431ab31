//! The offer to go on with a run that a reload, a crash, Stop or a failure has cut short.

use std::collections::HashSet;

use leptos::{ev, prelude::*};
use planwire_engine::{
    Document,
    debug::Aim,
    http::SecretName,
    run::{Entry, review},
};

use super::{journal::Unfinished, runs::use_runs};
use crate::{
    browser::page_url,
    editor::use_editor,
    secrets::{SecretAnswers, SecretFields},
    ui::{Callout, Icon},
    vocabulary::{Tone, counted, icons},
};

/// What there is to say about a workflow's unfinished run.
#[derive(Clone)]
pub struct Offer {
    pub workflow_id: String,
    /// How many writes it has sent, answered or not.
    pub writes: usize,
    /// The chat message that the run is for.
    pub message_id: Option<String>,
    calls_done: usize,
    document: Document,
    aim: Aim,
    secrets: Vec<SecretName>,
}

impl Offer {
    pub fn new(workflow_id: String, Unfinished { document, scope, message, entries, .. }: Unfinished) -> Self {
        let calls = |is_wanted: &dyn Fn(&Entry) -> bool| {
            entries.iter().filter(|entry| is_wanted(entry)).map(Entry::call).collect::<HashSet<_>>().len()
        };
        Self {
            workflow_id,
            message_id: message.map(|message| message.id),
            writes: calls(&|entry| matches!(entry, Entry::Sending { .. })),
            calls_done: calls(&|entry| entry.is_finished_call(&document)),
            secrets: review(&document, page_url().as_ref()).map(|review| review.secrets).unwrap_or_default(),
            document,
            aim: scope.map(|scope| scope.aim).unwrap_or_default(),
        }
    }
}

#[component]
pub fn ResumeOffer() -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    move || {
        let Offer { calls_done, document, aim, secrets, .. } = runs.offer()?;
        let is_latest = untrack(|| runs.with_bench(|bench| bench.is_journalled)).unwrap_or(true);
        let lead = format!(
            "{} {}run is unfinished.",
            if is_latest { "The last" } else { "An earlier" },
            if aim.target().is_some() { "partial " } else { "" }
        );
        let answers = SecretAnswers::new(secrets);
        let on_submit = move |event: ev::SubmitEvent| {
            event.prevent_default();
            match answers.keep() {
                Ok(()) => runs.resume(),
                Err(message) => editor.notices.show(Tone::Danger, message),
            }
        };
        let saved = match calls_done {
            0 => " No call has finished yet.".to_owned(),
            count => format!(" Resuming keeps its {}.", counted(count, "finished call")),
        };
        let edits =
            move || (!aim.would_run(&runs.document(), &document)).then_some(" It goes on without your edits since.");
        // A server may answer a read that has a wrong key as it would a stranger's, with less.
        let former_secret = move || {
            let text = "Those calls were made with the former secret, and may have seen less. To make them all again, writes too, press Discard and then Run.";
            (calls_done > 0 && answers.replaces_any()).then(|| view! { <Callout tone=Tone::Warning>{text}</Callout> })
        };
        let discard = move |_| match answers.keep() {
            Ok(()) => runs.discard(),
            Err(message) => editor.notices.show(Tone::Danger, message),
        };
        Some(view! {
            <form class="run-resume" aria-label="Unfinished run" on:submit=on_submit>
                <Icon icon=icons::LuHistory />
                <p class="grow"><strong>{lead}</strong>{saved}{edits}</p>
                <button type="button" class="button small" on:click=discard>"Discard"</button>
                <button type="submit" class="button small primary">"Resume"</button>
                <div class="run-resume-secrets stack">{former_secret}<SecretFields answers /></div>
            </form>
        })
    }
}
