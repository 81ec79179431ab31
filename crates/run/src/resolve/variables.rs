//! The values that a `python:` step's code is given.

use std::borrow::Cow;

use planwire_builtin::Construct;
use planwire_language::{Channel, Reference};
use planwire_python_eval::{Datum, Job};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::{Resolver, Unresolved};
use crate::{StepState, value_size::is_large};

impl<'a> Resolver<'a> {
    pub fn job(&self, most_steps: u64, now_ms: Option<u64>) -> Result<Option<Job<'a>>, Unresolved> {
        let (step, code) = (self.step, self.step.code());
        let Some(form) = step.form() else { return Ok(None) };
        let wanted = self.document.variables_read_of(step.id()).cloned().collect();
        let optional = self.document.optional_fields().iter().filter(|name| code.contains(*name)).cloned().collect();
        Ok(Some(Job {
            code: code.into(),
            form,
            variables: self.variables()?,
            kept: Vec::new(),
            wanted,
            optional,
            now_ms,
            most_steps,
        }))
    }

    /// The job's large variables that the run has read often enough to be worth keeping, each with its ticket.
    pub fn tickets(&self, job: &Job<'_>) -> Vec<(String, u64)> {
        let large = job.variables.iter().filter(|(_, datum)| is_large(&datum.plain));
        let ticket =
            |name, datum: &Datum<'_>| self.level?.1.ticket_for(&self.holder_of(&Path::arg(name), &datum.plain)?);
        large.filter_map(|(name, datum)| Some((name.clone(), ticket(name, datum)?))).collect()
    }

    /// A variable that no step has assigned on the way here is left out, for the code to miss if it reads it.
    pub fn variables(&self) -> Result<Vec<(String, Datum<'a>)>, Unresolved> {
        let bound =
            |(name, written): (&str, _)| Some(self.variable(name, written).transpose()?.map(|it| (name.into(), it)));
        self.step.variables().filter_map(bound).collect()
    }

    /// Of several assignments, the first that has been made counts, also if it gave `None`.
    pub fn variable(&self, name: &str, written: &Value) -> Result<Option<Datum<'a>>, Unresolved> {
        let at = Path::arg(name);
        let slot = self.templates.get(&at).and_then(|template| template.whole());
        let assignments = slot.iter().flat_map(|slot| &slot.alternatives);
        match assignments.map(|it| it.reference().filter(|wire| self.is_assignment(wire))).collect::<Option<Vec<_>>>() {
            Some(wires) if !wires.is_empty() => Ok(wires.into_iter().find_map(|wire| self.assigned(wire))),
            _ => Ok(Some(Datum { plain: self.resolve(written, at)?, exact: None })),
        }
    }

    /// As opposed to a wire into a part of a value, or from a step that a `when` may skip, which mean what any wire does.
    fn is_assignment(&self, wire: &Reference) -> bool {
        self.document.step(&wire.step).is_some_and(|source| {
            let depth = usize::from(source.construct().is_some_and(Construct::gives_variables));
            let is_plain = source.construct().is_none() && source.keys().inside.is_none();
            let may_skip = is_plain && !matches!(self.state_of(&wire.step), Some(StepState::Done(_)));
            wire.channel == Channel::Output && wire.path.0.len() == depth && !may_skip
        })
    }

    fn state_of(&self, id: &str) -> Option<&'a StepState> {
        self.state.steps.get(self.document.step_index(id)?)
    }

    fn assigned(&self, wire: &Reference) -> Option<Datum<'a>> {
        let index = self.document.step_index(&wire.step)?;
        let StepState::Done(output) = &self.state.steps[index] else { return None };
        // A pinned step has its output in a branch that was not taken, too.
        let is_branch = |frame: &usize| !self.document.steps()[*frame].is(Construct::For);
        self.document
            .blocks()
            .parent(index)
            .filter(is_branch)
            .is_none_or(|frame| self.is_entered(frame))
            .then_some(())?;
        match wire.path.0.first() {
            Some(Segment::Key(name)) => Datum::of(&output.value, name),
            _ => Some(Datum { plain: Cow::Borrowed(&output.value), exact: None }),
        }
    }

    /// Whether the steps inside a frame are to run.
    pub fn is_entered(&self, frame: usize) -> bool {
        let is_test = self.document.steps()[frame].is(Construct::If);
        matches!(&self.state.steps[frame], StepState::Done(output) if !is_test || *output.value == true)
    }
}
