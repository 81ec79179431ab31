//! What an agent's model is told: its instructions, its task, and as much of a result as there is room for.

use planwire_document::tool::Agent;
use planwire_value::text::as_text;
use serde_json::{Map, Value, json};

/// A result may take this share of the memory, at four bytes a token.
const RESULT_BYTES_PER_TOKEN: u64 = 2;

/// The argument `message` as it is, and then the others.
pub(super) fn opening(input: &Value) -> String {
    let mut others = input.as_object().cloned().unwrap_or_default();
    let message = others.shift_remove("message").map(|message| as_text(&message));
    let others = (!others.is_empty()).then(|| Value::from(others).to_string());
    let parts: Vec<String> = message.into_iter().chain(others).collect();
    if parts.is_empty() { "Follow your instructions.".to_owned() } else { parts.join("\n\n") }
}

/// The system message. The first agent's memory blocks hold for all.
pub(super) fn briefing(agent: &Agent, first: &Agent, state: &Map<String, Value>) -> Option<Value> {
    let mut blocks = first.blocks();
    blocks.extend(agent.blocks());
    if !state.is_empty() {
        blocks.insert("Shared state".to_owned(), state.clone().into());
    }
    let blocks: String = blocks.iter().map(|(label, text)| format!("\n\n## {label}\n{}", as_text(text))).collect();
    let content = format!("{}{blocks}", agent.instructions.as_deref().unwrap_or_default());
    (!content.trim().is_empty()).then(|| json!({"role": "system", "content": content.trim()}))
}

pub(super) fn shortened(mut result: String, memory_tokens: u64) -> String {
    let room = usize::try_from(memory_tokens.saturating_mul(RESULT_BYTES_PER_TOKEN)).unwrap_or(usize::MAX);
    let length = result.len();
    if length > room {
        result.truncate(result.floor_char_boundary(room));
        result.push_str(&format!("\n[Cut short: this is only the first {room} of {length} bytes.]"));
    }
    result
}
