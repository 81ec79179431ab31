//! What a model is given for one turn of a conversation.

use planwire_document::tool::{Agent, ToolCalls};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::provider::ModelError;

/// The most tool calls in one reply.
pub(super) const MOST_CALLS: usize = 1000;

/// A tool as the model sees it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Clone, Copy)]
pub struct Talk<'a> {
    pub messages: &'a [Value],
    pub tools: &'a [Offer],
    /// The reply is to be a call of the only tool.
    pub must_call: bool,
    /// What an answer should look like.
    pub schema: Option<&'a Value>,
    pub tuning: Tuning<'a>,
}

pub(super) const SAMPLING: [&str; 4] = ["temperature", "top_p", "presence_penalty", "frequency_penalty"];

/// How the author wants the model asked. What is not set is left to the user and the server.
#[derive(Clone, Copy)]
pub struct Tuning<'a> {
    pub model: Option<&'a str>,
    pub max_tokens: Option<u32>,
    pub calls_as_json: bool,
    /// In the order of `SAMPLING`.
    pub sampling: [Option<&'a Number>; 4],
}

impl<'a> Tuning<'a> {
    pub fn of_agent(agent: &'a Agent) -> Self {
        Self {
            model: agent.model.as_deref(),
            max_tokens: agent.max_tokens.map(|tokens| tokens.get().try_into().unwrap_or(u32::MAX)),
            calls_as_json: agent.tool_calls == Some(ToolCalls::Json),
            sampling: [&agent.temperature, &agent.top_p, &agent.presence_penalty, &agent.frequency_penalty]
                .map(Option::as_ref),
        }
    }

    pub fn of_llm(args: &'a Value) -> Self {
        let (model, max_tokens) = (args["model"].as_str(), args["max_tokens"].as_f64().map(|tokens| tokens as u32));
        Self { model, max_tokens, calls_as_json: false, sampling: SAMPLING.map(|key| args[key].as_number()) }
    }
}

/// No tokenizer fits every model, and prose and JSON come to about this in most.
const BYTES_PER_TOKEN: usize = 4;

pub fn tokens_in(text: &str) -> u64 {
    text.len().div_ceil(BYTES_PER_TOKEN) as u64
}

/// Ollama's `/v1` cuts a long prompt to its context, or to half of that, without a word. All that shows is a count of
/// tokens that just about fills a power of two, and is well short of the estimate.
pub fn refuse_cut_prompt(counted: u64, estimated: u64) -> Result<(), ModelError> {
    let fills_a_context = counted > 1000 && (counted - 4..=counted.saturating_add(4)).any(u64::is_power_of_two);
    match fills_a_context && estimated > counted.saturating_add(counted / 4) {
        true => Err(ModelError::PromptTooLong(format!("(it read only {counted} tokens of it)"))),
        false => Ok(()),
    }
}
