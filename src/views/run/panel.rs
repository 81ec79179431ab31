//! The dock's Run panel: how the latest run or a past one went, and the ways to others.

use leptos::{prelude::*, task::spawn_local};
use planwire_run::{Outcome, debug::Aim};

use super::cause::{CauseLine, StepInSight};
use super::{details::Details, question::NextQuestion, resume::ResumeOffer};
use crate::state::trace::{Record, headline};
use crate::state::{use_editor, use_runs, use_secrets};
use crate::storage::history;
use crate::ui::{Empty, Icon, Prose, StepState, Tone, counted, headline_view, icons, local_time, small_button};

#[component]
pub fn RunPanel() -> impl IntoView {
    let runs = use_runs();
    let run = Memo::new(move |_| runs.with_record(|record| (record.started_ms, runs.shows_past())));
    let has_offer = Memo::new(move |_| runs.offer().is_some());
    let (in_sight, is_asking) = (StepInSight::default(), Memo::new(move |_| runs.next_question().is_some()));
    let question = Callback::new(|()| NextQuestion().into_any());
    move || match run.get() {
        Some((_, false)) => {
            view! { <Summary in_sight /> <ResumeOffer /> <Details in_sight is_asking question /> }.into_any()
        }
        Some((started_ms, true)) => {
            view! { <Summary in_sight /> <PastBar started_ms /> <Details in_sight is_asking question /> }.into_any()
        }
        None if has_offer.get() => {
            view! { <div class="run-summary"><span class="grow" />{other_runs()}</div> <ResumeOffer /> }.into_any()
        }
        None => view! {
            <Empty icon=icons::LuPlay title="No run yet">
                "Press Run to call the tools. Each request, its response and the result will show here."
                <div class="run-others">{other_runs()}</div>
            </Empty>
        }
        .into_any(),
    }
}

fn other_runs() -> [AnyView; 2] {
    let runs = use_runs();
    let is_running = Signal::derive(move || runs.is_running());
    [
        small_button(icons::LuFlaskConical, "Dry run", is_running, move || runs.request(Aim::Dry)),
        small_button(icons::LuHistory, "History", is_running, move || runs.open_history()),
    ]
}

/// Why the run failed, where no step says so: a limit on its time, calls or tokens is the run's own.
fn own_failure(record: &Record) -> Option<String> {
    let Some((Outcome::Failed { step, failure }, _)) = &record.end else { return None };
    let is_the_steps = record.step(step).is_some_and(|step| step.has_failed()) && !failure.message.contains("`limits.");
    (!is_the_steps && !record.legend.notes.is_paused(record)).then(|| failure.message.clone())
}

#[component]
fn Summary(in_sight: StepInSight) -> impl IntoView {
    let runs = use_runs();
    let headline = Memo::new(move |_| match runs.open_questions() {
        0 => runs.with_record(|record| headline(record, &record.legend)),
        count => Some((StepState::Asking, format!("Waiting for your answer on {}", counted(count, "call")))),
    });
    let warnings = Memo::new(move |_| runs.with_record(|record| record.warnings).filter(|count| *count > 0));
    let warnings = move || {
        warnings.get().map(|count| view! { <span class="tag warning"><Icon icon=Tone::Warning.icon() />{counted(count, "warning")}</span> })
    };
    let is_outdated = move || {
        let now = runs.document();
        let is_outdated = |record: &Record| !record.scope.aim.would_run(&now, &record.document);
        untrack(|| !runs.shows_past() && runs.with_record(is_outdated) == Some(true))
    };
    let secrets = move || runs.with_record(|record| record.secrets.clone()).unwrap_or_default();
    let store = use_secrets();
    let forget = move |_| secrets().iter().for_each(|secret| store.forget(secret));
    let outbox = Memo::new(move |_| runs.with_record(|record| record.outbox.clone())?);
    let failure = Memo::new(move |_| runs.with_record(own_failure)?);
    let input_warnings =
        Memo::new(move |_| runs.with_record(|record| record.input_warnings.join(" ")).filter(|text| !text.is_empty()));
    view! {
        <div class="run-summary">
            <div role="status" aria-label="Run status" aria-busy=move || runs.is_running().to_string()>
                {move || headline.get().map(|(state, text)| headline_view(state, text))}
            </div>
            {warnings}
            {move || failure.read().is_none().then(|| view! { <CauseLine in_sight /> })}
            <span class="grow muted small truncate">
                {move || is_outdated().then_some("The workflow has changed since this run.")}
            </span>
            <Show when=move || secrets().iter().any(|secret| store.has(secret))>
                <button type="button" class="button small" on:click=forget>"Forget secrets"</button>
            </Show>
            {move || outbox.get().map(|href| view! {
                <a class="button small" href=href target="_blank" rel="noopener">
                    <Icon icon=icons::LuMail />"Open the sample outbox"
                </a>
            })}
            {other_runs()}
        </div>
        {move || input_warnings.get().map(|text| view! {
            <div class="run-resume run-warning"><Icon icon=Tone::Warning.icon() /><p class="grow"><Prose text /></p></div>
        })}
        {move || failure.get().map(|text| view! {
            <div class="run-resume run-failure" role="alert"><Icon icon=Tone::Danger.icon() /><p class="grow"><Prose text /></p></div>
        })}
    }
}

#[component]
fn PastBar(started_ms: u64) -> impl IntoView {
    let (runs, id, has_journal) = (use_runs(), use_editor().workflow_id.get_untracked(), RwSignal::new(false));
    spawn_local(async move {
        let listed = history::list(&id).await.unwrap_or_default();
        has_journal.try_set(listed.iter().any(|run| run.started_ms == started_ms && run.has_journal));
    });
    let take_up = move || {
        has_journal
            .get()
            .then(|| small_button(icons::LuPlay, "Take up this run", false.into(), move || runs.take_up(started_ms)))
    };
    let is_unfinished = Memo::new(move |_| runs.offer().is_some_and(|offer| offer.starts.contains(&started_ms)));
    let losses = untrack(|| runs.with_record(|record| [record.values_cut, record.calls_omitted])).unwrap_or_default();
    let losses = losses.into_iter().zip([("value", "cut"), ("call", "left out")]).filter(|(count, _)| *count > 0);
    let losses: String =
        losses.map(|(count, (noun, fate))| format!(" {} {fate} to fit.", counted(count, noun))).collect();
    view! {
        <div class="run-resume" role="group" aria-label="Past run">
            <Icon icon=icons::LuHistory />
            <p class="grow"><strong>{format!("A past run, from {}.", local_time(started_ms))}</strong>{losses}</p>
            {take_up}
            {small_button(icons::LuX, "Close the past run", false.into(), move || runs.show_past(None))}
        </div>
        {move || is_unfinished.get().then(ResumeOffer)}
    }
}
