//! IndexedDB: its stores, its transactions, and making room in it.

use futures::{channel::oneshot, future::LocalBoxFuture};
use idb::{DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Transaction, TransactionMode};
use planwire_language::json::read_stored;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use super::error::StorageError;

pub(super) const RECORDS: &str = "records";
pub(super) const DOCUMENTS: &str = "documents";
pub(super) const VERSIONS: &str = "versions";
pub(super) const CATALOG: &str = "catalog";
pub(super) const JOURNALS: &str = "journals";
pub(super) const HISTORY: &str = "history";
pub(super) const STATE: &str = "state";
pub(super) const SESSIONS: &str = "sessions";
pub(super) const KNOWLEDGE: &str = "knowledge";
pub(super) const UNAPPLIED: &str = "unapplied";
const STORES: [&str; 10] =
    [RECORDS, DOCUMENTS, VERSIONS, CATALOG, JOURNALS, HISTORY, STATE, SESSIONS, KNOWLEDGE, UNAPPLIED];
/// Layout 1 had no store of versions, layout 2 no catalog, layout 3 no journals, layout 4 no history or state,
/// layout 5 no sessions or knowledge, and layout 6 no unapplied text.
const LAYOUT: u32 = 7;

/// The stores whose keys are a workflow's id, alone or with a name. A new store counts as one, and so is exported,
/// imported and erased with its workflow.
pub(super) fn stores_by_workflow() -> impl Iterator<Item = &'static str> {
    STORES.into_iter().filter(|store| ![RECORDS, DOCUMENTS, VERSIONS, CATALOG, HISTORY].contains(store))
}

/// Carries out a write. If it fails while past runs take up room, they go, and it is tried once more.
pub(super) async fn with_room<T>(write: impl AsyncFn() -> Result<T, StorageError>) -> Result<T, StorageError> {
    match write().await {
        Err(_) if evict().await.unwrap_or(false) => write().await,
        outcome => outcome,
    }
}

/// Says whether there was anything to remove. It removes all, since keeping some would need room for a new index.
async fn evict() -> Result<bool, StorageError> {
    writing(HISTORY, async |store| {
        let count = store.count(None)?.await?;
        store.clear()?.await.map(|()| count > 0)
    })
    .await
}

/// For what a step or a search asks of the database, which needs a task of its own. A run polls no step while it saves its
/// journal, and a transaction that is not listened to in time ends unheard. A request whose future is dropped throws.
pub(super) async fn apart<T: 'static>(
    work: LocalBoxFuture<'static, Result<T, StorageError>>,
) -> Result<T, StorageError> {
    let (sender, done) = oneshot::channel();
    wasm_bindgen_futures::spawn_local(async move { _ = sender.send(work.await) });
    done.await.unwrap_or(Err(StorageError::CutShort))
}

pub(super) async fn reading(store: &str) -> Result<ObjectStore, idb::Error> {
    begin_on(&[store], TransactionMode::ReadOnly).await?.object_store(store)
}

/// Makes a change to one store, whole or not at all.
pub(super) async fn writing<T>(
    store: &str,
    change: impl AsyncFnOnce(&ObjectStore) -> Result<T, idb::Error>,
) -> Result<T, StorageError> {
    let transaction = begin_on(&[store], TransactionMode::ReadWrite).await?;
    let outcome = change(&transaction.object_store(store)?).await?;
    commit(transaction).await.map(|()| outcome)
}

pub(super) async fn commit(transaction: Transaction) -> Result<(), StorageError> {
    if transaction.await?.is_committed() { Ok(()) } else { Err(StorageError::Full) }
}

pub(super) async fn get_text(store: &ObjectStore, key: &str) -> Result<Option<String>, idb::Error> {
    Ok(store.get(JsValue::from(key))?.await?.and_then(|stored| stored.as_string()))
}

pub(super) async fn get<T: DeserializeOwned>(store: &ObjectStore, key: &str) -> Result<Option<T>, idb::Error> {
    Ok(store.get(JsValue::from(key))?.await?.as_ref().and_then(parse))
}

pub(super) fn parse<T: DeserializeOwned>(stored: &JsValue) -> Option<T> {
    read_stored(&stored.as_string()?).ok()
}

pub(super) async fn put_text(store: &ObjectStore, key: &str, text: &str) -> Result<(), idb::Error> {
    store.put(&text.into(), Some(&key.into()))?.await.map(drop)
}

pub(super) async fn put(store: &ObjectStore, key: &str, value: &impl Serialize) -> Result<(), idb::Error> {
    put_text(store, key, &serde_json::to_string(value).unwrap_or_default()).await
}

pub(super) async fn begin(mode: TransactionMode) -> Result<Transaction, idb::Error> {
    begin_on(&STORES, mode).await
}

/// Each transaction has a connection of its own, so that an idle tab never blocks a newer build's upgrade.
async fn begin_on(stores: &[&str], mode: TransactionMode) -> Result<Transaction, idb::Error> {
    let mut request = Factory::new()?.open("planwire", Some(LAYOUT))?;
    request.on_upgrade_needed(|event| {
        for store in STORES {
            // This fails for a store that is there already. A missing one is reported by the transaction that asks for it.
            _ = event.database().and_then(|database| database.create_object_store(store, ObjectStoreParams::new()));
        }
    });
    let database = request.await?;
    let transaction = database.transaction(stores, mode);
    // This waits for the transaction to end.
    database.close();
    transaction
}
