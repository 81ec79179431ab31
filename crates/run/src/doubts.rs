//! What one pass of a journal says of its calls, at any depth: which writes are in doubt, and which items have failed.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use planwire_document::Document;

use crate::call_path::{legs, outwards};
use crate::python::Thrown;
use crate::{CallId, Entry};

/// The writes that a resumed run will ask about. Inside a body, a call's `step` is its path.
pub(crate) fn open_doubts(document: &Document, journal: &[Entry]) -> Vec<CallId> {
    let mut in_doubt = IndexSet::new();
    for entry in journal {
        let Some(call) = entry.call().map(Entry::without_page_mark) else { continue };
        match entry.leaves_in_doubt() {
            Some(true) => _ = in_doubt.insert(call),
            Some(false) => _ = in_doubt.swap_remove(&call),
            None => {}
        }
    }
    let has_succeeded = endings(journal);
    in_doubt.into_iter().filter(|call| !is_past(document, &call.to_string(), &has_succeeded)).collect()
}

/// The paths of the items in which a call has failed, and which the run went on past. What an agent was told of is its
/// own affair.
pub(crate) fn failed_items(document: &Document, journal: &[Entry]) -> HashSet<String> {
    let has_succeeded = endings(journal);
    let failed = has_succeeded.iter().filter(|(path, is_done)| !**is_done && is_past(document, path, &has_succeeded));
    let item_of = |path: &str| {
        let legs = Vec::from_iter(legs(document, path));
        legs.last()?.step()?;
        Some(legs.iter().rfind(|leg| leg.is_item())?.path.to_owned())
    };
    let mut items: HashSet<String> = failed.filter_map(|(path, _)| item_of(path)).collect();
    let outer: Vec<String> = items.iter().flat_map(|item| outwards(item).skip(1)).map(str::to_owned).collect();
    outer.iter().for_each(|item| _ = items.remove(item));
    items
}

/// By path, whether each call that has ended went well.
fn endings(journal: &[Entry]) -> HashMap<String, bool> {
    let ending = |entry: &Entry| match entry {
        Entry::Done { call, output } => Some((call.to_string(), !Thrown::is_in(output))),
        Entry::Failed { call, .. } => Some((call.to_string(), false)),
        _ => None,
    };
    journal.iter().filter_map(ending).collect()
}

/// Whether the run has gone on from the call at `path`, or from one that it is inside.
fn is_past(document: &Document, path: &str, has_succeeded: &HashMap<String, bool>) -> bool {
    legs(document, path).any(|leg| has_succeeded.get(leg.path).is_some_and(|is_done| *is_done || leg.is_outlived()))
}
