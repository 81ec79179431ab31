//! One workflow's files, embedding model and vectors in IndexedDB, and the host through which its runs reach them.

use std::{cell::RefCell, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_connect::connection::Vault;
use planwire_connect::exchange::{HostError, Request, Response};
use planwire_connect::host::Host;
use planwire_connect::library::{Holdings, Library, Source};
use planwire_connect::mail::Mailer;
use planwire_connect::provider::ModelSettings;
use serde_json::{Value, json};

use crate::browser::BrowserHost;
use crate::storage::{
    StorageError,
    named::{FILES, KNOWLEDGE},
};

const MODEL: &str = "model";
/// A file has a small record to list, and its text apart. These two go on with the file's key.
const TEXTS: &str = "text/";
const VECTORS: &str = "vectors/";

// The files last listed, so that a search need not read their texts again.
thread_local!(static LISTED: RefCell<Vec<Source>> = RefCell::default());

/// A [`BrowserHost`] that has the knowledge of one workflow, whichever is open by the time it searches.
pub struct Shelf {
    workflow_id: String,
    pub(super) on_progress: Option<Box<dyn Fn(u64, u64)>>,
}

fn entry(file: &Source) -> String {
    format!("{FILES}{}/{}", file.name(), file.key())
}

impl Shelf {
    pub fn of(workflow_id: &str) -> Self {
        Self { workflow_id: workflow_id.to_owned(), on_progress: None }
    }

    async fn read(&self, name: &str) -> Result<Value, StorageError> {
        Ok(KNOWLEDGE.read(&self.workflow_id, name).await?.unwrap_or_default())
    }

    async fn write(&self, name: &str, record: &Value) -> Result<(), StorageError> {
        KNOWLEDGE.write(&self.workflow_id, name, record).await
    }

    pub async fn held(&self) -> Result<Holdings, StorageError> {
        let mut files = Vec::new();
        for entry in KNOWLEDGE.list_starting(&self.workflow_id, FILES).await? {
            let [name, key] = ["name", "key"].map(|field| entry[field].as_str().unwrap_or_default());
            match LISTED.with_borrow(|listed| listed.iter().find(|file| file.key() == key).cloned()) {
                Some(file) => files.push(file),
                None => {
                    let text = self.read(&format!("{TEXTS}{key}")).await?;
                    files.extend(text.as_str().map(|text| Source::new(name, text)));
                }
            }
        }
        LISTED.set(files.clone());
        let embedding_model = self.read(MODEL).await?.as_str().filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(Holdings { files, embedding_model })
    }

    pub(super) async fn add(&self, file: &Source) -> Result<(), StorageError> {
        self.write(&format!("{TEXTS}{}", file.key()), &file.text().into()).await?;
        self.write(&entry(file), &json!({"name": file.name(), "key": file.key()})).await
    }

    pub(super) async fn remove(&self, file: &Source) -> Result<(), StorageError> {
        for start in [entry(file), format!("{TEXTS}{}", file.key()), format!("{VECTORS}{}", file.key())] {
            KNOWLEDGE.remove_starting(&self.workflow_id, &start).await?;
        }
        Ok(())
    }

    /// Empty for none.
    pub(super) async fn set_model(&self, model: &str) -> Result<(), StorageError> {
        self.write(MODEL, &model.into()).await
    }

    /// For a copy of the workflow. Its vectors are made again when it first searches.
    pub async fn copy_to(&self, workflow_id: &str) -> Result<(), StorageError> {
        let (copy, Holdings { files, embedding_model }) = (Self::of(workflow_id), self.held().await?);
        for file in &files {
            copy.add(file).await?;
        }
        let Some(model) = embedding_model else { return Ok(()) };
        copy.set_model(&model).await
    }
}

impl Library for Shelf {
    fn holdings(&self) -> LocalBoxFuture<'_, Result<Holdings, String>> {
        Box::pin(async { self.held().await.map_err(|cause| cause.to_string()) })
    }

    fn vectors<'a>(&'a self, key: &'a str) -> LocalBoxFuture<'a, Option<Value>> {
        async move { self.read(&format!("{VECTORS}{key}")).await.ok() }.boxed_local()
    }

    fn keep_vectors<'a>(&'a self, key: &'a str, record: &'a Value) -> LocalBoxFuture<'a, Result<(), String>> {
        async move { self.write(&format!("{VECTORS}{key}"), record).await.map_err(|cause| cause.to_string()) }
            .boxed_local()
    }

    fn embedding(&self, done: u64, total: u64) {
        if let Some(report) = &self.on_progress {
            report(done, total);
        }
    }
}

impl Host for Shelf {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        BrowserHost.send(request)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        BrowserHost.sleep(duration)
    }

    fn time_zone(&self) -> Option<String> {
        BrowserHost.time_zone()
    }

    fn now_ms(&self) -> u64 {
        BrowserHost.now_ms()
    }

    fn model(&self) -> Option<ModelSettings> {
        BrowserHost.model()
    }

    fn embedding_model(&self) -> Option<String> {
        BrowserHost.embedding_model()
    }

    fn mailer(&self) -> Option<&dyn Mailer> {
        BrowserHost.mailer()
    }

    fn knowledge(&self) -> Option<&dyn Library> {
        Some(self)
    }

    fn vault(&self) -> Option<&dyn Vault> {
        BrowserHost.vault()
    }
}
