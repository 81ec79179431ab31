//! The trace of a saved run as far as it has come, put together from its rehearsal and from what the history has of it.

use std::sync::Arc;

use super::{ItemCounts, Rehearsal, StepRecord, Trace};
use crate::{Failure, Outcome, StepState};

impl Rehearsal {
    /// Fills in a new `trace`. A run that was cut short has no `past`. `has_ended` says that it came to its end.
    pub fn fill_in(&self, trace: &mut Trace, past: Option<Trace>, has_ended: bool) {
        if let Some(past) = past {
            *trace = Trace { scope: std::mem::take(&mut trace.scope), ..past };
        }
        for (id, step) in &mut trace.steps.0 {
            let Some(rehearsed) = self.trace.step(id) else { continue };
            match (&step.state, &rehearsed.state) {
                (StepState::Waiting, StepState::Done(_)) => *step = rehearsed.clone(),
                (_, whole @ StepState::Done(_)) => Arc::make_mut(step).state = whole.clone(),
                // Its output may have been cut, and must not be reused.
                (StepState::Waiting | StepState::Done(_), _) => {
                    *step =
                        Arc::new(begun(rehearsed, self.writes_in_doubt.iter().any(|call| call.outermost_step() == id)));
                }
                _ => {}
            }
        }
        let whole = self.trace.end.clone().filter(|_| has_ended).map(|(outcome, _)| outcome);
        let (outcome, took_ms) = trace.end.take().unwrap_or((Outcome::Cancelled, 0));
        trace.end = Some((whole.unwrap_or(outcome), took_ms));
    }
}

/// A step that has not ended, with those of its items that have.
fn begun(rehearsed: &StepRecord, is_in_doubt: bool) -> StepRecord {
    let mut calls = rehearsed.calls.clone();
    calls.retain(|_, call| matches!(call.state, StepState::Done(_) | StepState::Failed(_)));
    let state = match is_in_doubt {
        true => StepState::Failed(Failure::unknown_outcome("The run was cut short before the server answered.")),
        false if calls.is_empty() => return StepRecord::default(),
        false => StepState::Cancelled,
    };
    let failed = calls.values().filter(|call| call.has_failed()).count();
    StepRecord {
        state,
        items: ItemCounts { ended: calls.len(), failed, ..rehearsed.items },
        calls,
        ..StepRecord::default()
    }
}
