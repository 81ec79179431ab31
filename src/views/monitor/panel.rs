//! The Run panel of a server's run.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_api::{RunDetail, RunRow, Status, Waiting};

use super::errand::errand_view;
use super::words::{remark, state_of, status_word};
use crate::state::trace::headline;
use crate::state::use_runs;
use crate::ui::{Prose, StepState, headline_view};
use crate::views::run::{Details, StepInSight};

#[component]
pub fn ServerRunSummary(row: Memo<RunRow>) -> impl IntoView {
    let runs = use_runs();
    let said = Memo::new(move |_| {
        let row = row.get();
        let (of_trace, has_ended) = runs.with_record(|it| (headline(it, &it.legend), it.end.is_some())).unzip();
        let (state, text) = match row.status {
            _ if row.needs.is_some() => (StepState::Asking, remark(&row)),
            Status::Queued | Status::Waiting => (state_of(&row), remark(&row)),
            // Its trace cannot tell a run that was stopped while it waited from one that could not be taken up.
            Status::Failed if row.step.is_none() => (state_of(&row), status_word(row.status).to_owned()),
            status => of_trace
                .filter(|_| has_ended == Some(status.has_ended()))
                .unwrap_or_else(|| (state_of(&row), status_word(status).to_owned())),
        };
        let within = || runs.cause().map(|cause| format!("`{}`: {}", cause.step, cause.message));
        (state, text, row.error.clone().or_else(within).filter(|_| row.status.has_ended()))
    });
    let cause = move || {
        let text = said.get().2?;
        Some(view! { <p class="run-cause" title=text.replace('`', "")><Prose text=text.clone() /></p> })
    };
    view! {
        <div role="status" aria-label="Run status">{move || said.with(|(state, text, _)| headline_view(*state, text.clone()))}</div>
        {cause}
    }
}

#[component]
pub fn ServerRunDetails(run: Memo<Arc<RunDetail>>) -> impl IntoView {
    // The entry that is being answered stays, whatever comes before it.
    let next = Memo::new(move |last: Option<&Option<Waiting>>| {
        let (run, last) = (run.get(), last.and_then(Option::as_ref));
        run.waiting.iter().find(|entry| last.is_some_and(|last| last.id == entry.id)).or(run.waiting.first()).cloned()
    });
    let question = Callback::new(move |()| {
        let form = |entry| errand_view(entry, Callback::new(|_| ()));
        view! { <For each=move || next.get() key=|entry| entry.id.clone() children=form /> }.into_any()
    });
    let (is_asking, version) = (Memo::new(move |_| next.read().is_some()), Memo::new(move |_| run.read().row.version));
    let details = move |_| view! { <Details in_sight=StepInSight::default() is_asking question /> };
    view! { <For each=move || [version.get()] key=|version| *version children=details /> }
}
