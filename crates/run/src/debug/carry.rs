//! The trace of a resumed run, which knows only the results of the earlier calls, made whole from the earlier trace.

use std::sync::Arc;

use super::{StepRecord, Steps, Trace};
use crate::StepState;

impl Trace {
    /// Both are abridged, and of the same workflow.
    pub fn carry_over(&mut self, earlier: &Self) {
        if let Some((_, took_ms)) = &mut self.end {
            *took_ms += self.started_ms.saturating_sub(earlier.started_ms);
        }
        self.started_ms = earlier.started_ms;
        self.values_cut = self.values_cut.max(earlier.values_cut);
        carry_steps(&mut self.steps, &earlier.steps);
    }
}

fn carry_steps(steps: &mut Steps, earlier: &Steps) {
    for (id, step) in &mut steps.0 {
        earlier.0.get(id).into_iter().for_each(|earlier| carry(step, earlier));
    }
}

fn has_calls(record: &StepRecord) -> bool {
    !record.attempts.is_empty() || record.children().next().is_some()
}

fn carry(record: &mut Arc<StepRecord>, earlier: &Arc<StepRecord>) {
    let is_recalled = !has_calls(record) && has_calls(earlier);
    let has_ended_alike = matches!(
        (&record.state, &earlier.state),
        (StepState::Done(_), StepState::Done(_)) | (StepState::Failed(_), StepState::Failed(_))
    );
    if is_recalled && has_ended_alike && !record.has_failed() {
        return *record = earlier.clone();
    }
    let record = Arc::make_mut(record);
    if has_ended_alike && record.began_ms.is_none() {
        record.ended_ms = earlier.ended_ms;
    }
    record.began_ms = earlier.began_ms.or(record.began_ms);
    record.attempts.splice(..0, earlier.attempts.iter().cloned());
    if is_recalled && has_ended_alike {
        (record.calls, record.inside) = (earlier.calls.clone(), earlier.inside.clone());
        return;
    }
    for (item, call) in &mut record.calls {
        earlier.calls.get(item).into_iter().for_each(|earlier| carry(call, earlier));
    }
    carry_steps(&mut record.inside, &earlier.inside);
}
