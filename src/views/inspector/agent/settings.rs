//! An agent's rarer settings, as forms from a schema of its binding.

use leptos::prelude::*;
use planwire_document::tool::{DEFAULT_HANDOFFS, DEFAULT_ITERATIONS};
use planwire_value::Path;
use serde_json::{Value, json};

use super::Edited;
use crate::form::{Change, FormSchema, ValueForm, fold};

/// Each field's key, type and description.
type Field = (&'static str, &'static str, &'static str);

const MEMORY: [Field; 2] = [
    ("blocks", "object", "Named texts that the model is given in every turn."),
    ("max_tokens", "integer", "Beyond this, the oldest turns of the conversation are left out."),
];
const SETTINGS: [Field; 8] = [
    ("state", "object", "Values that this agent and those it hands off to can read and update, as they start."),
    ("max_handoffs", "integer", "How often the conversation may change hands in one call."),
    ("max_iterations", "integer", "How many turns the model gets before the step fails."),
    ("model", "string", "Another model of your server, in place of the one that you chose."),
    ("temperature", "number", "From 0, the most predictable, to 2."),
    ("top_p", "number", "The share of likely words to sample from, up to 1."),
    ("max_tokens", "integer", "The longest reply."),
    ("tool_calls", "string", "native uses the server's tool calls, and falls back on json: a constrained reply."),
];

fn object(fields: &[Field]) -> Value {
    let field = |(key, kind, about): &Field| (*key, json!({"type": kind, "description": about}));
    json!({"type": "object", "properties": Value::from_iter(fields.iter().map(field))})
}

/// The fields of the binding at these places.
pub fn form(agent: Edited, only: Vec<Path>) -> AnyView {
    let mut root = object(&SETTINGS);
    root["properties"]["memory"] = object(&MEMORY);
    root["properties"]["tool_calls"]["enum"] = json!(["native", "json"]);
    root["properties"]["max_handoffs"]["default"] = DEFAULT_HANDOFFS.into();
    root["properties"]["max_iterations"]["default"] = DEFAULT_ITERATIONS.into();
    let schema = FormSchema::new(&agent.editor.document_untracked(), Some(&root));
    let value = Memo::new(move |_| agent.at(&Path::key("agent")));
    let on_change =
        move |change: Change| agent.change(Change { at: Path([Path::key("agent").0, change.at.0].concat()), ..change });
    view! { <ValueForm schema value on_change only spot=agent.spot.within(Path::key("agent")) /> }.into_any()
}

/// Those with something set start open.
pub fn folds(agent: Edited) -> [AnyView; 3] {
    let folded = |title, only: Vec<Path>| {
        let binding = untrack(|| agent.at(&Path::key("agent")));
        fold(title, only.iter().any(|at| at.get(&binding).is_some()), form(agent, only))
    };
    [
        folded("Shared state", vec![Path::key("state")]),
        folded("Memory", MEMORY.iter().map(|(key, ..)| Path::key("memory").join(*key)).collect()),
        folded("Model settings", SETTINGS[2..].iter().map(|(key, ..)| Path::key(key)).collect()),
    ]
}
