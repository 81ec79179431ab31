//! The buttons that float over the canvas, and what it says while it has no steps.

use leptos::prelude::*;

use crate::state::use_stage;
use crate::ui::{Empty, icons};
use crate::views::commands::{self, CommandButton};

#[component]
pub fn Controls() -> impl IntoView {
    let stage = use_stage();
    let percent = Memo::new(move |_| (stage.camera.get().zoom * 100.0).round().max(1.0));
    view! {
        <div class="canvas-controls" role="toolbar" aria-label="Canvas">
            <CommandButton command=&commands::ZOOM_OUT />
            <button type="button" class="zoom-level" title="Zoom to 100%" on:click=move |_| stage.reset_zoom()>
                {move || format!("{}%", percent.get())}
            </button>
            <CommandButton command=&commands::ZOOM_IN />
            <CommandButton command=&commands::FIT />
            <hr />
            {(!stage.editor.is_read_only).then(|| [&commands::TIDY, &commands::ADD_NOTE].map(|command| view! { <CommandButton command /> }))}
            <CommandButton command=&commands::FIND />
            <CommandButton command=&commands::PALETTE />
        </div>
    }
}

#[component]
pub fn FirstStepHint() -> impl IntoView {
    let editor = use_stage().editor;
    view! {
        <Show when=move || editor.content.read().steps().is_empty() && !editor.workflow_id.read().is_empty()>
            <div class="canvas-hint" class:above-triggers=move || !editor.content.read().trigger_entries().is_empty()>
                <Empty icon=icons::LuWorkflow title="No steps yet">
                    {move || match editor.open_tool() {
                        Some(_) => "Drag tools in from the left. Input is what a call of this tool is given, and Output what it gives back.",
                        None => "Describe a task below and press Plan, or drag a tool in from the left.",
                    }}
                </Empty>
            </div>
        </Show>
    }
}
