//! An agent with its defaults filled in.

use planwire_document::{Document, Tool, keys::Parsed, tool};
pub use planwire_document::{
    chat::{chat_field, reply_text},
    tool::{DEFAULT_HANDOFFS, DEFAULT_ITERATIONS},
};
use planwire_value::Path;
use serde_json::{Map, Value};

pub const KEYS: [&str; 14] = *tool::Agent::KEYS.first_chunk().unwrap();

#[deprecated = "use `Tool::agent`"]
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    pub instructions: String,
    pub tools: Vec<Allowed>,
    pub max_iterations: u64,
    pub handoff: Vec<String>,
    pub max_handoffs: u64,
    pub state: Map<String, Value>,
    pub blocks: Map<String, Value>,
    pub memory_tokens: Option<u64>,
}

#[deprecated = "use `planwire_document::tool::Allowed`"]
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Allowed {
    pub name: String,
    pub fixed: Map<String, Value>,
    pub approve: Option<bool>,
    pub timeout_ms: Option<u64>,
}

impl Agent {
    /// What is well formed, and the place in the tool and a sentence for each part that is not.
    pub fn read(tool: &Tool) -> (Self, Vec<(Path, String)>) {
        let absent = Box::new(Parsed::default());
        let keys = tool.keys().agent.as_ref().unwrap_or(&absent);
        let allowed = |keys: &tool::Allowed| Allowed {
            name: keys.name.clone(),
            fixed: keys.fixed(),
            approve: keys.approve,
            timeout_ms: keys.timeout_ms.map(Into::into),
        };
        let agent = Self {
            instructions: keys.instructions.clone().unwrap_or_default(),
            tools: keys.allowed().map(allowed).collect(),
            max_iterations: keys.max_iterations(),
            handoff: keys.handoff().to_vec(),
            max_handoffs: keys.max_handoffs(),
            state: keys.state.clone().unwrap_or_default(),
            blocks: keys.blocks(),
            memory_tokens: keys.memory_tokens(),
        };
        (agent, keys.faults.iter().map(tool::Agent::tell).map(|(at, fault)| (at, fault + ".")).collect())
    }
}

impl Allowed {
    pub fn needs_approval(&self, document: &Document) -> bool {
        self.approve.unwrap_or_else(|| document.asks_by_default(&self.name))
    }
}
