//! What a revision changes. It is found by comparing the steps, and never taken from the model's word.

mod triggers;
mod words;

use planwire_document::wording;
use std::{collections::HashMap, fmt};

use indexmap::IndexSet;
use planwire_document::{Document, Edit, Step, planned::PLANNED_KEY, trigger::place};
use planwire_value::text::start_of;
use serde_json::Value;

pub(crate) use self::words::KEYS;
use crate::{landing::adopt_called, starting};

const LONGEST_VALUE: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StepChange {
    /// The key of the step, or of the trigger.
    pub step: String,
    pub kind: ChangeKind,
    /// A line for each argument or key, such as `city: "Berlin" → "Paris"`.
    pub details: Vec<String>,
}

/// A workflow as it would be, and how that differs from what it is.
#[derive(Debug, Clone)]
pub struct Revision {
    /// With all the tools that were on offer.
    pub document: Document,
    /// Empty if nothing would change.
    pub changes: Vec<StepChange>,
    /// What to tell beside the changes, such as an approval that goes or stays.
    pub notes: Vec<String>,
}

impl Revision {
    /// Steps are paired by key.
    pub fn between(before: &Document, document: Document, mut notes: Vec<String>) -> Self {
        let removed = before.keyed_steps().filter(|(key, _)| document.step(key).is_none());
        let mut changes = triggers::changes(before, &document);
        let approves = |step: Option<&Step>| step.is_some_and(|step| step.keys().approve == Some(true));
        let guarded = before.keyed_steps().filter(|(_, step)| approves(Some(step)));
        let guarded: HashMap<&str, &str> = guarded.map(|(key, step)| (step.name(), key.as_ref())).collect();
        for (key, _) in document.keyed_steps().chain(removed) {
            let [old, new] = [before, &document].map(|side| side.step(key).map(AsRef::as_ref));
            let kind = match (old, new) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Removed,
                _ => ChangeKind::Changed,
            };
            if approves(old) && !approves(new) {
                notes.push(format!("`{key}` asks for approval now. With this change, that approval is gone."));
            } else if let Some(tool) = new.map(Step::name).filter(|tool| old.is_none_or(|old| old.name() != *tool))
                && let Some(other) = guarded.get(tool).filter(|_| !approves(new))
            {
                notes.push(format!("`{key}` calls `{tool}` with no approval, though `{other}` asks for one now."));
            }
            let details = if old == new { Vec::new() } else { details(old, new, &[], Value::to_string) };
            if !details.is_empty() {
                changes.push(StepChange { step: key.to_string(), kind, details });
            }
        }
        Self { document, changes, notes: IndexSet::<String>::from_iter(notes).into_iter().collect() }
    }

    /// The changes from `before` for a person to read: a step's keys are told as sentences.
    pub fn in_words(&self, before: &Document) -> Vec<StepChange> {
        let told = |change: &StepChange| {
            let [old, new] = [before, &self.document].map(|side| side.step(&change.step).map(AsRef::as_ref));
            if old.or(new).is_none() {
                return change.clone();
            }
            let mut lines = details(old, new, &words::told_keys(old, new), words::value);
            lines.extend(words::sentences(old, new));
            if lines.is_empty() {
                lines.push("Written another way, with the same effect.".to_owned());
            }
            StepChange { details: lines, ..change.clone() }
        };
        self.changes.iter().map(told).collect()
    }

    /// As sentences, how one step's approval, retries and the like differ from `before`.
    pub fn settings_in_words(&self, before: &Document, key: &str) -> Vec<String> {
        let [old, new] = [before, &self.document].map(|side| side.step(key).map(AsRef::as_ref));
        words::settings(old, new)
    }

    /// Adds the user's instruction to the task, so that this still describes the steps. With no task, it would not.
    pub fn add_to_task(&mut self, instruction: &str) {
        if let Some(task) = self.document.task().filter(|task| !task.trim().is_empty() && !self.changes.is_empty()) {
            let task = Value::from(format!("{task}\n{}", instruction.trim()));
            _ = self.document.apply(&Edit::SetField { key: "task".to_owned(), value: Some(task) });
        }
    }

    /// The one edit that makes this of `target`: the steps and triggers, the tools that they lack there, and the task.
    /// The steps that stay keep their places.
    pub fn edit_for(&self, target: &Document) -> Edit {
        let steps = self.document.steps();
        let stays = |key: &str| target.step(key).is_none() || self.document.step(key).is_some();
        let places = target.positions().filter(|(key, _)| !target.steps().is_empty() && stays(key));
        let task = self.document.task().filter(|task| target.task() != Some(task));
        let mut edits = vec![
            adopt_called(target, &self.document),
            starting::copying(&self.document, target),
            Edit::ReplaceSteps { steps: steps.iter().map(|step| step.json().clone()).collect() },
            Edit::SetField { key: wording::KEY.to_owned(), value: self.document.field(wording::KEY).cloned() },
            Edit::Move { positions: places.map(|(key, at)| (key.to_owned(), at)).collect() },
        ];
        edits.extend(task.map(|task| Edit::SetField { key: "task".to_owned(), value: Some(task.into()) }));
        // A workflow that had no steps has been planned on the way.
        let planned = self.document.field(PLANNED_KEY).filter(|planned| target.field(PLANNED_KEY) != Some(planned));
        edits.extend(
            planned.map(|planned| Edit::SetField { key: PLANNED_KEY.to_owned(), value: Some(planned.clone()) }),
        );
        Edit::Batch { edits }
    }
}

/// A line for each argument that differs, and for each such key but those `left_out`.
fn details(old: Option<&Step>, new: Option<&Step>, left_out: &[&str], write: fn(&Value) -> String) -> Vec<String> {
    let shown = |value: &Value| start_of(&write(value), LONGEST_VALUE);
    let skipped_keys = [&["id", "args"], left_out].concat();
    let is_changed = old.is_some() && new.is_some();
    let mut lines = Vec::new();
    for (part, skipped) in [(Step::json as fn(&Step) -> &Value, &skipped_keys[..]), (Step::args, &[])] {
        let sides = [old, new].map(|step| step.and_then(|step| part(step).as_object()));
        let keys: IndexSet<&String> = sides.iter().flatten().flat_map(|fields| fields.keys()).collect();
        for key in keys.into_iter().filter(|key| !skipped.contains(&key.as_str())) {
            let label = if key == "name" && !skipped.is_empty() { "tool" } else { key };
            let [was, is] = sides.map(|fields| fields?.get(key));
            let side = |value: Option<&Value>| value.map_or_else(|| "nothing".to_owned(), shown);
            match was.or(is) {
                _ if was == is => {}
                Some(only) if !is_changed => lines.push(format!("{label}: {}", shown(only))),
                _ => lines.push(format!("{label}: {} → {}", side(was), side(is))),
            }
        }
    }
    lines
}

impl StepChange {
    /// What a person is told that it is about.
    pub fn subject(&self) -> &str {
        if place::index_of(&self.step).is_some() { "trigger" } else { &self.step }
    }
}

impl fmt::Display for StepChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self.kind {
            ChangeKind::Added => "added",
            ChangeKind::Changed => "changed",
            ChangeKind::Removed => "removed",
        };
        write!(out, "{word} {}\n  {}", self.subject(), self.details.join("\n  "))
    }
}
