//! One entry of `triggers`, and the means to report on it and mend it.

use planwire_document::INPUT_ID;
use planwire_document::trigger::{TRIGGERS_KEY, place};
use planwire_document::{Document, Edit};
use planwire_value::{Path, schema::excerpt};
use serde_json::Value;

use crate::rules::report::{error, fix};
use crate::{Code, Diagnostic, Fix};

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub document: &'a Document,
    pub index: usize,
}

impl<'a> Entry<'a> {
    /// The key of the first step that reads what the trigger gives.
    pub fn reader_of_input(self) -> Option<String> {
        let mut steps = self.document.keyed_steps();
        steps.find(|(_, step)| step.dependencies().any(|id| id == INPUT_ID)).map(|(key, _)| key.to_string())
    }

    pub fn json(self) -> &'a Value {
        &self.document.trigger_entries()[self.index]
    }

    /// How a sentence about it starts: `The schedule`, or with its number where there are several.
    pub fn subject(self) -> String {
        let kind = match self.json()["type"].as_str() {
            Some(kind @ ("schedule" | "webhook" | "form" | "poll")) => kind,
            Some("failure") => "failure trigger",
            _ => "trigger",
        };
        match self.document.trigger_entries().len() {
            1 => format!("The {kind}"),
            _ if kind == "trigger" => format!("Trigger {}", self.index + 1),
            _ => format!("The {kind} (trigger {})", self.index + 1),
        }
    }

    /// An error at a place of the entry.
    pub fn error(self, code: Code, at: &Path, message: String) -> Diagnostic {
        let entry = place::path(self.index);
        Diagnostic { at: Some(Path([entry.0, at.0.clone()].concat())), ..error(code, message) }
    }

    /// `predicate` follows the entry's name.
    pub fn fault(self, key: &str, predicate: impl AsRef<str>) -> Diagnostic {
        self.error(Code::InvalidTrigger, &Path::key(key), format!("{} {}", self.subject(), predicate.as_ref()))
    }

    fn changing(self, label: String, change: impl FnOnce(&mut Value)) -> Fix {
        let mut entries = self.document.trigger_entries().to_vec();
        change(&mut entries[self.index]);
        fix(label, Edit::SetField { key: TRIGGERS_KEY.to_owned(), value: Some(entries.into()) })
    }

    pub fn setting(self, at: &Path, value: Value) -> Fix {
        self.changing(format!("Set `{at}` to {}", excerpt(&value)), |entry| at.set(entry, value))
    }

    pub fn removing_key(self, at: &Path) -> Fix {
        self.changing(format!("Remove `{at}`"), |entry| _ = at.remove(entry))
    }

    pub fn renaming_key(self, at: &Path, name: &str) -> Fix {
        self.changing(format!("Rename to `{name}`"), |entry| {
            let value = at.remove(entry).unwrap_or_default();
            at.parent().unwrap_or_default().join(name).set(entry, value);
        })
    }
}
