//! What has fields and options of its own, and where its schema is kept.

use planwire_builtin::{ASK, LLM};
use serde_json::Value;

use crate::{Document, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

/// Seen from the whole document.
#[derive(Debug, Clone, PartialEq)]
pub enum Holder {
    Workflow(Side),
    Tool(String, Side),
    /// The reply of an `llm` step or the answer to an `ask`, in the body of a tool or else in the main workflow.
    Step {
        body: Option<String>,
        id: String,
    },
}

impl Holder {
    /// A side of the tool with this body, or else of the main workflow.
    pub fn around(body: Option<&str>, side: Side) -> Self {
        body.map_or(Self::Workflow(side), |tool| Self::Tool(tool.to_owned(), side))
    }

    pub(super) fn schema<'a>(&self, document: &'a Document) -> Option<&'a Value> {
        match self {
            Self::Workflow(Side::Input) => document.input_schema(),
            Self::Workflow(side) => document.field(side.key()),
            Self::Tool(name, side) => document.declared_tool(name)?.json().get(side.key()),
            Self::Step { body, id } => {
                let step = document.step_in(body.as_deref(), id)?;
                step.args().get(schema_argument(document, step)?)
            }
        }
    }
}

/// The argument in which the step declares its own output, if it is one that does.
pub fn schema_argument(document: &Document, step: &Step) -> Option<&'static str> {
    let declaring = [(LLM, "output_schema"), (ASK, "schema")];
    declaring.into_iter().find(|(name, _)| document.calls_builtin(step, name)).map(|(_, argument)| argument)
}
