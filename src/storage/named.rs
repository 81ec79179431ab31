//! Stores in which a workflow has many JSON records, each under the workflow's id and a name.

use idb::{KeyRange, ObjectStore, Query};
use js_sys::Array;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::database::{self, apart, parse, reading, with_room, writing};
use super::error::StorageError;

#[derive(Clone, Copy)]
pub struct NamedStore(&'static str);

pub const SESSIONS: NamedStore = NamedStore(database::SESSIONS);
pub const KNOWLEDGE: NamedStore = NamedStore(database::KNOWLEDGE);
/// How the name of the record that lists a file of the knowledge starts.
pub const FILES: &str = "file/";
/// What was typed for a workflow, but is not part of its document: a record for each field.
pub const UNAPPLIED: NamedStore = NamedStore(database::UNAPPLIED);
pub(super) const STATE: NamedStore = NamedStore(database::STATE);

impl NamedStore {
    /// Those of the workflow's records that are a `T`, in the order of their names.
    pub async fn list<T: DeserializeOwned>(self, workflow_id: &str) -> Result<Vec<T>, StorageError> {
        Ok(self.texts(all_of(workflow_id)?).await?.iter().filter_map(parse).collect())
    }

    pub async fn read<T: DeserializeOwned>(self, workflow_id: &str, name: &str) -> Result<Option<T>, StorageError> {
        Ok(self.texts(key(workflow_id, &name.into()).into()).await?.first().and_then(parse))
    }

    async fn texts(self, query: Query) -> Result<Vec<JsValue>, StorageError> {
        apart(Box::pin(async move { Ok(reading(self.0).await?.get_all(Some(query), None)?.await?) })).await
    }

    pub async fn write(self, workflow_id: &str, name: &str, record: &impl Serialize) -> Result<(), StorageError> {
        let text = serde_json::to_string(record).unwrap_or_default();
        let (workflow_id, name) = (workflow_id.to_owned(), name.to_owned());
        apart(Box::pin(async move { self.write_text(&workflow_id, &name, &text).await })).await
    }

    async fn write_text(self, workflow_id: &str, name: &str, text: &str) -> Result<(), StorageError> {
        let put =
            async |store: &ObjectStore| store.put(&text.into(), Some(&key(workflow_id, &name.into())))?.await.map(drop);
        with_room(async || writing(self.0, &put).await).await
    }

    pub async fn remove(self, workflow_id: &str, name: &str) -> Result<(), StorageError> {
        writing(self.0, async |store| store.delete(key(workflow_id, &name.into()))?.await).await
    }

    /// The workflow's records whose names start like this, in the order of their names.
    pub async fn list_starting(self, workflow_id: &str, start: &str) -> Result<Vec<Value>, StorageError> {
        Ok(self.texts(starting(workflow_id, start)?).await?.iter().filter_map(parse).collect())
    }

    pub async fn remove_starting(self, workflow_id: &str, start: &str) -> Result<(), StorageError> {
        writing(self.0, async |store| store.delete(starting(workflow_id, start)?)?.await).await
    }
}

pub(super) fn key(workflow_id: &str, name: &JsValue) -> JsValue {
    Array::of2(&workflow_id.into(), name).into()
}

fn starting(workflow_id: &str, start: &str) -> Result<Query, idb::Error> {
    let [first, last] = ["", "\u{ffff}"].map(|rest| key(workflow_id, &format!("{start}{rest}").into()));
    Ok(KeyRange::bound(&first, &last, None, None)?.into())
}

/// In IndexedDB's order of keys, numbers come first, and an array comes after every text.
pub(super) fn all_of(workflow_id: &str) -> Result<Query, idb::Error> {
    Ok(KeyRange::bound(&key(workflow_id, &f64::MIN.into()), &key(workflow_id, &Array::new()), None, None)?.into())
}
