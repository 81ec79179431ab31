//! The journal of each workflow's unfinished run in IndexedDB, as numbered pages that are only ever added.

use idb::{KeyRange, Query, Transaction, TransactionMode};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use super::{
    database::{JOURNALS, begin_on, commit, with_room},
    error::StorageError,
};

/// Every page, in order. One that cannot be read fails the whole, since it may tell of a write.
pub async fn read<T: DeserializeOwned>(workflow_id: &str) -> Result<Vec<T>, StorageError> {
    let store = begin_on(&[JOURNALS], TransactionMode::ReadOnly).await?.object_store(JOURNALS)?;
    let pages = store.get_all(Some(pages_of(workflow_id)?), None)?.await?;
    let pages: Option<Vec<T>> = pages.iter().map(super::database::parse).collect();
    pages.ok_or(StorageError::BrokenJournal)
}

/// Page 0 starts a new journal, in place of any earlier one.
pub async fn write(workflow_id: &str, page: u32, text: &str) -> Result<(), StorageError> {
    with_room(async || write_once(workflow_id, page, text).await).await
}

async fn write_once(workflow_id: &str, page: u32, text: &str) -> Result<(), StorageError> {
    let transaction = begin_on(&[JOURNALS], TransactionMode::ReadWrite).await?;
    if page == 0 {
        remove_within(&transaction, workflow_id).await?;
    }
    transaction.object_store(JOURNALS)?.add(&text.into(), Some(&key(workflow_id, page)))?.await?;
    commit(transaction).await
}

pub async fn remove(workflow_id: &str) -> Result<(), StorageError> {
    let transaction = begin_on(&[JOURNALS], TransactionMode::ReadWrite).await?;
    remove_within(&transaction, workflow_id).await?;
    commit(transaction).await
}

pub(super) async fn remove_within(transaction: &Transaction, workflow_id: &str) -> Result<(), idb::Error> {
    transaction.object_store(JOURNALS)?.delete(pages_of(workflow_id)?)?.await
}

fn key(workflow_id: &str, page: u32) -> JsValue {
    js_sys::Array::of2(&workflow_id.into(), &page.into()).into()
}

fn pages_of(workflow_id: &str) -> Result<Query, idb::Error> {
    Ok(KeyRange::bound(&key(workflow_id, 0), &key(workflow_id, u32::MAX), None, None)?.into())
}
