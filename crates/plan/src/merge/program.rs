//! Merging where either side has Python. Reading the text has given the steps their ids and their order already.

use planwire_document::{Document, Edit, Step, edit::EditError, pin::PIN, wording};

use super::with_steps;
use crate::Revision;

/// The options that a model forgets, or is not shown. They stay unless it sets them to `None`.
const KEPT: [&str; 5] = ["approve", "retry", "timeout_ms", "on_error", PIN];

pub(super) fn merge(document: &Document, rewritten: &Document) -> Result<Revision, EditError> {
    let mut notes = Vec::new();
    let merged = |step: &Step| {
        let (mut json, old) = (step.json().clone(), document.step(step.id()).filter(|old| old.name() == step.name()));
        for key in KEPT.into_iter().filter(|key| step.json().get(key).is_none()) {
            let Some(old) = old.filter(|old| old.has(key)) else { continue };
            json[key] = old.json()[key].clone();
            notes.extend(
                (key == "approve").then(|| format!("The model left out `{key}` of `{}`. It is kept.", old.id())),
            );
        }
        json.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        json
    };
    let mut changed = with_steps(document, rewritten.steps().iter().map(AsRef::as_ref).map(merged))?;
    changed.apply(&Edit::SetField { key: wording::KEY.to_owned(), value: rewritten.field(wording::KEY).cloned() })?;
    Ok(Revision::between(document, changed, notes))
}
