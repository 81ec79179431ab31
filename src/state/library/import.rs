//! Files, pasted text and links. Each opens as a new workflow that is not trusted yet, never over the open one.
//! A description of an API goes to the catalog instead, and a file to read is offered to the knowledge.

use std::time::Duration;

use leptos::{ev, prelude::*, task::spawn_local};
use leptos_use_event_listener::use_event_listener;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, link};
use planwire_import::library_file::{self, is_library_file};
use planwire_import::load;
use planwire_import::load::{Identified, Program, Source};
use planwire_import::{LoadError, Options};
use planwire_value::{limits::MAX_BYTES, schema::some_of};
use wasm_bindgen::JsValue;
use web_sys::File;

use super::Library;
use crate::browser::{clear_hash, files_of, is_typing, read_file};
use crate::state::{Panel, use_catalog};
use crate::vocabulary::Tone;

/// The endings of files that hold no workflow, and of those that may hold one or only words.
const NEVER_WORKFLOWS: [&str; 6] = ["csv", "tsv", "pdf", "html", "htm", "xhtml"];
const PROSE: [&str; 4] = ["md", "markdown", "txt", "text"];
const PASTED: &str = "the pasted text";

pub fn listen(library: Library) {
    _ = use_event_listener(window(), ev::hashchange, move |_| spawn_local(open_link_in_address(library)));
    _ = use_event_listener(window(), ev::paste, move |event| {
        let Some(clipboard) = event.clipboard_data().filter(|_| !is_typing(&event)) else { return };
        let (files, text) = (files_of(clipboard.files()), clipboard.get_data("text/plain").unwrap_or_default());
        // The canvas takes pasted steps for itself, and its listener may come after this one.
        let open_unless_taken = move || match (event.default_prevented(), files.is_empty()) {
            (false, false) => open_files(library, files),
            (false, true) if !text.trim().is_empty() => {
                spawn_local(async move {
                    if let Err(cause) = take(library, PASTED, text.as_bytes()).await {
                        refuse(library, PASTED, &cause);
                    }
                });
            }
            _ => {}
        };
        set_timeout(open_unless_taken, Duration::ZERO);
    });
}

pub async fn open_link_in_address(library: Library) {
    let location = window().location();
    let hash = location.hash().unwrap_or_default();
    match link::unpack(&hash) {
        None => return,
        Some(Ok(json)) => {
            _ = open(library, "the link", &json).await.map_err(|cause| refuse(library, "the link", &cause))
        }
        Some(Err(error)) => library.editor.notices.show(Tone::Danger, error),
    }
    // Left in the address, the link would hide later edits behind a fresh copy at each reload.
    if location.hash() == Ok(hash) {
        clear_hash();
    }
}

pub fn open_files(library: Library, files: Vec<File>) {
    spawn_local(async move {
        let mut to_read = Vec::new();
        for file in files {
            let ending = file.name().rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
            if NEVER_WORKFLOWS.contains(&ending.as_str()) {
                to_read.push(file);
                continue;
            }
            let name = format!("“{}”", file.name());
            let Ok(bytes) = read(&file).await else {
                library.editor.notices.show(Tone::Danger, format!("Could not read {name}. Is it a folder?"));
                continue;
            };
            match take(library, &name, &bytes).await {
                Ok(()) => {}
                Err(cause @ (LoadError::Empty | LoadError::TooLarge)) => refuse(library, &name, &cause),
                Err(cause) if !PROSE.contains(&ending.as_str()) => refuse(library, &name, &cause),
                // Notes with a colon in their first line look like YAML.
                Err(LoadError::Unrecognised | LoadError::NotText | LoadError::YamlSyntax { .. }) => to_read.push(file),
                // It may be a workflow with a fault, or a manual with an example.
                Err(cause) => {
                    refuse(library, &name, &cause);
                    to_read.push(file);
                }
            }
        }
        offer_to_knowledge(library, to_read);
    });
}

fn offer_to_knowledge(library: Library, files: Vec<File>) {
    let names = some_of(files.iter().map(|file| format!("“{}”", file.name())));
    let text = match files.len() {
        0 => return,
        1 => format!("{names} is not a workflow. Add it to this workflow's knowledge, for its steps to search?"),
        _ => format!("{names} are not workflows. Add them to this workflow's knowledge, for its steps to search?"),
    };
    let files = StoredValue::new_local(files);
    library.editor.notices.offer(Tone::Info, text, "Add to Knowledge", move || {
        library.editor.panel.set(Some(Panel::Knowledge));
        library.knowledge.add(files.get_value());
    });
}

fn refuse(library: Library, origin: &str, cause: &LoadError) {
    library.editor.notices.show(Tone::Danger, format!("Could not open {origin}. {cause}"));
}

async fn take(library: Library, origin: &str, bytes: &[u8]) -> Result<(), LoadError> {
    if is_library_file(bytes) {
        library.restore_file(origin, bytes).await;
        return Ok(());
    }
    load::prepare(bytes).await?;
    if use_catalog().takes(origin, bytes).await { Ok(()) } else { open(library, origin, bytes).await }
}

/// A library file may be larger than any other.
async fn read(file: &File) -> Result<Vec<u8>, JsValue> {
    let bytes = read_file(file, MAX_BYTES).await?;
    if bytes.len() > MAX_BYTES && is_library_file(&bytes) {
        read_file(file, library_file::MAX_BYTES).await
    } else {
        Ok(bytes)
    }
}

async fn open(library: Library, origin: &str, bytes: &[u8]) -> Result<(), LoadError> {
    let (notices, last) = (library.editor.notices, library.editor.document_untracked());
    if !library.open_once(load_beside(&last, bytes)?, false).await {
        notices.show(Tone::Info, format!("The library has {origin} already, unedited. This is that workflow."));
    } else if !last.steps().is_empty() {
        notices.show(Tone::Success, format!("Opened {origin} as a new workflow. The last one is in the library."));
    }
    Ok(())
}

/// A list of steps declares nothing, so it takes the tools and schemas of the workflow that is open.
/// An Aglet workflow takes the tools that it names from the catalog first.
fn load_beside(open: &Document, bytes: &[u8]) -> Result<Document, LoadError> {
    let found = match load::identify(bytes, &Options::default())? {
        Identified::Flow(flow) => {
            let mut sources = use_catalog().sources.get_untracked();
            sources.push(open.clone());
            return flow.into_document(&sources);
        }
        Identified::Program(program) => return load_program(open, program),
        found => found,
    };
    let Identified::Source(Source::Steps { steps, .. }) = &found else { return found.into_document(None) };
    let mut catalog = open.clone();
    // A list that maps no result never promised the open workflow's.
    if !steps.iter().any(|step| step["name"] == OUTPUT_ID) {
        _ = catalog.apply(&Edit::SetField { key: "output_schema".to_owned(), value: None });
    }
    found.into_document(Some(&catalog))
}

/// A plan in Python takes the tools that it calls from the open workflow and the catalog. It takes that workflow's
/// input if it reads one; what it returns is its own affair.
fn load_program(open: &Document, program: Program) -> Result<Document, LoadError> {
    let mut offered = use_catalog().widened_for(open, program.text());
    offered.remove_field("output_schema");
    // An input that is there for the open workflow's triggers is of no use to another.
    if !open.trigger_entries().is_empty() {
        offered.remove_field("input_schema");
    }
    let (mut document, _) = program.into_document(Some(&offered))?;
    let is_borrowed = document.field("input_schema") == offered.field("input_schema");
    let has_own_type = is_borrowed && !document.trigger_entries().is_empty();
    let reads_input = document.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID));
    if has_own_type || (is_borrowed && !reads_input) {
        document.remove_field("input_schema");
    }
    Ok(document.for_sharing())
}
