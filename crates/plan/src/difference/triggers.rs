//! What a revision changes in how the workflow starts.

use planwire_document::trigger::{Trigger, place};
use planwire_document::{Document, INPUT_ID};
use serde_json::Value;

use super::{ChangeKind, StepChange, words};
use crate::signature;

/// A trigger that is gone has a key that none of `after` has, so that no node is marked for it.
pub(super) fn changes(before: &Document, after: &Document) -> Vec<StepChange> {
    let (old, new) = (before.trigger_entries(), after.trigger_entries());
    let mut gone = Vec::from_iter(old.iter().filter(|entry| !new.contains(entry)));
    let mut changes = Vec::new();
    for (index, entry) in new.iter().enumerate().filter(|(_, entry)| !old.contains(entry)) {
        let earlier = gone.iter().position(|old| old["type"] == entry["type"]).map(|at| gone.remove(at));
        let kind = if earlier.is_some() { ChangeKind::Changed } else { ChangeKind::Added };
        changes.push(StepChange { step: place::key(index), kind, details: details(earlier, entry) });
    }
    for (index, entry) in (new.len()..).zip(gone) {
        changes.push(StepChange { step: place::key(index), kind: ChangeKind::Removed, details: details(None, entry) });
    }
    let [was, is] = [before, after].map(|side| side.field("input_schema").map(|it| side.schema(Some(it))));
    if was.map(|it| it.node) != is.map(|it| it.node) {
        let [was, is] = [was, is].map(|schema| schema.map_or_else(|| "nothing".to_owned(), signature::outline));
        let details = vec![format!("fields: {was} → {is}")];
        changes.push(StepChange { step: INPUT_ID.to_owned(), kind: ChangeKind::Changed, details });
    }
    changes
}

/// Its label, and a line for each key that it has, or that differs from `earlier`.
fn details(earlier: Option<&Value>, entry: &Value) -> Vec<String> {
    let label = |entry: &Value| Trigger::parse(entry).0.map_or_else(|| "A faulty trigger".to_owned(), |it| it.label());
    let mut lines = vec![match earlier.map(label).filter(|was| *was != label(entry)) {
        Some(was) => format!("{was} → {}", label(entry)),
        None => label(entry),
    }];
    let keys = [Some(entry), earlier].into_iter().flatten().filter_map(Value::as_object).flat_map(|it| it.keys());
    let side = |value: &Value| if value.is_null() { "nothing".to_owned() } else { words::value(value) };
    for key in indexmap::IndexSet::<&String>::from_iter(keys).into_iter().filter(|key| *key != "type") {
        match earlier.map(|earlier| &earlier[key]) {
            Some(was) if *was == entry[key] => {}
            Some(was) => lines.push(format!("{key}: {} → {}", side(was), side(&entry[key]))),
            None => lines.push(format!("{key}: {}", side(&entry[key]))),
        }
    }
    lines
}
