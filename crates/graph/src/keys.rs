//! Following a node from one version of a document to the next.

use planwire_document::{Document, INPUT_ID, OUTPUT_ID, trigger::place};

use crate::notes;

/// The key in `after` of the node that has `key` in `before`, or `None` if the node has gone.
pub fn key_after(before: &Document, after: &Document, key: &str) -> Option<String> {
    if notes::index_of(key).is_some() {
        // A note's key is its place in the list, which means another note once the list's length changes.
        return (notes::all(before).len() == notes::all(after).len()).then(|| key.to_owned());
    }
    if let Some(index) = place::index_of(key) {
        return place::index_after(before, after, index).map(place::key);
    }
    if key == INPUT_ID || key == OUTPUT_ID || after.step(key).is_some() {
        return Some(key.to_owned());
    }
    // A renamed step keeps its place among the steps.
    let index = before.step_index(key).filter(|_| before.steps().len() == after.steps().len())?;
    let id = after.steps().get(index)?.id();
    before.step(id).is_none().then(|| id.to_owned())
}
