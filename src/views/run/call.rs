//! One call: its request, its response, its earlier attempts, and what went wrong.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_connect::exchange::{Headers, ShownRequest, ShownResponse};
use planwire_run::StepState;
use planwire_run::debug::{Attempt, StepRecord, Withheld};

use crate::state::trace::{page_numbers, without_internals};
use crate::ui::{JsonTree, Prose, Tone, callout, counted, duration};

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
            view! { <details class="run-fold"><summary>"Output"</summary><JsonTree value=without_internals(&output.value) /></details> }
                .into_any(),
        ),
        StepState::Done(output) if latest.as_ref().is_none_or(|latest| latest.response.is_none()) => {
            Some(view! { <JsonTree value=without_internals(&output.value) /> }.into_any())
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
