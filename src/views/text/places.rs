//! Puts new steps in place of the old ones without moving any node.

use std::collections::HashMap;

use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Position, edit::EditError};
use planwire_graph::keys::key_after;
use serde_json::Value;

fn keys(document: &Document) -> impl Iterator<Item = &str> {
    [INPUT_ID, OUTPUT_ID].into_iter().chain(document.keyed_steps().map(|(key, _)| key.as_ref()))
}

/// Where each node was last seen, so that a line which is cut and pasted after a pause gets its place back.
#[derive(Default)]
pub struct Places(HashMap<String, Position>);

impl Places {
    pub fn replacing(&mut self, before: &Document, steps: Vec<Value>) -> Result<[Edit; 2], EditError> {
        let (replace, mut after) = (Edit::ReplaceSteps { steps }, before.clone());
        after.apply(&replace)?;
        for key in keys(before) {
            if let Some(position) = before.position(key) {
                self.0.insert(key_after(before, &after, key).unwrap_or_else(|| key.to_owned()), position);
            }
        }
        let positions = keys(&after).filter_map(|key| Some((key.to_owned(), *self.0.get(key)?))).collect();
        Ok([replace, Edit::Move { positions }])
    }
}
