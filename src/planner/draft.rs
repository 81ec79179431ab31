//! The label on a plan that was made without a model.

use leptos::prelude::*;
use planwire_engine::{
    Document, formats,
    matcher::Label,
    plan::{self, Outcome, draft_label},
    schema::PatternNeeds,
};

use super::{
    connection::{Connection, Purpose},
    planning::Planning,
    task_box::note_button,
};
use crate::{
    editor::use_editor,
    run::blanks,
    ui::{Callout, IconButton, Prose},
    vocabulary::{Tone, counted, icons},
};

impl Planning {
    pub(super) fn draft(self, task: &str, catalog: &Document) {
        if formats::is_ready() || !PatternNeeds::default().needs_formats(catalog) {
            return self.draft_now(task, catalog);
        }
        // A draft can be made without the second module, and the run reports a failed fetch.
        let (task, catalog) = (task.to_owned(), catalog.clone());
        self.run(formats::fetch(), move |_| self.draft_now(&task, &catalog));
    }

    fn draft_now(self, task: &str, catalog: &Document) {
        self.clear();
        match plan::draft(task, catalog) {
            Outcome { plan: Some(plan), .. } => _ = self.land(&plan),
            outcome => self.finish(outcome),
        }
    }
}

#[component]
pub fn DraftNote() -> impl IntoView {
    let (editor, planning, connection) = (use_editor(), expect_context::<Planning>(), expect_context::<Connection>());
    let label = Memo::new(move |_| Label::of(&editor.content.read()));
    let has_approvals = move || editor.content.read().steps().iter().any(|step| step.json()["approve"] == true);
    let advice = move |is_unfinished: bool| {
        let state = match is_unfinished {
            true if has_approvals() => " It is unfinished, so each write waits for your approval.",
            true => " It is unfinished.",
            false => " Check it before you run it.",
        };
        match blanks(&editor.diagnostics.read()).count() {
            0 => state.to_owned(),
            count => format!("{state} Run asks for its {}.", counted(count, "blank")),
        }
    };
    move || {
        let label = label.get().filter(|_| !planning.is_running() && planning.failure.read().is_none())?;
        let is_unfinished = label.is_unfinished();
        let remarks: String = label.remarks().iter().map(|remark| format!(" {remark}")).collect();
        let title = match label.values_by_model {
            true => "Draft made by matching words: the model only found values.",
            false => "Draft made without a model.",
        };
        let button = match connection.settings.read().is_some() {
            true if label.values_by_model => {
                note_button("Model settings", move || connection.dialog.set(Some(Purpose::Settings)))
            }
            true => note_button("Redo with the model", move || planning.start()),
            false => note_button("Use a model", move || connection.dialog.set(Some(Purpose::Plan))),
        };
        Some(view! {
            <div class="task-note" role="status">
                <Callout tone=if is_unfinished { Tone::Warning } else { Tone::Info }>
                    <div class="draft-note">
                        <p class="grow">
                            <strong>{title}</strong>
                            {move || advice(is_unfinished)}
                            <Prose text=remarks />
                        </p>
                        {button}
                    </div>
                </Callout>
                <IconButton icon=icons::LuX label="Dismiss the draft label" on_click=move |_| _ = editor.apply(draft_label(None)) />
            </div>
        })
    }
}
