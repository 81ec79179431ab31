//! What each workflow's steps keep between runs: one JSON object under the workflow's id.

use idb::TransactionMode;
use serde_json::{Map, Value};

use super::{
    database::{STATE, apart, begin_on, commit, get, put, with_room},
    error::StorageError,
};

pub async fn read(workflow_id: &str) -> Result<Map<String, Value>, StorageError> {
    let store = begin_on(&[STATE], TransactionMode::ReadOnly).await?.object_store(STATE)?;
    Ok(get(&store, workflow_id).await?.unwrap_or_default())
}

pub async fn write(workflow_id: &str, key: &str, value: &Value) -> Result<(), StorageError> {
    let (workflow_id, key, value) = (workflow_id.to_owned(), key.to_owned(), value.clone());
    apart(Box::pin(async move { merge(&workflow_id, &key, &value).await })).await
}

async fn merge(workflow_id: &str, key: &str, value: &Value) -> Result<(), StorageError> {
    with_room(async || {
        let transaction = begin_on(&[STATE], TransactionMode::ReadWrite).await?;
        let store = transaction.object_store(STATE)?;
        let mut state: Map<String, Value> = get(&store, workflow_id).await?.unwrap_or_default();
        state.insert(key.to_owned(), value.clone());
        put(&store, workflow_id, &state).await?;
        commit(transaction).await
    })
    .await
}

pub async fn clear(workflow_id: &str) -> Result<(), StorageError> {
    let transaction = begin_on(&[STATE], TransactionMode::ReadWrite).await?;
    transaction.object_store(STATE)?.delete(wasm_bindgen::JsValue::from(workflow_id))?.await?;
    commit(transaction).await
}
