//! The arguments of an `llm` step: what the model is told, what it replies with, and what it recalls.

use leptos::prelude::*;
use planwire_builtin::LLM;
use planwire_check::Diagnostic;
use planwire_document::{Document, Edit};
use planwire_value::Path;
use serde_json::{Value, json};

use super::arguments::{change_step, wiring};
use super::interface::{Holder, field_editor};
use super::modes::Modes;
use super::problems_of;
use super::sources::steps_before;
use crate::form::{Change, FormSchema, JsonEditor, JsonSwitch, ValueForm, checkbox, fold, json_mode, select};
use crate::state::use_shown;
use crate::views::problems::Notes;

const MODEL_SETTINGS: [&str; 6] =
    ["model", "temperature", "top_p", "max_tokens", "presence_penalty", "frequency_penalty"];
/// The arguments that have a control of their own, and no field under which a problem could stand.
const REPLY_KEYS: [&str; 3] = ["output_schema", "arguments_for", "may_answer"];
const MEMORY_KEYS: [&str; 2] = ["conversation", "remember"];
const TEXTS: [&str; 3] = ["prompt", "system", "tool_result"];

const IN_WORDS: &str = "Text";
const IN_FIELDS: &str = "Fields that I list";
const FOR_TOOL: &str = "The arguments of ";
const ALONE: &str = "None: the step stands alone";
const STARTS: &str = "Start a conversation";
const WRITTEN: &str = "As written in the JSON";
const CONTINUES: &str = "Continue the conversation of ";

fn conversation_of(step: &str) -> Value {
    format!("source: {step}.output.conversation").into()
}

/// The `llm` steps whose conversation this one could go on with.
fn earlier_turns(document: &Document, key: &str) -> Vec<String> {
    let is_llm = |id: &&str| document.step(id).is_some_and(|step| document.calls_builtin(step, LLM));
    steps_before(document, key).filter(is_llm).map(str::to_owned).collect()
}

fn setting(step: &str, name: &str, value: Option<Value>) -> Edit {
    Edit::SetValue { step: step.to_owned(), at: Path::arg(name), value }
}

/// The arguments with which the kind of reply that `label` names starts. `args` are the step's so far.
fn first_reply(label: &str, args: &Value) -> Value {
    let fields = json!({"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]});
    match (label.strip_prefix(FOR_TOOL), args.get("may_answer")) {
        (Some(tool), Some(may_answer)) => json!({"arguments_for": tool, "may_answer": may_answer}),
        (Some(tool), None) => json!({"arguments_for": tool}),
        _ if label == IN_FIELDS => json!({"output_schema": fields}),
        _ => json!({}),
    }
}

/// A step gives its conversation only if it takes one, so the earlier step may have to start one.
fn conversing(document: &Document, step: &str, label: &str) -> Edit {
    let Some(earlier) = label.strip_prefix(CONTINUES) else {
        return setting(step, "conversation", (label == STARTS).then(|| json!([])));
    };
    let is_silent = document.step(earlier).is_some_and(|earlier| earlier.args()["conversation"].is_null());
    let start = is_silent.then(|| setting(earlier, "conversation", Some(json!([]))));
    let wire = setting(step, "conversation", Some(conversation_of(earlier)));
    Edit::Batch { edits: start.into_iter().chain([wire]).collect() }
}

#[component]
pub fn Llm(step: RwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let args = Memo::new(move |_| editor.content.read().step(&step.read()).map_or(json!({}), |it| it.args().clone()));
    let schema = Memo::new(move |_| FormSchema::of_args(&editor.content.read(), &step.read()));
    let on_change = move |change| change_step(editor, step.get_untracked(), Path::args(), change);
    let spot = editor.step_spot(step.into(), Path::args());
    let problems = problems_of(editor, step.into());
    let notes = move |keys: &'static [&'static str]| {
        let is_about = move |at: &Path| keys.iter().any(|key| at.starts_with(&Path::arg(key)));
        view! { <Notes problems concerns=move |found: &Diagnostic| found.at.as_ref().is_some_and(is_about) /> }
            .into_any()
    };
    let form = move |keys: &[&str], are_prompts: bool| {
        let mut wiring = wiring(editor, step.into(), Path::args(), |_| true);
        let all = wiring.notes;
        // What concerns the arguments as a whole is said once, and not by each of the forms.
        wiring.notes = Callback::new(
            move |(at, inner): (Path, bool)| {
                if at.is_empty() && !are_prompts { ().into_any() } else { all.run((at, inner)) }
            },
        );
        let only = keys.iter().map(|key| Path::key(key)).collect();
        view! { <ValueForm schema value=args on_change wiring only spot has_lines=are_prompts /> }.into_any()
    };
    let switch = move |label, key: &'static str| {
        checkbox(label, Signal::derive(move || args.read()[key] == true), move |is_on| {
            editor.apply(setting(&step.get_untracked(), key, is_on.then(|| true.into())));
        })
    };

    let reply = Memo::new(move |_| match args.read()["arguments_for"].as_str() {
        Some(tool) => format!("{FOR_TOOL}{tool}"),
        None if args.read()["output_schema"].is_null() => IN_WORDS.to_owned(),
        None => IN_FIELDS.to_owned(),
    });
    let replies = Memo::new(move |_| {
        let document = editor.content.read();
        let tools = document.tools().iter().map(|tool| format!("{FOR_TOOL}{}", tool.name()));
        [IN_WORDS.to_owned(), IN_FIELDS.to_owned()].into_iter().chain(tools).collect()
    });
    let choose_reply = move |label: String| {
        let modes = Modes { editor, step: step.get_untracked(), keys: &REPLY_KEYS };
        let first = first_reply(&label, &args.read_untracked());
        editor.apply(modes.switching(&reply.get_untracked(), &label, first));
    };
    let reply_details = move || {
        match reply.get().as_str() {
        IN_WORDS => ().into_any(),
        IN_FIELDS => field_editor(editor, Holder::Reply(step.get()), "Fields"),
        _ => view! {
            <p class="hint">"The model only writes the arguments. To make the call, wire them to a step of that tool."</p>
            {switch("The model may reply in words instead", "may_answer")}
        }
        .into_any(),
    }
    };

    let earlier = Memo::new(move |_| earlier_turns(&editor.content.read(), &step.read()));
    let conversation = Memo::new(move |_| match &args.read()["conversation"] {
        Value::Null => ALONE.to_owned(),
        Value::Array(turns) if turns.is_empty() => STARTS.to_owned(),
        written => match earlier.read().iter().find(|id| conversation_of(id) == *written) {
            Some(id) => format!("{CONTINUES}{id}"),
            None => WRITTEN.to_owned(),
        },
    });
    let turns = spot.within(Path::key("conversation"));
    let conversations = Memo::new(move |_| {
        let continued = earlier.get().into_iter().map(|id| format!("{CONTINUES}{id}"));
        let written = turns.has_aside(WRITTEN).then(|| WRITTEN.to_owned());
        [ALONE.to_owned(), STARTS.to_owned()].into_iter().chain(continued).chain(written).collect()
    });
    let converse = move |label: String| {
        if conversation.get_untracked() == WRITTEN {
            turns.set_aside(WRITTEN, &args.read_untracked()["conversation"]);
        }
        editor.apply(match label.as_str() {
            WRITTEN => setting(&step.read_untracked(), "conversation", turns.take_back(WRITTEN)),
            _ => conversing(&editor.document_untracked(), &step.read_untracked(), &label),
        });
    };
    // A result answers a call, which only an earlier step that writes arguments can have made.
    let takes_result = Memo::new(move |_| {
        let (document, label) = (editor.content.read(), conversation.read());
        let before = label.strip_prefix(CONTINUES).and_then(|id| document.step(id));
        before.is_some_and(|before| !before.args()["arguments_for"].is_null()) || !args.read()["tool_result"].is_null()
    });
    let strays = Memo::new(move |_| {
        let is_known = |key: &str| [&MODEL_SETTINGS[..], &REPLY_KEYS, &MEMORY_KEYS, &TEXTS].concat().contains(&key);
        let args = args.read();
        let keys = args.as_object().into_iter().flat_map(|args| args.keys());
        Vec::from_iter(keys.filter(|key| !is_known(key)).cloned())
    });
    let has_settings = untrack(|| MODEL_SETTINGS.iter().any(|key| !args.read()[key].is_null()));

    let wants_json = json_mode(Some(spot));
    let as_json = move || {
        let on_input = move |value: Option<Value>| {
            on_change(Change { at: Path::default(), value: value.or_else(|| Some(json!({}))), is_typed: true });
        };
        view! {
            <JsonEditor label="Arguments as JSON" value=Signal::derive(move || Some(args.get())) on_input spot />
            <Notes problems concerns=|found: &Diagnostic| found.at.as_ref().is_some_and(|at| at.is_under("args")) />
        }
    };
    view! {
        <div class="form-heading">
            <h2 class="section-title grow">"Ask the model"</h2>
            <JsonSwitch name="Arguments" is_on=wants_json spot />
        </div>
        <Show when=move || !wants_json.get() fallback=as_json>
            <div class="llm-texts">{form(&TEXTS[..2], true)}</div>
            {select("The reply is", replies, reply, choose_reply)}
            {reply_details}
            {notes(&REPLY_KEYS)}
            {select("Conversation", conversations, conversation, converse)}
            {move || takes_result.get().then(|| form(&TEXTS[2..], false))}
            {switch("Remember earlier turns of a chat", "remember")}
            {notes(&MEMORY_KEYS)}
            {move || strays.with(|keys| (!keys.is_empty()).then(|| form(&Vec::from_iter(keys.iter().map(String::as_str)), false)))}
            {fold("Model settings", has_settings, form(&MODEL_SETTINGS, false))}
        </Show>
    }
}
