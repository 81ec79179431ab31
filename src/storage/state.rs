//! What each workflow's steps keep between runs: one JSON object under the workflow's id.

use idb::ObjectStore;
use serde_json::{Map, Value};

use super::database::{STATE, apart, get, put, reading, with_room, writing};
use super::error::StorageError;

pub async fn read(workflow_id: &str) -> Result<Map<String, Value>, StorageError> {
    Ok(get(&reading(STATE).await?, workflow_id).await?.unwrap_or_default())
}

pub async fn write(workflow_id: &str, key: &str, value: &Value) -> Result<(), StorageError> {
    let (workflow_id, key, value) = (workflow_id.to_owned(), key.to_owned(), value.clone());
    let merge = async move |store: &ObjectStore| {
        let mut state: Map<String, Value> = get(store, &workflow_id).await?.unwrap_or_default();
        state.insert(key.clone(), value.clone());
        put(store, &workflow_id, &state).await
    };
    apart(Box::pin(async move { with_room(async || writing(STATE, &merge).await).await })).await
}

pub async fn clear(workflow_id: &str) -> Result<(), StorageError> {
    writing(STATE, async |store| store.delete(wasm_bindgen::JsValue::from(workflow_id))?.await).await
}
