//! A step that comes from a plan's Python: a code node, a frame, or a way out of one.

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_language::Reference;

use super::arguments::{Arguments, OtherProblems};
use super::code_field::CodeField;
use crate::state::{use_runs, use_shown};
use crate::views::code::{last_text, type_of};

/// What its code is called, if it has any, and what it does.
fn wording(construct: Construct) -> (Option<&'static str>, &'static str) {
    match construct {
        Construct::Lines => (Some("Code"), "Lines of Python. Later steps can read the variables that they assign."),
        Construct::Value => (Some("Expression"), "Computes an argument of another step."),
        Construct::If => (Some("If"), "The steps inside run only if this holds."),
        Construct::For => (Some("For"), "The steps inside run once for each item, as in “row in rows”."),
        Construct::Else => (None, "The steps inside run if the test before them fails, or if nothing in the try does."),
        Construct::EndFor => (None, "Hands on the variables that the loop leaves."),
        Construct::Try => (None, "If a step inside fails, the run goes on with the except."),
        Construct::Except => (None, "The steps inside run if one in the try fails."),
        Construct::Continue => (None, "Goes on with the loop's next item."),
        Construct::Break => (None, "Ends the loop."),
        Construct::Return => (None, "Ends the run early, with this result."),
    }
}

pub fn about(construct: Construct) -> &'static str {
    wording(construct).1
}

pub fn sections(construct: Construct, step: RwSignal<String>) -> AnyView {
    let editor = use_shown();
    if construct == Construct::Return {
        return view! { <section class="inspector-section"><OtherProblems step /><Arguments title="Result" step /></section> }.into_any();
    }
    let code = match wording(construct).0 {
        Some(label) => view! { <h2 class="section-title">{label}</h2><CodeField label step /> }.into_any(),
        None => view! { <OtherProblems step /> }.into_any(),
    };
    let reads = Memo::new(move |_| {
        let document = editor.content.read();
        let own = document.step(&step.read()).filter(|_| construct != Construct::EndFor);
        let wires = own.into_iter().flat_map(|step| step.references());
        // Of several assignments, the latest comes first.
        let mut all =
            Vec::from_iter(wires.filter_map(|(at, wire)| Some((at.within_args()?.to_string(), wire.clone()))));
        all.dedup_by(|one, other| one.0 == other.0);
        all
    });
    let gives = Memo::new(move |_| {
        let all = planwire_program::variables(&editor.content.read());
        Vec::from_iter(all.into_iter().filter(|(_, wire)| wire.step == *step.read()))
    });
    view! {
        <section class="inspector-section construct">{code}{variables("Reads", reads)}{variables("Gives", gives)}</section>
    }
    .into_any()
}

fn variables(title: &'static str, all: Memo<Vec<(String, Reference)>>) -> impl IntoView {
    let (editor, runs) = (use_shown(), use_runs());
    let row = move |(name, wire): (String, Reference)| {
        let label = type_of(&editor.content.read(), &wire).label();
        let value = last_text(editor, runs, &wire, false)
            .map(|value| view! { <p class="code-value mono truncate" title=value.clone()>{value.clone()}</p> });
        view! {
            <li><p class="row"><span class="mono truncate">{name}</span><span class="hint">{label}</span></p>{value}</li>
        }
    };
    move || {
        let rows = Vec::from_iter(all.get().into_iter().map(row));
        (!rows.is_empty()).then(
            || view! { <h2 class="section-title">{title}</h2><ul class="code-variables" aria-label=title>{rows}</ul> },
        )
    }
}
