//! The Text tab: the steps as Python, to read and to edit.

mod panel;
mod sheet;

use leptos::prelude::*;

use crate::state::use_shown;

#[component]
pub fn TextPanel() -> impl IntoView {
    let editor = use_shown();
    // Each workflow and each body has a text of its own.
    let shown = Memo::new(move |_| (editor.workflow_id.get(), editor.open_tool().unwrap_or_default()));
    let has_parser = Memo::new(move |had: Option<&bool>| had == Some(&true) || editor.has_parser());
    editor.want_parser();
    move || {
        let (workflow, tool) = shown.get();
        let key = format!("planwire.text.{workflow}.{tool}");
        has_parser.get().then(|| untrack(|| panel::view(sheet::Sheet::new(editor, key))))
    }
}
