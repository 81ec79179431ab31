//! The offer to go on with a run that a reload, a crash, Stop or a failure has cut short.

use leptos::{ev, prelude::*};

use crate::form::write_guard;
use crate::state::runs::{Offer, use_runs};
use crate::state::use_editor;
use crate::ui::{Callout, Icon, Tone, counted, icons};
use crate::views::secrets::{SecretAnswers, SecretFields};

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
                Err(error) => editor.notices.show(Tone::Danger, error),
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
            Err(error) => editor.notices.show(Tone::Danger, error),
        };
        Some(view! {
            <form class="run-resume" aria-label="Unfinished run" on:submit=on_submit>
                <Icon icon=icons::LuHistory />
                <p class="grow"><strong>{lead}</strong>{saved}{edits}</p>
                <SecretFields answers />
                {write_guard(true.into(), "Resume")}
                <button type="button" class="button small" on:click=discard>"Discard"</button>
                <button type="submit" class="button small primary">"Resume"</button>
                {former_secret}
            </form>
        })
    }
}
