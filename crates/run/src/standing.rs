//! Failures that stand in a run which goes on by itself. A call that got an error may have taken effect all the same, so
//! only a person may have it made again.

use std::{cell::RefCell, collections::HashMap};

use planwire_document::Document;

use crate::{CallId, Entry, Failure, Line, Phase, RunState};

/// By the path of their level, which is empty for the workflow itself and ends in `/` for a body.
#[derive(Clone, Default)]
pub(crate) struct StandingFailures(RefCell<HashMap<String, Vec<(CallId, Failure)>>>);

impl StandingFailures {
    /// Those that were a call's last line. An unknown outcome is asked about instead.
    pub fn among(lines: &[Line]) -> Self {
        let last: HashMap<_, _> = lines.iter().filter_map(|line| Some((line.entry.call()?, &line.entry))).collect();
        let mut by_level: HashMap<String, Vec<_>> = HashMap::new();
        for entry in last.into_values() {
            if let Entry::Failed { call, failure } = entry
                && !failure.may_have_landed()
            {
                let (level, step) = call.step.split_at(call.step.rfind('/').map_or(0, |slash| slash + 1));
                let call = CallId { step: step.to_owned(), item: call.item };
                by_level.entry(level.to_owned()).or_default().push((call, failure.clone()));
            }
        }
        Self(by_level.into())
    }

    /// Once for each level, since a body's `retry` does make its failed calls again.
    pub fn uphold(&self, level: &str, document: &Document, state: &mut RunState) {
        for (call, failure) in self.0.borrow_mut().remove(level).unwrap_or_default() {
            if let Some(index) = document.step_index(&call.step) {
                state.call_mut(index, call.slot()).phase = Phase::Ended(Err(failure));
            }
        }
    }
}
