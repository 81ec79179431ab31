//! Files, pasted text and links. Each opens as a new workflow that is not trusted yet, never over the open one.
//! A description of an API goes to the catalog instead.

use std::time::Duration;

use leptos::{ev, prelude::*, task::spawn_local};
use leptos_use_event_listener::use_event_listener;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, link};
use planwire_import::load;
use planwire_import::load::{Identified, Program, Source};
use planwire_import::{LoadError, Options};
use planwire_value::limits::MAX_BYTES;
use wasm_bindgen::JsValue;
use web_sys::File;

use super::{Library, backup};
use crate::browser::{files_of, is_typing, read_file};
use crate::state::use_catalog;
use crate::vocabulary::Tone;

pub fn listen(library: Library) {
    _ = use_event_listener(window(), ev::hashchange, move |_| open_link_in_address(library));
    _ = use_event_listener(window(), ev::paste, move |event| {
        let Some(clipboard) = event.clipboard_data().filter(|_| !is_typing(&event)) else { return };
        let (files, text) = (files_of(clipboard.files()), clipboard.get_data("text/plain").unwrap_or_default());
        // The canvas takes pasted steps for itself, and its listener may come after this one.
        let open_unless_taken = move || match (event.default_prevented(), files.is_empty()) {
            (false, false) => open_files(library, files),
            (false, true) if !text.trim().is_empty() => {
                spawn_local(async move { take(library, "the pasted text", text.as_bytes()).await });
            }
            _ => {}
        };
        set_timeout(open_unless_taken, Duration::ZERO);
    });
}

pub fn open_link_in_address(library: Library) {
    let location = window().location();
    let Some(unpacked) = link::unpack(&location.hash().unwrap_or_default()) else { return };
    match unpacked {
        Ok(json) => open(library, "the link", &json),
        Err(error) => library.editor.notices.show(Tone::Danger, error),
    }
    // Left in the address, the link would hide later edits behind a fresh copy at each reload.
    let page = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&page)));
}

pub fn open_files(library: Library, files: Vec<File>) {
    spawn_local(async move {
        for file in files {
            let name = format!("“{}”", file.name());
            match read(&file).await {
                Ok(bytes) => take(library, &name, &bytes).await,
                Err(_) => library.editor.notices.show(Tone::Danger, format!("Could not read {name}. Is it a folder?")),
            }
        }
    });
}

async fn take(library: Library, origin: &str, bytes: &[u8]) {
    if backup::is_backup(bytes) {
        backup::import(library, origin, bytes).await;
    } else if let Err(error) = load::prepare(bytes).await {
        library.editor.notices.show(Tone::Danger, format!("Could not open {origin}. {error}"));
    } else if !use_catalog().takes(origin, bytes).await {
        open(library, origin, bytes);
    }
}

/// A library file may be larger than any other.
async fn read(file: &File) -> Result<Vec<u8>, JsValue> {
    let bytes = read_file(file, MAX_BYTES).await?;
    if bytes.len() > MAX_BYTES && backup::is_backup(&bytes) {
        read_file(file, backup::MAX_BYTES).await
    } else {
        Ok(bytes)
    }
}

fn open(library: Library, origin: &str, bytes: &[u8]) {
    let notices = library.editor.notices;
    match load_beside(&library.editor.document_untracked(), bytes) {
        Ok(document) => {
            let replaces_another = !library.editor.document_untracked().steps().is_empty();
            library.open_new(document, false);
            if replaces_another {
                notices
                    .show(Tone::Success, format!("Opened {origin} as a new workflow. The last one is in the library."));
            }
        }
        Err(error) => notices.show(Tone::Danger, format!("Could not open {origin}. {error}")),
    }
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
    let (mut document, _) = program.into_document(Some(&offered))?;
    if !document.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID)) {
        document.remove_field("input_schema");
    }
    Ok(document.for_sharing())
}
