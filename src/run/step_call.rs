//! What one step did in the latest run: its request, its response, and what went wrong.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_engine::{
    debug::{Attempt, StepRecord, Withheld},
    host::Headers,
    http::{ShownRequest, ShownResponse},
    run::StepState,
};

use super::{badge::page_numbers, bench::Seen, items::within, json_tree::JsonTree, runs::use_runs};
use crate::{
    planner::Learning,
    ui::{Callout, Icon, Prose, StateIcon},
    vocabulary::{Badge, StepState as Mark, Tone, counted, duration, icons},
};

/// Shows nothing until the open workflow has run with a step of this key.
#[component]
pub fn StepCall(#[prop(into)] step: Signal<String>) -> impl IntoView {
    let runs = use_runs();
    step_view(
        Signal::derive(move || format!("Last run of {}", step.read())),
        step,
        Memo::new(move |_| runs.seen(&step.read())),
    )
}

pub fn step_view(title: Signal<String>, path: Signal<String>, seen: Memo<Option<Seen>>) -> AnyView {
    let step = Memo::new(move |_| Some(seen.get()?.step));
    let has_run = Memo::new(move |_| step.read().is_some());
    let own = move || {
        let Seen { step, badge, stale, has_run_ended } = seen.get()?;
        Some(view! {
            <div class="row"><h3 class="truncate">{title}</h3><StateTag badge />{fix_button(path, &step).filter(|_| has_run_ended && stale.is_none())}</div>
            {stale.map(|cause| callout(Tone::Warning, format!("This result is stale. {cause}")))}
            <CallDetails step has_run_ended />
        })
    };
    let section =
        move || view! { <section class="step-call stack" aria-label="Last run">{own}{within(step, path)}</section> };
    (move || has_run.get().then(section)).into_any()
}

/// Not for a write that may have landed, where the plan may be right and a new one would send it again.
fn fix_button(path: Signal<String>, step: &StepRecord) -> Option<AnyView> {
    let StepState::Failed(failure) = &step.state else { return None };
    let call = step.calls.values().find(|call| call.has_failed()).map_or(step, AsRef::as_ref);
    let (error, request) = (failure.message.clone(), call.attempts.last().map(|attempt| attempt.request.clone()));
    let learning: Learning = expect_context();
    let fix = move |_| learning.fix(&path.get(), &error, request.as_ref());
    (!failure.outcome_unknown).then(|| {
        view! {
            <button type="button" class="button small" disabled=move || learning.is_busy() on:click=fix>
                <Icon icon=icons::LuSparkles />"Fix this"
            </button>
        }
        .into_any()
    })
}

pub fn callout(tone: Tone, text: String) -> AnyView {
    view! { <Callout tone><Prose text /></Callout> }.into_any()
}

#[component]
pub fn CallDetails(step: Arc<StepRecord>, has_run_ended: bool) -> impl IntoView {
    let mut attempts = step.attempts.clone();
    let pages = Some(page_numbers(&attempts)).filter(|numbers| numbers.last() > Some(&1));
    // The last page would pass for the whole output.
    let is_gathered = pages.is_some() && matches!(step.state, StepState::Done(_));
    let latest = attempts.pop_if(|attempt| attempt.retry.is_none() && !is_gathered);
    let note = |text: &str| view! { <p class="muted"><Prose text /></p> }.into_any();
    let story = match step.state.clone() {
        _ if step.questions > 0 => Some(note("Waiting for your answer in the Run panel.")),
        StepState::Waiting if has_run_ended => Some(note("The run ended before this step could start.")),
        StepState::Waiting => Some(note("Waiting for its turn.")),
        StepState::Cancelled => Some(note("The run ended before this had finished.")),
        StepState::Skipped { reason } => Some(note(&reason)),
        StepState::Failed(failure) => Some(callout(Tone::Danger, failure.message)),
        // The history keeps only the pages.
        StepState::Done(output) if is_gathered && output.value.is_null() => None,
        StepState::Done(output) if step.children().next().is_some() => Some(
            view! { <details class="run-fold"><summary>"Output"</summary><JsonTree value=output.value /></details> }
                .into_any(),
        ),
        StepState::Done(output) if latest.as_ref().is_none_or(|latest| latest.response.is_none()) => {
            Some(view! { <JsonTree value=output.value /> }.into_any())
        }
        StepState::Running | StepState::Done(_) => None,
    };
    view! {
        {story}
        {step.warnings.iter().map(|warning| callout(Tone::Warning, warning.clone())).collect_view()}
        {earlier_view(attempts, pages)}
        {latest.map(attempt_view)}
        {step.withheld.clone().map(withheld_view)}
    }
}

/// Of a long list only the latest pages are shown, as each is a tree of its own.
const MOST_EARLIER: usize = 50;

/// An attempt without a cause is a page, or one whose whole body was tried again.
fn earlier_view(attempts: Vec<Attempt>, pages: Option<Vec<usize>>) -> impl IntoView {
    let hidden = attempts.len().saturating_sub(MOST_EARLIER);
    let titled = attempts.into_iter().enumerate().map(|(index, mut attempt)| {
        let retry =
            attempt.retry.take().map(|(cause, delay_ms)| format!(", then a pause of {}: {cause}", duration(delay_ms)));
        let (noun, number) = pages.as_ref().map_or(("Attempt", index + 1), |pages| ("Page", pages[index]));
        (format!("{noun} {number}{}", retry.unwrap_or_default()), attempt)
    });
    let fold = |(text, attempt): (String, Attempt)| {
        view! { <details class="run-fold"><summary><Prose text /></summary>{attempt_view(attempt)}</details> }
    };
    view! {
        {(hidden > 0).then(|| view! { <p class="muted">{counted(hidden, "earlier request")}" not shown"</p> })}
        {titled.skip(hidden).map(fold).collect_view()}
    }
}

fn attempt_view(Attempt { request, response, .. }: Attempt) -> impl IntoView {
    view! { <div class="step-call-halves">{request_view(request)}{response.map(response_view)}</div> }
}

/// A write that makes no request shows its arguments.
pub fn withheld_view(Withheld { args, request }: Withheld) -> AnyView {
    let parts = request.map_or_else(|| view! { <JsonTree value=args /> }.into_any(), request_parts);
    view! { <div class="step-call-half">{parts}</div> }.into_any()
}

#[component]
pub fn StateTag(badge: Badge) -> impl IntoView {
    let Badge { state, text } = badge;
    let words = match state {
        _ if text.is_empty() => state.word().to_owned(),
        Mark::Skipped => text,
        _ => format!("{} · {text}", state.word()),
    };
    view! { <span class=format!("tag {}", state.tone_class())><StateIcon state />{words}</span> }
}

pub fn request_view(request: ShownRequest) -> impl IntoView {
    view! {
        <section class="step-call-half" aria-label="Request">
            <h4 class="section-title">"Request"</h4>
            {request_parts(request)}
        </section>
    }
}

fn request_parts(ShownRequest { method, url, headers, body }: ShownRequest) -> AnyView {
    view! {
        <p class="mono"><strong>{method}</strong>" "{url}</p>
        {body.map(|body| view! { <JsonTree value=Arc::new(body) /> })}
        {headers_view(headers)}
    }
    .into_any()
}

fn response_view(ShownResponse { status, headers, body }: ShownResponse) -> impl IntoView {
    view! {
        <section class="step-call-half" aria-label="Response">
            <h4 class="section-title">"Response"</h4>
            <p class="mono">"Status "<strong>{status}</strong></p>
            <JsonTree value=body />
            {headers_view(headers)}
        </section>
    }
}

fn headers_view(headers: Headers) -> Option<impl IntoView> {
    let lines: Vec<String> = headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    (!lines.is_empty()).then(|| {
        view! { <details class="small"><summary class="muted">"Headers"</summary><pre>{lines.join("\n")}</pre></details> }
    })
}
