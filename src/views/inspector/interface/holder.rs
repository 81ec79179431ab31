//! Whose fields are being edited: where their schema is kept, and which steps must follow a change to it.

use planwire_document::address::Owner;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Step, Tool};
use planwire_value::Path;
use serde_json::{Map, Value, json};

use super::wires::{remap_arguments, reread};
use crate::state::{Editor, editor::Spot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

impl Side {
    pub fn key(self) -> &'static str {
        match self {
            Self::Input => "input_schema",
            Self::Output => "output_schema",
        }
    }
}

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

    /// Points the wires that leave the field `old` of `owner` at `new`.
    pub fn rereading(&self, document: &Document, owner: &Path, old: &str, new: &str) -> Vec<Edit> {
        match self {
            Self::Workflow(Side::Input) => reread(document, INPUT_ID, owner, old, new),
            Self::Workflow(Side::Output) => Vec::new(),
            Self::Reply(step) => reread(document, step, owner, old, new),
            Self::Agent(name, Side::Output) => {
                for_callers(document, name, &|part, key| reread(part, key, owner, old, new))
            }
            Self::Agent(name, Side::Input) => Vec::from_iter(reread_fixed(document, name, owner, old, new)),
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

/// An agent's fixed arguments read its input as steps read a workflow's, so they are rewired as one step's arguments.
fn reread_fixed(document: &Document, name: &str, owner: &Path, old: &str, new: &str) -> Option<Edit> {
    let at = Path::key("agent").join("tools");
    let tools = at.get(document.declared_tool(name)?.json())?;
    let step = Step::call("fixed", "fixed").edited(|step| step["args"] = json!({"tools": tools}));
    let mut alone = Document::default();
    alone.apply(&Edit::AddSteps { steps: vec![step.json().clone()] }).ok()?;
    alone.apply(&Edit::Batch { edits: reread(&alone, INPUT_ID, owner, old, new) }).ok()?;
    Some(setting_in_tool(document, name, &at, alone.steps().first()?.args().get("tools").cloned()))
}
