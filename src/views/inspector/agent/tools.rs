//! The tools that an agent may call, each with its approval and its fixed arguments.

use leptos::prelude::*;
use planwire_builtin::END;
use planwire_document::{Document, INPUT_ID, Tool, catalog};
use planwire_value::{Path, schema::Field};
use serde_json::{Map, Value, json};

use super::{Edited, setting};
use crate::form::{self, Change, FormSchema, SourceQuery, ValueForm, Wiring, checkbox, fold};
use crate::state::Picking;
use crate::state::catalog::{tool_choices, use_catalog};
use crate::ui::{Icon, IconButton, icons, tool_icon};

/// An entry is a name, or an object with one.
fn name_of(entry: &Value) -> String {
    form::plain(entry.get("name").unwrap_or(entry))
}

/// `entry` with one key changed, as a bare name if it has nothing else to say.
fn with(entry: &Value, key: &str, value: Option<Value>) -> Value {
    let mut fields = entry.as_object().cloned().unwrap_or_else(|| Map::from_iter([("name".to_owned(), entry.clone())]));
    match value {
        Some(value) => drop(fields.insert(key.to_owned(), value)),
        None => drop(fields.shift_remove(key)),
    }
    if fields.len() == 1 { name_of(entry).into() } else { fields.into() }
}

pub fn allowed(agent: Edited) -> AnyView {
    let (editor, catalog) = (agent.editor, use_catalog());
    let listed = Memo::new(move |_| Vec::from_iter(agent.list("tools").iter().map(name_of).enumerate()));
    let allow = move |name: &str, source: Option<&Document>| {
        let document = editor.document_untracked();
        let copy = source.map(|source| catalog::merge(&document, source, source.tool(name).map(AsRef::as_ref)));
        let name = copy.as_ref().and_then(|copy| copy.names.get(name)).map_or(name, String::as_str).to_owned();
        agent.append("tools", &name, copy.map(|copy| copy.edit));
    };
    let pick = move |_| {
        let (listed, own) = (listed.get_untracked(), agent.name.get_untracked());
        let is_new = |tool: &Tool| {
            ![own.as_str(), END].contains(&tool.name()) && listed.iter().all(|(_, name)| name != tool.name())
        };
        let choices = tool_choices(&editor.document_untracked(), catalog, &is_new, std::sync::Arc::new(allow));
        agent.picking.set(Some(Picking::new("Allow a tool", "There is no such tool.", choices)));
    };
    view! {
        <section class="form" aria-label="Allowed tools">
            <span class="field-label">"Allowed tools"</span>
            <p class="hint" hidden=move || !listed.read().is_empty()>"With none, it can only answer in words."</p>
            <For each=move || listed.get() key=Clone::clone children=move |(index, name)| row(agent, index, name) />
            <button type="button" class="button small quiet" on:click=pick><Icon icon=icons::LuPlus />"Allow a tool"</button>
        </section>
    }
    .into_any()
}

fn row(agent: Edited, index: usize, name: String) -> AnyView {
    let document = agent.editor.document_untracked();
    let tool = document.tool(&name);
    let writes = tool.is_some_and(|tool| document.writes(tool));
    let entry = Memo::new(move |_| agent.at(&setting("tools").join(index)));
    let set = move |key: &str, value, is_typed| {
        let value = Some(with(&entry.get_untracked(), key, value));
        agent.change(Change { at: setting("tools").join(index), value, is_typed });
    };
    let by_default = document.asks_by_default(&name);
    let asks = Signal::derive(move || entry.read()["approve"].as_bool().unwrap_or(by_default));
    let approval =
        checkbox("Ask first", asks, move |asks| set("approve", (asks != by_default).then(|| asks.into()), false));

    // Any argument may be left to the model, so none is required here.
    let mut root = tool.and_then(|tool| tool.input_schema()).cloned().unwrap_or_else(|| json!({}));
    Path::key("required").remove(&mut root);
    let schema = FormSchema::new(&document, Some(&root));
    let value = Memo::new(move |_| entry.read().get("fixed").cloned().unwrap_or_else(|| json!({})));
    let on_change = move |change: Change| {
        let (mut fixed, is_typed) = (value.get_untracked(), change.is_typed);
        change.apply(&mut fixed);
        set("fixed", (fixed != json!({})).then_some(fixed), is_typed);
    };
    let sources = Callback::new(move |query: SourceQuery| own_arguments(agent, &query.text));
    let wiring = Wiring { takes: |_| true, sources, notes: Callback::new(|_| ().into_any()), expressions: None };
    let spot = agent.spot.within(setting("tools").join(name.as_str()));
    let fixed = view! {
        <p class="hint">"The model neither sees nor sets what you fill in. A wire takes one of the agent's own inputs."</p>
        <ValueForm schema value on_change wiring spot />
    };
    let tag = match tool {
        None => Some(("tag danger", "unknown tool")),
        Some(_) => writes.then_some(("tag warning", "writes")),
    };
    view! {
        <div class="interface-field agent-tool" role="group" aria-label=name.clone()>
            <div class="row">
                <Icon icon=tool.map_or(icons::LuCircleHelp, |tool| tool_icon(tool)) />
                <b class="truncate" title=tool.map(|tool| tool.description().to_owned())>{name.clone()}</b>
                {tag.map(|(class, text)| view! { <span class=class>{text}</span> })}
                <span class="grow" />
                {approval}
                <IconButton icon=icons::LuX label=format!("Stop allowing {name}") on_click=move |_| agent.remove("tools", index) />
            </div>
            {fold("Fixed arguments", value.get_untracked() != json!({}), fixed.into_any())}
        </div>
    }
    .into_any()
}

/// The agent's input fields, as the references that a fixed argument can hold.
fn own_arguments(agent: Edited, query: &str) -> Vec<form::Choice> {
    let (document, input) = (agent.editor.content.read(), agent.at(&Path::key("input_schema")));
    let choice = |field: Field<'_>| form::Choice {
        value: Path::key(INPUT_ID).join("output").join(field.name).to_string(),
        detail: field.schema.label(),
    };
    let all = document.schema(Some(&input)).fields().into_iter().map(choice);
    all.filter(|choice| choice.value.to_lowercase().contains(&query.trim().to_lowercase())).collect()
}
