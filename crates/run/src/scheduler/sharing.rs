//! Keeping one copy of each large value, for no longer than it is needed.

use std::{collections::BTreeSet, sync::Arc};

use planwire_builtin::Construct;
use planwire_value::{Path, schema::Schema};
use serde_json::Value;

use super::{At, sources_of};
use crate::fit::fit_args_beside;
use crate::{CallId, Scheduler, StepState};
use crate::{holdings::Loan, resolve::Unresolved};

impl Scheduler {
    /// Whether the step's calls enter a body that can be lent its arguments. Paging changes them from call to call.
    pub(super) fn takes_loans(&self, index: usize) -> bool {
        let keys = self.keys(index);
        self.is_gated
            && keys.paging().is_none()
            && keys.pages.is_none()
            && self.tool(index).is_some_and(|tool| tool.has_body())
    }

    /// A value is lent once a copy of it has fitted the body's schema as it is.
    pub(super) fn args_with_loans(&mut self, at @ (index, slot): At) -> Result<Value, Unresolved> {
        let step = self.step(index);
        let (args, loans) = self.resolver(index).with_item(self.nodes[index].items().get(slot)).args_with_loans()?;
        if !loans.iter().all(|loan| self.holdings.has_fitted(step.name(), loan)) {
            let whole = self.args(at)?;
            let schema = self.document.args_schema(&step);
            let unchanged =
                loans.iter().filter(|loan| fits_alone(schema, &loan.at) && loan.at.get(&whole) == Some(&loan.value));
            unchanged.for_each(|loan| self.holdings.note_fit(step.name(), loan));
            return Ok(whole);
        }
        let places = Vec::from_iter(loans.iter().map(|loan| loan.at.clone()));
        let args = fit_args_beside(&self.document, &step, args, &places);
        self.nodes[index].loans.insert(slot, loans);
        args.map_err(|misfit| Unresolved::Failed(misfit.to_string()))
    }

    /// What belongs in the arguments of a call that has just been commanded.
    pub(crate) fn take_loans(&mut self, call: &CallId) -> Vec<Loan> {
        let index = self.document.step_index(&call.step);
        index.and_then(|index| self.nodes[index].loans.remove(&call.slot())).unwrap_or_default()
    }

    /// From now on an output is let go once its last reader has ended, unless the result may be every step's output.
    pub(super) fn count_readers(&mut self) {
        let (document, steps) = (&self.document, self.document.steps());
        let maps_result = steps.iter().any(|step| {
            let keys = step.keys();
            step.is_output() && keys.when.is_none() && keys.unless.is_none() && keys.inside.is_none()
        });
        self.lets_go = self.scope.is_some() || (maps_result && !self.is_dry);
        let is_due = |index: &usize| document.loop_of(*index) == self.scope && !self.state.steps[*index].has_ended();
        for reader in (0..steps.len()).filter(|_| self.lets_go).filter(is_due) {
            let sources = BTreeSet::from_iter(sources_of(document, reader));
            sources.iter().for_each(|source| self.nodes[*source].readers += 1);
            self.nodes[reader].sources = sources.into_iter().collect();
        }
    }

    /// Follows the end of the step.
    pub(super) fn let_go_after(&mut self, index: usize) {
        let sources = std::mem::take(&mut self.nodes[index].sources);
        sources.iter().for_each(|source| self.nodes[*source].readers -= 1);
        let end_of_loop = self.step(index).is(Construct::For).then(|| self.document.end_of(index)).flatten();
        for source in sources.into_iter().chain([index]).chain(end_of_loop) {
            if self.lets_go
                && self.nodes[source].readers == 0
                && !self.is_read_by_scheduler(source)
                && let StepState::Done(output) = &mut self.state.steps[source]
            {
                output.value = Arc::default();
            }
        }
    }

    fn is_read_by_scheduler(&self, index: usize) -> bool {
        let step = &self.document.steps()[index];
        self.document.gives_result(step)
            || self.document.is_end(step)
            || step.is(Construct::If)
            || (step.is(Construct::EndFor) && self.document.blocks().parent(index) == self.scope)
    }
}

/// Whether the other arguments have no say in what fits at `place`, nor that in what fits beside it.
fn fits_alone(schema: Schema<'_>, place: &Path) -> bool {
    const RELATING: [&str; 10] =
        ["$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "not", "if", "dependentSchemas", "dependencies", "enum"];
    let mut around = std::iter::successors(place.parent(), Path::parent).map(|outer| schema.descend(&outer));
    around.all(|outer| RELATING.iter().all(|keyword| outer.node.get(keyword).is_none()))
}
