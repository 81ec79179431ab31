//! The offer to go on with a run that a reload, a crash, Stop or a failure has cut short, or to retry its failed items.

use leptos::{ev, prelude::*};

use crate::form::write_guard;
use crate::state::runs::{Offer, Wish, use_runs};
use crate::state::use_editor;
use crate::ui::{Callout, Icon, Tone, counted, icons, once};
use crate::views::secrets::{SecretAnswers, SecretFields};

#[component]
pub fn ResumeOffer() -> impl IntoView {
    let runs = use_runs();
    move || runs.offer().map(offer_view)
}

fn offer_view(offer: Offer) -> AnyView {
    let (editor, runs) = (use_editor(), use_runs());
    let Offer {
        calls_done,
        failed_items,
        has_ended,
        is_overtaken,
        is_stamped,
        is_latest_pass,
        document,
        aim,
        secrets,
        ..
    } = offer;
    let is_latest = untrack(|| runs.with_bench(|bench| bench.is_journalled)).unwrap_or(true);
    let run = format!(
        "{} {}run",
        if is_latest { "The last" } else { "An earlier" },
        if aim.target().is_some() { "partial " } else { "" }
    );
    let lead = match has_ended {
        true => format!("{run} has {}.", counted(failed_items, "failed item")),
        false => format!("{run} is unfinished."),
    };
    let takes_input =
        is_stamped && offer.message_id.is_none() && !document.schema(document.input_schema()).fields().is_empty();
    let is_edited = Memo::new(move |_| !aim.would_run(&runs.document(), &document));
    let kept = move || match (is_edited.get(), calls_done) {
        (true, _) if is_stamped => {
            " It goes on with your edits, and keeps the calls that they do not change.".to_owned()
        }
        (true, _) => " An earlier Planwire saved it, so it goes on without your edits.".to_owned(),
        _ if has_ended => " A retry keeps the rest.".to_owned(),
        _ if !is_latest_pass => " Resuming keeps its calls, and those made since.".to_owned(),
        (_, 0) => " No call has finished yet.".to_owned(),
        (_, count) => format!(" Resuming keeps its {}.", counted(count, "finished call")),
    };
    let main_action = if has_ended { "Retry failed items" } else { "Resume" };
    let answers = SecretAnswers::new(secrets);
    let then = move |act: &dyn Fn()| match answers.keep() {
        Ok(()) => act(),
        Err(error) => editor.notices.show(Tone::Danger, error),
    };
    let go_on = move |wish: Wish| then(&|| runs.go_on(wish));
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        // A mend that is not valid yet is warned of on the way.
        let is_mended = is_edited.get_untracked() || untrack(|| editor.unapplied.caution()).is_some();
        match has_ended || (is_stamped && (is_mended || is_overtaken || !is_latest_pass)) {
            true => go_on(Wish { retries: has_ended, ..Wish::default() }),
            false => then(&|| runs.resume()),
        }
    };
    let button = |label: &'static str, act: Box<dyn Fn()>| {
        view! { <button type="button" class="button small" on:click=once(act)>{label}</button> }.into_any()
    };
    let unedited = move || {
        let is_offered = is_stamped && is_latest_pass && !has_ended && !is_overtaken && is_edited.get();
        is_offered.then(|| button("Ignore the edits", Box::new(move || then(&|| runs.resume()))))
    };
    let new_input = Box::new(move || go_on(Wish { retries: has_ended, changes_input: true }));
    let retry = Box::new(move || go_on(Wish { retries: true, ..Wish::default() }));
    // A server may answer a read that has a wrong key as it would a stranger's, with less.
    let former_secret = move || {
        let text = "Those calls were made with the former secret, and may have seen less. To make them all again, writes too, press Discard and then Run.";
        (calls_done > 0 && answers.replaces_any()).then(|| view! { <Callout tone=Tone::Warning>{text}</Callout> })
    };
    view! {
        <form class="run-resume" aria-label=if has_ended { "Failed items" } else { "Unfinished run" } on:submit=on_submit>
            <Icon icon=icons::LuHistory />
            <p class="grow"><strong>{lead}</strong>{kept}</p>
            <SecretFields answers is_low=true />
            {write_guard(true.into(), main_action)}
            {button("Discard", Box::new(move || then(&|| runs.discard())))}
            {unedited}
            {takes_input.then(|| button("Change the input…", new_input))}
            {(failed_items > 0 && !has_ended).then(|| button("Retry failed items", retry))}
            <button type="submit" class="button small primary" disabled=move || answers.awaits_sign_in()>{main_action}</button>
            {former_secret}
        </form>
    }
    .into_any()
}
