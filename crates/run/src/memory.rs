//! What a step remembers of a chat: keeping it within a number of tokens, and true through a rename.

use planwire_connect::model::tokens_in;
use planwire_document::rename::Renamed;
use planwire_language::default_id;
use serde_json::Value;

pub const DEFAULT_TOKENS: u64 = 24_000;

/// Drops the oldest exchanges until the rest fits, and within the present exchange its oldest calls. A call goes
/// together with its results. The user's last message and the latest call stay, however long they are.
pub fn trim(messages: &mut Vec<Value>, limit: u64) {
    let size = |messages: &[Value]| messages.iter().map(|message| tokens_in(&message.to_string())).sum::<u64>();
    let is = |message: &Value, role: &str| message["role"] == role;
    let mut excess = size(messages).saturating_sub(limit);
    let present = messages.iter().rposition(|message| is(message, "user")).unwrap_or_default();
    let mut shed = |from: usize, to: usize, can_begin: &dyn Fn(&Value) -> bool| {
        let mut end = from;
        while end < to && (excess > 0 || (end > from && !can_begin(&messages[end]))) {
            excess = excess.saturating_sub(size(&messages[end..=end]));
            end += 1;
        }
        from..end
    };
    let earlier = shed(0, present, &|message| is(message, "user"));
    let latest = messages.iter().rposition(|message| !is(message, "tool")).unwrap_or_default();
    let calls = shed(messages.len().min(present + 1), latest, &|message| !is(message, "tool"));
    messages.drain(calls);
    messages.drain(earlier);
}

/// Gives the agent in charge its new name, and the tools in earlier calls too, since a model would call those again.
pub fn follow(memory: &mut Value, renamed: &Renamed) {
    let rename = |name: Option<&mut Value>| {
        if let Some(Value::String(name)) = name {
            *name = renamed.tool(name).to_owned();
        }
    };
    // A model knows a tool by a name that any server accepts.
    let respell = |name: Option<&mut Value>| {
        let Some(Value::String(name)) = name else { return };
        if let Some((_, new)) = renamed.tools().find(|(old, _)| default_id(old) == *name) {
            *name = default_id(new);
        }
    };
    rename(memory.get_mut("agent"));
    for message in memory.get_mut("messages").and_then(Value::as_array_mut).into_iter().flatten() {
        respell(message.get_mut("name"));
        for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
            respell(call.get_mut("name"));
            if call["name"] == "handoff" {
                rename(call.pointer_mut("/arguments/to"));
            }
        }
    }
}
