//! Taking in a library file. Anyone may have written it, so it only adds, and nothing of it is trusted.

use std::{collections::BTreeSet, sync::Arc};

use leptos::{prelude::*, task::spawn_local};
use planwire_check::review::{review, unused_hosts};
use planwire_document::http::SecretName;
use planwire_import::LoadError;
use planwire_import::library_file::{LibraryFile, Model, Workflow, is_well_known, name_beside};
use planwire_import::load::load;
use planwire_value::limits::MAX_BYTES;

use crate::browser::page_url;
use crate::state::library::{
    Library,
    manage::one_off_save,
    title::{naming, title},
};
use crate::state::use_catalog;
use crate::storage::archive::{self, Tally};
use crate::storage::history::{self, PastRun};
use crate::storage::{Record, Save, StorageError, catalog, unique_id, web, workflows};
use crate::vocabulary::Tone;

/// What came of a library file.
#[derive(Default)]
pub struct Report {
    /// The file, as a sentence names it.
    pub origin: String,
    pub added: usize,
    pub added_to_bin: usize,
    /// Those that the library has already, with all that the file has of them.
    pub known: usize,
    /// Those that came from this file before, and have changed here since.
    pub changed: Arc<Vec<Workflow>>,
    pub failures: Vec<String>,
    pub versions: usize,
    pub runs: usize,
    pub tally: Tally,
    /// Records and past runs that cannot be read, or found no room.
    pub unplaced: usize,
    /// The name of each new source of the catalog, and the hosts that its tools call.
    pub sources: Vec<(String, Vec<String>)>,
    /// The file's model, unless the page had it already.
    pub model: Option<Model>,
    pub secrets: BTreeSet<SecretName>,
}

impl Library {
    pub async fn restore_file(self, origin: &str, bytes: &[u8]) {
        let notices = self.editor.notices;
        let file = match LibraryFile::read(bytes) {
            Ok(file) => file,
            Err(cause) => return notices.show(Tone::Danger, format!("Could not open {origin}. {cause}")),
        };
        let mut report = Report { origin: origin.to_owned(), ..Report::default() };
        if let Err(cause) = self.take_in(file, &mut report).await {
            report.failures.push(cause.to_string());
        }
        self.show_report(report);
    }

    /// Adds the workflows that the last import passed over because they have changed here.
    pub fn restore_changed(self) {
        let Some(Report { origin, changed, .. }) = self.restored.write().take() else { return };
        spawn_local(async move {
            let mut report = Report { origin, ..Report::default() };
            match workflows::list().await {
                Ok(held) => add_all(&changed, &held, &mut report).await,
                Err(cause) => report.failures.push(cause.to_string()),
            }
            self.show_report(report);
        });
    }

    /// Connects to the model of the last import.
    pub fn use_restored_model(self) {
        if let Some(model) = self.restored.read_untracked().as_ref().and_then(|report| report.model.as_ref()) {
            self.connect(model);
        }
    }

    fn connect(self, Model { settings, preferences, .. }: &Model) {
        let preferences = serde_json::from_value(preferences.clone()).unwrap_or_default();
        self.connection.set(Some(settings.clone()), false, preferences);
    }

    fn show_report(self, report: Report) {
        self.changed.notify();
        self.restored.set(Some(report));
    }

    async fn take_in(self, file: LibraryFile, report: &mut Report) -> Result<(), StorageError> {
        _ = self.autosave.save_now().await;
        let held = workflows::list_with_deleted().await?;
        let mut documents = Vec::new();
        for record in &held {
            documents.extend(workflows::read(&record.id).await?);
        }
        let (mut new, mut changed) = (Vec::new(), Vec::new());
        for workflow in file.workflows {
            match standing(&workflow, &documents).await? {
                Standing::New => new.push(workflow),
                Standing::Known => report.known += 1,
                Standing::Changed => changed.push(workflow),
            }
        }
        report.changed = Arc::new(changed);
        report.secrets.extend(file.secrets);
        add_all(&new, &held, report).await;
        add_sources(&file.catalog, report).await?;

        if file.settings.iter().filter(|setting| web::adopt_setting(setting)).count() > 0 {
            self.appearance.show_stored();
            self.panels.show_stored();
        }
        let own = self.connection.settings.get_untracked();
        report.model = file.model.filter(|it| it.settings.base_url().is_ok() && !it.is_same_as(own.as_ref()));
        if let Some(model) = report.model.as_ref().filter(|model| own.is_none() && is_well_known(&model.settings)) {
            self.connect(model);
        }
        Ok(())
    }
}

enum Standing {
    New,
    Known,
    Changed,
}

/// How the id of a workflow from a library file starts.
fn id_start(workflow: &Workflow) -> String {
    format!("restored-{}-", workflow.fingerprint())
}

async fn standing(workflow: &Workflow, held: &[(Record, String)]) -> Result<Standing, StorageError> {
    let (start, mut standing) = (id_start(workflow), Standing::New);
    for (record, document) in held.iter().filter(|(record, _)| workflow.is_deleted || record.deleted_ms.is_none()) {
        let is_its_copy = record.id.starts_with(&start);
        // A copy may have been given another name, and has the time of the original until it is saved again.
        if *document == workflow.document || (is_its_copy && record.saved_ms == workflow.saved_ms) {
            let own = Workflow { document: workflow.document.clone(), ..archive::read(&record.id).await? };
            if own.holds_all_of(workflow) {
                return Ok(Standing::Known);
            }
        }
        if is_its_copy {
            standing = Standing::Changed;
        }
    }
    Ok(standing)
}

async fn add_all(workflows: &[Workflow], held: &[Record], report: &mut Report) {
    let (mut runs, mut offered) = (Vec::new(), 0);
    for workflow in workflows {
        let id = id_start(workflow) + &unique_id();
        if let Err(cause) = add(&id, workflow, held, report).await {
            report.failures.push(cause.to_string());
            continue;
        }
        offered += workflow.runs.len();
        for run in &workflow.runs {
            let Ok(summary) = serde_json::from_value(run.summary.clone()) else { continue };
            runs.push((PastRun { workflow_id: id.clone(), is_foreign: true, ..summary }, run.text.clone()));
        }
    }
    report.runs = history::put_back(runs).await.unwrap_or_default();
    report.unplaced += offered - report.runs;
}

async fn add(id: &str, workflow: &Workflow, held: &[Record], report: &mut Report) -> Result<(), StorageError> {
    let mut document = load(workflow.document.as_bytes(), None)?;
    let is_taken = |title: &str| held.iter().any(|record| record.deleted_ms.is_none() && record.title == title);
    if let Some(name) = name_beside(title(&document), &is_taken).filter(|_| !workflow.is_deleted) {
        _ = document.apply(&naming(&name));
    }
    let Save { mut record, document: text, .. } = one_off_save(id.to_owned(), &document, false, None);
    if text.len() > MAX_BYTES {
        return Err(LoadError::TooLarge.into());
    }
    // The days in the bin start afresh, or an old file's bin would be erased at the next start.
    record.deleted_ms = workflow.is_deleted.then_some(record.saved_ms);
    record.saved_ms = workflow.saved_ms.min(record.saved_ms);
    report.unplaced += archive::add(&record, &text, workflow).await?;
    report.versions += workflow.versions.len();
    report.tally.add(&workflow.kept);
    if workflow.is_deleted {
        report.added_to_bin += 1;
    } else {
        report.added += 1;
        report.secrets.extend(review(&document, page_url().as_ref()).into_iter().flat_map(|review| review.secrets));
    }
    Ok(())
}

async fn add_sources(texts: &[String], report: &mut Report) -> Result<(), StorageError> {
    let held = catalog::list().await?;
    for text in texts {
        let Some(source) = catalog::source_in(text).filter(|source| source.name().is_some()) else {
            report.unplaced += 1;
            continue;
        };
        if let Some(added) = use_catalog().take_in(source, &held).await? {
            let hosts = unused_hosts(&added, page_url().as_ref());
            report.sources.push((added.name().unwrap_or_default().to_owned(), hosts));
        }
    }
    Ok(())
}
