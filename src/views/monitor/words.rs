//! A server's run in a few words.

use leptos::prelude::*;
use planwire_api::{Need, RunRow, Status};
use planwire_document::trigger::Kind;

use crate::ui::{Icon, StateIcon, StepState, counted, icons, local_time};

pub fn status_word(status: Status) -> &'static str {
    match status {
        Status::Queued => "Queued",
        Status::Running => "Running",
        Status::Waiting => "Waiting",
        Status::Succeeded => "Succeeded",
        Status::Failed => "Failed",
    }
}

pub fn trigger_word(kind: Kind) -> &'static str {
    match kind {
        Kind::Schedule => "Schedule",
        Kind::Webhook => "Webhook",
        Kind::Form => "Form",
        Kind::Poll => "Poll",
        Kind::Failure => "Failure",
    }
}

pub fn state_of(row: &RunRow) -> StepState {
    match row.status {
        Status::Queued => StepState::Waiting,
        Status::Running => StepState::Running,
        Status::Waiting if row.needs.is_none() => StepState::Waiting,
        Status::Waiting => StepState::Asking,
        Status::Succeeded if row.failed_items > 0 => StepState::Partial,
        Status::Succeeded => StepState::Done,
        Status::Failed => StepState::Failed,
    }
}

pub fn status_tag(row: &RunRow) -> AnyView {
    let state = state_of(row);
    let icon = match row.status {
        Status::Queued => view! { <Icon icon=icons::LuEllipsis /> }.into_any(),
        _ => view! { <StateIcon state /> }.into_any(),
    };
    view! { <span class=format!("tag {}", state.tone_class())>{icon}{status_word(row.status)}</span> }.into_any()
}

/// What tells a run from the others of its workflow.
pub fn identity(run: &str, gist: &str) -> String {
    if gist.is_empty() { format!("Run {run}") } else { format!("Run {run} · {gist}") }
}

/// Why it failed, what it waits for, or how many of its items failed.
pub fn remark(row: &RunRow) -> String {
    match (row.status, &row.needs) {
        (Status::Failed, _) => {
            let step = row.step.as_ref().filter(|step| !step.is_empty()).map(|step| format!("`{step}`: "));
            step.unwrap_or_default() + row.error.as_deref().unwrap_or_default()
        }
        (_, Some(Need::Decision(call))) => format!("Waits for you at `{call}`"),
        (_, Some(Need::SignIn)) => "Waits for you to sign the server in".to_owned(),
        (Status::Waiting, _) if let Some(ms) = row.wakes_ms => format!("Goes on at {}", local_time(ms)),
        (Status::Queued, _) => "Waits for its turn".to_owned(),
        _ if row.failed_items > 0 => counted(row.failed_items, "failed item"),
        _ => String::new(),
    }
}

/// Such as `100,000`.
pub fn number(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}
