//! What publishing the open workflow would set going, what stands in its way, and the button that does it.

use leptos::{ev, prelude::*, task::spawn_local};
use planwire_api::Standing;
use planwire_builtin::Effect as ToolEffect;
use planwire_check::error_count;
use planwire_check::review::{Review, Targets};
use planwire_connect::library::own;
use planwire_document::{Document, draft_label::Label, knowledge::is_searched, trigger::Trigger};
use planwire_value::schema::some_of;
use url::Url;

use super::{supplies::supplies_view, waits::waits_view};
use crate::form::submit_once;
use crate::state::publishing::{Outcome, Page, Supplies, as_published, pinned_steps, use_publishing};
use crate::state::{Panel, use_editor, use_knowledge, use_server};
use crate::ui::{Icon, Tone, callout, counted, icons, named, problem_callout};
use crate::views::run::ReviewList;

/// It is made anew if the workflow changes meanwhile, as when another tab has saved it.
pub(super) fn form(outcome: RwSignal<Option<Outcome>>) -> AnyView {
    let editor = use_editor();
    let shown = move || {
        editor.content.track();
        let errors = error_count(&editor.diagnostics.read());
        untrack(|| form_for(&editor.document_untracked(), errors, outcome))
    };
    view! { {standing_line()}{shown} }.into_any()
}

fn standing_line() -> AnyView {
    let publishing = use_publishing();
    let text = Memo::new(move |_| {
        let (standing, version) = publishing.own.read().as_ref().map(|own| (own.standing, own.version))?;
        Some(match standing {
            Standing::Live => format!("Version {version} is live. Runs that have begun finish on it."),
            Standing::Paused => format!("Version {version} is paused, and a new one will be too."),
            Standing::Unpublished => format!("It is unpublished. Its last version was {version}."),
        })
    });
    let line = move || {
        Some(view! {
            <div class="row sign-in-offer">
                <p class="grow">{text.get()?}</p>
                <button type="button" class="button small" on:click=move |_| publishing.dialog.set(Some(Page::Status))>"Manage"</button>
            </div>
        })
    };
    line.into_any()
}

fn blocked(text: String, shows_problems: bool) -> AnyView {
    let (publishing, editor) = (use_publishing(), use_editor());
    let leave = move |_| {
        publishing.dialog.set(None);
        if shows_problems {
            editor.panel.set(Some(Panel::Problems));
        }
    };
    view! {
        {callout(Tone::Warning, text)}
        <div class="dialog-actions">
            <button type="button" class="button primary" on:click=leave>{if shows_problems { "Show problems" } else { "Back to the workflow" }}</button>
        </div>
    }
    .into_any()
}

fn form_for(open: &Document, errors: usize, outcome: RwSignal<Option<Outcome>>) -> AnyView {
    let (publishing, document) = (use_publishing(), as_published(open));
    if errors > 0 {
        return blocked(format!("Fix the {} listed under Problems, then publish.", counted(errors, "error")), true);
    }
    if document.steps().is_empty() {
        return blocked("There is nothing to publish yet. Describe a task, or add a tool as a step.".to_owned(), false);
    }
    if document.triggers().is_empty() {
        let text = "Nothing would start this workflow. Add a trigger from the palette: a schedule, a webhook, a form or a poll.";
        return blocked(text.to_owned(), false);
    }
    let Some(about) = use_server().about() else { return ().into_any() };
    let base = about.base_url.and_then(|base| Url::parse(&base).ok());
    let programs = Vec::from_iter(about.programs.iter().map(String::as_str));
    let (review, waits) = match Targets::with_polls(&document, base.as_ref(), &programs) {
        Ok(targets) => (Review::of(&document, &targets, base.as_ref()), waits_view(&document, &targets)),
        Err(unbound) => return blocked(unbound.to_string(), false),
    };
    let doings = if waits.is_some() { "What it does" } else { "What it does, with nobody watching" };
    let supplies = Supplies::new(document.clone(), review.secrets.clone(), base.as_ref());
    let (is_busy, problem, notices) = (RwSignal::new(false), RwSignal::new(None), use_editor().notices);
    let is_held_up = move || is_busy.get() || !supplies.vault.is_read();
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if untrack(is_held_up) {
            return;
        }
        is_busy.set(true);
        problem.set(None);
        spawn_local(async move {
            let published = supplies.publish().await;
            is_busy.try_set(false);
            // What is not set comes back, if the dialog has been closed meanwhile.
            match published {
                Ok(published) => match outcome.try_set(Some(published)).flatten() {
                    None => publishing.dialog.set(Some(Page::Status)),
                    Some(unseen) if unseen.made.is_empty() => notices.show(Tone::Success, "Published."),
                    Some(_) => {
                        let text = "Published, but the dialog closed before it showed the webhook's secret. Replace that under Publish.";
                        notices.warn_until_dismissed(text.to_owned());
                    }
                },
                Err(cause) => {
                    if problem.try_set(Some(cause.to_string())).is_some() {
                        notices.show(Tone::Danger, format!("Not published. {cause}"));
                    }
                }
            }
        });
    };
    view! {
        <form class="stack" on:submit=on_submit>
            {unfinished(open)}
            {left_behind(open)}
            <div class="publish-columns">
                <div class="stack">
                    {starts(&document, &about.public_url)}
                    {waits}
                    <h3 class="section-title">{doings}</h3>
                    <ReviewList review document />
                </div>
                <div class="stack publish-supplies">{supplies_view(supplies)}</div>
            </div>
            <div class="sign-in-end stack">
                {problem_callout(problem)}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| publishing.dialog.set(None)>"Cancel"</button>
                    <button type="submit" class="button primary" disabled=move || !supplies.vault.is_read() aria-busy=move || is_busy.get().to_string() on:click=submit_once>
                        {move || view! { <Icon icon=if is_busy.get() { icons::LuLoaderCircle } else { icons::LuRocket } spin=is_busy.get() /> }}
                        "Publish"
                    </button>
                </div>
            </div>
        </form>
    }
    .into_any()
}

fn starts(document: &Document, public_url: &str) -> AnyView {
    let rows = document.triggers().into_iter().map(|trigger| {
        let place = match &trigger {
            Trigger::Schedule(schedule) => Some(schedule.zone.as_deref().unwrap_or("UTC").to_owned()),
            other => other.route().map(|route| format!("{public_url}{route}")),
        };
        let place = place.map(|place| view! { <div class="hint mono">{place}</div> });
        view! { <li class="row"><Icon icon=icons::trigger_icon(Some(trigger.kind())) /><div class="grow">{trigger.label()}{place}</div></li> }
    });
    view! {
        <h3 class="section-title">"What starts it"</h3>
        <ul class="secret-list" aria-label="What starts it">{rows.collect_view()}</ul>
    }
    .into_any()
}

fn unfinished(open: &Document) -> Option<AnyView> {
    let remarks = Label::of(open).filter(Label::is_unfinished)?.remarks().join(" ");
    Some(callout(Tone::Warning, format!("This draft is unfinished. {remarks}")))
}

/// What a run in the page has, and one on the server will not.
fn left_behind(open: &Document) -> AnyView {
    let (editor, knowledge, publishing, open) = (use_editor(), use_knowledge(), use_publishing(), open.clone());
    let notes = move || {
        let (pinned, included) = (pinned_steps(&open), own(&open));
        let shown = knowledge.shown.read();
        let files = shown.holdings.files.iter().filter(|file| is_searched(&open) && !included.contains(file));
        let files = Vec::from_iter(files.map(|file| file.name().to_owned()));
        let reads_state =
            open.called_tools().iter().any(|tool| matches!(tool.effect(), Some(ToolEffect::ReadState { .. })));
        let notes = [
            (reads_state && publishing.own.read().is_none())
                .then(|| "The stored state stays in this browser. The server keeps its own, which starts empty.".to_owned()),
            (!editor.unapplied.waiting().is_empty())
                .then(|| "There is unapplied text. What you typed there is not published.".to_owned()),
            (!pinned.is_empty())
                .then(|| format!("Pins stay in this browser, so the server really calls {}.", named(&pinned))),
            (!files.is_empty()).then(|| {
                let files = some_of(files.into_iter());
                format!("The server cannot search what stays in this browser: {files}. Choose Include in workflow under Knowledge.")
            }),
        ];
        notes.into_iter().flatten().map(|text| callout(Tone::Warning, text)).collect_view()
    };
    notes.into_any()
}
