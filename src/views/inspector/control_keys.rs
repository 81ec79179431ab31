//! The form for the keys that say when and how a step runs, and what each key starts as.

use planwire_builtin::Effect;
use planwire_document::json_schema::step_key_schema;
use planwire_document::step::{DEFAULT_CONCURRENCY, DEFAULT_RETRY_DELAY_MS, Pages, StepKeys};
use planwire_document::types::read_schema;
use planwire_document::{Document, Step, Tool};
use planwire_language::Template;
use planwire_value::Path;
use planwire_value::compare::Op;
use planwire_value::schema::{Kind, Schema};
use serde_json::{Value, json};

use crate::form::blank;

/// These have switches and a choice of their own beside the form.
const SWITCHES: [&str; 4] = ["approve", "on_error", "paired", Pages::KEY];

pub fn form_keys() -> impl Iterator<Item = &'static str> {
    StepKeys::control().filter(|key| !SWITCHES.contains(key))
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Condition,
    List,
    Retry,
    Until,
    Cursor,
    Page,
    Link,
}

/// One way to give a step a key that it lacks.
pub struct Addition {
    pub label: &'static str,
    pub key: &'static str,
    /// The title of the list from which a reference is picked first, if one is needed.
    pub question: Option<&'static str>,
    start: Start,
}

const fn addition(label: &'static str, key: &'static str, start: Start, question: Option<&'static str>) -> Addition {
    Addition { label, key, question, start }
}

pub static ADDITIONS: [Addition; 8] = [
    addition("Only when", "when", Start::Condition, Some("Which value decides whether the step runs?")),
    addition("Unless", "unless", Start::Condition, Some("Which value decides whether the step is skipped?")),
    addition("For each", "for_each", Start::List, Some("Call the step for each element of")),
    addition("Retry", "retry", Start::Retry, None),
    addition("Repeat until", "repeat", Start::Until, Some("Which part of the reply says that it is done?")),
    addition("Page by cursor", "repeat", Start::Cursor, Some("Which part of the reply is the next cursor?")),
    addition("Page by number", "repeat", Start::Page, Some("Which list in the reply is empty after the last page?")),
    addition("Page by Link header", "repeat", Start::Link, None),
];

impl Addition {
    /// Whether a step with these keys, which calls `tool`, can take this one too.
    pub fn can_join(&self, keys: &Value, tool: Option<&Tool>) -> bool {
        let suits = |tool: &Tool| match self.start {
            Start::Retry => makes_requests(tool) || tool.talks_to_model(),
            Start::Link => tool.http_method().is_some(),
            _ => true,
        };
        let rivals = ["for_each", "repeat"];
        tool.is_none_or(suits)
            && keys[self.key].is_null()
            && (!rivals.contains(&self.key) || rivals.iter().all(|key| keys[key].is_null()))
    }

    /// Whether it is a way to page by hand.
    pub fn pages(&self) -> bool {
        matches!(self.start, Start::Cursor | Start::Page | Start::Link)
    }

    /// Whether a reference to a value of this type can start it.
    pub fn takes(&self, schema: Schema<'_>) -> bool {
        match (self.start, schema.kind()) {
            (_, None) => true,
            (Start::List | Start::Page, Some(kind)) => kind == Kind::Array,
            (Start::Cursor, Some(kind)) => matches!(kind, Kind::String | Kind::Integer | Kind::Number),
            (_, Some(kind)) => kind != Kind::Object,
        }
    }

    /// The key's first value, made from the reference that was picked.
    pub fn start(&self, document: &Document, step: &Step, picked: &str) -> Option<Value> {
        let source = Value::from(format!("source: {picked}"));
        let condition = || match type_of(document, step, self.key, &source) {
            schema if schema.kind() == Some(Kind::Boolean) => source.clone(),
            schema => {
                let op = if schema.kind() == Some(Kind::Array) { Op::Contains } else { Op::Equal };
                json!({"left": source, "op": op.word(), "right": blank(compared(schema))})
            }
        };
        let arg = |hints: &[&str]| {
            let names = argument_names(document, step);
            hints.iter().find_map(|hint| names.iter().copied().find(|name| name.to_lowercase().contains(hint)))
        };
        let mut value = match self.start {
            Start::Condition => condition(),
            Start::List => source.clone(),
            Start::Retry => json!({"attempts": 3}),
            Start::Until => json!({"max": 10, "until": condition()}),
            Start::Cursor => json!({"max": 50, "cursor": {"arg": arg(&["cursor", "token", "after"]), "from": source}}),
            Start::Link => json!({"max": 50, "link": true}),
            Start::Page => json!({"max": 50, "page": {"arg": arg(&["page"]), "items": source}}),
        };
        // With no argument to guess, the form asks for one.
        for at in ["cursor", "page"].map(|key| Path::key(key).join("arg")) {
            if at.get(&value).is_some_and(Value::is_null) {
                at.remove(&mut value)?;
            }
        }
        Some(value)
    }
}

/// Whether a call of the tool is itself a request, which can time out and be tried again.
pub fn makes_requests(tool: &Tool) -> bool {
    if tool.is_builtin() { matches!(tool.effect(), Some(Effect::Fetch { .. })) } else { !tool.calls_others() }
}

/// Counts, delays and names are fixed when the workflow is written.
pub fn takes_reference(at: &Path) -> bool {
    let wired = ["when", "unless", "for_each", "until", "left", "right", "from", "items"];
    wired.into_iter().any(|key| at.0.last() == Some(&key.into()))
}

fn argument_names<'a>(document: &'a Document, step: &Step) -> Vec<&'a str> {
    document.args_schema(step).fields().iter().map(|field| field.name).collect()
}

/// The type of a whole reference that stands under `key`.
fn type_of<'a>(document: &'a Document, step: &Step, key: &str, value: &Value) -> Schema<'a> {
    let read = || {
        let template = Template::parse(value.as_str()?)?;
        let wire = template.whole()?.references().next()?;
        Some(read_schema(document, step, &Path::key(key), wire)?.descend(&wire.path))
    };
    read().unwrap_or(Schema::ANY)
}

/// What a value of this type is compared with: a list with an element, and anything else with its like.
fn compared(left: Schema<'_>) -> Schema<'_> {
    left.items().unwrap_or(left)
}

fn condition_schema(document: &Document, step: &Step, key: &str, condition: &Value, about: &str) -> Value {
    if !condition.is_object() {
        return json!({"type": ["boolean", "object"], "description": about});
    }
    let like = compared(type_of(document, step, key, &condition["left"]));
    let right = match (like.choices(), like.kind()) {
        (choices, _) if !choices.is_empty() => json!({"enum": choices}),
        (_, Some(Kind::String)) => json!({"type": "string"}),
        (_, Some(Kind::Integer | Kind::Number)) => json!({"type": "number"}),
        (_, Some(Kind::Boolean)) => json!({"type": "boolean"}),
        _ => json!({}),
    };
    let sides = json!({"left": {}, "op": {"enum": Op::ALL.map(Op::word)}, "right": right});
    json!({"description": about, "properties": sides})
}

/// The schema of the keys that the step has. The others are added with [`ADDITIONS`], which keeps the form short.
pub fn form_schema(document: &Document, step: &Step) -> Value {
    let keys = step.json();
    let only_set = |mut fields: Value, set: &Value, also: &[&str]| {
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|key, _| also.contains(&key.as_str()) || !set[key].is_null());
        }
        fields
    };
    let count = |about: &str| json!({"type": "integer", "description": about});
    let condition = |key, value, about| condition_schema(document, step, key, value, about);
    let arg = match argument_names(document, step) {
        names if names.is_empty() => json!({"type": "string"}),
        names => json!({"enum": names}),
    };
    let repeat = json!({
        "max": count("The step fails if this many calls do not reach the end."),
        "until": condition("repeat", &keys["repeat"]["until"], "Stop once this holds for the latest reply."),
        "cursor": {"description": "Pass each reply's cursor on to this argument.", "properties": {"arg": arg, "from": {}}},
        "page": {"description": "Count this argument up until the list is empty.", "properties": {
            "arg": arg,
            "items": {},
            "offset": {"type": "boolean", "description": "The argument counts items, so it goes up by the length of each list."},
        }},
        "link": {"type": "boolean", "description": "Follow each reply's Link header to the next page, on the same host."},
        "delay_ms": count("A pause between calls, in milliseconds."),
    });
    let mut fields = json!({
        "when": condition("when", &keys["when"], "Run the step only if this holds."),
        "unless": condition("unless", &keys["unless"], "Skip the step if this holds."),
        "for_each": {"type": "array", "description": "One call for each element. To use a field of the element, press Wire beside an argument, and pick or type its name."},
        "concurrency": {"type": "integer", "default": DEFAULT_CONCURRENCY, "description": "How many calls run at once."},
        "repeat": {"properties": only_set(repeat, &keys["repeat"], &["max", "delay_ms"])},
        "retry": {"description": "Try again after a network error, a timeout or a busy server.", "properties": {
            "attempts": count("The first call counts."),
            "delay_ms": {"type": "integer", "default": DEFAULT_RETRY_DELAY_MS, "description": "The first wait. It doubles each time."},
        }},
    });
    if keys[Pages::KEY].is_object() {
        fields[Pages::KEY] =
            json!({"properties": {"max": count("The step fails if this many pages do not reach the end.")}});
    }
    // A key that has no field tailored to it gets the one that follows from its type, and is always on offer.
    let mut offered = Vec::from_iter(form_keys().filter(|key| fields[key].is_null()));
    offered.iter().for_each(|key| fields[key] = step_key_schema(key));
    offered.extend(step.is_loop().then_some("concurrency"));
    json!({"properties": only_set(fields, keys, &offered)})
}
