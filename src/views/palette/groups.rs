//! The palette's list: triggers, the workflow's tools, the catalog's by source, models and agents, and the other built-ins.

use std::{collections::HashSet, sync::Arc};

use leptos::{html, prelude::*};
use planwire_builtin::LLM;
use planwire_document::{Document, Tool};

use super::{Edited, Entry, python, triggers};
use crate::state::catalog::{OWN_TOOLS, use_catalog};
use crate::state::{use_editor, use_stage};
use crate::ui::{Empty, Icon, IconButton, icons, search};

/// Shared among the sources. More would only slow typing down.
const MOST_SHOWN: usize = 80;
const FEWEST_PER_SOURCE: usize = 3;
/// A longer catalog would push the models and agents out of sight, so it goes below them.
const MOST_ABOVE_MODELS: usize = 5;
const NEW_AGENT: (&str, &str) = ("New agent", "A model that works with the tools you allow it.");

#[component]
pub fn Groups(query: RwSignal<String>, edited: Edited) -> impl IntoView {
    let (editor, catalog, stage) = (use_editor(), use_catalog(), use_stage());
    let workflow = Memo::new_with_compare(
        move |_| editor.content.get(),
        |old, new| !old.zip(new).is_some_and(|(old, new)| std::ptr::eq(old.tools(), new.tools())),
    );
    let offered = Memo::new_with_compare(move |_| catalog.on_offer(&workflow.read()), |_, _| true);
    let folded = RwSignal::new(HashSet::<String>::new());
    move || {
        let (query, offered) = (query.get(), offered.get());
        let matching = |tools: &[Arc<Tool>]| -> Vec<Arc<Tool>> {
            let found = search(&query, tools.iter().map(|tool| (tool.name(), tool.description())));
            found.into_iter().map(|index| tools[index].clone()).collect()
        };
        let (own, is_searching) = (matching(workflow.read().tools()), !query.trim().is_empty());
        let groups = offered.into_iter().map(|(source, tools)| (source, matching(&tools)));
        let groups: Vec<_> = groups.filter(|(_, tools)| !is_searching || !tools.is_empty()).collect();
        let builtins = matching(&workflow.read().builtins().cloned().collect::<Vec<_>>());
        let (mut models, builtins): (Vec<_>, Vec<_>) = builtins
            .into_iter()
            .partition(|tool| tool.needs_model() || tool.effect() == Some(planwire_builtin::Effect::Search));
        models.sort_by_key(|tool| tool.name() != LLM);
        let offers_agent = !search(&query, [NEW_AGENT].into_iter()).is_empty();
        let has_models = offers_agent || !models.is_empty();
        let mut python = python::section(&query);
        let triggers = triggers::section(&query, &workflow.read());
        let has_others = has_models || triggers.is_some() || python.is_some() || !builtins.is_empty();
        let empty = (own.is_empty() && groups.is_empty() && !(has_others && is_searching)).then(|| {
            let title = if is_searching { "No tool matches" } else { "No tools yet" };
            let hint =
                is_searching.then_some(" A retry or an approval is not a tool: select a step, and see When and how.");
            view! { <div><Empty icon=icons::LuWrench title>"Add tools below."{hint}</Empty></div> }
        });
        let page = (MOST_SHOWN / groups.len().max(1)).max(FEWEST_PER_SOURCE);
        // A closure is built afresh. A view would be patched, and its buttons would keep the last group's handlers.
        let group = |(source, tools): (Document, Vec<Arc<Tool>>)| move || view! { <Group source=source.clone() tools=tools.clone() page is_searching folded edited /> };
        let mut model_steps = has_models.then(|| {
            view! {
                <section aria-label="Models and agents">
                    <div class="palette-heading section-title">"Models and agents"</div>
                    <div class="palette-entry" hidden=!offers_agent>
                        <button type="button" class="palette-tool palette-new" on:click=move |_| stage.add_agent()>
                            <span class="node-icon"><Icon icon=icons::LuBot /></span>
                            <span class="grow"><b>{NEW_AGENT.0}</b><small>{NEW_AGENT.1}</small></span>
                        </button>
                    </div>
                    <Entries source=None tools=models page=MOST_SHOWN edited />
                </section>
            }
            .into_any()
        });
        let is_long = !is_searching && groups.iter().map(|(_, tools)| tools.len()).sum::<usize>() > MOST_ABOVE_MODELS;
        let above_catalog = (model_steps.take_if(|_| is_long), python.take_if(|_| is_long));
        view! {
            {triggers}
            {empty}
            {(!own.is_empty()).then(|| view! {
                <section aria-label="In this workflow">
                    <div class="palette-heading section-title">"In this workflow"</div>
                    <Entries source=None tools=own page=MOST_SHOWN edited />
                </section>
            })}
            {above_catalog}
            {groups.into_iter().map(group).collect_view()}
            {model_steps}
            {python}
            {(!builtins.is_empty()).then(|| view! {
                <section aria-label="Built-in steps">
                    <div class="palette-heading section-title">"Built-in steps"</div>
                    <Entries source=None tools=builtins page=MOST_SHOWN edited />
                </section>
            })}
        }
        .into_any()
    }
}

#[component]
fn Group(
    source: Document,
    tools: Vec<Arc<Tool>>,
    page: usize,
    is_searching: bool,
    folded: RwSignal<HashSet<String>>,
    edited: Edited,
) -> impl IntoView {
    let (catalog, count) = (use_catalog(), tools.len());
    let (name, source) = (StoredValue::new(source.name().unwrap_or_default().to_owned()), StoredValue::new(source));
    let is_open = Memo::new(move |_| is_searching || !folded.read().contains(&name.get_value()));
    let toggle =
        move |_| folded.update(|folded| _ = folded.remove(&name.get_value()) || folded.insert(name.get_value()));
    let section = NodeRef::<html::Section>::new();
    if catalog.adding.newcomer.write_value().take_if(|newcomer| *newcomer == name.get_value()).is_some() {
        section.on_load(|section| request_animation_frame(move || section.scroll_into_view()));
    }
    view! {
        <section node_ref=section aria-label=name.get_value()>
            <div class="palette-heading section-title">
                <button type="button" class="palette-fold grow" title=name.get_value() aria-expanded=move || is_open.get().to_string() on:click=toggle>
                    <Icon icon=icons::LuChevronDown />
                    <span class="truncate">{name.get_value()}</span>
                    <span class="tag">{count}</span>
                </button>
                <Show when=move || name.get_value() != OWN_TOOLS>
                    <IconButton
                        icon=icons::LuRefreshCw
                        label=format!("Import {} again", name.get_value())
                        on_click=move |_| catalog.import_again(&source.get_value())
                    />
                </Show>
                <IconButton
                    icon=icons::LuTrash2
                    label=format!("Remove {} from the catalog", name.get_value())
                    on_click=move |_| catalog.remove(&name.get_value(), None)
                />
            </div>
            <Show when=move || is_open.get()>
                <Entries source=Some(source.get_value()) tools=tools.clone() page edited />
                {(count == 0).then(|| view! { <p class="hint palette-more">"All its tools are in this workflow."</p> })}
            </Show>
        </section>
    }
}

#[component]
fn Entries(source: Option<Document>, tools: Vec<Arc<Tool>>, page: usize, edited: Edited) -> impl IntoView {
    let (count, shown) = (tools.len(), RwSignal::new(page));
    let entry = move |index: usize| view! { <Entry tool=tools[index].clone() source=source.clone() edited /> };
    view! {
        <ul class="palette-list">
            <For each=move || 0..shown.get().min(count) key=|index| *index children=entry />
        </ul>
        <Show when=move || { shown.get() < count }>
            <button type="button" class="button small quiet" on:click=move |_| *shown.write() += MOST_SHOWN>
                "Show more ("{move || count.saturating_sub(shown.get())}" left)"
            </button>
        </Show>
    }
}
