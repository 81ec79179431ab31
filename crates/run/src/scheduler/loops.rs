//! A `python:for`. Each item is a call, whose level runs the steps inside the loop and gives the variables they leave.

use serde::Deserialize;
use std::{borrow::Cow, sync::Arc};

use planwire_builtin::Construct;
use planwire_connect::call::Output;

use planwire_python_eval::{Datum, evaluate};
use planwire_value::Shared;
use serde_json::{Map, Value, json};

use super::{At, Start};
use crate::python::{LIST_STEPS, owned, settled};
use crate::resolve::Unresolved;
use crate::{Command, Failure, Outcome, Phase, RunState, Scheduler, StepState};

/// In an item's result: the id of the `break` or `return` that ended it, and what the latter gave.
const EXIT: &str = "$exit";
const RESULT: &str = "$result";
/// Likewise, the failure that goes to a `try` around the loop.
const FAILURE: &str = "$failure";
/// Likewise, whether a dry run has left a write out, and if so whether the item's variables are known all the same.
const WITHHELD: &str = "$withheld";

/// The keys of an output that are the runner's own, and are not for the user to see.
pub const INTERNAL_KEYS: [&str; 5] = [planwire_python_eval::EXACT, EXIT, RESULT, FAILURE, WITHHELD];

impl Scheduler {
    pub(super) fn list_of_loop(&mut self, index: usize) -> Result<Shared, Unresolved> {
        let Some(job) = self.resolver(index).job(LIST_STEPS, None)? else { return Ok(Shared::default()) };
        let items = settled(&job.code, evaluate(&job)).map_err(|thrown| {
            self.nodes[index].thrown = thrown.to_output();
            if thrown.exception.is_none() {
                self.state.halt.get_or_insert(Outcome::Failed {
                    step: self.document.steps()[index].id().into(),
                    failure: thrown.failure.clone(),
                });
            }
            Unresolved::Failed(thrown.failure.message)
        })?;
        Ok(Shared { whole: Arc::new(items), ..Shared::default() })
    }

    /// The results of the items before `end` that went well, in order.
    fn results_before(&self, index: usize, end: usize) -> impl DoubleEndedIterator<Item = &Value> {
        self.state.calls[index].range(..end).filter_map(|(_, call)| match &call.phase {
            Phase::Ended(Ok(output)) if output.value.is_object() => Some(&*output.value),
            _ => None,
        })
    }

    fn initial(&self, index: usize, name: &str) -> Result<Option<Datum<'_>>, Unresolved> {
        let written = self.document.steps()[index].args().get(name);
        Ok(written.map(|written| self.resolver(index).variable(name, written)).transpose()?.flatten())
    }

    /// Each carried variable as the latest item before `end` left it, or as it was before the loop.
    fn carried(&self, index: usize, end: usize) -> Result<Vec<(&str, Datum<'_>)>, Unresolved> {
        let latest = self.results_before(index, end).next_back();
        let value = |name| {
            latest
                .and_then(|record| Datum::of(record, name))
                .map_or_else(|| self.initial(index, name), |it| Ok(Some(it)))
        };
        self.document.carried_by(index).filter_map(|name| Some(value(name).transpose()?.map(|it| (name, it)))).collect()
    }

    /// What the loop's own id gives to the steps inside it.
    pub(super) fn variables_of_item(&self, (index, slot): At) -> Result<Value, Unresolved> {
        let mut record = self.nodes[index].items()[slot].as_object().cloned().unwrap_or_default();
        let empty = || Datum { plain: Cow::Owned(Value::Array(Vec::new())), exact: None };
        let gathered = self.keys(index).gathers.iter().flatten().map(|name| (name.as_str(), empty()));
        for (name, value) in self.carried(index, slot)?.into_iter().chain(gathered) {
            if !record.contains_key(name) {
                value.put(&mut record, name);
            }
        }
        Ok(record.into())
    }

    /// What an item's level starts from: all that has ended so far, and the item's variables.
    pub(crate) fn start_inside(&self, (index, slot): At, variables: Value) -> Start {
        let mut state = RunState::new(&self.document, Value::Null);
        for (inner, outer) in state.steps.iter_mut().zip(&self.state.steps).filter(|(_, outer)| outer.has_ended()) {
            inner.clone_from(outer);
        }
        state.steps[index] = StepState::Done(variables.into());
        let has_lost_variables =
            self.results_before(index, slot).next_back().is_some_and(|last| last[WITHHELD] == false);
        Start { scope: Some(index), has_lost_variables, ..Start::with(state, self.input.clone()) }
    }

    /// The result of an item's level, once all its steps have ended.
    pub(super) fn result_of_item(&self, frame: usize) -> Value {
        let output = |index: usize| match &self.state.steps[index] {
            StepState::Done(output) => Some(Value::clone(&output.value)),
            _ => None,
        };
        let mut result =
            self.document.end_of(frame).and_then(output).filter(Value::is_object).unwrap_or(Map::new().into());
        if let Some(exit) = self.ended_at.filter(|exit| !self.document.steps()[*exit].is(Construct::Continue)) {
            result[EXIT] = self.document.steps()[exit].id().into();
            result[RESULT] = output(exit).into();
        }
        if let Some((failed, failure)) = self.document.try_of(frame).and_then(|guard| self.failure_in(guard)) {
            result[FAILURE] = json!((failure, &self.nodes[failed].thrown));
        }
        if self.has_withheld() {
            let is_steered = |step: usize| {
                self.nodes[step].has_withheld
                    && self.document.steps()[step].construct().is_some_and(|it| it.is_exit() || it == Construct::EndFor)
            };
            result[WITHHELD] = (!self.document.blocks().members(frame).iter().any(|member| is_steered(*member))).into();
        }
        result
    }

    /// Only the latest value of a carried variable is read again, so the item before this one need not keep its own.
    pub(super) fn drop_carried_before(&mut self, (index, slot): At) {
        let keys = self.document.steps()[index].keys();
        let mut results =
            self.state.calls[index].range_mut(..=slot).rev().filter_map(|(_, call)| match &mut call.phase {
                Phase::Ended(Ok(output)) if output.value.is_object() => Some(&mut output.value),
                _ => None,
            });
        let Some(earlier) = self.document.carried_by(index).next().and_then(|_| results.nth(1)) else { return };
        let mut record = Map::from_iter(earlier.get(WITHHELD).map(|is_known| (WITHHELD.to_owned(), is_known.clone())));
        for name in keys.gathers.iter().flatten() {
            Datum::of(earlier, name).into_iter().for_each(|part| part.put(&mut record, name));
        }
        *earlier = Arc::new(record.into());
        self.holdings.add_built(earlier);
    }

    /// Whether no later item starts after this one.
    pub(super) fn ends_loop(&self, index: usize, result: &Result<Output, Failure>) -> bool {
        let step = &self.document.steps()[index];
        match result {
            Ok(output) => {
                step.is(Construct::For) && {
                    let is_lost = output.value[WITHHELD] == false && self.document.carried_by(index).next().is_some();
                    (is_lost && !self.is_rehearsal())
                        || [EXIT, FAILURE].iter().any(|key| output.value.get(key).is_some())
                }
            }
            Err(_) => !step.continues_on_error() && self.document.try_of(index).is_some(),
        }
    }

    pub(super) fn end_loop(&mut self, index: usize) {
        let has_withheld = self.results_before(index, usize::MAX).any(|result| result.get(WITHHELD).is_some());
        self.nodes[index].has_withheld |= has_withheld;
        let last = self.results_before(index, usize::MAX).next_back();
        let (failure, thrown): (Option<Failure>, _) =
            last.and_then(|last| Deserialize::deserialize(last.get(FAILURE)?).ok()).unwrap_or_default();
        let exit = last.and_then(|last| Some((self.document.step_index(last[EXIT].as_str()?)?, last[RESULT].clone())));
        if let Some((exit, result)) = exit.filter(|(exit, _)| self.document.is_end(&self.document.steps()[*exit])) {
            self.state.steps[exit] = StepState::Done(result.into());
            self.ended_at.get_or_insert(exit);
        }
        let state = self.left_by_loop(index).map_or_else(StepState::from, |left| StepState::Done(left.into()));
        if let Some(end) = self.document.end_of(index).filter(|end| !self.state.steps[*end].has_ended()) {
            self.nodes[end].has_withheld = self.nodes[index].has_withheld;
            self.state.steps[end] = self.as_reported(index, state.clone());
            self.outbox
                .push_back(Command::Report { step: self.step(end).id().into(), state: self.state.steps[end].clone() });
        }
        if let StepState::Done(left) = &state {
            self.holdings.add_built(&left.value);
        }
        self.nodes[index].thrown = thrown;
        self.end(index, failure.map_or(state, StepState::Failed));
    }

    fn left_by_loop(&self, index: usize) -> Result<Value, Unresolved> {
        let mut record = Map::new();
        self.carried(index, usize::MAX)?.into_iter().for_each(|(name, value)| value.put(&mut record, name));
        for name in self.keys(index).gathers.iter().flatten() {
            let parts = self.results_before(index, usize::MAX).filter_map(|result| Datum::of(result, name));
            let initial = self.initial(index, name)?.map(owned);
            let no_list =
                || Unresolved::Failed(format!("The loop appends to `{name}`, which is not a list before it."));
            let joined = initial.and_then(|initial| Datum::join_lists([initial].into_iter().chain(parts)));
            joined.ok_or_else(no_list)?.put(&mut record, name);
        }
        Ok(record.into())
    }
}
