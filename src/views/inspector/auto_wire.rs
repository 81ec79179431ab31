//! The button that wires the arguments which have no value.

use leptos::prelude::*;

use crate::state::editor::{auto_wire, use_shown};
use crate::ui::{Icon, icons};

#[component]
pub fn AutoWireButton(#[prop(optional)] is_for_all: bool) -> impl IntoView {
    let editor = use_shown();
    view! {
        <button type="button" class="button" title="Wire empty arguments by type, name and description" on:click=move |_| auto_wire(editor, is_for_all)>
            <Icon icon=icons::LuCable />
            {if is_for_all { "Auto-wire all steps" } else { "Auto-wire" }}
        </button>
    }
}
