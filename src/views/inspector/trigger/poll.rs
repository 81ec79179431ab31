//! A poll's fields: its tool and arguments, its interval, and where the items and their keys are.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::trigger::{Kind, place, starter};
use planwire_document::{Document, Edit, Tool, catalog};
use planwire_value::Path;
use planwire_value::sample::infer_output;

use super::entry::{Entry, Line};
use crate::form::{FormSchema, parse_number, select, unapplied_note};
use crate::state::catalog::tool_choices;
use crate::state::editor::Typed;
use crate::state::{Listening, Picking, use_catalog, use_stage};
use crate::ui::{Icon, icons};

const UNITS: [(u64, &str); 4] = [(1_000, "seconds"), (60_000, "minutes"), (3_600_000, "hours"), (86_400_000, "days")];
const USUAL_INTERVAL_MS: u64 = 60_000;

pub fn fields(entry: Entry) -> AnyView {
    let (editor, listening) = (entry.editor, expect_context::<Listening>());
    let tool = Memo::new(move |_| editor.content.read().tool(&entry.text("tool")).cloned());
    let arguments = Memo::new(move |_| {
        FormSchema::new(&editor.content.read(), tool.read().as_ref().and_then(|it| it.input_schema()))
    });
    let lists = Signal::derive(move || {
        starter::lists(editor.content.read().schema(tool.read().as_ref().and_then(|tool| tool.output_schema())))
    });
    let keys = Signal::derive(move || {
        let document = editor.content.read();
        let declared = starter::keys(starter::item_schema(&document, &entry.json.read()));
        // A tool that declares nothing may have shown an item.
        let seen = listening.caught().filter(|it| it.kind == Kind::Poll && declared.is_empty());
        seen.and_then(|it| infer_output(&it.input))
            .map_or(declared, |schema| starter::keys(document.schema(Some(&schema))))
    });
    let items = Line {
        label: "List",
        key: "items",
        hint: "Where the list is in the tool's result.",
        placeholder: "The result, or its only list",
        offered: Some(lists),
        ..Line::default()
    };
    let hint = "The field that tells one item from another. A run starts when it is new.";
    let key = Line {
        label: "Key",
        key: "key",
        hint,
        is_required: true,
        is_code: true,
        offered: Some(keys),
        ..Line::default()
    };
    let has_tool = Memo::new(move |_| tool.read().is_some() || !entry.text("args").is_empty());
    view! {
        {tool_field(entry, tool)}
        <Show when=move || has_tool.get()>{entry.form("Arguments", "args", arguments.into())}</Show>
        {interval(entry)}
        {entry.line(items)}
        {entry.line(key)}
        {entry.notes(Path::key("since"))}
    }
    .into_any()
}

fn tool_field(entry: Entry, tool: Memo<Option<Arc<Tool>>>) -> AnyView {
    let (editor, stage, catalog) = (entry.editor, use_stage(), use_catalog());
    let take = move |name: &str, source: Option<&Document>| {
        let mut document = editor.document_untracked();
        let copy = source.map(|source| catalog::merge(&document, source, source.tool(name).map(AsRef::as_ref)));
        let name = copy.as_ref().and_then(|copy| copy.names.get(name)).map_or(name, String::as_str);
        _ = copy.as_ref().map(|copy| document.apply(&copy.edit));
        let (Some(tool), Some(old)) = (document.tool(name), document.trigger_entries().get(entry.index)) else {
            return;
        };
        if old["tool"] != name {
            let polling = place::replacing(&document, entry.index, starter::polling(&document, old, tool));
            editor.apply(Edit::Batch { edits: copy.map(|copy| copy.edit).into_iter().chain([polling]).collect() });
        }
    };
    let pick = move |_| {
        let document = editor.document_untracked();
        let only_reads = |tool: &Tool| tool.is_read_only() && !tool.is_builtin() && !tool.is_agent();
        let choices = tool_choices(&document, catalog, &only_reads, Arc::new(take));
        let when_empty = "No tool that only reads matches. Add tools from the panel on the left.";
        stage.picking.set(Some(Picking::new("Poll a tool", when_empty, choices)));
    };
    let name =
        move || Some(entry.text("tool")).filter(|name| !name.is_empty()).unwrap_or_else(|| "Choose a tool".to_owned());
    view! {
        <div class="field">
            <span class="field-label" id="trigger-tool-label">"Tool"</span>
            <button type="button" id="trigger-tool" class="button trigger-tool" aria-labelledby="trigger-tool-label trigger-tool" aria-haspopup="dialog" on:click=pick>
                <span class="grow truncate">{name}</span>
                <Icon icon=icons::LuChevronsUpDown />
            </button>
            {move || tool.get().map(|tool| view! { <p class="hint inspector-about">{tool.description().to_owned()}</p> })}
            {entry.notes(Path::key("tool"))}
        </div>
    }
    .into_any()
}

fn interval(entry: Entry) -> AnyView {
    let spot = entry.spot.within(Path::key("every_ms"));
    let ms = Memo::new(move |_| entry.json.read()["every_ms"].as_u64().unwrap_or(USUAL_INTERVAL_MS));
    // The unit stays while it fits, or typing 60 seconds would turn into 1 minute under the caret.
    let wanted = RwSignal::new(None::<u64>);
    let unit = Memo::new(move |_| {
        let units = wanted.get().into_iter().chain(UNITS.iter().rev().map(|(unit, _)| *unit));
        units.into_iter().find(|unit| ms.get().is_multiple_of(*unit)).unwrap_or(UNITS[0].0)
    });
    let count = move || ms.get() as f64 / unit.get() as f64;
    let set = move |count: f64, unit: u64, is_typed: bool| {
        wanted.set(Some(unit));
        entry.set("every_ms", Some(((count * unit as f64).round() as u64).into()), is_typed);
    };
    let on_input = move |event| {
        let text = event_target_value(&event);
        match parse_number(&text).and_then(|number| number.as_u64()).filter(|count| *count > 0) {
            Some(count) => {
                spot.clear();
                set(count as f64, unit.get_untracked(), true);
            }
            None => {
                let reason = Some("Not applied, because this is no whole number above 0.".to_owned());
                spot.unapplied.put(Typed { reason, ..spot.with_text(text, &|| count().to_string()) });
            }
        }
    };
    let offered = Memo::new(|_| UNITS.iter().map(|(_, name)| (*name).to_owned()).collect());
    let chosen = Memo::new(move |_| UNITS.iter().find(|it| it.0 == unit.get()).map_or("", |it| it.1).to_owned());
    let choose = move |chosen: String| {
        UNITS.iter().filter(|(_, name)| *name == chosen).for_each(|(unit, _)| set(untrack(count), *unit, false));
    };
    view! {
        <div class="field">
            <div class="trigger-row">
                <label class="field">
                    <span class="field-label">"Every"</span>
                    <input
                        inputmode="numeric"
                        aria-invalid=move || spot.typed().is_some().to_string()
                        prop:value=move || spot.typed().map_or_else(|| count().to_string(), |typed| typed.text)
                        on:input=on_input
                    />
                </label>
                {select("Unit", offered, chosen, choose)}
            </div>
            {unapplied_note(spot, false.into())}
            {entry.notes(Path::key("every_ms"))}
        </div>
    }
    .into_any()
}
