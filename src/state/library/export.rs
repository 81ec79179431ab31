//! A workflow as a downloaded file.

use planwire_document::Document;

use super::title::title;
use crate::browser::{download_bytes, file_stem};

pub fn download_whole(document: &Document) {
    download_text(&format!("{}.json", file_stem(title(document), "workflow")), &document.to_pretty());
}

pub fn download_text(name: &str, json: &str) {
    download_bytes(name, "application/json", json.as_bytes());
}
