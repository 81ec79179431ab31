//! The open workflow's rules and example plans for the planner.

use leptos::prelude::*;
use planwire_check::{Diagnostic, has_errors};
use planwire_document::catalog::guidance::Guidance;
use serde_json::json;

use super::apply_typed;
use crate::state::use_editor;
use crate::ui::{IconButton, icons};
use crate::views::problems::{Notes, is_about_guidance};

fn rules_in(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[component]
pub fn PlannerGuidance() -> impl IntoView {
    let editor = use_editor();
    let guidance = Memo::new(move |_| Guidance::of(&editor.content.read()));
    // Blank lines and spaces stay in the field while it means the same rules.
    let typed = RwSignal::new(String::new());
    let rules = move || {
        let (typed, guidance) = (typed.get(), guidance.read());
        if rules_in(&typed) == guidance.rules { typed } else { guidance.rules.join("\n") }
    };
    let on_rules = move |event| {
        let text = event_target_value(&event);
        apply_typed(editor, Guidance { rules: rules_in(&text), ..guidance.get_untracked() }.edit());
        typed.set(text);
    };
    let obstacle = move || {
        let document = editor.content.read();
        if document.steps().is_empty() || document.task().is_none_or(|task| task.trim().is_empty()) {
            Some("An example needs steps, and a purpose that they answer.")
        } else {
            has_errors(&editor.diagnostics.read()).then_some("Mend the errors first, or the model will copy them.")
        }
    };
    let add_example = move |_| {
        let (document, mut guidance) = (editor.document_untracked(), guidance.get_untracked());
        // A pin is a result kept for debugging, and no part of the plan.
        let steps = document.steps().iter().map(|step| {
            let mut json = step.json().clone();
            json.as_object_mut().and_then(|fields| fields.shift_remove("pin"));
            json
        });
        guidance.examples.retain(|example| example["task"].as_str() != document.task());
        guidance.examples.push(json!({"task": document.task(), "steps": Vec::from_iter(steps)}));
        editor.apply(guidance.edit());
    };
    let examples = move || {
        let row = |(index, example): (usize, &serde_json::Value)| {
            let task = example["task"].as_str().unwrap_or_default().to_owned();
            let label = format!("Remove the example “{task}”");
            let remove = move |_| {
                let mut rest = guidance.get_untracked();
                if index < rest.examples.len() {
                    rest.examples.remove(index);
                }
                editor.apply(rest.edit());
            };
            view! {
                <li class="row">
                    <span class="grow">{task}</span>
                    <IconButton icon=icons::LuTrash2 label on_click=remove />
                </li>
            }
        };
        guidance.read().examples.iter().enumerate().map(row).collect_view()
    };
    let problems = Memo::new(move |_| {
        Vec::from_iter(editor.diagnostics.read().iter().filter(|found| is_about_guidance(found)).cloned())
    });
    view! {
        <section class="inspector-section" aria-label="Guidance">
            <h2 class="section-title">"Guidance for the planner"</h2>
            <label class="field">
                <span class="field-label">"Rules, one to a line"</span>
                <textarea rows="5" placeholder="Weigh a truck before it drives." prop:value=rules on:input=on_rules />
            </label>
            <span class="field-label">"Example plans"</span>
            <ul class="stack" aria-label="Example plans" hidden=move || guidance.read().examples.is_empty()>{examples}</ul>
            <button type="button" class="button" disabled=move || obstacle().is_some() on:click=add_example>
                "Use this plan as an example"
            </button>
            <p class="muted" hidden=move || obstacle().is_none()>{obstacle}</p>
            <Notes problems concerns=|_: &Diagnostic| true />
        </section>
    }
}
