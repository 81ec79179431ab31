//! A trigger has no id, so it goes by its place in the list. This follows that place through changes of the list.

use std::sync::Arc;

use planwire_value::{Path, Segment};
use serde_json::Value;

use super::TRIGGERS_KEY;
use crate::{Document, Edit, wording};

/// No step's key can start like this, since an id has no colon.
const KEY_PREFIX: &str = "trigger:";
/// How far ahead an entry is looked for, which keeps a whole new list linear.
const MOST_COMPARED: usize = 64;

/// What `layout` and the canvas call the trigger at `index`.
pub fn key(index: usize) -> String {
    format!("{KEY_PREFIX}{index}")
}

pub fn index_of(key: &str) -> Option<usize> {
    key.strip_prefix(KEY_PREFIX)?.parse().ok()
}

/// Its place as seen from the document.
pub fn path(index: usize) -> Path {
    Path::key(TRIGGERS_KEY).join(index)
}

/// The index of the trigger that a place of the document is in.
pub fn index_at(at: &Path) -> Option<usize> {
    match at.0.get(1) {
        Some(Segment::Index(index)) if at.is_under(TRIGGERS_KEY) => Some(*index),
        _ => None,
    }
}

/// Where the trigger at `index` of `before` is in `after`, or `None` if it has gone.
pub fn index_after(before: &Document, after: &Document, index: usize) -> Option<usize> {
    *followed(before.trigger_entries(), after.trigger_entries()).get(index)?
}

/// For each old entry, its new index. In a list that has kept its length, entries have only been edited.
fn followed(before: &[Value], after: &[Value]) -> Vec<Option<usize>> {
    if before.len() == after.len() {
        return (0..before.len()).map(Some).collect();
    }
    let mut next = 0;
    let follow = |entry: &Value| {
        next += after[next..].iter().take(MOST_COMPARED).position(|kept| kept == entry)? + 1;
        Some(next - 1)
    };
    before.iter().map(follow).collect()
}

fn listing(entries: Vec<Value>) -> Edit {
    Edit::SetField { key: TRIGGERS_KEY.to_owned(), value: (!entries.is_empty()).then(|| entries.into()) }
}

/// The edit that puts `entry` in the place of the one at `index`.
pub fn replacing(document: &Document, index: usize, entry: Value) -> Edit {
    let mut entries = document.trigger_entries().to_vec();
    if let Some(old) = entries.get_mut(index) {
        *old = entry;
    }
    listing(entries)
}

/// The edit that removes the triggers whose index `goes`. The others stay where they are drawn.
pub fn removing(document: &Document, goes: &dyn Fn(usize) -> bool) -> Edit {
    let kept = || document.trigger_entries().iter().enumerate().filter(|(index, _)| !goes(*index));
    // The list alone does not tell which of two equal entries has gone.
    let positions = kept().enumerate().filter_map(|(new, (old, _))| Some((key(new), document.position(&key(old))?)));
    let list = listing(kept().map(|(_, entry)| entry.clone()).collect());
    Edit::Batch { edits: vec![list, Edit::Move { positions: positions.collect() }] }
}

impl Document {
    /// Keeps each trigger's position and comments with it, when `list` is about to become `triggers`.
    pub(crate) fn lay_out_triggers_as(&mut self, list: Option<&Value>) {
        let (before, after) = (self.trigger_entries(), list.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
        if before.len() == after.len() {
            return;
        }
        let indices = followed(before, after);
        let key_after =
            |old: &str| index_of(old).map_or(Some(old.to_owned()), |index| Some(key((*indices.get(index)?)?)));
        let kept = self.layout.iter().filter_map(|(old, position)| Some((key_after(old)?.into(), *position)));
        self.layout = Arc::new(kept.collect());
        if let Some(Value::Object(wordings)) = self.field(wording::KEY) {
            let kept = wordings.iter().filter_map(|(old, wording)| Some((key_after(old)?, wording.clone())));
            self.fields.insert(wording::KEY.to_owned(), Arc::new(kept.collect()));
        }
    }
}
