//! The steps inside a model step or an agent, read as a conversation.

use std::sync::Arc;

use planwire_run::{StepState, debug::StepRecord};
use serde_json::Value;

const MODEL: &str = "model";

/// `get_order` for `get_order_2`.
pub fn action(id: &str) -> &str {
    id.rsplit_once('_').map_or(id, |(name, _)| name)
}

pub fn output(step: &StepRecord) -> Option<&Arc<Value>> {
    match &step.state {
        StepState::Done(output) => Some(&output.value),
        _ => None,
    }
}

/// Whether this is the model's turn. A tool, or a step of a body, may have the same id, but not its request or output.
pub fn is_turn(id: &str, step: &StepRecord) -> bool {
    // The history keeps only the start of a long value, as text.
    let has = |value: &Value, key| value.is_string() || value.get(key).is_some();
    let sent = step.attempts.first().and_then(|attempt| attempt.request.body.as_ref());
    let is_unsent = step.attempts.is_empty() && step.state == StepState::Running && step.children().next().is_none();
    action(id) == MODEL
        && (is_unsent
            || sent.is_some_and(|body| has(body, "messages"))
            || output(step).is_some_and(|reply| has(reply, "tool_calls")))
}

/// The history has no workflow to ask, so the steps themselves must tell.
pub fn is_conversation(step: &StepRecord) -> bool {
    step.inside.0.first().is_some_and(|(id, first)| is_turn(id, first))
}

/// What the user's side said last before the first turn.
pub fn prompt(step: &StepRecord) -> Option<String> {
    let body = step.inside.0.first()?.1.attempts.first()?.request.body.as_ref()?;
    Some(body["messages"].as_array()?.last()?["content"].as_str()?.to_owned())
}

/// A turn's reply. One that could not be used, as when it was cut off, is there as its last response.
pub fn reply(turn: &StepRecord) -> Option<&Arc<Value>> {
    output(turn).or_else(|| response(turn).filter(|_| turn.has_failed()))
}

pub fn response(step: &StepRecord) -> Option<&Arc<Value>> {
    Some(&step.attempts.last()?.response.as_ref()?.body)
}

/// The tokens that a turn took in and gave out.
pub fn tokens(turn: &StepRecord) -> Option<(u64, u64)> {
    let counts = &reply(turn)?["tokens"];
    counts["input"].as_u64().zip(counts["output"].as_u64())
}

/// The reply of the turn that asked for the call `id`, and that call as the model wrote it.
pub fn request_for<'a>(step: &'a StepRecord, id: &str) -> Option<(&'a Value, Option<&'a Value>)> {
    // A call that waits for approval may not be in the record yet, and then it is the next.
    let steps = &step.inside.0;
    let before = steps.get_range(..steps.get_index_of(id).unwrap_or(steps.len()))?;
    let turn = before.iter().rposition(|(id, step)| is_turn(id, step))?;
    let reply = output(before.get_index(turn)?.1)?;
    // Each call of a reply becomes one step, in order.
    Some((reply, reply["tool_calls"].get(before.len() - turn - 1)))
}
