//! The panel that shows, and edits, whatever is selected.

mod agent;
mod arguments;
mod ask;
mod auto_wire;
mod code_field;
mod construct;
mod control;
mod control_keys;
mod guidance;
mod import_notes;
mod interface;
mod limits;
mod llm;
mod modes;
mod name_field;
mod overview;
mod pages;
mod sources;
mod step;
mod stored_state;
mod trigger;
mod workflow_tool;

use leptos::prelude::*;
use planwire_check::Diagnostic;
use planwire_document::rename::Side;
use planwire_document::{Edit, INPUT_ID, OUTPUT_ID, trigger::place};

pub use self::agent::AgentDialog;
use crate::state::{Editor, use_shown};
use crate::ui::Tone;

#[derive(Clone, PartialEq)]
enum Subject {
    Workflow,
    Interface(Side),
    /// The step's key, which follows a rename so that the panel, and the focus in it, can stay.
    Step(ArcRwSignal<String>),
    /// Its index in `triggers`.
    Trigger(usize),
    Several,
}

#[component]
pub fn Inspector() -> impl IntoView {
    let editor = use_shown();
    let subject = Memo::new(move |before: Option<&(u32, Subject)>| {
        let (selection, workflow) = (editor.selection.read(), editor.visit.get());
        let before = before.filter(|(open, _)| *open == workflow).map(|(_, subject)| subject);
        let subject = match (selection.first().map(String::as_str), before) {
            _ if selection.len() > 1 => Subject::Several,
            (Some(INPUT_ID), _) => Subject::Interface(Side::Input),
            (Some(OUTPUT_ID), _) => Subject::Interface(Side::Output),
            (Some(key), _) if let Some(index) = place::index_of(key) => Subject::Trigger(index),
            (Some(key), _) if editor.content.read().step(key).is_none() => Subject::Workflow,
            (Some(key), Some(Subject::Step(shown))) if *shown.read_untracked() == key => Subject::Step(shown.clone()),
            (Some(key), _) => Subject::Step(ArcRwSignal::new(key.to_owned())),
            (None, _) => Subject::Workflow,
        };
        (workflow, subject)
    });
    let panel = move |(_, subject)| match subject {
        Subject::Workflow => overview::Overview().into_any(),
        Subject::Interface(side) => view! { <interface::Interface side /> }.into_any(),
        Subject::Step(key) => view! { <step::StepPanel shared_key=key /> }.into_any(),
        Subject::Trigger(index) => trigger::panel(index),
        Subject::Several => overview::Several().into_any(),
    };
    // Keyed, so that no element, and no caret or draft in it, is carried over from one subject to the next.
    let visit = Memo::new(move |before: Option<&u32>| {
        subject.track();
        before.map_or(0, |count| count + 1)
    });
    view! {
        <div class="inspector" on:focusout=move |_| editor.close_group()>
            <For each=move || [visit.get()] key=|visit| *visit children=move |_| panel(subject.get_untracked()) />
        </div>
    }
}

/// All that is typed in one visit to a field is one undo step, which this names.
const TYPING: &str = "inspector";

/// Makes an edit from a keystroke.
fn apply_typed(editor: Editor, edit: Edit) {
    if let Err(refusal) = editor.try_apply(edit, Some(TYPING)) {
        editor.notices.show(Tone::Danger, refusal);
    }
}

/// Makes the edit for a form's change.
fn apply_change(editor: Editor, edit: Edit, is_typed: bool) {
    if is_typed { apply_typed(editor, edit) } else { _ = editor.apply(edit) }
}

/// The diagnostics of the node with this key.
fn problems_of(editor: Editor, key: Signal<String>) -> Memo<Vec<Diagnostic>> {
    Memo::new(move |_| {
        let key = key.get();
        editor.diagnostics.read().iter().filter(|found| found.step.as_ref() == Some(&key)).cloned().collect()
    })
}
