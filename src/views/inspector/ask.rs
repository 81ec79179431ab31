//! The arguments of an `ask` step, with a simple choice of the answer's type.

use leptos::{ev, prelude::*};
use leptos_use_event_listener::use_event_listener;
use planwire_check::Diagnostic;
use planwire_document::rename::{self, Holder};
use planwire_language::literal;
use planwire_value::Path;
use serde_json::{Value, json};

use super::arguments::{change_step, wiring};
use super::modes::Modes;
use super::name_field::RenameError;
use super::{TYPING, problems_of};
use crate::form::{Change, FormSchema, JsonEditor, ValueForm, json_mode};
use crate::state::{Editor, use_shown};
use crate::ui::problem_callout;
use crate::views::problems::Notes;

const LISTED: &str = "one of a list";
const OTHER: &str = "a schema";

/// Each type's label, and the `schema` that it starts as.
fn answer_types() -> [(&'static str, Option<Value>); 5] {
    [
        ("text", None),
        ("number", Some(json!({"type": "number"}))),
        ("yes or no", Some(json!({"type": "boolean"}))),
        (LISTED, Some(json!({"type": "string", "enum": ["first", "second"]}))),
        (OTHER, Some(json!({"type": "object", "properties": {"note": {"type": "string"}}}))),
    ]
}

fn label_of(schema: Option<&Value>) -> &'static str {
    let is_listed = |schema: &Value| *schema == json!({"type": "string", "enum": schema["enum"]});
    match schema {
        Some(schema) if *schema == json!({"type": "string"}) => "text",
        Some(schema) if is_listed(schema) => LISTED,
        _ => answer_types().into_iter().find(|(_, own)| own.as_ref() == schema).map_or(OTHER, |(label, _)| label),
    }
}

/// The option that is being typed over: its name before the first key, and the warning about that name.
type Retyped = StoredValue<Option<(String, Option<u32>)>>;

/// Typing over an option renames it at each key. An empty or a taken name on the way is passed over.
fn change_option(editor: Editor, id: String, change: Change, retyped: Retyped) -> Result<(), RenameError> {
    let document = editor.document_untracked();
    let old = document.step(&id).and_then(|step| change.at.get(&step.args()["schema"]));
    let (old, new) = (old.and_then(literal).filter(|old| !old.is_empty()), change.value.as_ref().and_then(literal));
    match old.zip(new).filter(|_| change.is_typed) {
        Some((old, new)) if old != new => {
            let (whole, body) = editor.whole_and_body();
            let (first, warning) = retyped.get_value().unwrap_or_else(|| (old.to_string(), None));
            let name = new.to_string();
            let edit = rename::option(&whole, &Holder::Step { body, id }, &Path::default(), &old.into(), &new.into())?;
            editor.try_apply_to_whole(edit, Some(TYPING))?;
            warning.into_iter().for_each(|id| editor.notices.dismiss(id));
            let warning = editor.warn_of_leftovers(&first, &name);
            retyped.set_value(Some((first, warning)));
        }
        _ => change_step(editor, id, Path::arg("schema"), change),
    }
    Ok(())
}

#[component]
pub fn Ask(step: RwSignal<String>) -> impl IntoView {
    let editor = use_shown();
    let args = Memo::new(move |_| editor.content.read().step(&step.read()).map_or(json!({}), |it| it.args().clone()));
    let answer = Memo::new(move |_| args.read().get("schema").cloned());
    // While its JSON is being typed, a schema may pass through a simple type.
    let spot = editor.step_spot(step.into(), Path::args());
    let schema_spot = spot.within(Path::key("schema"));
    let wants_json = json_mode(Some(schema_spot));
    let label = Memo::new(move |_| if wants_json.get() { OTHER } else { label_of(answer.read().as_ref()) });
    let on_change = move |change| change_step(editor, step.get_untracked(), Path::args(), change);
    let choose = move |event| {
        let chosen = answer_types().into_iter().find(|(label, _)| *label == event_target_value(&event));
        let Some((chosen, schema)) = chosen else { return };
        let modes = Modes { editor, step: step.get_untracked(), keys: &["schema", "default"] };
        let edit = modes.switching(label.get_untracked(), chosen, Value::from_iter(schema.map(|it| ("schema", it))));
        wants_json.set(chosen == OTHER);
        editor.apply(edit);
    };
    // One of the arguments, under the schema that `field` gives it.
    let form = move |name: &'static str, field: Signal<Value>| {
        let schema = Memo::new(move |_| {
            let root = json!({"properties": {name: field.get()}, "required": ["question", "schema"]});
            FormSchema::new(&editor.content.read(), Some(&root))
        });
        let value = Memo::new(move |_| Value::from_iter(args.read().get(name).map(|value| (name, value.clone()))));
        view! { <ValueForm schema value on_change wiring=wiring(editor, step.into(), Path::args(), |_| true) spot /> }
    };
    let refusal = RwSignal::new(None::<String>);
    let retyped = Retyped::default();
    _ = use_event_listener(window(), ev::focusin, move |_| retyped.set_value(None));
    let details = move || match label.get() {
        LISTED => {
            let options =
                json!({"type": "array", "items": {"type": "string"}, "description": "The answers to choose from."});
            let schema = FormSchema::new(&editor.document_untracked(), Some(&json!({"properties": {"enum": options}})));
            let value = Memo::new(move |_| {
                Value::from_iter(args.read()["schema"].get("enum").map(|all| ("enum", all.clone())))
            });
            let on_change = move |change| {
                refusal
                    .set(change_option(editor, step.get_untracked(), change, retyped).err().map(|it| it.to_string()));
            };
            view! { <ValueForm schema value on_change wiring=wiring(editor, step.into(), Path::arg("schema"), |_| true) spot=schema_spot /> }.into_any()
        }
        OTHER => {
            let on_input = move |value| {
                wants_json.set(true);
                on_change(Change { at: Path::key("schema"), value, is_typed: true });
            };
            let concerns =
                |found: &Diagnostic| found.at.as_ref().is_some_and(|at| at.starts_with(&Path::arg("schema")));
            view! {
                <JsonEditor label="The answer's JSON Schema" value=answer on_input spot=schema_spot />
                <Notes problems=problems_of(editor, step.into()) concerns />
            }
            .into_any()
        }
        _ => ().into_any(),
    };
    let default = Signal::derive(move || {
        let mut field = answer.get().filter(Value::is_object).unwrap_or_else(|| json!({"type": "string"}));
        field["description"] = "Offered as the answer, and taken when nobody is there to ask.".into();
        field
    });
    let option = move |(name, _)| view! { <option prop:selected=move || label.get() == name>{name}</option> };
    view! {
        <h2 class="section-title">"Question"</h2>
        {form("question", Signal::stored(json!({"type": "string"})))}
        <label class="field">
            <span class="field-label">"The answer is"</span>
            <select on:change=choose>{answer_types().map(option)}</select>
        </label>
        {details}
        {problem_callout(refusal)}
        {form("default", default)}
    }
}
