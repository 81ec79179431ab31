//! The writes that a dry run cannot show in full, because they read what a withheld write would have given.

use std::collections::HashMap;

use indexmap::IndexMap;
use planwire_document::{Document, pin::pin_of};
use serde::{Deserialize, Serialize};

use super::{StepRecord, Steps};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DependentWrite {
    /// Its id, after those of the steps whose bodies it is in: `each/send`.
    pub step: String,
    /// The withheld step that it reads, directly or through others.
    pub on: String,
}

pub(super) fn dependent_writes(document: &Document, steps: &Steps) -> Vec<DependentWrite> {
    let mut found = IndexMap::new();
    collect(document, steps, "", &mut found);
    found.into_iter().map(|(step, on)| DependentWrite { step, on }).collect()
}

fn collect(document: &Document, steps: &Steps, prefix: &str, found: &mut IndexMap<String, String>) {
    let withholds = |record: &StepRecord| record.count_calls(StepRecord::is_withheld) > 0;
    let mut readers: HashMap<&str, Vec<&str>> = HashMap::new();
    // A pinned step reads nothing. Pins count in the outermost workflow only.
    for step in document.steps().iter().filter(|step| !prefix.is_empty() || pin_of(document, step).is_none()) {
        for (_, wire) in step.references().filter(|(at, wire)| !step.is_own_reply(at, wire)) {
            readers.entry(&wire.step).or_default().push(step.id());
        }
    }
    let withheld = steps.0.iter().filter(|(_, record)| withholds(record));
    let mut due: Vec<(&str, &str)> = withheld.map(|(id, _)| (id.as_str(), id.as_str())).collect();
    let mut causes = HashMap::new();
    while let Some((id, cause)) = due.pop() {
        for reader in readers.remove(id).unwrap_or_default() {
            causes.entry(reader).or_insert(cause);
            due.push((reader, cause));
        }
    }
    for step in document.steps() {
        let Some(tool) = document.tool(step.name()).filter(|tool| document.writes(tool)) else { continue };
        if let Some(cause) = causes.get(step.id()) {
            found.insert(format!("{prefix}{}", step.id()), format!("{prefix}{cause}"));
        }
        let Some((record, body)) = steps.0.get(step.id()).zip(document.body_of(tool)) else { continue };
        for call in record.calls.values().chain([record]).filter(|call| !call.inside.0.is_empty()) {
            collect(&body, &call.inside, &format!("{prefix}{}/", step.id()), found);
        }
    }
}
