//! The form for what one run may spend.

use leptos::prelude::*;
use planwire_check::Diagnostic;
use planwire_document::{Edit, address::Owner};
use planwire_value::Path;
use serde_json::json;

use super::apply_change;
use crate::form::{Change, FormSchema, ValueForm};
use crate::state::use_editor;
use crate::views::problems::{Notes, is_about_limits};

#[component]
pub fn Limits() -> impl IntoView {
    let editor = use_editor();
    let count = |about: &str| json!({"type": "integer", "description": about});
    let fields = json!({"properties": {
        "timeout_ms": count("The run's time, in milliseconds. Waiting for you does not count."),
        "calls": count("Requests, each retry and page among them."),
        "tokens": count("Model tokens, as replies report them."),
        "calls_per_second": {
            "type": "object",
            "additionalProperties": {"type": "number", "minimum": 0},
            "description": "By host, such as api.example.com. * stands for each of the others.",
        },
    }});
    let schema = FormSchema::new(&editor.document_untracked(), Some(&fields));
    let value = Memo::new(move |_| editor.content.read().field("limits").cloned().unwrap_or_else(|| json!({})));
    let on_change = move |mut change: Change| {
        // A new host's rate would start as 0, which is no rate.
        if !change.is_typed && change.value == Some(0.into()) {
            change.value = Some(1.into());
        }
        let (mut limits, is_typed) = (value.get_untracked(), change.is_typed);
        change.apply(&mut limits);
        let edit = Edit::SetField { key: "limits".to_owned(), value: (limits != json!({})).then_some(limits) };
        apply_change(editor, edit, is_typed);
    };
    let problems = Memo::new(move |_| {
        Vec::from_iter(editor.diagnostics.read().iter().filter(|found| is_about_limits(found)).cloned())
    });
    // Emptying the last field must not fold the form away under the caret.
    let is_open = Memo::new(move |was| was == Some(&true) || *value.read() != json!({}));
    view! {
        <section class="inspector-section" aria-label="Limits">
            <details class="form-fold" open=is_open>
                <summary>"Limit a run's time, calls or tokens"</summary>
                <ValueForm title="Limits of a run" schema value on_change spot=editor.spot(|| Owner::Workflow).within(Path::key("limits")) />
            </details>
            <Notes problems concerns=|_: &Diagnostic| true />
        </section>
    }
}
