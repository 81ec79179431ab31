//! The dialog on the way to a run: the review of a workflow from outside, the run's input, and secret values.

use leptos::prelude::*;
use planwire_check::review::{MODEL_SERVER, Review, reads, unused_hosts};
use planwire_connect::host::Host;
use planwire_document::Document;
use planwire_run::debug::{Aim, Plan};
use serde_json::{Value, json};

use super::repeats::repeats_view;
use crate::browser::{BrowserHost, page_url};
use crate::form::{
    Change, FormSchema, SubmitError, ValueForm, pressed_by_ctrl_enter, submit_once, submitting, write_guard,
};
use crate::state::runs::{Questions, Request, use_runs};
use crate::state::{use_editor, use_knowledge, vault::use_connections};
use crate::storage::tab;
use crate::ui::{Dialog, Icon, Tone, callout, focus_first_field, icons, named, problem_callout};
use crate::views::connections::MissingMailAccounts;
use crate::views::secrets::{SecretAnswers, SecretFields};

#[component]
pub fn RunDialog(asked: Questions, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    let Questions { request: Request { aim, message, continuing, event }, review, unread, needs_input, input } =
        asked.clone();
    let (asked, kept) =
        (StoredValue::new(asked), RwSignal::new(continuing.as_ref().map(|it| it.kept.clone()).unwrap_or_default()));
    let (workflow_id, document) = (editor.workflow_id.get_untracked(), untrack(|| runs.document()));
    let is_known = !needs_input
        || event.is_some()
        || continuing.is_some()
        || message.as_ref().is_some_and(|message| message.given.is_some());
    let input = RwSignal::new(if is_known { input } else { remembered_input(&workflow_id, &document) });
    let only = message.as_ref().map(|message| message.other_fields(&document));
    let (answers, problem) = (SecretAnswers::new(review.secrets.clone()), RwSignal::new(None::<String>));
    let (needs_review, covers_all) = (unread.is_some(), unread.as_ref().is_some_and(|(_, is_whole)| *is_whole));
    let has_repeats = continuing.as_ref().is_some_and(|continuing| !continuing.repeats.is_empty());
    let title = match &aim {
        _ if needs_review => "Review before running".to_owned(),
        _ if let Some(continuing) = &continuing => {
            if continuing.wish.retries { "Retry failed items" } else { "Resume this run" }.to_owned()
        }
        _ if message.is_some() => "Before this message is sent".to_owned(),
        Aim::Whole => "Run this workflow".to_owned(),
        Aim::Dry => "Dry run".to_owned(),
        Aim::UpTo(step) => format!("Run up to {step}"),
        Aim::Only(step) => format!("Run {step}"),
    };
    // Which results can be reused depends on the input, so this follows the form.
    let sent = message.clone();
    let plan = Memo::new(move |_| {
        runs.plan(aim.clone(), sent.as_ref().map_or_else(|| input.get(), |message| message.put_into(input.get())))
    });
    let connections = use_connections();
    let accounts = Memo::new(move |_| {
        plan.read().as_ref().map(|plan| connections.missing_mail_accounts(plan)).unwrap_or_default()
    });
    let by_method = !review.writes.is_empty();
    let writes = Signal::derive(move || {
        let has_write = |plan: &Plan| by_method || plan.calls().any(|id| plan.writes(id));
        plan.read().as_ref().is_ok_and(|plan| plan.scope.aim != Aim::Dry && has_write(plan))
    });
    let notes = Memo::new(move |_| {
        let plan = plan.read();
        let Ok(plan) = &*plan else { return Vec::new() };
        let cautions = runs.cautions(plan, &asked.read_value()).into_iter().map(|text| (Tone::Warning, text));
        cautions.chain(outline(plan).map(|text| (Tone::Info, text))).collect()
    });

    let on_submit = submitting(problem, move || {
        answers.keep()?;
        runs.start_asked(plan.get_untracked().map_err(SubmitError::Part)?, asked.get_value(), kept.get_untracked())?;
        if needs_input {
            tab::set_last_input(&workflow_id, Some(&input.read_untracked()));
        }
        if covers_all {
            editor.trust();
        }
        on_close.run(());
        Ok(())
    });
    view! {
        <Dialog title on_close>
            <form node_ref=focus_first_field(!needs_review && !has_repeats) class="stack" on:submit=on_submit>
                {move || notes.get().into_iter().map(|(tone, text)| callout(tone, text)).collect_view()}
                {continuing.map(|continuing| repeats_view(continuing.repeats, kept))}
                {unread.map(|(review, _)| view! { <Reviewed review document=document.clone() /> })}
                {needs_input.then(|| view! {
                    {only.is_some().then(|| view! { <p class="muted">"These inputs hold for every message of this session."</p> })}
                    <ValueForm
                        nostrip:title=only.is_none().then_some("Input")
                        nostrip:only=only
                        schema=FormSchema::new(&document, document.input_schema())
                        value=input
                        on_change=move |change: Change| input.update(|input| change.apply(input))
                    />
                })}
                <SecretFields answers />
                <MissingMailAccounts names=accounts />
                {problem_callout(problem)}
                {write_guard(writes, "Run")}
                <RunActions on_close />
            </form>
        </Dialog>
    }
}

#[component]
pub fn RunActions(on_close: Callback<()>) -> impl IntoView {
    view! {
        <div class="dialog-actions">
            <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
            <button node_ref=pressed_by_ctrl_enter() type="submit" class="button primary" on:click=submit_once><Icon icon=icons::LuPlay />"Run"</button>
        </div>
    }
}

/// How the run differs from calling every step, if it does.
fn outline(plan: &Plan) -> Option<String> {
    let scope = &plan.scope;
    let mut sentences = Vec::new();
    if scope.aim == Aim::Dry {
        sentences.push("A dry run makes the calls that only read. It lists the writes, and sends none.".to_owned());
    } else if scope.aim.target().is_some() {
        sentences.push(format!("A partial run of {}.", named(&Vec::from_iter(plan.calls().map(str::to_owned)))));
    }
    for (steps, lead) in [(&scope.reused, "It reuses the results of"), (&scope.pinned, "It uses the pins of")] {
        sentences.extend((!steps.is_empty()).then(|| format!("{lead} {}.", named(steps))));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// The last input, less any field that the workflow has since dropped and the form could not show.
fn remembered_input(workflow_id: &str, document: &Document) -> Value {
    let mut input = tab::last_input(workflow_id).unwrap_or_else(|| json!({}));
    let fields = document.schema(document.input_schema()).fields();
    if let Some(given) = input.as_object_mut().filter(|_| !fields.is_empty()) {
        given.retain(|name, _| fields.iter().any(|field| field.name == name));
    }
    input
}

#[component]
pub fn Reviewed(review: Review, document: Document) -> impl IntoView {
    view! {
        <p class="muted">"This workflow has steps from outside, or has been given files since it last ran. Run it only if you expect all of this."</p>
        <ReviewList review document />
    }
}

#[component]
pub fn ReviewList(review: Review, document: Document) -> impl IntoView {
    let Review { hosts, writes, secrets } = review;
    let mut unused = unused_hosts(&document, page_url().as_ref());
    unused.retain(|host| !hosts.contains(host));
    let unused: Vec<_> = unused.into_iter().map(|host| view! { <span class="mono">{host}</span> }.into_any()).collect();
    let model_origin = BrowserHost.model().and_then(|settings| settings.origin().ok());
    let hosts = hosts.into_iter().map(|host| match model_origin.clone().filter(|_| host == MODEL_SERVER) {
        Some(origin) => view! { {host}", "<span class="mono">{origin}</span> }.into_any(),
        None => view! { <span class="mono">{host}</span> }.into_any(),
    });
    let reads: Vec<_> = reads(&document, page_url().as_ref()).into_iter().map(IntoAny::into_any).collect();
    // Just after a workflow opens, its files are still being read from storage.
    let knowledge = use_knowledge();
    let writes = writes.into_iter().map(|write| {
        view! {
            <strong>{write.step}</strong>
            <div class="mono"><span class="tag warning">{write.method}</span>" "{write.url}</div>
        }
        .into_any()
    });
    let secrets = secrets.into_iter().map(|secret| {
        view! { <strong>{secret.name}</strong>", sent to "<span class="mono">{secret.origin}</span> }.into_any()
    });
    let list = |title: &'static str, none: &'static str, items: Vec<AnyView>| {
        let none = items.is_empty().then(|| view! { <li class="muted">{none}</li> });
        view! {
            <dt>{title}</dt>
            <dd>
                <ul class="run-review-list" aria-label=title>
                    {none}
                    {items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view()}
                </ul>
            </dd>
        }
    };
    view! {
        <dl class="run-review">
            {list("Hosts", "None", hosts.collect())}
            {(!reads.is_empty()).then(|| list("Reads", "", reads))}
            {move || knowledge.notice(&document).map(|text| list("Knowledge", "", vec![text.into_any()]))}
            {list("Writes", "None: every step uses GET or HEAD", writes.collect())}
            {list("Secrets", "None", secrets.collect())}
            {(!unused.is_empty()).then(|| list("Unused tools", "", unused))}
        </dl>
    }
}
