//! A workflow as a downloaded file.

use planwire_engine::Document;

use crate::browser::{download_bytes, file_stem};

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

/// The file for others, with only the tools that the steps use.
pub fn download(document: &Document) {
    download_whole(&document.for_sharing());
}

pub fn download_whole(document: &Document) {
    download_text(&format!("{}.json", file_stem(title(document), "workflow")), &document.to_pretty());
}

pub fn download_text(name: &str, json: &str) {
    download_bytes(name, "application/json", json.as_bytes());
}
