//! What the inspector shows when no one node is selected.

use leptos::prelude::*;
use planwire_document::deletion::deleting;
use planwire_document::{Edit, INPUT_ID, OUTPUT_ID, draft_label::Label};
use serde_json::Value;

use super::apply_typed;
use super::auto_wire::AutoWireButton;
use super::guidance::PlannerGuidance;
use super::import_notes::ImportNotes;
use super::limits::Limits;
use super::stored_state::StoredState;
use super::workflow_tool::WorkflowTool;
use crate::state::{Panel, runs::blanks, use_shown, use_stage};
use crate::ui::{Empty, Icon, counted, icons};

#[component]
pub fn Overview() -> impl IntoView {
    let editor = use_shown();
    let read = move |key: &str| editor.content.read().field(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let write = move |key: &str, text: String| {
        apply_typed(editor, Edit::SetField { key: key.to_owned(), value: (!text.is_empty()).then(|| text.into()) });
    };
    let is_inside = untrack(|| editor.open_tool()).is_some();
    let errors = Memo::new(move |_| editor.diagnostics.read().iter().filter(|found| found.is_error()).count());
    let advice = move || match (editor.content.read().steps().is_empty(), errors.get()) {
        (true, _) | (_, 0) if is_inside => {
            "Steps here read only this tool's Input and each other. A change holds for every call of the tool."
                .to_owned()
        }
        (true, _) => {
            "Describe what you want done in the box on the canvas, or drag in a tool from the left.".to_owned()
        }
        (false, 0) if Label::of(&editor.content.read()).is_some_and(|label| label.is_unfinished()) => {
            "This draft does not do the whole task. Finish it by hand, or plan the task with a model.".to_owned()
        }
        (false, 0) => {
            "The wiring holds. Select a step to change it, or start the workflow from the top bar.".to_owned()
        }
        (false, errors) if !is_inside && errors == blanks(&editor.diagnostics.read()).count() => {
            format!("Fill in {} now, or when the workflow starts.", counted(errors, "blank"))
        }
        (false, errors) => format!("Mend {} before this workflow can start.", counted(errors, "error")),
    };
    let about = if is_inside {
        view! { <WorkflowTool name=Signal::derive(move || editor.open_tool().unwrap_or_default()) /> }.into_any()
    } else {
        view! {
            <h2>"Workflow"</h2>
            <label class="field">
                <span class="field-label">"Title"</span>
                <input data-name prop:value=move || read("name") on:input=move |event| write("name", event_target_value(&event)) />
            </label>
            <label class="field">
                <span class="field-label">"Purpose"</span>
                <textarea rows="4" prop:value=move || read("task") on:input=move |event| write("task", event_target_value(&event)) />
            </label>
        }
        .into_any()
    };
    view! {
        {(!is_inside).then(ImportNotes)}
        <section class="inspector-section">
            {about}
            <div class="row">
                <button type="button" class="button grow" on:click=move |_| editor.select(INPUT_ID)>
                    <Icon icon=icons::LuLogIn />
                    "Inputs"
                </button>
                <button type="button" class="button grow" on:click=move |_| editor.select(OUTPUT_ID)>
                    <Icon icon=icons::LuLogOut />
                    "Outputs"
                </button>
            </div>
        </section>
        <section class="inspector-section">
            <h2 class="section-title">"Next"</h2>
            <p class="muted">{advice}</p>
            <Show when=move || errors.get() != 0>
                <button type="button" class="button" on:click=move |_| editor.panel.set(Some(Panel::Problems))>"Show what is wrong"</button>
                <AutoWireButton is_for_all=true />
            </Show>
        </section>
        {(!is_inside).then(StoredState)}
        {(!is_inside).then(Limits)}
        {(!is_inside).then(|| PlannerGuidance().into_any())}
    }
}

#[component]
pub fn Several() -> impl IntoView {
    let (editor, stage) = (use_shown(), use_stage());
    let steps = Memo::new(move |_| {
        let document = editor.content.get();
        Vec::from_iter(
            editor.selection.get().into_iter().filter(|key| key != OUTPUT_ID && document.step(key).is_some()),
        )
    });
    let delete = move |_| {
        if editor.apply(deleting(&editor.document_untracked(), steps.get_untracked())) {
            editor.selection.write().clear();
        }
    };
    move || {
        let count = steps.read().len();
        view! {
            <Empty icon=icons::LuLayers title=format!("{} selected", counted(editor.selection.read().len(), "node"))>
                <div class="stack">
                    "Drag one to move them all."
                    <AutoWireButton />
                    <button type="button" class="button" hidden=count == 0 on:click=move |_| stage.group_selection()>
                        <Icon icon=icons::LuGroup />
                        "Group into a workflow"
                    </button>
                    <button type="button" class="button danger" hidden=count == 0 on:click=delete>
                        <Icon icon=icons::LuTrash2 />
                        {format!("Delete {}", counted(count, "step"))}
                    </button>
                </div>
            </Empty>
        }
    }
}
