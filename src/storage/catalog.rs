//! The catalog's sources in IndexedDB, each a document under its name.

use idb::TransactionMode;
use planwire_document::Document;
use planwire_language::json::read_stored;
use wasm_bindgen::JsValue;

use super::database::{CATALOG, begin, commit, get, put_text, reading, with_room};
use super::error::StorageError;
use super::persistence;

pub async fn list() -> Result<Vec<Document>, StorageError> {
    Ok(texts().await?.iter().filter_map(|text| source_in(text)).collect())
}

pub async fn texts() -> Result<Vec<String>, StorageError> {
    Ok(reading(CATALOG).await?.get_all(None, None)?.await?.iter().filter_map(JsValue::as_string).collect())
}

pub fn source_in(text: &str) -> Option<Document> {
    Document::from_json(read_stored(text).ok()?).ok()
}

pub async fn read(name: &str) -> Result<Option<Document>, StorageError> {
    let stored = get(&begin(TransactionMode::ReadOnly).await?.object_store(CATALOG)?, name).await?;
    Ok(stored.and_then(|json| Document::from_json(json).ok()))
}

/// `None` removes the source.
pub async fn write(name: &str, source: Option<&Document>) -> Result<(), StorageError> {
    with_room(async || {
        let transaction = begin(TransactionMode::ReadWrite).await?;
        let store = transaction.object_store(CATALOG)?;
        match source {
            Some(source) => put_text(&store, name, &source.to_compact()).await?,
            None => store.delete(JsValue::from(name))?.await?,
        }
        persistence::request();
        commit(transaction).await
    })
    .await
}
