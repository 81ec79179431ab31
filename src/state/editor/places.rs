//! Puts the steps of a text in place of the old ones without moving any node.

use std::collections::HashMap;

use leptos::prelude::*;
use planwire_document::trigger::place;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Position, catalog::adopt, edit::EditError, wording};
use planwire_graph::keys::key_after;
use planwire_program::Reading;

use super::Editor;

fn keys(document: &Document) -> impl Iterator<Item = &str> {
    [INPUT_ID, OUTPUT_ID].into_iter().chain(document.keyed_steps().map(|(key, _)| key.as_ref()))
}

/// Where each node was last seen, so that a line which is cut and pasted after a pause gets its place back.
#[derive(Default)]
pub struct Places(HashMap<String, Position>);

impl Places {
    fn replacing(&mut self, before: &Document, reading: &Reading) -> Result<[Edit; 2], EditError> {
        let (replace, mut after) = (Edit::ReplaceSteps { steps: reading.steps.clone() }, before.clone());
        after.apply(&replace)?;
        for key in keys(before) {
            if let Some(position) = before.position(key) {
                self.0.insert(key_after(before, &after, key).unwrap_or_else(|| key.to_owned()), position);
            }
        }
        let steps = keys(&after).filter_map(|key| Some((key, *self.0.get(key)?)));
        let triggers = before.positions().filter(|(key, _)| place::index_of(key).is_some());
        let positions = steps.chain(triggers).map(|(key, position)| (key.to_owned(), position)).collect();
        Ok([replace, Edit::Move { positions }])
    }
}

impl Editor {
    /// Applies what was read with the tools of `wide` as one undo step, and says whether that changed any step or trigger.
    /// A tool of the catalog comes into the workflow when it is called, as it does when dragged in.
    pub fn apply_reading(
        self,
        reading: &Reading,
        wide: &Document,
        places: &mut Places,
        group: Option<&str>,
    ) -> Result<bool, EditError> {
        let mut before = self.document_untracked();
        let called = reading.steps.iter().filter_map(|step| step["name"].as_str());
        let called = called.chain(reading.preface.polled_tools());
        let unknown = Vec::from_iter(called.filter(|name| before.tool(name).is_none() && wide.tool(name).is_some()));
        let starting = reading.preface.edits_for(&before);
        let has_same_steps = unknown.is_empty()
            && starting.is_empty()
            && before.steps().iter().map(|step| step.json()).eq(&reading.steps);
        if has_same_steps && wording::read(before.field(wording::KEY)) == reading.wordings {
            return Ok(false);
        }
        let mut edits = vec![adopt(&before, wide, unknown)];
        if let Some(pinning) = self.scene.read_untracked().pinning() {
            before.apply(&pinning)?;
        }
        edits.extend(places.replacing(&before, reading)?);
        edits.extend(starting);
        edits.push(reading.wording_edit());
        self.try_apply(Edit::Batch { edits }, group)?;
        Ok(!has_same_steps)
    }
}
