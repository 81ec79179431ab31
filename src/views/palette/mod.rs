//! The workflow's tools and the catalog's, to search and to drag onto the canvas.

mod apps;
mod draft;
mod groups;
mod offer;
mod python;
mod tool_form;
mod triggers;

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::{Document, Tool, address::Owner};
use planwire_graph::geometry::Point;

use self::offer::Offer;
use super::run::TryDialog;
use crate::state::{stage::GRIP, use_catalog, use_editor, use_stage};
use crate::ui::{Icon, IconButton, icons, tool_icon};

/// The tool whose form is open. `Some(None)` while a new one is being written.
type Edited = RwSignal<Option<Option<Arc<Tool>>>>;

#[component]
pub fn Palette() -> impl IntoView {
    let (stage, editor, catalog) = (use_stage(), use_editor(), use_catalog());
    let (query, edited) = (RwSignal::new(String::new()), Edited::default());
    Effect::new(move || {
        let Some(Owner::Tool(name)) = editor.unapplied.sought.get().map(|sought| sought.owner) else { return };
        let tool = name.and_then(|name| editor.document_untracked().declared_tool(&name).cloned());
        if !tool.as_ref().is_some_and(|tool| tool.is_agent()) {
            edited.set(Some(tool));
        }
    });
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
        <div class="palette-scroll"><groups::Groups query edited /><apps::AppsToAdd query /></div>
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
    let add = move |at: Option<Point>| stage.add_step_held(&name.get_value(), source.get_value().as_ref(), at, GRIP);
    view! {
        <li class="palette-entry">
            <Offer name=name.get_value() description icon add />
            {trial}
            {action}
        </li>
    }
}
