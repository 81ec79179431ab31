//! A workflow's name: reading it, and the edit that sets it.

use planwire_document::{Document, Edit};

const UNTITLED: &str = "Untitled workflow";

/// What to call a workflow: its name, or failing that its task.
pub fn title(document: &Document) -> &str {
    [document.name(), document.task()]
        .into_iter()
        .flatten()
        .map(str::trim)
        .find(|text| !text.is_empty())
        .unwrap_or(UNTITLED)
}

pub fn naming(name: &str) -> Edit {
    Edit::SetField { key: "name".to_owned(), value: (!name.is_empty()).then(|| name.into()) }
}
