//! The items of a loop one by one: the value of each, skipping one, and what their results are gathered into.

use std::sync::Arc;

use planwire_builtin::pair::{self, Fate};
use planwire_language::{Channel, Reference};
use planwire_value::{Path, Shared};
use serde_json::Value;

use super::At;
use crate::note::is_skipped;
use crate::{CallId, Failure, Phase, Scheduler, StepState};

impl Scheduler {
    /// The element of its loop's list that a call is made for.
    pub(crate) fn item_of(&self, call: &CallId) -> Option<Shared> {
        let index = self.document.step_index(&call.step).filter(|index| self.has_items(*index))?;
        let list = &self.nodes[index].items;
        Some(Shared { whole: list.whole.clone(), at: list.at.join(call.item?) })
    }

    /// Ends an item that waits for its approval, or whose body has stopped. The loop goes on with the others.
    pub(crate) fn skip(&mut self, call: &CallId) {
        if let Some((at, Phase::Asking(_) | Phase::InFlight)) = self.find(call) {
            self.skip_for_good(at);
        }
    }

    /// Each item with what became of it, in the order of the list.
    pub(super) fn take_pairs(&mut self, index: usize) -> Arc<Value> {
        let calls = std::mem::take(&mut self.state.calls[index]).into_values();
        let pairs = calls.zip(self.nodes[index].items()).map(|(call, item)| {
            let fate = match call.phase {
                Phase::Ended(Ok(output)) if !is_skipped(&output) => Fate::Gave(Arc::unwrap_or_clone(output.value)),
                Phase::Ended(Err(failure)) => Fate::Failed(failure.message),
                _ => Fate::Skipped,
            };
            pair::of(item.clone(), fate)
        });
        let list = Arc::new(pairs.collect());
        self.holdings.add_built(&list);
        list
    }

    /// The failure of a call that sent nothing, with a word on the loop whose `null` it may have met.
    pub(super) fn with_advice_on_nulls(&self, (index, slot): At, failure: Failure) -> Failure {
        let may_be_cause = |at: &Path, wire: &Reference| {
            let source = self.document.step_index(&wire.step).filter(|_| wire.channel == Channel::Output)?;
            let (step, StepState::Done(output)) = (&self.document.steps()[source], &self.state.steps[source]) else {
                return None;
            };
            let has_gaps = step.continues_on_error() || self.nodes[source].has_skipped;
            let list = output.value.as_array().filter(|_| step.is_loop() && has_gaps)?;
            Some(match wire.path.0.first() {
                Some(place) => Path(vec![place.clone()]).get(&output.value)?.is_null(),
                None if at.is_under("for_each") => list.get(slot)?.is_null(),
                None => list.contains(&Value::Null),
            })
        };
        let mut wires = self.document.steps()[index].references();
        let Some((_, wire)) = wires.find(|(at, wire)| may_be_cause(at, wire) == Some(true)) else { return failure };
        let message = format!(
            "{} `{}` gave `null` for an item that failed or was skipped. With `paired`, it gives each item with its \
             output or error.",
            failure.message, wire.step
        );
        Failure { message, ..failure }
    }
}
