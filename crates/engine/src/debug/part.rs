//! Which steps a run calls, and which it takes as given.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Results, can_pin, pin, pins};
use crate::{
    document::{Document, INPUT_ID, OUTPUT_ID},
    run::{Output, Refusal, Run, RunOptions, StepState},
};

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

/// What to run, and with which outputs given.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub document: Document,
    pub given: Vec<(String, Output)>,
    pub scope: Scope,
}

impl Plan {
    pub fn new(document: &Document, aim: Aim, input: Value, results: &Results) -> Result<Self, String> {
        let mut scope = Scope { aim: aim.clone(), input, ..Scope::default() };
        let Some(target) = aim.target() else {
            let given = pins(document);
            scope.pinned.extend(given.iter().map(|(id, _)| id.clone()));
            return Ok(Self { document: document.clone(), given, scope });
        };
        let (part, stale) = (up_to(document, target)?, results.stale_with(document, &scope.input));
        let mut given = Vec::new();
        let is_reached = walk(&part, target, |index| {
            let step = &part.steps()[index];
            let (id, is_stale) = (step.id().to_owned(), stale.contains_key(step.id()));
            if id == target || !can_pin(&part, step) {
                return true;
            }
            let output = match (pin::output(&part, step), results.state(&id)) {
                (Some(pin), _) => {
                    scope.pinned.insert(id.clone());
                    pin
                }
                (_, Some(StepState::Done(output))) if !is_stale || matches!(aim, Aim::Only(_)) => {
                    scope.reused.insert(id.clone());
                    scope.stale.extend(is_stale.then(|| id.clone()));
                    output.clone()
                }
                _ => return true,
            };
            given.push((id, output));
            false
        });
        for (step, _) in part.steps().iter().zip(is_reached).filter(|(_, is_reached)| !is_reached) {
            scope.unneeded.insert(step.id().to_owned());
            given.push((step.id().to_owned(), Value::Null.into()));
        }
        Ok(Self { document: part, given, scope })
    }

    /// The plan's input takes the place of the one in `options`.
    pub fn prepare(&self, options: RunOptions) -> Result<Run, Refusal> {
        let options = RunOptions { input: self.scope.input.clone(), ..options };
        let run = Run::prepare(&self.document, options)?.given(self.given.clone());
        Ok(if self.scope.aim == Aim::Dry { run.dry() } else { run })
    }

    pub fn writes(&self, id: &str) -> bool {
        let tool = self.document.step(id).and_then(|step| self.document.tool(step.name()));
        tool.is_some_and(|tool| self.document.writes(tool))
    }

    /// A dry run has nothing to go on with, and a part that only reads can simply be run again.
    pub fn is_resumable(&self) -> bool {
        match self.scope.aim {
            Aim::Whole => true,
            Aim::Dry => false,
            Aim::UpTo(_) | Aim::Only(_) => self.calls().any(|id| self.writes(id)),
        }
    }

    /// The ids of the steps that are not given, in the document's order.
    pub fn calls(&self) -> impl Iterator<Item = &str> {
        self.document.steps().iter().map(|step| step.id()).filter(|id| !self.scope.is_given(id))
    }
}

/// The workflow with only this step, and all that it reads or waits for.
pub fn up_to(document: &Document, step_id: &str) -> Result<Document, String> {
    if document.step(step_id).is_none() {
        let ids = crate::schema::some_of(document.steps().iter().map(|step| format!("`{}`", step.id())));
        let advice = if ids.is_empty() { String::new() } else { format!(" The steps are {ids}.") };
        return Err(format!("There is no step `{step_id}`.{advice}"));
    }
    let is_needed = walk(document, step_id, |_| true);
    // A step that shares a needed id stays, so that the checker still refuses to guess which one is meant.
    let is_kept = |id: &str| document.step_index(id).is_some_and(|first| is_needed[first]);
    let steps = document.steps().iter().zip(&is_needed).filter(|(step, needed)| **needed || is_kept(step.id()));
    let mut part = document.clone();
    part.set_steps(steps.map(|(step, _)| step.clone()).collect());
    if part.step(OUTPUT_ID).is_none() {
        part.fields.shift_remove("output_schema");
    }
    if !part.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID)) {
        part.fields.shift_remove("input_schema");
    }
    Ok(part)
}

/// For each step, whether it is reached from `start`, going on to the sources of the steps that `goes_on` accepts.
fn walk(document: &Document, start: &str, mut goes_on: impl FnMut(usize) -> bool) -> Vec<bool> {
    let mut is_reached = vec![false; document.steps().len()];
    let mut due = Vec::from_iter(document.step_index(start));
    while let Some(index) = due.pop() {
        if !std::mem::replace(&mut is_reached[index], true) && goes_on(index) {
            due.extend(document.steps()[index].dependencies().filter_map(|id| document.step_index(id)));
        }
    }
    is_reached
}
