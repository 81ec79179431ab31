//! Which step a part of a run's result came from.

use indexmap::{IndexMap, IndexSet};
use planwire_document::{Document, INPUT_ID, Step};
use planwire_language::{Channel, Reference};
use planwire_value::{Path, Segment};
use serde_json::Value;

use crate::StepState;

pub(super) struct Origins<'a> {
    pub document: &'a Document,
    pub input: &'a Value,
    /// By step id, in the order in which the steps ended.
    pub ended: &'a IndexMap<String, StepState>,
}

impl Origins<'_> {
    pub fn of(&self, path: &Path) -> Vec<String> {
        let Some(last) = self.result_step() else {
            // The result is then every output under its step's id.
            return match path.0.first() {
                Some(Segment::Key(id)) if self.document.step(id).is_some() => vec![id.clone()],
                _ => Vec::new(),
            };
        };
        let is_concerned = |at: &Path| at.within_args().is_some_and(|at| path.starts_with(&at) || at.starts_with(path));
        let mut steps = IndexSet::new();
        for slot in last.templates().iter().filter(|(at, _)| is_concerned(at)).flat_map(|(_, text)| text.slots()) {
            match slot.references().find(|reference| self.has_value(reference)) {
                Some(taken) => _ = steps.insert(taken.step.clone()),
                None => steps.extend(slot.references().map(|reference| reference.step.clone())),
            }
        }
        if steps.is_empty() { vec![last.id().to_owned()] } else { steps.into_iter().collect() }
    }

    /// The `end` or `output_model` whose arguments became the result.
    fn result_step(&self) -> Option<&Step> {
        let done = self.ended.iter().filter(|(_, state)| matches!(state, StepState::Done(_)));
        let mut steps = done.filter_map(|(id, _)| self.document.step(id));
        steps.find(|step| step.is_output() || self.document.is_end(step)).map(AsRef::as_ref)
    }

    /// Whether `??` would stop at this reference.
    fn has_value(&self, reference: &Reference) -> bool {
        let is_in = |value: &Value| reference.path.get(value).is_some_and(|found| !found.is_null());
        match (self.ended.get(&reference.step), reference.channel) {
            (None, _) => reference.step == INPUT_ID && is_in(self.input),
            (Some(StepState::Done(output)), Channel::Output) => is_in(&output.value),
            (Some(StepState::Done(_)), channel) => channel != Channel::Error,
            (Some(StepState::Failed(_)), channel) => channel == Channel::Error,
            _ => false,
        }
    }
}
