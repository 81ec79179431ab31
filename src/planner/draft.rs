//! The label on a plan that was made without a model. It is a key of the workflow, so it is saved, shared and undone with it.

use leptos::prelude::*;
use planwire_engine::{
    Document, formats, matcher,
    plan::{self, DRAFT_KEY, Outcome, draft_label as label},
    schema::PatternNeeds,
};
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
            Outcome { plan: Some(mut plan), .. } => {
                _ = plan.document.apply(&label(Some(matcher::draft(task, catalog).uncovered)));
                self.land(&plan);
            }
            outcome => self.finish(outcome),
        }
    }

    pub(super) fn tell_drafted(self, unmatched: &[String]) {
        let parts: String = unmatched.iter().map(|part| format!(" No tool matches “{part}”.")).collect();
        let text = format!("The steps come from matching words, and the model only found values.{parts}");
        self.editor.notices.show(if parts.is_empty() { Tone::Info } else { Tone::Warning }, text);
    }
}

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
