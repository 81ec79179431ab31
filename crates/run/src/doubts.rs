//! The writes that a resumed run will ask about, at any depth.

use std::collections::HashMap;

use indexmap::IndexSet;
use planwire_builtin::Construct;
use planwire_document::Document;

use crate::{CallId, Entry};

/// Inside a body, a call's `step` is its path.
pub(crate) fn open_doubts(document: &Document, journal: &[Entry]) -> Vec<CallId> {
    let (mut in_doubt, mut has_succeeded) = (IndexSet::new(), HashMap::new());
    for entry in journal {
        match entry {
            Entry::Sending { call } => _ = in_doubt.insert(call.clone()),
            Entry::Retrying { outcome_unknown: true, .. } => {}
            Entry::Retrying { call, .. } => _ = in_doubt.swap_remove(call),
            Entry::Done { call, .. } => {
                in_doubt.swap_remove(&Entry::without_page_mark(call));
                has_succeeded.insert(call.to_string(), true);
            }
            Entry::Failed { call, failure } => {
                if !failure.may_have_landed() {
                    in_doubt.swap_remove(call);
                }
                has_succeeded.insert(call.to_string(), false);
            }
            Entry::Began { .. } | Entry::Given { .. } | Entry::Approved { .. } => {}
        }
    }
    in_doubt.into_iter().filter(|call| !is_past(document, &call.to_string(), &has_succeeded)).collect()
}

/// Whether the run has gone on from the call at `path`, or from one that it is inside.
fn is_past(document: &Document, path: &str, has_succeeded: &HashMap<String, bool>) -> bool {
    // An agent's calls are no steps of a document.
    let (mut level, mut end) = (Some(document.clone()), 0);
    path.split('/').any(|call| {
        end += usize::from(end > 0) + call.len();
        let id = call.split(' ').next().unwrap_or_default();
        let place = level.take().and_then(|level| Some((level.step_index(id)?, level)));
        let is_outlived = place.as_ref().is_some_and(|(index, level)| level.outlives(*index));
        level = place.and_then(|(index, level)| match &level.steps()[index] {
            step if step.is(Construct::For) => Some(level.clone()),
            step => level.body_of(level.tool(step.name())?),
        });
        has_succeeded.get(&path[..end]).is_some_and(|has_succeeded| *has_succeeded || is_outlived)
    })
}
