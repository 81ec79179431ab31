//! The dialog in which an agent is written. Each change is an edit at once, as in the inspector.

mod handoff;
mod settings;
mod tools;

use planwire_check::check_agent;
use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::{Edit, Tool, address::Owner, rename::Side};
use planwire_value::Path;
use serde_json::{Value, json};
use wasm_bindgen::JsCast;

pub use self::handoff::team;
use super::apply_change;
use super::interface::{Holder, field_editor, setting_in_tool};
use super::name_field::NameField;
use super::workflow_tool::rename_tool;
use crate::form::{Change, JsonEditor, JsonSwitch, fold, json_mode};
use crate::state::{Editor, Picking, editor::Spot, use_editor};
use crate::ui::{Dialog, Picker};
use crate::views::problems::Notes;

/// The agent that the dialog shows.
#[derive(Clone, Copy)]
struct Edited {
    editor: Editor,
    name: Memo<String>,
    tool: Memo<Option<Arc<Tool>>>,
    spot: Spot,
    picking: RwSignal<Option<Picking>>,
}

impl Edited {
    /// What stands at a place in the tool, or `null`. Tracked.
    fn at(self, at: &Path) -> Value {
        self.tool.read().as_ref().and_then(|tool| at.get(tool.json())).cloned().unwrap_or_default()
    }

    /// One of the lists of its binding. Tracked.
    fn list(self, key: &str) -> Vec<Value> {
        self.at(&setting(key)).as_array().cloned().unwrap_or_default()
    }

    fn change(self, Change { at, value, is_typed }: Change) {
        let edit = setting_in_tool(&self.editor.document_untracked(), &self.name.get_untracked(), &at, value);
        apply_change(self.editor, edit, is_typed);
    }

    /// Adds a name to one of its lists, in one edit with whatever declares that name.
    fn append(self, key: &str, name: &str, declaring: Option<Edit>) {
        let at = setting(key).join(untrack(|| self.list(key)).len());
        let adding =
            setting_in_tool(&self.editor.document_untracked(), &self.name.get_untracked(), &at, Some(name.into()));
        self.editor.apply(Edit::Batch { edits: declaring.into_iter().chain([adding]).collect() });
    }

    fn remove(self, key: &str, index: usize) {
        self.change(Change { at: setting(key).join(index), value: None, is_typed: false });
    }

    fn text(self, label: &'static str, placeholder: &'static str, rows: u8, at: Path) -> AnyView {
        let at = StoredValue::new(at);
        let value = move || self.at(&at.read_value()).as_str().unwrap_or_default().to_owned();
        let on_input = move |event| {
            self.change(Change { at: at.get_value(), value: Some(event_target_value(&event).into()), is_typed: true });
        };
        view! {
            <label class="field">
                <span class="field-label">{label}</span>
                <textarea rows=rows placeholder=placeholder prop:value=value on:input=on_input />
            </label>
        }
        .into_any()
    }
}

/// A place in the `agent` binding.
fn setting(key: &str) -> Path {
    Path::key("agent").join(key)
}

#[component]
pub fn AgentDialog() -> impl IntoView {
    let editor = use_editor();
    let opened = Memo::new(move |_| editor.edited_agent.get());
    // Keyed by the visit, so that a rename keeps the dialog and going to another agent keeps nothing of it.
    let visit = move || opened.get().map(|opened| opened.visit);
    view! { <For each=visit key=|visit| *visit children=move |_| dialog(editor) /> }
}

fn dialog(editor: Editor) -> AnyView {
    let name = Memo::new(move |before: Option<&String>| {
        editor.edited_agent.get().map(|opened| opened.name).or(before.cloned()).unwrap_or_default()
    });
    let tool = Memo::new(move |_| editor.content.read().declared_tool(&name.read()).cloned());
    let spot = editor.spot(move || Owner::Tool(Some(name.get())));
    let agent = Edited { editor, name, tool, spot, picking: RwSignal::new(None) };
    let close = move || {
        editor.close_group();
        editor.edited_agent.set(None);
    };
    // Leaving a name's field is what has it refused, so closing at once would hide that.
    let on_close = move |()| match document().query_selector("dialog[open] .name-field [aria-invalid=true]") {
        Ok(Some(refused)) => _ = refused.unchecked_into::<web_sys::HtmlElement>().focus(),
        _ => close(),
    };
    let remove = move |_| {
        editor.apply(Edit::RemoveTool { name: name.get_untracked() });
        close();
    };
    let rename = move |old: &str, new: &str| rename_tool(editor, old, new);
    let binding = spot.within(Path::key("agent"));
    let wants_json = json_mode(Some(binding));
    let as_json = move || {
        let value = Signal::derive(move || Some(agent.at(&Path::key("agent"))));
        let on_input = move |value: Option<Value>| {
            agent.change(Change { at: Path::key("agent"), value: value.or_else(|| Some(json!({}))), is_typed: true });
        };
        view! { <JsonEditor label="The agent as JSON" value on_input spot=binding /> }
    };
    let problems = Memo::new(move |_| {
        let document = editor.content.read();
        document.tool(&name.read()).map(|agent| check_agent(&document, agent)).unwrap_or_default()
    });
    let fields = move |side, title| move || field_editor(editor, Holder::Agent(name.get(), side), title);
    let has_output = untrack(|| !agent.at(&Path::key(Side::Output.key())).is_null());
    let input = view! {
        <p class="hint">"The model gets "<code>"message"</code>" as the user's words, and the other fields as JSON."</p>
        {fields(Side::Input, "Input fields")}
    };
    let output = view! {
        <p class="hint">"The model must fill these in, and they become ports. With none, the step gives its answer as "<code>"text"</code>"."</p>
        {fields(Side::Output, "Output fields")}
    };
    let (input, output) = (input.into_any(), output.into_any());
    view! {
        <Dialog title="Edit the agent" on_close wide=true>
            <div hidden=move || !wants_json.get()>{move || wants_json.get().then(as_json)}</div>
            <div class="agent-form" hidden=wants_json on:focusout=move |_| editor.close_group()>
                <div class="stack">
                    <div class="field">
                        <span class="field-label">"Name"</span>
                        <NameField label="Agent name" name spot=spot.within(Path::key("name")) rename />
                    </div>
                    {agent.text("Description", "What it is for. The planner and other agents read this.", 2, Path::key("description"))}
                    {agent.text("Instructions", "Its role, how to go about the work, and when to stop.", 7, setting("instructions"))}
                    {tools::allowed(agent)}
                </div>
                <div class="stack">
                    {handoff::targets(agent)}
                    {fold("What it takes", false, input)}
                    {fold("What it gives", has_output, output)}
                    {settings::folds(agent)}
                </div>
            </div>
            <div class="dialog-actions agent-actions">
                <Notes problems concerns=|_| true />
                <JsonSwitch name="the agent" is_on=wants_json spot=binding />
                <span class="grow" />
                <button type="button" class="button danger" on:click=remove>"Remove"</button>
                <button type="button" class="button primary" on:click=move |_| on_close(())>"Done"</button>
            </div>
            <Picker picking=agent.picking />
        </Dialog>
    }
    .into_any()
}
