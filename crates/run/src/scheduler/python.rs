//! The `python:` steps other than loops: which frames are entered, and what their code gives.

use planwire_builtin::Construct;
use planwire_document::Step;
use planwire_python_eval::{Datum, Job};
use serde_json::{Map, Value};

use super::At;
use crate::fit::{Misfit, fit_answer};
use crate::python::{QUICK_STEPS, Thrown};
use crate::resolve::{Resolver, Unresolved};
use crate::{Call, CallId, Failure, Scheduler, StepState};

impl Scheduler {
    pub(super) fn resolver(&self, index: usize) -> Resolver<'_> {
        Resolver::new(&self.document, &self.state, &self.document.steps()[index]).in_level(&self.input, &self.holdings)
    }

    /// Why the step does not run, if the frames around it say so.
    pub(super) fn reason_to_pass(&self, index: usize) -> Option<String> {
        let id = |index: usize| self.document.steps()[index].id();
        let is_entered = |frame: usize| self.resolver(index).is_entered(frame);
        if let Some(frame) = self.document.blocks().parent(index).filter(|frame| !is_entered(*frame)) {
            return Some(format!("It is inside `{}`, which was not entered.", id(frame)));
        }
        // A loop's end keeps what the item had done before it failed.
        let guard = self.document.try_of(index).filter(|_| !self.document.steps()[index].is(Construct::EndFor));
        if let Some((failed, _)) = guard.and_then(|guard| self.failure_in(guard)) {
            return Some(format!("`{}` failed before it.", id(failed)));
        }
        let (step, partner) = (&self.document.steps()[index], self.document.partner(index)?);
        match self.failure_in(partner) {
            _ if !matches!(self.state.steps[partner], StepState::Done(_)) => {
                Some(format!("`{}` was not reached.", id(partner)))
            }
            _ if self.document.steps()[partner].is(Construct::If) => {
                is_entered(partner).then(|| format!("`{}` holds.", id(partner)))
            }
            None => step.is(Construct::Except).then(|| "Nothing failed.".to_owned()),
            Some((failed, _)) => step.is(Construct::Else).then(|| format!("`{}` failed.", id(failed))),
        }
    }

    /// The step whose failure has ended this `try`.
    pub(super) fn failure_in(&self, guard: usize) -> Option<(usize, &Failure)> {
        self.document.blocks().members(guard).iter().find_map(|&member| match &self.state.steps[member] {
            StepState::Failed(failure)
                if self.document.try_of(member) == Some(guard)
                    && !self.document.steps()[member].continues_on_error() =>
            {
                Some((member, failure))
            }
            _ => None,
        })
    }

    pub(super) fn compute(&mut self, at @ (index, _): At, construct: Construct) -> Result<(), Unresolved> {
        let (step, mut record) = (self.step(index), Map::new());
        let result: Result<Value, Failure> = match construct {
            Construct::Lines | Construct::Value | Construct::If => {
                self.resolver(index).variables()?;
                let (id, tool) = (self.id(at), step.name().into());
                self.take_off(at, Call { id, tool, args: Value::Null, timeout_ms: u64::MAX, writes: false });
                return Ok(());
            }
            Construct::For => {
                let variables = self.variables_of_item(at)?;
                self.send(at, variables);
                return Ok(());
            }
            Construct::EndFor => {
                self.resolver(index).variables()?.into_iter().for_each(|(name, value)| value.put(&mut record, &name));
                Ok(record.into())
            }
            Construct::Except => {
                let caught = self.document.partner(index).and_then(|guard| self.failure_in(guard));
                if let Some(((failed, failure), name)) = caught.zip(step.keys().code.as_deref()) {
                    let raised = self.nodes[failed]
                        .thrown
                        .as_ref()
                        .and_then(Thrown::in_output)
                        .and_then(|thrown| thrown.exception);
                    raised
                        .map_or_else(|| Datum::exception(&failure.message, failure.status), |it| *it)
                        .put(&mut record, name);
                }
                Ok(record.into())
            }
            Construct::Return => Ok(self.result(index)?),
            Construct::Else | Construct::Try | Construct::Continue | Construct::Break => Ok(Value::Null),
        };
        self.conclude(at, result.map(Into::into));
        Ok(())
    }

    /// What a step that gives the run's result gives.
    pub(super) fn result(&mut self, index: usize) -> Result<Value, Unresolved> {
        let mut args = self.args((index, 0))?;
        if !self.step(index).is_whole() {
            return Ok(args);
        }
        let value = args[Step::WHOLE].take();
        if let Some(schema) = self.document.field("output_schema") {
            let fitted = fit_answer(&self.document, schema, &value);
            fitted.map_err(|misfit| Unresolved::Failed(Misfit::Result(misfit.to_string()).to_string()))?;
        }
        Ok(value)
    }

    /// What the call of a step with code is to compute, and the tickets of the variables that are worth keeping. The level
    /// does that, as it has the clock and can wait.
    pub(crate) fn job(&self, call: &CallId) -> Option<(Job<'_>, Vec<(String, u64)>)> {
        let resolver = self.resolver(self.document.step_index(&call.step)?);
        let job = resolver.job(QUICK_STEPS, None).ok()??;
        let tickets = resolver.tickets(&job);
        Some((job, tickets))
    }
}
