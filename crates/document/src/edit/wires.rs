//! Edits inside one step: its values and its wires.

use planwire_language::{Reference, Template};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::{EditError, check_depth};
use crate::{Document, OUTPUT_ID, Step};

/// A step sits in the document's object and its `steps` list.
const STEP_DEPTH: usize = 2;

impl Document {
    fn edit_step(&mut self, key: &str, change: impl FnOnce(&mut Value)) -> Result<(), EditError> {
        if key == OUTPUT_ID && self.step(key).is_none() {
            self.add_steps(&[Step::call(OUTPUT_ID, OUTPUT_ID).json().clone()])?;
        }
        let index = self.index_for_edit(key)?;
        let edited = self.steps[index].edited(change);
        check_depth(STEP_DEPTH, edited.json())?;
        self.put_step(index, edited);
        Ok(())
    }

    pub(super) fn set_value(&mut self, key: &str, at: &Path, value: Option<Value>) -> Result<(), EditError> {
        if !matches!(at.0.first(), Some(Segment::Key(_))) {
            return Err(EditError::Protected(key.to_owned()));
        }
        self.edit_step(key, |json| match value {
            Some(value) => at.set(json, value),
            None => drop(at.remove(json)),
        })
    }

    pub(super) fn move_value(&mut self, key: &str, at: &Path, to: &Path) -> Result<(), EditError> {
        let index = self.index_for_edit(key)?;
        let value = at.get(self.steps[index].json()).cloned();
        self.edit_step(key, |json| drop(at.remove(json)))?;
        self.set_value(key, to, value)
    }

    /// The string at `at`, which must hold the wire `from`.
    fn wired_text(&self, from: &Reference, key: &str, at: &Path) -> Result<Template, EditError> {
        let templates = self.steps[self.index_for_edit(key)?].templates();
        let found = templates.iter().find(|(path, text)| path == at && text.references().any(|held| held == from));
        found.map(|(_, template)| template.clone()).ok_or_else(|| EditError::NoWire(at.label()))
    }

    pub(super) fn disconnect(&mut self, from: &Reference, key: &str, at: &Path) -> Result<(), EditError> {
        let text = self.wired_text(from, key, at)?.without(|held| held == from);
        self.edit_step(key, |json| write_text(json, at, text))
    }

    pub(super) fn retarget(&mut self, from: &Reference, key: &str, at: &Path, to: &Reference) -> Result<(), EditError> {
        let text = self.wired_text(from, key, at)?.rewrite(|held| (held == from).then(|| to.clone()));
        self.edit_step(key, |json| write_text(json, at, text))
    }

    pub(super) fn set_order(&mut self, key: &str, after: &str, waits: bool) -> Result<(), EditError> {
        if !waits {
            return self.edit_step(key, |json| stop_waiting(json, |id| id == after));
        }
        self.index_for_edit(after)?;
        if self.step(key).is_some_and(|step| step.after().any(|id| id == after)) {
            return Ok(());
        }
        self.edit_step(key, |json| Path::key("after").join(usize::MAX).set(json, after.into()))
    }
}

/// Writes what is left of a wired string. When nothing is left, the value goes: a wire never becomes empty text.
pub(super) fn write_text(step: &mut Value, at: &Path, text: String) {
    if text.is_empty() {
        at.remove(step);
    } else {
        at.set(step, text.into());
    }
}

pub fn stop_waiting(step: &mut Value, is_dropped: impl Fn(&str) -> bool) {
    let Some(after) = step.get_mut("after").and_then(Value::as_array_mut) else { return };
    after.retain(|id| !id.as_str().is_some_and(&is_dropped));
    if after.is_empty() {
        Path::key("after").remove(step);
    }
}
