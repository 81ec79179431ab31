//! The whole library as one file, and back.

use std::collections::HashSet;

use leptos::prelude::Notify;
use planwire_import::{LoadError, load::load};
use planwire_language::json::read_value;
use planwire_value::text::decode;
use serde::{Deserialize, Serialize};

use super::{Library, export::download_text, manage::one_off_save};
use crate::storage::{StorageError, unique_id, workflows};
use crate::vocabulary::{Tone, counted};

const FORMAT: u64 = 1;
pub const MAX_BYTES: usize = 256 * 1024 * 1024;
const DAMAGED: &str = "This library file is damaged or cut short. Export it again.";

/// Why the library could not be exported or imported.
#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("A library file may hold up to 256 MB.")]
    TooLarge,
    #[error("{} Export the largest workflows one by one, and delete them.", Self::TooLarge)]
    TooLargeToExport,
    #[error("{DAMAGED} {0}")]
    Damaged(#[from] LoadError),
    #[error("{DAMAGED} (`{0}`)")]
    Misshapen(#[from] serde_json::Error),
    #[error("This library file is from a newer Planwire. Update Planwire to open it.")]
    Newer,
    #[error(transparent)]
    Storage(#[from] StorageError),
}

#[derive(Serialize, Deserialize)]
struct Backup {
    planwire_library: u64,
    workflows: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    saved_ms: f64,
    /// As text, so that even a workflow that this build cannot read is carried along untouched.
    document: String,
}

/// Judges by the first key, so that it works on the start of a file.
pub fn is_backup(bytes: &[u8]) -> bool {
    let start = br#"{"planwire_library""#;
    bytes.iter().filter(|byte| byte.is_ascii_graphic()).take(start.len()).eq(start)
}

pub async fn export_backup(library: Library) -> Result<(), BackupError> {
    let mut workflows = Vec::new();
    // Full storage is just when a backup is wanted, so it takes along what could not be saved.
    if library.autosave.save_now().await.is_err() {
        let document = library.editor.document_untracked().to_compact();
        workflows.push(Entry { saved_ms: js_sys::Date::now(), document });
    }
    workflows.extend(stored().await?);
    let text = serde_json::to_string_pretty(&Backup { planwire_library: FORMAT, workflows }).unwrap_or_default() + "\n";
    if text.len() > MAX_BYTES {
        return Err(BackupError::TooLargeToExport);
    }
    download_text("planwire-library.json", &text);
    Ok(())
}

async fn stored() -> Result<Vec<Entry>, StorageError> {
    let mut entries = Vec::new();
    for record in workflows::list().await? {
        let found = workflows::read(&record.id).await?;
        entries.extend(found.map(|(record, document)| Entry { saved_ms: record.saved_ms, document }));
    }
    Ok(entries)
}

/// Adds the file's workflows beside those that are there, and says how it went.
pub async fn import(library: Library, origin: &str, bytes: &[u8]) {
    let notices = library.editor.notices;
    let entries = match parse(bytes) {
        Ok(entries) => entries,
        Err(cause) => return notices.show(Tone::Danger, format!("Could not open {origin}. {cause}")),
    };
    _ = library.autosave.save_now().await;
    let present: HashSet<String> = stored().await.into_iter().flatten().map(|entry| entry.document).collect();
    let (known, new): (Vec<Entry>, Vec<Entry>) =
        entries.into_iter().partition(|entry| present.contains(&entry.document));
    let mut failures = Vec::new();
    for entry in &new {
        failures.extend(add(entry).await.err());
    }
    let mut text = format!("Added {} from {origin}.", counted(new.len() - failures.len(), "workflow"));
    if !known.is_empty() {
        text += &format!(" Skipped {} that the library already has.", known.len());
    }
    if let Some(cause) = failures.first() {
        text += &format!(" Could not add {}. {cause}", failures.len());
    }
    let tone = if failures.is_empty() { Tone::Success } else { Tone::Danger };
    library.changed.notify();
    notices.offer(tone, text, "Show library", move || library.show_dialog());
}

fn parse(bytes: &[u8]) -> Result<Vec<Entry>, BackupError> {
    if bytes.len() > MAX_BYTES {
        return Err(BackupError::TooLarge);
    }
    let json = read_value(&decode(bytes).ok_or(LoadError::NotText)?).map_err(LoadError::from)?;
    if json["planwire_library"].as_u64().is_some_and(|format| format > FORMAT) {
        return Err(BackupError::Newer);
    }
    Ok(serde_json::from_value::<Backup>(json)?.workflows)
}

async fn add(entry: &Entry) -> Result<(), StorageError> {
    let mut save = one_off_save(unique_id(), &load(entry.document.as_bytes(), None)?, false, None);
    save.record.saved_ms = entry.saved_ms.min(save.record.saved_ms);
    workflows::write(&save).await.map(drop)
}
