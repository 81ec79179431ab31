//! The label on a plan that was made without a model. It is a key of the workflow, so it is saved, shared and undone with it.

use leptos::prelude::*;
use planwire_engine::plan::DRAFT_KEY;
pub use planwire_engine::plan::draft_label as label;
use serde_json::Value;

use super::{
    connection::{Connection, Purpose},
    planning::Planning,
    task_box::note_button,
};
use crate::{
    editor::use_editor,
    run::blanks,
    ui::{Callout, IconButton, Tone, counted, icons},
};

#[component]
pub fn DraftNote() -> impl IntoView {
    let (editor, planning, connection) = (use_editor(), expect_context::<Planning>(), expect_context::<Connection>());
    let unmatched = Memo::new(move |_| {
        let document = editor.content.read();
        let parts = document.field(DRAFT_KEY)?.get("unmatched")?.as_array()?.iter().filter_map(Value::as_str);
        Some(Vec::from_iter(parts.map(|part| format!("“{part}”"))).join(", "))
    });
    let advice = move || match blanks(&editor.diagnostics.read()).count() {
        0 => " Check it before you run it.".to_owned(),
        count => format!(" Check it. Run asks for its {}.", counted(count, "blank")),
    };
    move || {
        let unmatched = unmatched.get().filter(|_| !planning.is_running() && planning.failure.read().is_none())?;
        let button = match connection.settings.read().is_some() {
            true => note_button("Redo with the model", move || planning.start()),
            false => note_button("Use a model", move || connection.dialog.set(Some(Purpose::Plan))),
        };
        Some(view! {
            <div class="task-note" role="status">
                <Callout tone=if unmatched.is_empty() { Tone::Info } else { Tone::Warning }>
                    <div class="draft-note">
                        <p class="grow">
                            <strong>"Draft made without a model."</strong>
                            {advice}
                            {(!unmatched.is_empty()).then(|| format!(" No tool matched {unmatched}."))}
                        </p>
                        {button}
                    </div>
                </Callout>
                <IconButton icon=icons::LuX label="Dismiss the draft label" on_click=move |_| _ = editor.apply(label(None)) />
            </div>
        })
    }
}
