//! What each workflow's steps keep between runs: a record for each key, which holds the key and its value.
//!
//! Earlier builds kept one JSON object under the workflow's id. It is split when a step first needs it.

use idb::ObjectStore;
use serde_json::{Map, Value};
use wasm_bindgen::JsValue;

use super::database::{self, apart, get, reading, with_room, writing};
use super::error::StorageError;
use super::named::{self, STATE};

type Whole = Map<String, Value>;

pub async fn read_all(workflow_id: &str) -> Result<Whole, StorageError> {
    let entries: Vec<(String, Value)> = STATE.list(workflow_id).await?;
    Ok(entries.into_iter().chain(unsplit(workflow_id).await?.unwrap_or_default()).collect())
}

pub async fn read(workflow_id: &str, key: &str) -> Result<Option<Value>, StorageError> {
    if let Some(mut whole) = unsplit(workflow_id).await? {
        // It can still be read where there is no room to split it.
        _ = split(workflow_id).await;
        if let Some(value) = whole.swap_remove(key) {
            return Ok(Some(value));
        }
    }
    Ok(STATE.read::<(String, Value)>(workflow_id, key).await?.map(|(_, value)| value))
}

pub async fn write(workflow_id: &str, key: &str, value: &Value) -> Result<(), StorageError> {
    if unsplit(workflow_id).await?.is_some() {
        split(workflow_id).await?;
    }
    STATE.write(workflow_id, key, &(key, value)).await
}

pub async fn clear(workflow_id: &str) -> Result<(), StorageError> {
    writing(database::STATE, async |store| {
        store.delete(JsValue::from(workflow_id))?.await?;
        store.delete(named::all_of(workflow_id)?)?.await
    })
    .await
}

async fn unsplit(workflow_id: &str) -> Result<Option<Whole>, StorageError> {
    let workflow_id = workflow_id.to_owned();
    apart(Box::pin(async move { Ok(get(&reading(database::STATE).await?, &workflow_id).await?) })).await
}

async fn split(workflow_id: &str) -> Result<(), StorageError> {
    let workflow_id = workflow_id.to_owned();
    let change = async move |store: &ObjectStore| {
        for (key, value) in get::<Whole>(store, &workflow_id).await?.unwrap_or_default() {
            let record = serde_json::to_string(&(&key, &value)).unwrap_or_default();
            store.put(&record.into(), Some(&named::key(&workflow_id, &key.into())))?.await?;
        }
        store.delete(JsValue::from(&workflow_id))?.await
    };
    apart(Box::pin(async move { with_room(async || writing(database::STATE, &change).await).await })).await
}
