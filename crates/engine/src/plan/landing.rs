//! The edit that puts a plan in a workflow, and the fingerprint that tells whether it has been edited since.

use std::hash::Hasher;

use fnv::FnvHasher;
use serde_json::Value;

use super::{DRAFT_KEY, Plan, draft_label};
use crate::{catalog::adopt, compare::canonical, debug::PIN, document::Document, edit::Edit, model::excerpt};

/// The top-level field that holds the fingerprint of the task and the steps as they were planned.
pub(super) const PLANNED_KEY: &str = "planned";

const LONGEST_NAME: usize = 60;

impl Plan {
    /// The one edit that puts this plan in `target`: its steps, its task, its label if it is a draft, and a name if `target` has none.
    pub fn edit_for(&self, target: &Document) -> Edit {
        let steps = self.document.steps().iter().map(|step| step.json().clone()).collect();
        let label = Edit::SetField { key: DRAFT_KEY.to_owned(), value: self.document.field(DRAFT_KEY).cloned() };
        Edit::Batch { edits: vec![landing(steps, self.document.task().unwrap_or_default(), target), label] }
    }

    /// As [`Self::edit_for`], and copies the tools that the plan calls and `target` lacks.
    pub fn edit_with_tools_for(&self, target: &Document) -> Edit {
        Edit::Batch { edits: vec![adopt_called(target, &self.document), self.edit_for(target)] }
    }

    /// Makes the steps as they now are count as the plan, after the planner itself has changed them.
    pub(super) fn seal(&mut self) {
        let planned = Value::from(fingerprint_of(&self.document));
        self.document.fields.insert(PLANNED_KEY.to_owned(), planned.into());
    }
}

impl Document {
    /// Whether the task and the steps are known to be as they were planned. Places and pins do not count.
    pub fn is_as_planned(&self) -> bool {
        self.field(PLANNED_KEY).is_some_and(|planned| *planned == fingerprint_of(self))
    }
}

/// Copies the tools that the steps of `wide` need, and none of the others that it has on offer.
pub(super) fn adopt_called(target: &Document, wide: &Document) -> Edit {
    let described = wide.steps().iter().filter_map(|step| step.args()["arguments_for"].as_str());
    adopt(target, wide, wide.steps().iter().map(|step| step.name()).chain(described))
}

pub(super) fn landing(steps: Vec<Value>, task: &str, target: &Document) -> Edit {
    let set = |key: &str, text: &str| Edit::SetField { key: key.to_owned(), value: Some(text.into()) };
    let planned = set(PLANNED_KEY, &fingerprint(task, &mut steps.iter()));
    let mut edits = vec![Edit::ReplaceSteps { steps }, set("task", task), planned, draft_label(None)];
    if target.name().is_none_or(|name| name.trim().is_empty()) {
        edits.push(set("name", &name_for(task)));
    }
    Edit::Batch { edits }
}

fn fingerprint_of(document: &Document) -> String {
    fingerprint(document.task().unwrap_or_default(), &mut document.steps().iter().map(|step| step.json()))
}

/// It is stored, so it must come out the same in every build, and after any program has laid the file out anew.
fn fingerprint(task: &str, steps: &mut dyn Iterator<Item = &Value>) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(Vec::from_iter(task.split_whitespace()).join(" ").as_bytes());
    for step in steps {
        let mut fields = step.as_object().into_iter().flatten().filter(|(key, _)| *key != PIN);
        hasher.write(&digest_of_fields(&mut fields).to_le_bytes());
    }
    format!("{:016x}", hasher.finish())
}

fn digest(label: &str, value: &Value) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write(label.as_bytes());
    hasher.write(&[0xff, value.is_array().into()]);
    match value {
        Value::Array(items) => items.iter().for_each(|item| hasher.write(&digest("", item).to_le_bytes())),
        Value::Object(fields) => hasher.write(&digest_of_fields(&mut fields.iter()).to_le_bytes()),
        _ => hasher.write(canonical(value).to_string().as_bytes()),
    }
    // Fields are summed, and FNV alone is so near to a sum that two could trade their last characters unnoticed.
    let hash = hasher.finish();
    (hash ^ (hash >> 32)).wrapping_mul(hash | 1)
}

/// The same for any order of the keys.
fn digest_of_fields(fields: &mut dyn Iterator<Item = (&String, &Value)>) -> u64 {
    fields.fold(0, |sum, (key, value)| sum.wrapping_add(digest(key, value)))
}

/// The task's first line, cut at a word.
fn name_for(task: &str) -> String {
    let name = excerpt(task.lines().next().unwrap_or_default().trim_end_matches(['.', ' ']), LONGEST_NAME);
    match name.rsplit_once(' ') {
        Some((words, _)) if name.ends_with('…') => format!("{}…", words.trim_end_matches(',')),
        _ => name,
    }
}
