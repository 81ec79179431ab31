//! The fingerprint that tells whether a workflow has been edited since it was planned.

use std::hash::Hasher;

use fnv::FnvHasher;
use planwire_value::compare::canonical;
use serde_json::Value;

use crate::{Document, pin::PIN};

/// The top-level field that holds the fingerprint of the task and the steps as they were planned.
pub const PLANNED_KEY: &str = "planned";

impl Document {
    /// Makes the task and the steps as they now are count as planned.
    pub fn mark_as_planned(&mut self) {
        self.fields.insert(PLANNED_KEY.to_owned(), Value::from(fingerprint_of(self)).into());
    }

    /// Whether the task and the steps are known to be as they were planned. Places and pins do not count.
    pub fn is_as_planned(&self) -> bool {
        self.field(PLANNED_KEY).is_some_and(|planned| *planned == fingerprint_of(self))
    }
}

fn fingerprint_of(document: &Document) -> String {
    fingerprint(document.task().unwrap_or_default(), &mut document.steps().iter().map(|step| step.json()))
}

/// It is stored, so it must come out the same in every build, and after any program has laid the file out anew.
pub fn fingerprint(task: &str, steps: &mut dyn Iterator<Item = &Value>) -> String {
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
