//! How a case fared: its tag, and its differences with the way to their steps.

use leptos::prelude::*;
use planwire_run::cases::{Difference, DifferenceKind, Verdict};

use crate::state::use_editor;
use crate::ui::{Prose, StateIcon, StepState, counted, node_name};

pub fn tag(verdict: Option<&Verdict>) -> AnyView {
    let (state, text) = match verdict {
        None => (StepState::Waiting, "not run yet".to_owned()),
        Some(Verdict::Passed) => (StepState::Done, "passed".to_owned()),
        Some(Verdict::Differs { differences, omitted }) => {
            (StepState::Failed, counted(differences.len() + omitted, "difference"))
        }
        Some(Verdict::Failed { .. }) => (StepState::Failed, "run failed".to_owned()),
        Some(Verdict::NotRun { .. }) => (StepState::Failed, "cannot run".to_owned()),
        Some(Verdict::Cancelled) => (StepState::Skipped, "stopped".to_owned()),
    };
    view! { <span class=format!("tag {}", state.tone_class())><StateIcon state />{text}</span> }.into_any()
}

pub fn details(verdict: Verdict) -> Option<AnyView> {
    let (step, text) = match verdict {
        Verdict::Passed => return None,
        Verdict::Differs { differences, omitted } => return Some(table(differences, omitted)),
        Verdict::Failed { step, message } => (Some(step), message),
        Verdict::NotRun { message } => (None, message),
        Verdict::Cancelled => (None, "A write that was under way may have taken effect.".to_owned()),
    };
    Some(view! { <p class="case-details">{step.map(step_link)}<Prose text /></p> }.into_any())
}

fn table(differences: Vec<Difference>, omitted: usize) -> AnyView {
    let row = |difference: Difference| {
        let [expected, actual] = difference.sides();
        let cell = |text: String, absence: DifferenceKind, word: &str| {
            let (class, text) = if difference.kind == absence { ("muted", word.to_owned()) } else { ("mono", text) };
            view! { <td class=class>{text}</td> }
        };
        let cells =
            [cell(expected, DifferenceKind::Extra, "not expected"), cell(actual, DifferenceKind::Missing, "missing")];
        let place = difference.place();
        view! { <tr><td class="mono">{place}</td>{cells}<td>{difference.steps.into_iter().map(step_link).collect_view()}</td></tr> }
    };
    view! {
        <div class="case-details result-table">
            <table aria-label="Differences">
                <thead><tr><th>"Field"</th><th>"Expected"</th><th>"Actual"</th><th>"From"</th></tr></thead>
                <tbody>{differences.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        {(omitted > 0).then(|| view! { <p class="case-details muted">{format!("And {omitted} more.")}</p> })}
    }
    .into_any()
}

fn step_link(step: String) -> AnyView {
    let (editor, name) = (use_editor(), node_name(&step));
    view! { <button type="button" class="case-step" on:click=move |_| editor.reveal(&step)>{name}</button> }.into_any()
}
