//! The Text tab: the steps as one call to a line, to read and to edit.

mod panel;
mod places;
mod sheet;

use leptos::prelude::*;

use crate::state::use_shown;

#[component]
pub fn TextPanel() -> impl IntoView {
    let editor = use_shown();
    // Each workflow and each body has a text of its own.
    let shown = Memo::new(move |_| (editor.workflow_id.get(), editor.open_tool().unwrap_or_default()));
    move || {
        let (workflow, tool) = shown.get();
        untrack(|| panel::view(sheet::Sheet::new(editor, format!("planwire.text.{workflow}.{tool}"))))
    }
}
