//! Past runs in IndexedDB. They are the first thing to go when there is no room for anything else.

use idb::TransactionMode;

use super::database::{HISTORY, StorageError, begin_on, commit};

/// Carries out a write. If it fails while past runs take up room, they go, and it is tried once more.
pub(super) async fn with_room<T>(write: impl AsyncFn() -> Result<T, StorageError>) -> Result<T, StorageError> {
    match write().await {
        Err(_) if evict().await.unwrap_or(false) => write().await,
        outcome => outcome,
    }
}

/// Says whether there was anything to remove. It removes all, since keeping some would need room for a new index.
async fn evict() -> Result<bool, StorageError> {
    let transaction = begin_on(&[HISTORY], TransactionMode::ReadWrite).await?;
    let store = transaction.object_store(HISTORY)?;
    let count = store.count(None)?.await?;
    store.clear()?.await?;
    commit(transaction).await?;
    Ok(count > 0)
}
