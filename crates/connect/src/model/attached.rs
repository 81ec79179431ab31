//! What a server adds to a turn or a tool call, such as reasoning and signatures, and may demand back with it.
//!
//! An assistant's message keeps it as `attached`: `{by, turn, parts, calls}`. `by` names the server's preset, so that
//! no other provider is sent it, and `calls` is in the order of the message's calls.

use planwire_value::path::depth;
use serde_json::{Map, Value, json};

use crate::provider::{Concessions, Frame, REASONING_KEYS};

const OF_TURN: [&str; 6] = ["role", "content", "tool_calls", "function_call", "refusal", "index"];
const OF_CALL: [&str; 4] = ["id", "type", "function", "index"];
const OF_FUNCTION: [&str; 3] = ["name", "arguments", "index"];
/// Beside reasoning, the fields whose text is streamed in pieces.
const TEXT_KEYS: [&str; 2] = ["text", "summary"];
/// Anything deeper is no signature, and a journal could not read it back.
const DEEPEST: usize = 32;

pub(super) type Fields = Map<String, Value>;

/// What came with the turn itself.
#[derive(Default)]
pub(super) struct Attached {
    turn: Fields,
    parts: Vec<Value>,
}

impl Attached {
    pub fn take_in(&mut self, frame: &Frame<'_>) {
        merge(&mut self.turn, others(frame.message, &OF_TURN));
        extend(&mut self.parts, frame.other_parts.iter().filter(|part| depth(part) <= DEEPEST).cloned());
    }

    /// Forgets the pieces of what a `whole` message has too.
    pub fn make_way_for(&mut self, whole: &Frame<'_>) {
        for (key, _) in others(whole.message, &OF_TURN).filter(|(_, value)| *value != "") {
            self.turn.remove(&key);
        }
        if !whole.other_parts.is_empty() {
            self.parts.clear();
        }
    }

    /// `None` where there is nothing.
    pub fn with_calls(self, calls: Vec<Fields>, by: &str) -> Option<Value> {
        let is_empty = self.turn.is_empty() && self.parts.is_empty() && calls.iter().all(Map::is_empty);
        (!is_empty).then(|| json!({"by": by, "turn": self.turn, "parts": self.parts, "calls": calls}))
    }
}

/// Adds what came with one piece of a call.
pub(super) fn take_in_call(fields: &mut Fields, piece: &Value) {
    merge(fields, others(piece, &OF_CALL));
    let inner = Fields::from_iter(others(&piece["function"], &OF_FUNCTION));
    merge(fields, (!inner.is_empty()).then(|| ("function".to_owned(), inner.into())));
}

fn others(object: &Value, own: &[&str]) -> impl Iterator<Item = (String, Value)> {
    // An empty text counts: DeepSeek wants even that back.
    let is_kept = |value: &Value| !value.is_null() && *value != json!([]) && depth(value) <= DEEPEST;
    let fields = object.as_object().into_iter().flatten();
    fields
        .filter(move |(key, value)| !own.contains(&key.as_str()) && is_kept(value))
        .map(|(k, v)| (k.clone(), v.clone()))
}

fn is_streamed(key: &str) -> bool {
    REASONING_KEYS.contains(&key) || TEXT_KEYS.contains(&key)
}

/// Makes of streamed pieces what the server would have sent whole.
fn merge(whole: &mut Fields, piece: impl IntoIterator<Item = (String, Value)>) {
    for (key, more) in piece {
        match (whole.get_mut(&key), more) {
            // A label is repeated with each piece.
            (Some(Value::String(text)), Value::String(more)) if !is_streamed(&key) && *text == more => {}
            (Some(Value::String(text)), Value::String(more)) => text.push_str(&more),
            (Some(Value::Object(fields)), Value::Object(more)) => merge(fields, more),
            (Some(Value::Array(items)), Value::Array(more)) => extend(items, more),
            (Some(_), Value::Null) => {}
            (_, more) => _ = whole.insert(key, more),
        }
    }
}

/// A block's signature covers all of its text, so its pieces must go back as one.
fn extend(items: &mut Vec<Value>, more: impl IntoIterator<Item = Value>) {
    for (position, piece) in more.into_iter().enumerate() {
        let last = items.last_mut().filter(|last| (position == 0 || piece["index"].is_u64()) && goes_on(last, &piece));
        match (last, piece) {
            (Some(Value::Object(block)), Value::Object(piece)) => merge(block, piece),
            (_, piece) => items.push(piece),
        }
    }
}

fn goes_on(block: &Value, piece: &Value) -> bool {
    let has = |value: &Value, key: &str| !value[key].is_null() && value[key] != "";
    let has_text = |value: &Value| REASONING_KEYS.iter().chain(&TEXT_KEYS).any(|key| has(value, key));
    let differs = |key| has(block, key) && has(piece, key) && block[key] != piece[key];
    let is_next_block = has(block, "signature") && has_text(block) && has_text(piece) && !has(block, "index");
    let is_fragment = |value: &Value| {
        value.as_object().is_some_and(|fields| fields.keys().any(|key| is_streamed(key) || key == "signature"))
    };
    is_fragment(piece) && !is_next_block && !["type", "index", "id", "format", "signature"].into_iter().any(differs)
}

/// Puts back into the messages of a request what came with the `earlier` ones that they were written from.
pub(super) fn restore(body: &mut Value, earlier: &[Value], by: &str, made: &Concessions) {
    let pairs = body["messages"].as_array_mut().into_iter().flatten().zip(earlier);
    for (written, message) in pairs.filter(|(_, message)| message["role"] == "assistant") {
        let attached = &message["attached"];
        if attached["by"] == by && !made.no_attached {
            put(written, &attached["turn"], &OF_TURN, made);
            let calls = written.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
            for (call, fields) in calls.zip(attached["calls"].as_array().into_iter().flatten()) {
                put(call, fields, &OF_CALL, made);
                put(&mut call["function"], &fields["function"], &OF_FUNCTION, made);
            }
            if let Some(parts) = attached["parts"].as_array().filter(|parts| !parts.is_empty()) {
                let text = written["content"].as_str().filter(|text| !text.is_empty());
                let text = text.map(|text| json!({"type": "text", "text": text}));
                written["content"] = parts.iter().cloned().chain(text).collect();
            }
        }
        if made.wants_reasoning_back && written.get("reasoning_content").is_none() {
            written["reasoning_content"] = "".into();
        }
    }
}

fn put(written: &mut Value, fields: &Value, own: &[&str], made: &Concessions) {
    others(fields, own).filter(|(key, _)| made.sends(key)).for_each(|(key, value)| written[key] = value);
}

fn turns_in(body: &Value) -> impl Iterator<Item = &Value> {
    body["messages"].as_array().into_iter().flatten().filter(|message| message["role"] == "assistant")
}

/// The names of the attached fields in a request, those of its latest turn first.
pub(super) fn fields_in(body: &Value) -> Vec<String> {
    let mut names = indexmap::IndexSet::new();
    for turn in Vec::from_iter(turns_in(body)).into_iter().rev() {
        names.extend(others(turn, &OF_TURN).map(|(key, _)| key));
        for call in turn["tool_calls"].as_array().into_iter().flatten() {
            names.extend(others(call, &OF_CALL).chain(others(&call["function"], &OF_FUNCTION)).map(|(key, _)| key));
        }
    }
    names.into_iter().collect()
}

pub(super) fn is_in(body: &Value) -> bool {
    !fields_in(body).is_empty() || turns_in(body).any(|turn| turn["content"].is_array())
}
