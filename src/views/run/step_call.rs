//! What one step did in the latest run: its own call, and those within it.

use leptos::prelude::*;
use planwire_graph::code;
use planwire_run::{StepState, debug::StepRecord};

use super::{
    call::CallDetails,
    items::{changes, within},
    step_actions::step_actions,
};
use crate::state::Learning;
use crate::state::runs::{Seen, use_runs};
use crate::ui::{Icon, StateTag, Tone, callout, icons};

/// Shows nothing until the open workflow has run with a step of this key.
#[component]
pub fn StepCall(#[prop(into)] step: Signal<String>) -> impl IntoView {
    let runs = use_runs();
    let name = move || runs.document().step(&step.read()).map_or_else(|| step.get(), |step| code::title(step));
    step_view(
        Signal::derive(move || {
            if runs.are_the_servers() { "In this run".to_owned() } else { format!("Last run of {}", name()) }
        }),
        step,
        Memo::new(move |_| runs.seen(&step.read())),
        false,
    )
}

/// `has_actions` is for a place where the step's form is not at hand.
pub fn step_view(title: Signal<String>, path: Signal<String>, seen: Memo<Option<Seen>>, has_actions: bool) -> AnyView {
    let (runs, step) = (use_runs(), Memo::new(move |_| Some(seen.get()?.step)));
    let has_run = Memo::new(move |_| step.read().is_some());
    let own = move || {
        let Seen { step, badge, stale, has_run_ended, is_summed } = seen.get()?;
        // A sum has no call of its own, only those of its items.
        let own =
            (!is_summed || step.calls.is_empty()).then(|| view! { <CallDetails step=step.clone() has_run_ended /> });
        Some(view! {
            <div class="row step-call-head">
                <h3 class="truncate">{title}</h3>
                <StateTag badge />
                {fix_button(path, &step).filter(|_| has_run_ended && stale.is_none() && !runs.are_the_servers())}
                {(has_actions && has_run_ended).then(|| step_actions(path.get()))}
            </div>
            {stale.map(|cause| callout(Tone::Warning, format!("This result is stale. {cause}")))}
            {changes(runs, &path.read(), &step)}
            {own}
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
