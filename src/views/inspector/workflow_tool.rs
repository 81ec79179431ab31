//! The name and description of the `workflow` tool whose body is open.

use leptos::prelude::*;
use planwire_document::{Edit, RESERVED_IDS, address::Owner};
use planwire_value::Path;

use super::apply_typed;
use super::name_field::{NameField, RenameError};
use crate::state::{Editor, use_editor, use_shown};

pub fn rename_tool(editor: Editor, old: &str, new: &str) -> Result<(), RenameError> {
    if new.is_empty() || RESERVED_IDS.contains(&new) {
        return Err(RenameError::ToolNameUnfit);
    }
    let edit = Edit::RenameTool { name: old.to_owned(), to: new.to_owned() };
    editor.try_apply(edit, None).map_err(RenameError::Edit)
}

#[component]
pub fn WorkflowTool(name: Signal<String>) -> impl IntoView {
    let editor = use_editor();
    let tool = Memo::new(move |_| editor.content.read().declared_tool(&name.read()).cloned());
    let rename = move |old: &str, new: &str| rename_tool(editor, old, new);
    let describe = move |event| {
        let Some(mut json) = tool.get_untracked().map(|tool| tool.json().clone()) else { return };
        Path::key("description").set(&mut json, event_target_value(&event).into());
        apply_typed(editor, Edit::PutTools { tools: vec![json] });
    };
    view! {
        <h2>"Workflow tool"</h2>
        <div class="field">
            <span class="field-label">"Name"</span>
            <NameField label="Tool name" name spot=use_shown().spot(|| Owner::Workflow).within(Path::key("name")) rename />
        </div>
        <label class="field">
            <span class="field-label">"Description"</span>
            <textarea rows="3" prop:value=move || tool.get().map(|tool| tool.description().to_owned()) on:input=describe />
        </label>
    }
}
