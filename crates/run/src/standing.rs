//! Failures that stand in a run which goes on by itself. A call that got an error may have taken effect all the same, so
//! only a person may have it made again, or more often than its `retry` allows.

use std::{cell::RefCell, collections::HashMap};

use planwire_document::Document;

use crate::{CallId, Entry, Failure, Line, Phase, RunState};

/// By the path of their level, which is empty for the workflow itself and ends in `/` for a body.
#[derive(Clone, Default)]
pub(crate) struct StandingFailures(RefCell<HashMap<String, Vec<(CallId, Standing)>>>);

#[derive(Clone)]
enum Standing {
    Failed(Failure),
    /// So many attempts, after the last of which another was due.
    Tried(u32),
}

impl StandingFailures {
    /// Those that were a call's last line. An unknown outcome is asked about instead.
    pub fn among(lines: &[Line]) -> Self {
        let mut by_call = HashMap::new();
        for entry in lines.iter().map(|line| &line.entry) {
            let Some(call) = entry.call() else { continue };
            let key = (call.step.strip_suffix(Entry::PAGE_MARK).unwrap_or(&call.step), call.item);
            let tried = if let Some(Standing::Tried(attempts)) = by_call.remove(&key) { attempts } else { 0 };
            let standing = match entry {
                Entry::Failed { failure, .. } if !failure.may_have_landed() => Standing::Failed(failure.clone()),
                Entry::Retrying { .. } => Standing::Tried(tried + 1),
                Entry::Sending { .. } if tried > 0 => Standing::Tried(tried),
                _ => continue,
            };
            by_call.insert(key, standing);
        }
        let mut by_level: HashMap<String, Vec<_>> = HashMap::new();
        for ((path, item), standing) in by_call {
            let (level, step) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            by_level.entry(level.to_owned()).or_default().push((CallId { step: step.to_owned(), item }, standing));
        }
        Self(by_level.into())
    }

    /// Once for each level, since a body's `retry` does make its failed calls again.
    pub fn uphold(&self, level: &str, document: &Document, state: &mut RunState) {
        for (call, standing) in self.0.borrow_mut().remove(level).unwrap_or_default() {
            match (document.step_index(&call.step).map(|index| state.call_mut(index, call.slot())), standing) {
                (Some(call), Standing::Failed(failure)) => call.phase = Phase::Ended(Err(failure)),
                (Some(call), Standing::Tried(attempts)) => call.attempts = attempts,
                (None, _) => {}
            }
        }
    }
}
