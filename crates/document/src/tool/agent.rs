//! The `agent` binding: a model with tools of its own.

use std::num::NonZeroU64;

use planwire_value::{Path, Segment};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Number, Value};

use crate::keys::{KeyFault, Place, Problem, Read, keys, plain};
use crate::step::ToolName;

pub const DEFAULT_ITERATIONS: u64 = 10;
pub const DEFAULT_HANDOFFS: u64 = 5;

keys! {
    Open,
    #[derive(Default)]
    pub struct Agent {
        /// The system message.
        instructions: Option<String>,
        /// All that it may call: declared tools, workflows, other agents and built-ins.
        tools: Option<Vec<AgentTool>>,
        /// How often the model is asked before it must have answered or handed off. By default 10.
        max_iterations: Option<NonZeroU64>,
        /// The agents that it may pass the conversation to.
        handoff: Option<Vec<String>>,
        /// How often the conversation may be passed on. By default 5.
        max_handoffs: Option<u64>,
        /// The keys of the state that the agents share, with their first values.
        state: Option<Map<String, Value>>,
        /// What it keeps in its prompt.
        memory: Option<Memory>,
        /// The model's name on the user's server. By default the one that the user chose.
        model: Option<String>,
        /// How freely the model samples. By default the server decides.
        temperature: Option<Number>,
        /// The share of the likeliest tokens that the model samples from.
        top_p: Option<Number>,
        /// The longest reply, in tokens.
        max_tokens: Option<NonZeroU64>,
        /// Makes the model avoid tokens that it has used.
        presence_penalty: Option<Number>,
        /// Makes the model avoid tokens the more it has used them.
        frequency_penalty: Option<Number>,
        /// `json` asks for calls as a JSON reply. By default they are native, unless the server refuses tools.
        tool_calls: Option<ToolCalls>,
    }
}

impl Agent {
    /// The place in the tool of one of its faults, and a sentence on it that lacks its full stop.
    pub fn tell(fault: &KeyFault) -> (Path, String) {
        let at = Path([&["agent".into()], &fault.at.0[..]].concat());
        let sentence = match (&fault.problem, at.0.last()) {
            (Problem::Stray { takes }, Some(Segment::Key(key))) => {
                format!("`{}` has `{key}`, but takes only `{}`", at.parent().unwrap_or_default(), takes.join("`, `"))
            }
            _ => format!("`{at}` {}", fault.predicate()),
        };
        (at, sentence)
    }

    pub fn allowed(&self) -> impl Iterator<Item = &Allowed> {
        self.tools.iter().flatten().map(|AgentTool(allowed)| allowed)
    }

    pub fn handoff(&self) -> &[String] {
        self.handoff.as_deref().unwrap_or_default()
    }

    pub fn max_iterations(&self) -> u64 {
        self.max_iterations.map_or(DEFAULT_ITERATIONS, NonZeroU64::get)
    }

    pub fn max_handoffs(&self) -> u64 {
        self.max_handoffs.unwrap_or(DEFAULT_HANDOFFS)
    }

    pub fn blocks(&self) -> Map<String, Value> {
        self.memory.as_ref().and_then(|memory| memory.blocks.clone()).unwrap_or_default()
    }

    pub fn memory_tokens(&self) -> Option<u64> {
        self.memory.as_ref()?.max_tokens.map(NonZeroU64::get)
    }
}

/// A tool's name, or an object that also says how it may be called.
#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(schema_with = "name_or_allowed")]
pub struct AgentTool(Allowed);

fn name_or_allowed(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [generator.subschema_for::<ToolName>(), generator.subschema_for::<Allowed>()]})
}

impl Read for AgentTool {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        if let Some(name) = place.plain() {
            return Some(Self(Allowed { name, ..Allowed::default() }));
        }
        place.expect(place.value["name"].as_str(), "a tool's name, or an object with a `name`", faults)?;
        Allowed::read(place, faults).map(Self)
    }
}

keys! {
    Closed,
    #[derive(Default)]
    pub struct Allowed {
        /// The tool.
        #[schemars(with = "ToolName")]
        name: String,
        /// Arguments that the model neither sees nor sets. `input_model` is the agent's own arguments here.
        fixed: Option<Map<String, Value>>,
        /// Whether a person sees each call first. By default true for a tool that writes.
        approve: Option<bool> = "`true` or `false`",
        /// How long a call may take, in milliseconds.
        timeout_ms: Option<NonZeroU64>,
    }
}

impl Allowed {
    pub fn fixed(&self) -> Map<String, Value> {
        self.fixed.clone().unwrap_or_default()
    }
}

keys! {
    Closed,
    pub struct Memory {
        /// Labelled texts that are always in the prompt.
        blocks: Option<Map<String, Value>>,
        /// The oldest messages are dropped to keep the conversation within this many tokens.
        max_tokens: Option<NonZeroU64>,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolCalls {
    Native,
    Json,
}

plain! { ToolCalls: "`native` or `json`", }
