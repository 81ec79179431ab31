//! The journal of each workflow's unfinished run in IndexedDB, as numbered pages that are only ever added.

use idb::{KeyRange, ObjectStore, Query};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use super::database::{JOURNALS, parse, reading, with_room, writing};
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

pub(super) async fn remove_from(store: &ObjectStore, workflow_id: &str) -> Result<(), idb::Error> {
    store.delete(pages_of(workflow_id)?)?.await
}

fn key(workflow_id: &str, page: u32) -> JsValue {
    js_sys::Array::of2(&workflow_id.into(), &page.into()).into()
}

fn pages_of(workflow_id: &str) -> Result<Query, idb::Error> {
    Ok(KeyRange::bound(&key(workflow_id, 0), &key(workflow_id, u32::MAX), None, None)?.into())
}
