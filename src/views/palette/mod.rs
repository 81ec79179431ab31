//! The workflow's tools and the catalog's, to search and to drag onto the canvas.

mod draft;
mod groups;
mod tool_form;

use std::sync::Arc;

use leptos::{ev, prelude::*};
use planwire_document::{Document, Tool};
use planwire_graph::geometry::{Point, point};

use super::run::TryDialog;
use crate::browser::comes_from;
use crate::state::{use_catalog, use_editor, use_stage};
use crate::ui::{Icon, IconButton, icons, tool_icon};

const DRAG_THRESHOLD: f64 = 5.0;
/// Where on its new node a dropped tool is held.
const GRIP: Point = point(40.0, 20.0);

/// The tool whose form is open. `Some(None)` while a new one is being written.
type Edited = RwSignal<Option<Option<Arc<Tool>>>>;

#[component]
pub fn Palette() -> impl IntoView {
    let (stage, editor, catalog) = (use_stage(), use_editor(), use_catalog());
    let (query, edited) = (RwSignal::new(String::new()), Edited::default());
    let form = move |tool: Option<Arc<Tool>>| {
        let (before, original) = (editor.document_untracked(), tool.clone());
        let on_close = move |()| {
            catalog.keep_written(&before, original.as_deref());
            edited.set(None);
        };
        view! { <tool_form::ToolForm tool on_close /> }
    };
    view! {
        <div class="palette-search">
            <input type="search" aria-label="Search tools" placeholder="Search tools" bind:value=query />
        </div>
        <div class="palette-scroll"><groups::Groups query edited /></div>
        <div class="palette-footer">
            <button type="button" class="button" on:click=move |_| catalog.adding.is_open.set(true)>
                <Icon icon=icons::LuImport />
                "Add tools"
            </button>
            <button type="button" class="button" on:click=move |_| edited.set(Some(None))>
                <Icon icon=icons::LuPlus />
                "Add an HTTP tool"
            </button>
            <button type="button" class="button" on:click=move |_| stage.add_workflow_tool()>
                <Icon icon=icons::LuWorkflow />
                "New workflow tool"
            </button>
        </div>
        {move || edited.get().map(form)}
    }
}

/// A built-in, a tool of the workflow or, with a `source`, of the catalog.
#[component]
fn Entry(tool: Arc<Tool>, source: Option<Document>, edited: Edited) -> impl IntoView {
    let stage = use_stage();
    let (name, icon) = (StoredValue::new(tool.name().to_owned()), tool_icon(&tool));
    let description = tool.description().to_owned();
    let trial = source.clone().filter(|_| !tool.is_agent()).map(|source| {
        let (tool, is_open) = (tool.clone(), RwSignal::new(false));
        let label = format!("Try {}", tool.name());
        view! {
            <IconButton icon=icons::LuPlay label class:palette-edit=true class:palette-try=true on_click=move |_| is_open.set(true) />
            <Show when=move || is_open.get()>
                <TryDialog tool=tool.clone() source=source.clone() on_close=move |()| is_open.set(false) />
            </Show>
        }
    });
    let action = match source.as_ref().map(|source| source.name().unwrap_or_default().to_owned()) {
        Some(source) => {
            let label = format!("Remove {} from the catalog", tool.name());
            let remove = move |_| use_catalog().remove(&source, Some(&name.get_value()));
            view! { <IconButton icon=icons::LuTrash2 label class:palette-edit=true on_click=remove /> }.into_any()
        }
        None if tool.is_builtin() => ().into_any(),
        None => {
            let label = format!("Edit the tool {}", tool.name());
            let editor = use_editor();
            let edit = move |_| match tool.is_agent() {
                true => editor.edit_agent(tool.name()),
                false => edited.set(Some(Some(tool.clone()))),
            };
            view! { <IconButton icon=icons::LuPencil label class:palette-edit=true on_click=edit /> }.into_any()
        }
    };
    let source = StoredValue::new(source);
    let add = move |at: Option<Point>| stage.add_step(&name.get_value(), source.get_value().as_ref(), at);
    let start = StoredValue::new(None::<Point>);
    let ghost = RwSignal::new(None::<Point>);
    // The click that follows a drag must not add a second step.
    let was_dragged = StoredValue::new(false);
    let at = |event: &ev::PointerEvent| point(event.client_x().into(), event.client_y().into());
    let stop = move || {
        start.set_value(None);
        ghost.try_update(Option::take).flatten()
    };
    let on_down = move |event: ev::PointerEvent| {
        was_dragged.set_value(false);
        if let Some(entry) = comes_from(&event, ".palette-tool").filter(|_| event.button() == 0) {
            entry.set_pointer_capture(event.pointer_id()).ok();
            start.set_value(Some(at(&event)));
        }
    };
    let on_move = move |event: ev::PointerEvent| {
        if start.get_value().is_some_and(|start| was_dragged.get_value() || start.distance(at(&event)) > DRAG_THRESHOLD)
        {
            was_dragged.set_value(true);
            ghost.set(Some(at(&event)));
        }
    };
    let on_up = move |event: ev::PointerEvent| {
        if let Some(place) = stop().and_then(|_| stage.place_under(&event)) {
            add(Some(place - GRIP));
        }
    };
    let on_click = move |event: ev::MouseEvent| {
        let is_by_keyboard = event.detail() == 0;
        if is_by_keyboard || !was_dragged.get_value() {
            add(None);
        }
    };
    let ghost_view = move || {
        let at = ghost.get()? - GRIP;
        Some(view! {
            <div class="palette-ghost" style:transform=format!("translate({}px, {}px)", at.x, at.y)>
                <span class="node-icon"><Icon icon /></span>
                {name.get_value()}
            </div>
        })
    };
    view! {
        <li class="palette-entry">
            <button
                type="button"
                class="palette-tool"
                data-tool=name.get_value()
                title="Drag onto the canvas, or click to add"
                on:pointerdown=on_down
                on:pointermove=on_move
                on:pointerup=on_up
                on:pointercancel=move |_| _ = stop()
                on:keydown=move |event| _ = (event.key() == "Escape").then(stop)
                on:click=on_click
            >
                <span class="node-icon"><Icon icon /></span>
                <span class="grow">
                    <b class="truncate">{name.get_value()}</b>
                    <small>{description}</small>
                </span>
            </button>
            {trial}
            {action}
            {ghost_view}
        </li>
    }
}
