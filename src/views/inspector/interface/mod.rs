//! The Input and Output nodes: the workflow's own fields, edited with no need to write JSON Schema.

mod edits;
mod field;
mod holder;
mod rows;
mod values;

use leptos::prelude::*;
use planwire_document::{INPUT_ID, OUTPUT_ID, rename::Side};

use self::field::{Tree, field_list};
pub use self::holder::{Holder, setting_in_tool};
use super::apply_typed;
use super::arguments::{Arguments, OtherProblems};
use crate::form::{JsonEditor, JsonSwitch, json_mode};
use crate::state::{Editor, use_shown};

#[component]
pub fn Interface(side: Side) -> impl IntoView {
    let editor = use_shown();
    let is_inside = untrack(|| editor.open_tool()).is_some();
    let (key, title, about) = match side {
        Side::Input if is_inside => {
            (INPUT_ID, "Input", "The arguments of this tool. Its steps can be wired to these fields.")
        }
        Side::Output if is_inside => {
            (OUTPUT_ID, "Output", "What a call of this tool gives. With no fields, that is every step's result.")
        }
        Side::Input => {
            (INPUT_ID, "Input", "What the workflow asks for each time it starts. Steps can be wired to these fields.")
        }
        Side::Output => {
            (OUTPUT_ID, "Output", "What the workflow gives back. With no fields, that is every step's result.")
        }
    };
    let has_mapping = move || {
        let document = editor.content.read();
        side == Side::Output && (document.field(side.key()).is_some() || document.step(OUTPUT_ID).is_some())
    };
    let is_implied = move || {
        let document = editor.content.read();
        side == Side::Input && document.field(side.key()).is_none() && document.input_schema().is_some()
    };
    view! {
        <section class="inspector-section">
            <h2>{title}</h2>
            <p class="muted">{about}</p>
            <Show when=is_implied>
                <p class="hint">"These fields follow from the triggers. Once you change one, they stay as you have them."</p>
            </Show>
            <OtherProblems step=key.to_owned() />
        </section>
        <section class="inspector-section">{field_editor(editor, Holder::Workflow(side), "Fields")}</section>
        <Show when=has_mapping>
            <section class="inspector-section">
                <Arguments title="Mapping" step=key.to_owned() />
            </section>
        </Show>
    }
}

/// The fields of a schema as rows, or as JSON on request and where rows cannot show it.
pub fn field_editor(editor: Editor, holder: Holder, title: &'static str) -> AnyView {
    let (spot, holder) = (holder.spot(editor), StoredValue::new(holder));
    let fields = move || holder.read_value().fields(&editor.content.read());
    let tree = Tree { editor, holder, spot, rows: Memo::new(move |_| fields().rows()) };
    let wants_json = json_mode(Some(spot));
    let shows_json = Memo::new(move |_| wants_json.get() || !fields().are_plain());
    let raw = move || {
        let schema = Signal::derive(move || holder.read_value().schema(&editor.content.read()).cloned());
        let on_input = move |value| {
            wants_json.set(true);
            let edit = holder.read_value().saving(&editor.document_untracked(), value);
            apply_typed(editor, edit);
        };
        view! { <JsonEditor label="JSON Schema" value=schema on_input spot /> }
    };
    let form = move || {
        view! {
            <div class="form">
                <div class="form-heading">
                    <h2 class="section-title grow">{title}</h2>
                    <JsonSwitch name="the schema" is_on=wants_json spot />
                </div>
                <Show when=move || !shows_json.get() fallback=raw>
                    {field_list(tree, Vec::new())}
                </Show>
            </div>
        }
    };
    // A closure is built afresh. A view would be patched, and its rows would go on editing the last holder.
    form.into_any()
}
