//! The one way to change a document, for pointer, keyboard, quick fix and model alike.

mod bodies;
mod comments;
mod fields;
mod steps;
mod wires;

use planwire_language::Reference;
use planwire_value::{Path, limits::MAX_DEPTH, path::depth};
use serde::Serialize;
use serde_json::Value;

pub(crate) use self::bodies::redirect_agent;
pub use self::wires::stop_waiting;
use crate::{Document, DocumentError, Position, workflow::Types};

/// In every edit `step` is a step's key (see [`Document`]) and `at` a place seen from that step, such as `args.city`.
/// Writing a value or a wire to `output_model` adds that step if it is missing.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum Edit {
    /// Adds steps as they are, ahead of a final `output_model`. Their ids must be free.
    AddSteps {
        steps: Vec<Value>,
    },
    /// Removes steps and the wires that leave them. A reference inside text stays, for the checker to point at.
    /// [`crate::deletion::deleting`] keeps every wire, and is what a person's delete does.
    RemoveSteps {
        steps: Vec<String>,
    },
    /// Puts a whole new plan in place of the steps.
    ReplaceSteps {
        steps: Vec<Value>,
    },
    /// Gives a step another id, and rewrites the references to it.
    RenameStep {
        step: String,
        id: String,
    },
    /// Makes a step call another tool. An id that came from the old tool's name follows.
    SetTool {
        step: String,
        tool: String,
    },
    /// Writes a value, or with `None` removes it.
    SetValue {
        step: String,
        at: Path,
        value: Option<Value>,
    },
    /// Moves a value to another place in its step, as when an argument is misspelt.
    MoveValue {
        step: String,
        at: Path,
        to: Path,
    },
    /// Draws a wire, in place of whatever stood there.
    Connect {
        from: Reference,
        step: String,
        at: Path,
    },
    /// Takes one wire out, leaving any text around it.
    Disconnect {
        from: Reference,
        step: String,
        at: Path,
    },
    /// Makes one wire start elsewhere, leaving any text around it.
    Retarget {
        from: Reference,
        step: String,
        at: Path,
        to: Reference,
    },
    /// Adds or removes an order-only wire.
    SetOrder {
        step: String,
        after: String,
        waits: bool,
    },
    Move {
        positions: Vec<(String, Position)>,
    },
    /// Writes a top-level field such as `name` or `input_schema`, or with `None` removes it.
    SetField {
        key: String,
        value: Option<Value>,
    },
    /// Declares tools. Each takes the place of one with its name.
    PutTools {
        tools: Vec<Value>,
    },
    RemoveTool {
        name: String,
    },
    /// Gives a declared tool another name. The steps that call it follow, in bodies too, as do polls, agents and `arguments_for`.
    RenameTool {
        name: String,
        to: String,
    },
    /// Makes an edit to the body of a `workflow` tool, as [`Document::body_of`] gives it. Its schemas are the tool's, and
    /// its tools and definitions the document's.
    Inside {
        tool: String,
        #[serde(rename = "inner")]
        edit: Box<Edit>,
    },
    /// Several edits as one: all of them happen, or none.
    Batch {
        edits: Vec<Edit>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("There is no step `{0}`.")]
    UnknownStep(String),
    #[error("`{0}` cannot be an id. Use letters, digits, `_` and `-`, and start with a letter or `_`.")]
    InvalidId(String),
    #[error("The id `{0}` is taken.")]
    IdTaken(String),
    #[error("The id `{0}` is reserved.")]
    ReservedId(String),
    #[error("There is a tool `{0}` already. Choose another name.")]
    ToolTaken(String),
    #[error("`{0}` is not a workflow tool that can be opened.")]
    NoBody(String),
    #[error("There is no such wire into `{0}`.")]
    NoWire(String),
    #[error("`{0}` cannot be changed in this way.")]
    Protected(String),
    #[error("This would nest values deeper than the limit of 128 levels.")]
    TooDeep,
    #[error(transparent)]
    Document(#[from] DocumentError),
}

impl Document {
    /// Makes the edit. On an error the document is as it was.
    pub fn apply(&mut self, edit: &Edit) -> Result<(), EditError> {
        let mut edited = self.clone();
        edited.perform(edit)?;
        *self = edited;
        Ok(())
    }

    fn perform(&mut self, edit: &Edit) -> Result<(), EditError> {
        if !matches!(edit, Edit::Move { .. } | Edit::Batch { .. }) {
            self.types = Types::default();
        }
        match edit {
            Edit::AddSteps { steps } => self.add_steps(steps),
            Edit::RemoveSteps { steps } => self.remove_steps(steps),
            Edit::ReplaceSteps { steps } => self.replace_steps(steps),
            Edit::RenameStep { step, id } => self.rename_step(step, id),
            Edit::SetTool { step, tool } => self.set_tool(step, tool),
            Edit::SetValue { step, at, value } => self.set_value(step, at, value.clone()),
            Edit::MoveValue { step, at, to } => self.move_value(step, at, to),
            Edit::Connect { from, step, at } => self.set_value(step, at, Some(from.source().into())),
            Edit::Disconnect { from, step, at } => self.disconnect(from, step, at),
            Edit::Retarget { from, step, at, to } => self.retarget(from, step, at, to),
            Edit::SetOrder { step, after, waits } => self.set_order(step, after, *waits),
            Edit::Move { positions } => self.move_nodes(positions),
            Edit::SetField { key, value } => self.set_field(key, value.clone()),
            Edit::PutTools { tools } => self.put_tools(tools),
            Edit::RemoveTool { name } => {
                self.set_tools(self.tools().iter().filter(|tool| tool.name() != name).cloned().collect());
                Ok(())
            }
            Edit::RenameTool { name, to } => self.rename_tool(name, to),
            Edit::Inside { tool, edit } => self.edit_inside(tool, edit),
            Edit::Batch { edits } => edits.iter().try_for_each(|edit| self.perform(edit)),
        }
    }
}

/// Refuses a value that, `enclosing` levels down in the document, would make a file that cannot be read back.
fn check_depth(enclosing: usize, value: &Value) -> Result<(), EditError> {
    if enclosing + depth(value) < MAX_DEPTH { Ok(()) } else { Err(EditError::TooDeep) }
}

/// The entries of `steps` or `tools` as objects.
fn entries(key: &'static str, list: &[Value]) -> Result<Vec<serde_json::Map<String, Value>>, EditError> {
    let entry = |(index, value): (usize, &Value)| {
        check_depth(2, value)?;
        Ok(value.as_object().ok_or(DocumentError::NotAnObject(key, index + 1))?.clone())
    };
    list.iter().enumerate().map(entry).collect()
}
