//! Whose fields are being edited: where their schema is kept, and which steps must follow a change to it.

use planwire_document::address::Owner;
use planwire_document::rename::{self, Side};
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Tool};
use planwire_value::Path;
use serde_json::{Map, Value};

use super::values::remap_arguments;
use crate::state::{Editor, editor::Spot};

#[derive(Clone, PartialEq)]
pub enum Holder {
    Workflow(Side),
    /// The reply of the `llm` step with this key.
    Reply(String),
    /// The agent of this name.
    Agent(String, Side),
}

impl Holder {
    pub fn schema<'a>(&self, document: &'a Document) -> Option<&'a Value> {
        match self {
            Self::Workflow(Side::Input) => document.input_schema(),
            Self::Workflow(side) => document.field(side.key()),
            Self::Reply(step) => document.step(step)?.args().get(Side::Output.key()),
            Self::Agent(name, side) => document.declared_tool(name)?.json().get(side.key()),
        }
    }

    /// The place of the schema.
    pub fn spot(&self, editor: Editor) -> Spot {
        let (owner, at) = match self {
            Self::Workflow(Side::Input) => (Owner::Step(INPUT_ID.to_owned()), Path::key("fields")),
            Self::Workflow(Side::Output) => (Owner::Step(OUTPUT_ID.to_owned()), Path::key("fields")),
            Self::Reply(step) => (Owner::Step(step.clone()), Path::arg(Side::Output.key())),
            Self::Agent(name, side) => (Owner::Tool(Some(name.clone())), Path::key(side.key())),
        };
        editor.spot(move || owner.clone()).within(at)
    }

    pub fn is_input(&self) -> bool {
        matches!(self, Self::Workflow(Side::Input) | Self::Agent(_, Side::Input))
    }

    /// The edit that puts the schema in its place, or with `None` takes it out.
    pub fn saving(&self, document: &Document, value: Option<Value>) -> Edit {
        match self {
            Self::Workflow(side) => Edit::SetField { key: side.key().to_owned(), value },
            Self::Reply(step) => Edit::SetValue { step: step.clone(), at: Path::arg(Side::Output.key()), value },
            Self::Agent(name, side) => setting_in_tool(document, name, &Path::key(side.key()), value),
        }
    }

    /// As the whole document knows it, where `body` is the tool whose steps are being edited.
    pub fn seen_from_outside(&self, body: Option<String>) -> rename::Holder {
        match self {
            Self::Workflow(side) => rename::Holder::around(body.as_deref(), *side),
            Self::Reply(step) => rename::Holder::Step { body, id: step.clone() },
            Self::Agent(name, side) => rename::Holder::Tool(name.clone(), *side),
        }
    }

    /// Makes `change` to the values that steps give the object at `owner`.
    pub fn remapping(&self, document: &Document, owner: &Path, change: &dyn Fn(&mut Map<String, Value>)) -> Vec<Edit> {
        let remap = |part: &Document, key: &str| Vec::from_iter(remap_arguments(part, key, owner, change));
        match self {
            Self::Workflow(Side::Output) => remap(document, OUTPUT_ID),
            Self::Agent(name, Side::Input) => for_callers(document, name, &remap),
            _ => Vec::new(),
        }
    }
}

/// The edit that writes a place in a declared tool, or with `None` takes it out.
pub fn setting_in_tool(document: &Document, name: &str, at: &Path, value: Option<Value>) -> Edit {
    let mut tools = Vec::from_iter(document.declared_tool(name).map(|tool| tool.json().clone()));
    match (tools.first_mut(), value) {
        (Some(tool), Some(value)) => at.set(tool, value),
        (Some(tool), None) => drop(at.remove(tool)),
        (None, _) => {}
    }
    Edit::PutTools { tools }
}

/// The edits for each step that calls a tool, in bodies too.
fn for_callers(document: &Document, name: &str, edits: &dyn Fn(&Document, &str) -> Vec<Edit>) -> Vec<Edit> {
    let within = |part: &Document| -> Vec<Edit> {
        part.keyed_steps().filter(|(_, step)| step.name() == name).flat_map(|(key, _)| edits(part, key)).collect()
    };
    let inside = |tool: &Tool| {
        let edit = Box::new(Edit::Batch { edits: within(&document.body_of(tool)?) });
        Some(Edit::Inside { tool: tool.name().to_owned(), edit })
    };
    let bodies = document.tools().iter().filter(|tool| tool.callees().any(|callee| callee == name));
    within(document).into_iter().chain(bodies.filter_map(|tool| inside(tool))).collect()
}
