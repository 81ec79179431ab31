//! Names a field in which a workflow is edited, so that what is typed there can be kept apart from the document.

use std::fmt;

use planwire_value::Path;
use serde::{Deserialize, Serialize};

use crate::{Document, INPUT_ID, OUTPUT_ID, cases, rename::Renamed, trigger::place};

/// What a field belongs to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Workflow,
    /// By key. The Input and Output nodes count as steps.
    Step(String),
    /// A declared tool or agent, or with `None` one that is being written.
    Tool(Option<String>),
    /// A test case by its name, or with `None` one that is being written.
    Case(Option<String>),
}

/// One place in a workflow can have several fields.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    /// All steps, as Python.
    Text,
    Json,
    Code,
    Name,
    /// The name of a key that is to be added.
    NewKey,
    /// What the place held in this mode of its form, before the form was switched to another.
    Mode(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// The `workflow` tool in whose body the owner is.
    pub body: Option<String>,
    pub owner: Owner,
    /// Seen from the owner.
    pub at: Path,
    pub control: Control,
}

impl Address {
    /// The index of the trigger that the field is in.
    pub fn trigger(&self) -> Option<usize> {
        place::index_at(&self.at).filter(|_| self.owner == Owner::Workflow && self.body.is_none())
    }

    /// Whether `before` has the field's owner, and `after` does not.
    pub fn is_lost(&self, before: &Document, after: &Document) -> bool {
        match self.trigger() {
            Some(index) => index < before.trigger_entries().len() && place::index_after(before, after, index).is_none(),
            None => self.is_in(before) && !self.is_in(after),
        }
    }

    /// Whether `document` has the owner.
    pub fn is_in(&self, document: &Document) -> bool {
        part(document, self.body.as_deref()).is_some_and(|part| match &self.owner {
            Owner::Workflow | Owner::Tool(None) | Owner::Case(None) => true,
            Owner::Step(key) => [INPUT_ID, OUTPUT_ID].contains(&key.as_str()) || part.step(key).is_some(),
            Owner::Tool(Some(name)) => part.declared_tool(name).is_some(),
            Owner::Case(Some(name)) => cases::all(&part).into_iter().any(|case| case.name() == *name),
        })
    }

    /// The same field in `after`, if its owner or its body has another name there, or its step is in another body.
    /// It compares the two documents, since undo, a plan's text and another tab all rename without
    /// an edit that says so.
    pub fn renamed(&self, before: &Document, after: &Document) -> Option<Self> {
        if let Some(index) = self.trigger() {
            let moved = place::index_after(before, after, index).filter(|new| *new != index)?;
            let at = place::path(moved).0.into_iter().chain(self.at.0.iter().skip(2).cloned());
            return Some(Self { at: Path(at.collect()), ..self.clone() });
        }
        if self.is_in(after) {
            return None;
        }
        let renamed = Renamed::between(before, after)?;
        let owner = match &self.owner {
            Owner::Step(key) => Owner::Step(renamed.step(self.body.as_deref(), key).to_owned()),
            Owner::Tool(Some(name)) => Owner::Tool(Some(renamed.tool(name).to_owned())),
            other => other.clone(),
        };
        let body = match &self.owner {
            Owner::Step(key) => renamed.body(self.body.as_deref(), key),
            _ => self.body.as_deref().map(|name| renamed.tool(name)),
        };
        Some(Self { body: body.map(str::to_owned), owner, ..self.clone() }).filter(|it| it.is_in(after))
    }
}

fn part(document: &Document, body: Option<&str>) -> Option<Document> {
    body.map_or_else(|| Some(document.clone()), |name| document.body_of(document.declared_tool(name)?))
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.at.within_args().filter(|inner| !inner.is_empty()).unwrap_or_else(|| self.at.clone());
        match &self.control {
            Control::Text => write!(out, "the Text tab")?,
            Control::NewKey => write!(out, "a new field")?,
            Control::Code if place.is_empty() => write!(out, "the code")?,
            _ if place.is_empty() => write!(out, "the JSON")?,
            _ => write!(out, "`{place}`")?,
        }
        match &self.owner {
            Owner::Workflow => {}
            Owner::Step(key) if key == INPUT_ID => write!(out, " of the Input")?,
            Owner::Step(key) if key == OUTPUT_ID => write!(out, " of the Output")?,
            Owner::Step(name) | Owner::Tool(Some(name)) => write!(out, " of `{name}`")?,
            Owner::Tool(None) => write!(out, " of a new tool")?,
            Owner::Case(Some(name)) => write!(out, " of the test case “{name}”")?,
            Owner::Case(None) => write!(out, " of a new test case")?,
        }
        self.body.iter().try_for_each(|tool| write!(out, " inside `{tool}`"))
    }
}
