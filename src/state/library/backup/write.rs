//! Writing a library file.

use leptos::{prelude::*, task::spawn_local};
use planwire_import::library_file::{Exposure, LibraryFile, LibraryFileError, Model, Version, Workflow};
use planwire_value::schema::some_of;

use crate::browser::file_stem;
use crate::state::library::{Library, export::download_text, title::title};
use crate::storage::{StorageError, archive, catalog, web, workflows};
use crate::vocabulary::Tone;

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("{0} Export the largest workflows one by one, then delete and erase them.")]
    File(#[from] LibraryFileError),
    #[error(transparent)]
    Storage(#[from] StorageError),
}

impl Library {
    pub async fn export_all(self) -> Result<(), ExportError> {
        self.write_all(true).await
    }

    /// The open workflow, with all that is kept for it.
    pub async fn export_open(self) -> Result<(), ExportError> {
        self.write_open(true).await
    }

    async fn write_all(self, masks: bool) -> Result<(), ExportError> {
        let unsaved = self.unsaved().await?;
        let mut records = workflows::list_with_deleted().await?;
        records.retain(|record| unsaved.is_none() || !self.is_open(&record.id));
        let mut titles = Vec::from_iter(unsaved.iter().map(|_| title(&self.editor.document_untracked()).to_owned()));
        let mut file = LibraryFile::of(Vec::from_iter(unsaved));
        for record in records {
            file.workflows.push(archive::read(&record.id).await?);
            titles.push(record.title);
        }
        (file.catalog, file.settings) = (catalog::texts().await?, web::settings());
        let preferences = serde_json::to_value(self.connection.preferences.get_untracked()).unwrap_or_default();
        file.model = self.connection.settings.get_untracked().map(|it| Model::without_key(&it, preferences));
        file.secrets = untrack(|| self.secrets.list()).into_iter().map(|(secret, _)| secret).collect();
        self.download_library("planwire-library", file, masks.then_some(&titles), true)
    }

    async fn write_open(self, masks: bool) -> Result<(), ExportError> {
        let workflow = match self.unsaved().await? {
            Some(workflow) => workflow,
            None => archive::read(&self.editor.workflow_id.get_untracked()).await?,
        };
        let document = self.editor.document_untracked();
        let file = LibraryFile::of(vec![Workflow { is_deleted: false, document: document.to_compact(), ..workflow }]);
        let (titles, stem) = ([title(&document).to_owned()], file_stem(title(&document), "workflow"));
        self.download_library(&format!("{stem}.library"), file, masks.then_some(&titles), false)
    }

    /// The open workflow, if it cannot be saved. Full storage is just when a backup is wanted.
    async fn unsaved(self) -> Result<Option<Workflow>, StorageError> {
        if self.autosave.save_now().await.is_ok() {
            return Ok(None);
        }
        let (id, document) = (self.editor.workflow_id.get_untracked(), self.editor.document_untracked().to_compact());
        let mut workflow = archive::read(&id).await?;
        if let Some((record, document)) = workflows::read(&id).await? {
            let last = Version { saved_ms: record.saved_ms, title: record.title, steps: record.steps, document };
            workflow.versions.insert(0, last);
        }
        Ok(Some(Workflow { saved_ms: js_sys::Date::now(), document, is_deleted: false, ..workflow }))
    }

    /// With the workflows' `titles`, it masks the secrets and says where they stood.
    fn download_library(
        self,
        stem: &str,
        mut file: LibraryFile,
        titles: Option<&[String]>,
        is_all: bool,
    ) -> Result<(), ExportError> {
        let told = titles.and_then(|titles| self.mask(&mut file, titles));
        download_text(&format!("{stem}.json"), &file.to_text()?);
        if let Some(text) = told {
            // No notice can be read or pressed behind a dialog.
            self.dialog.set(None);
            self.editor.notices.offer(Tone::Warning, text, "Export unmasked", move || {
                spawn_local(async move {
                    let outcome = if is_all { self.write_all(false).await } else { self.write_open(false).await };
                    _ = outcome.map_err(|cause| self.editor.notices.show(Tone::Danger, cause));
                });
            });
        }
        Ok(())
    }

    fn mask(self, file: &mut LibraryFile, titles: &[String]) -> Option<String> {
        let secrets = self.secrets.held().into_iter();
        let mut held = Vec::from_iter(secrets.filter_map(|it| Some((format!("the secret `{}`", it.name), it.value?))));
        let key = self.connection.settings.get_untracked().and_then(|settings| settings.api_key);
        held.extend(key.map(|key| ("the model's key".to_owned(), key)));
        let exposed = file.mask(&Vec::from_iter(held.iter().map(|(_, value)| value.as_str())));
        let place = |Exposure { value, workflow }: &Exposure| match workflow {
            Some(workflow) => format!("{} in “{}”", held[*value].0, titles[*workflow]),
            None => format!("{} in the catalog or the settings", held[*value].0),
        };
        let places = some_of(exposed.iter().map(place));
        (!exposed.is_empty()).then(|| format!("The file has •••••• where this stood as plain text: {places}."))
    }
}
