//! Planning without a model: tools, wires and literals from the words of a task and of the schemas.
//!
//! Scores are weighted sums of evidence. `docs/drafts.md` says how the weights were fitted, and what they reach.

mod audit;
mod choose;
mod compose;
mod dates;
mod drafting;
mod label;
mod literals;
mod mentions;
mod negation;
mod profile;
mod relevance;
mod sources;
mod task;
mod terms;
#[cfg(feature = "fit")]
pub mod weights;
#[cfg(not(feature = "fit"))]
mod weights;
mod wires;

use serde_json::Value;

pub(crate) use audit::audit;
pub use label::Label;
pub(crate) use sources::likely_sources;
pub use sources::{Wiring, auto_wire, best_source};

use self::{profile::Profile, task::Task};
use crate::{Document, Tool};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draft {
    /// A bare list. A required argument with no evident value is left out.
    pub steps: Vec<Value>,
    /// The parts of the task that the steps do not use: actions, conditions, negations and values.
    pub uncovered: Vec<String>,
}

/// A draft before its audit. Its arguments may still be filled in.
pub(crate) struct Sketch {
    pub steps: Vec<Value>,
    /// For each step that calls a tool, the clause of the task that it was chosen for.
    clauses: Vec<usize>,
}

/// Plans `task` with the tools, and the input and output schemas if any, of `catalog`.
pub fn draft(task: &str, catalog: &Document) -> Draft {
    let sketch = sketch(task, catalog);
    Draft { uncovered: audit(task, &sketch, catalog).unmatched, steps: sketch.steps }
}

pub(crate) fn sketch(task: &str, catalog: &Document) -> Sketch {
    let profiles: Vec<Profile<'_>> = catalog.tools().iter().map(|tool| Profile::of_tool(tool, Some(catalog))).collect();
    let task = negation::read_with_negations(task, catalog);
    drafting::steps_for(&task, &choose::choose(&task, &Vec::from_iter(&profiles)), catalog)
}

/// Whether any tool's name has a word of the task.
pub(crate) fn has_related_tool(task: &str, catalog: &Document) -> bool {
    let said: Vec<terms::Term> = Task::read(task).words.into_iter().flat_map(|word| word.terms).collect();
    catalog.tools().iter().any(|tool| terms::shared(&terms::terms(tool.name()), &said) > 0.0)
}

/// The places in `tools` of those that best suit the task, best first. Tools that have nothing to do with it are left
/// out, unless all are like that.
pub fn shortlist(task: &str, tools: &[&Tool], most: usize) -> Vec<usize> {
    let profiles: Vec<Profile<'_>> = tools.iter().map(|tool| Profile::of_tool(tool, None)).collect();
    relevance::Relevance::new(&Task::read(task), &Vec::from_iter(&profiles)).shortlist(most)
}

/// The places of the highest scores above zero, best first. Of equal ones the earlier comes first.
fn best_first(scores: &[f64], most: usize) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::new();
    for (index, &score) in scores.iter().enumerate().filter(|(_, score)| **score > 0.0) {
        best.insert(best.partition_point(|&other| scores[other] >= score), index);
        best.truncate(most);
    }
    best
}

/// `weight` if the evidence is there.
fn given(is_there: bool, weight: f64) -> f64 {
    if is_there { weight } else { 0.0 }
}
