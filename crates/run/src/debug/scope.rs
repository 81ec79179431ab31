//! How a run differs from calling every step, and the part of a workflow that a step needs.

use planwire_builtin::Construct;
use std::collections::BTreeSet;

use planwire_document::{Document, INPUT_ID, OUTPUT_ID};
use planwire_value::schema::some_of;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What the user asks to run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    #[default]
    Whole,
    /// The whole workflow, with its writes withheld.
    Dry,
    /// This step, and those before it whose results are missing or stale.
    UpTo(String),
    /// This step, and only those before it that have no result at all.
    Only(String),
}

impl Aim {
    /// The step at which a partial run ends.
    pub fn target(&self) -> Option<&str> {
        match self {
            Self::Whole | Self::Dry => None,
            Self::UpTo(step) | Self::Only(step) => Some(step),
        }
    }

    /// Whether a run of `now` with this aim would work on what `ran`, wherever its nodes stand.
    pub fn would_run(&self, now: &Document, ran: &Document) -> bool {
        match self.target() {
            Some(target) => up_to(now, target).is_ok_and(|part| part.same_but_for_layout(ran)),
            None => now.same_but_for_layout(ran),
        }
    }
}

/// How a run differs from calling every step. Steps are named by id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub aim: Aim,
    pub input: Value,
    pub pinned: BTreeSet<String>,
    pub reused: BTreeSet<String>,
    /// Those of `reused` that are stale.
    pub stale: BTreeSet<String>,
    /// Read only by pinned and reused steps. They stay in the workflow so that it checks, and are not called.
    pub unneeded: BTreeSet<String>,
}

impl Scope {
    pub fn is_given(&self, id: &str) -> bool {
        [&self.pinned, &self.reused, &self.unneeded].iter().any(|steps| steps.contains(id))
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("There is no step `{id}`.{}", if others.is_empty() { String::new() } else { format!(" The steps are {others}.") })]
pub struct NoSuchStep {
    id: String,
    others: String,
}

/// The workflow with only this step, and all that it reads or waits for.
pub fn up_to(document: &Document, step_id: &str) -> Result<Document, NoSuchStep> {
    if document.step(step_id).is_none() {
        let others = some_of(document.steps().iter().map(|step| format!("`{}`", step.id())));
        return Err(NoSuchStep { id: step_id.to_owned(), others });
    }
    let is_needed = walk(document, step_id, |_| true);
    // A step that shares a needed id stays, so that the checker still refuses to guess which one is meant.
    let is_kept = |id: &str| document.step_index(id).is_some_and(|first| is_needed[first]);
    let steps = document.steps().iter().zip(&is_needed).filter(|(step, needed)| **needed || is_kept(step.id()));
    let mut part = document.clone();
    part.set_steps(steps.map(|(step, _)| step.clone()).collect());
    if part.step(OUTPUT_ID).is_none() {
        part.remove_field("output_schema");
    }
    if !part.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID)) {
        part.remove_field("input_schema");
        part.remove_field(planwire_document::trigger::TRIGGERS_KEY);
    }
    Ok(part)
}

/// For each step, whether it is reached from `start`, going on to the sources of the steps that `goes_on` accepts.
pub(super) fn walk(document: &Document, start: &str, mut goes_on: impl FnMut(usize) -> bool) -> Vec<bool> {
    let mut is_reached = vec![false; document.steps().len()];
    let Some(target) = document.step_index(start) else { return is_reached };
    let mut due = vec![target];
    while let Some(index) = due.pop() {
        if !std::mem::replace(&mut is_reached[index], true) && goes_on(index) {
            due.extend(needed_by(document, index, target));
        }
    }
    is_reached
}

/// A loop or a `try` runs whole for the steps after it. For one inside it, a loop runs only what that step needs, which
/// for a variable that is handed from item to item is all that assigns it.
fn needed_by(document: &Document, index: usize, target: usize) -> Vec<usize> {
    let (step, blocks) = (&document.steps()[index], document.blocks());
    let mut needed = Vec::from_iter(step.dependencies().filter_map(|id| document.step_index(id)));
    if step.is(Construct::For) && !blocks.encloses(index, target) {
        needed.extend(blocks.members(index));
    }
    needed.extend(step.references().filter_map(|(_, wire)| {
        let frame = document.step_index(&wire.step)?;
        document.end_of(frame).filter(|_| document.carried_by(frame).any(|name| wire.path.is_under(name)))
    }));
    let tried = document.partner(index).filter(|partner| document.steps()[*partner].is(Construct::Try));
    needed.extend(tried.iter().flat_map(|guard| blocks.members(*guard)));
    needed
}
