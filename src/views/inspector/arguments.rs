//! A step's arguments, or the output's mapping, as a form whose fields can be wired.

use leptos::prelude::*;
use planwire_check::Diagnostic;
use planwire_document::{OUTPUT_ID, Step};
use planwire_value::Path;
use serde_json::json;

use super::code_field::{CodeField, expression_at, replacing, take_out};
use super::{apply_change, control_keys::form_keys, problems_of, sources};
use crate::form::{Change, Expressions, FormSchema, ValueForm, Wiring};
use crate::state::{Editor, use_runs, use_shown};
use crate::views::problems::Notes;

/// Makes a form's change in a step, where the form shows the value at `root`.
pub fn change_step(editor: Editor, step: String, root: Path, Change { at, value, is_typed }: Change) {
    let edit = replacing(&editor.document_untracked(), step, Path([root.0, at.0].concat()), value);
    apply_change(editor, edit, is_typed);
}

/// The sources and the problems of a form that shows the value at `root` in a step.
pub fn wiring(editor: Editor, step: Signal<String>, root: Path, takes: fn(&Path) -> bool) -> Wiring {
    let (problems, root) = (problems_of(editor, step), StoredValue::new(root));
    let notes = move |(field, takes_inner): (Path, bool)| {
        let field = Path([root.get_value().0, field.0].concat());
        let concerns = move |found: &Diagnostic| {
            found.at.as_ref().is_some_and(|at| *at == field || (takes_inner && at.starts_with(&field)))
        };
        view! { <Notes problems concerns /> }.into_any()
    };
    let runs = use_runs();
    let sources = move |query| {
        // Results are kept for the main workflow's steps, whose ids a body may use too.
        let last = |id: &str| runs.last_output(id).filter(|_| editor.open_tool().is_none());
        sources::references(&editor.content.read(), &step.read(), &root.read_value(), &query, &last)
    };
    let in_step = move |field: &Path| Path([root.get_value().0, field.0.clone()].concat());
    let expressions = (root.get_value() == Path::args()).then(|| Expressions {
        is_computed: Callback::new(move |field| {
            expression_at(&editor.content.read(), &step.read(), &in_step(&field)).is_some()
        }),
        control: Callback::new(move |(field, takes_focus): (Path, bool)| {
            view! { <CodeField label=field.to_string() step argument=in_step(&field) takes_focus /> }.into_any()
        }),
        take_out: Callback::new(move |field| take_out(editor, step.get_untracked(), in_step(&field))),
    });
    Wiring { takes, sources: Callback::new(sources), notes: Callback::new(notes), expressions }
}

#[component]
pub fn Arguments(title: &'static str, #[prop(into)] step: Signal<String>) -> impl IntoView {
    let editor = use_shown();
    let schema = Memo::new(move |_| FormSchema::of_args(&editor.content.read(), &step.read()));
    let value =
        Memo::new(move |_| editor.content.read().step(&step.read()).map_or(json!({}), |step| step.args().clone()));
    let wiring = wiring(editor, step, Path::args(), |_| true);
    let on_change = move |change| change_step(editor, step.get_untracked(), Path::args(), change);
    let spot = editor.step_spot(step, Path::args());
    let is_whole = Memo::new(move |_| editor.content.read().step(&step.read()).is_some_and(|step| step.is_whole()));
    move || match is_whole.get() {
        false => view! { <ValueForm title schema value on_change wiring spot /> }.into_any(),
        true => view! {
            <h2 class="section-title">"Returned value"</h2>
            <CodeField label="Returned value" step argument=Path::arg(Step::WHOLE) />
            {wiring.notes.run((Path::default(), true))}
        }
        .into_any(),
    }
}

/// A node's problems, less those that its forms show beside their fields.
#[component]
pub fn OtherProblems(#[prop(into)] step: Signal<String>) -> impl IntoView {
    let concerns = |found: &Diagnostic| {
        let keys = form_keys().filter(|_| found.step.as_deref() != Some(OUTPUT_ID));
        found.at.as_ref().is_none_or(|at| !keys.chain(["args"]).any(|key| at.is_under(key)))
    };
    view! { <Notes problems=problems_of(use_shown(), step) concerns /> }
}
