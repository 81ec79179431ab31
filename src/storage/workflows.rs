//! Workflows in IndexedDB. Records and documents are stored apart, under the same id, so that a listing reads no
//! document. A third store lists each workflow's earlier versions, whose documents lie beside the current ones.

use idb::{Transaction, TransactionMode};
use planwire_import::LoadError;
use planwire_value::limits::MAX_BYTES;
use wasm_bindgen::JsValue;

use super::database::{
    DOCUMENTS, HISTORY, RECORDS, VERSIONS, begin, commit, get, get_text, parse, put, put_text, stores_by_workflow,
    with_room,
};
use super::error::StorageError;
use super::versions::{self, Version};
use super::{DAY_MS, DAYS_IN_BIN, Record, Save, history, named, persistence, web};

/// The most recently saved first.
pub async fn list() -> Result<Vec<Record>, StorageError> {
    Ok(list_with_deleted().await?.into_iter().filter(|record| record.deleted_ms.is_none()).collect())
}

pub async fn list_with_deleted() -> Result<Vec<Record>, StorageError> {
    let stored = begin(TransactionMode::ReadOnly).await?.object_store(RECORDS)?.get_all(None, None)?.await?;
    let mut records: Vec<Record> = stored.iter().filter_map(parse).collect();
    records.sort_by(|left, right| right.saved_ms.total_cmp(&left.saved_ms));
    Ok(records)
}

/// A workflow's record, and its document as text.
pub async fn read(id: &str) -> Result<Option<(Record, String)>, StorageError> {
    let transaction = begin(TransactionMode::ReadOnly).await?;
    let record = get(&transaction.object_store(RECORDS)?, id).await?;
    Ok(record.zip(get_text(&transaction.object_store(DOCUMENTS)?, id).await?))
}

/// A workflow's earlier versions, newest first.
pub async fn versions(id: &str) -> Result<Vec<Version>, StorageError> {
    Ok(get(&begin(TransactionMode::ReadOnly).await?.object_store(VERSIONS)?, id).await?.unwrap_or_default())
}

pub async fn read_version(version: &Version) -> Result<Option<String>, StorageError> {
    Ok(get_text(&begin(TransactionMode::ReadOnly).await?.object_store(DOCUMENTS)?, &version.key()).await?)
}

/// Stores the workflow, and gives the id that it is now under: its own, or its spare.
pub async fn write(save: &Save) -> Result<String, StorageError> {
    // The loader would refuse to open it again.
    if save.document.len() > MAX_BYTES {
        return Err(LoadError::TooLarge.into());
    }
    with_room(async || write_once(save).await).await
}

async fn write_once(save: &Save) -> Result<String, StorageError> {
    // Reading and writing in one transaction keeps other tabs from coming in between.
    let transaction = begin(TransactionMode::ReadWrite).await?;
    let records = transaction.object_store(RECORDS)?;
    let mut record = save.record.clone();
    let mut stored: Option<Record> = get(&records, &record.id).await?;
    if stored.as_ref().is_some_and(|stored| !save.may_replace(stored)) {
        record.id.clone_from(&save.spare_id);
        stored = get(&records, &record.id).await?;
    }
    match stored {
        Some(stored) if save.is_superseded_by(&stored) => return Ok(record.id),
        Some(stored) => keep_version(&transaction, stored, save).await?,
        None => {}
    }
    put_text(&transaction.object_store(DOCUMENTS)?, &record.id, &save.document).await?;
    put(&records, &record.id, &record).await?;
    commit(transaction).await?;
    persistence::request();
    Ok(record.id)
}

async fn keep_version(transaction: &Transaction, stored: Record, save: &Save) -> Result<(), idb::Error> {
    let (lists, documents) = (transaction.object_store(VERSIONS)?, transaction.object_store(DOCUMENTS)?);
    let id = stored.id.clone();
    let mut list: Vec<Version> = get(&lists, &id).await?.unwrap_or_default();
    if !versions::is_worth_keeping(&stored, save, list.first()) {
        return Ok(());
    }
    let Some(text) = get_text(&documents, &id).await?.filter(|text| *text != save.document) else { return Ok(()) };
    let version = Version { record: stored, bytes: text.len() };
    put_text(&documents, &version.key(), &text).await?;
    list.insert(0, version);
    let (kept, dropped) = versions::thin(list, save.record.saved_ms);
    for version in dropped {
        documents.delete(JsValue::from(version.key()))?.await?;
    }
    put(&lists, &id, &kept).await
}

/// Moves a workflow into the bin, or with `None` out of it.
pub async fn set_deleted(id: &str, deleted_ms: Option<f64>) -> Result<(), StorageError> {
    let transaction = begin(TransactionMode::ReadWrite).await?;
    let records = transaction.object_store(RECORDS)?;
    if let Some(record) = get(&records, id).await? {
        put(&records, id, &Record { deleted_ms, ..record }).await?;
    }
    commit(transaction).await
}

/// Removes a workflow with all that is kept for it, for good, unless another tab has taken it out of the bin.
pub async fn erase(id: &str) -> Result<(), StorageError> {
    with_room(async || {
        let transaction = begin(TransactionMode::ReadWrite).await?;
        let record: Option<Record> = get(&transaction.object_store(RECORDS)?, id).await?;
        if record.is_some_and(|record| record.deleted_ms.is_some()) {
            let list: Vec<Version> = get(&transaction.object_store(VERSIONS)?, id).await?.unwrap_or_default();
            let of_versions = list.iter().map(|version| (DOCUMENTS, version.key()));
            let under_id = [RECORDS, DOCUMENTS, VERSIONS].into_iter().chain(stores_by_workflow());
            for (store, key) in of_versions.chain(under_id.map(|store| (store, id.to_owned()))) {
                transaction.object_store(store)?.delete(JsValue::from(key))?.await?;
            }
            for store in stores_by_workflow() {
                transaction.object_store(store)?.delete(named::all_of(id)?)?.await?;
            }
            history::remove_from(&transaction.object_store(HISTORY)?, id).await?;
            web::forget_for(id);
        }
        commit(transaction).await
    })
    .await
}

pub async fn erase_expired() -> Result<(), StorageError> {
    let oldest_kept = js_sys::Date::now() - DAYS_IN_BIN * DAY_MS;
    for record in list_with_deleted().await? {
        if record.deleted_ms.is_some_and(|deleted_ms| deleted_ms < oldest_kept) {
            erase(&record.id).await?;
        }
    }
    Ok(())
}
