//! The journal of each workflow's unfinished run in IndexedDB, as numbered pages that are only ever added.

use idb::{KeyRange, ObjectStore, Query};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use super::database::{JOURNALS, get_text, parse, put_text, reading, with_room, writing};
use super::error::StorageError;

/// Every page, in order. One that cannot be read fails the whole, since it may tell of a write.
pub async fn read<T: DeserializeOwned>(workflow_id: &str) -> Result<Vec<T>, StorageError> {
    let pages = reading(JOURNALS).await?.get_all(Some(pages_of(workflow_id)?), None)?.await?;
    let pages: Option<Vec<T>> = pages.iter().map(parse).collect();
    pages.ok_or(StorageError::BrokenJournal)
}

/// Page 0 starts a new journal, in place of any earlier one.
pub async fn write(workflow_id: &str, page: u32, text: &str) -> Result<(), StorageError> {
    let add = async |store: &ObjectStore| {
        if page == 0 {
            remove_from(store, workflow_id).await?;
        }
        store.add(&text.into(), Some(&key(workflow_id, page)))?.await.map(drop)
    };
    with_room(async || writing(JOURNALS, &add).await).await
}

pub async fn remove(workflow_id: &str) -> Result<(), StorageError> {
    writing(JOURNALS, async |store| remove_from(store, workflow_id).await).await
}

/// A journal that has been removed, and can be put back.
#[derive(Clone, Serialize, Deserialize)]
pub struct Taken {
    pub workflow_id: String,
    pub(super) pages: Vec<String>,
    pub(super) is_foreign: bool,
}

impl Taken {
    pub(super) fn bytes(&self) -> usize {
        self.pages.iter().map(String::len).sum()
    }
}

pub async fn take(workflow_id: &str) -> Result<Taken, StorageError> {
    writing(JOURNALS, async |store| {
        let pages = store.get_all(Some(pages_of(workflow_id)?), None)?.await?;
        let (pages, mark) =
            (pages.iter().filter_map(JsValue::as_string).collect(), get_text(store, workflow_id).await?);
        remove_from(store, workflow_id).await?;
        Ok(Taken { workflow_id: workflow_id.to_owned(), pages, is_foreign: mark.is_some() })
    })
    .await
}

/// It does not take the place of a later run's.
pub async fn put_back(Taken { workflow_id, pages, is_foreign }: &Taken) -> Result<(), StorageError> {
    let add = async |store: &ObjectStore| {
        if store.count(Some(pages_of(workflow_id)?))?.await? > 0 {
            return Ok(Err(StorageError::LaterRun));
        }
        for (page, text) in (0..).zip(pages) {
            store.add(&text.into(), Some(&key(workflow_id, page)))?.await?;
        }
        if *is_foreign { mark_as_foreign(store, workflow_id).await.map(Ok) } else { Ok(Ok(())) }
    };
    writing(JOURNALS, add).await?
}

/// Whether the journal came in a library file, and has not been reviewed. It holds a workflow of its own, so the trust
/// in the stored one says nothing of it.
pub async fn is_foreign(workflow_id: &str) -> Result<bool, StorageError> {
    Ok(get_text(&reading(JOURNALS).await?, workflow_id).await?.is_some())
}

pub(super) async fn mark_as_foreign(store: &ObjectStore, workflow_id: &str) -> Result<(), idb::Error> {
    put_text(store, workflow_id, "\"foreign\"").await
}

pub async fn mark_as_reviewed(workflow_id: &str) -> Result<(), StorageError> {
    writing(JOURNALS, async |store| store.delete(JsValue::from(workflow_id))?.await).await
}

async fn remove_from(store: &ObjectStore, workflow_id: &str) -> Result<(), idb::Error> {
    store.delete(JsValue::from(workflow_id))?.await?;
    store.delete(pages_of(workflow_id)?)?.await
}

fn key(workflow_id: &str, page: u32) -> JsValue {
    js_sys::Array::of2(&workflow_id.into(), &page.into()).into()
}

fn pages_of(workflow_id: &str) -> Result<Query, idb::Error> {
    Ok(KeyRange::bound(&key(workflow_id, 0), &key(workflow_id, u32::MAX), None, None)?.into())
}
