//! Connections in the database, for processes that share no folder.

use std::sync::Arc;

use futures::future::LocalBoxFuture;
use planwire_connect::connection::{Connection, Turn, Vault, VaultError};

use crate::store::{Store, connections};
use crate::{key::Key, lease::Lease};

#[derive(Clone)]
pub struct StoreVault {
    store: Arc<Store>,
    key: Key,
}

impl StoreVault {
    pub(crate) fn new(store: Arc<Store>, key: Key) -> Self {
        Self { store, key }
    }

    /// As [`Vault::list`], on any thread.
    pub async fn connections(&self) -> Result<Vec<Connection>, VaultError> {
        let open = |(id, sealed): &(String, Vec<u8>)| {
            let opened = self.key.open(&purpose(id), sealed).and_then(|plain| serde_json::from_slice(&plain).ok());
            opened.ok_or_else(|| VaultError(format!("The connection `{id}` was stored under another key.")))
        };
        self.store.insist_on_reading(connections::all).await.map_err(told)?.iter().map(open).collect()
    }
}

fn purpose(id: &str) -> String {
    format!("the connection {id}")
}

fn told(error: impl ToString) -> VaultError {
    VaultError(error.to_string())
}

impl Vault for StoreVault {
    fn list(&self) -> LocalBoxFuture<'_, Result<Vec<Connection>, VaultError>> {
        Box::pin(self.connections())
    }

    fn save<'a>(&'a self, connection: &'a Connection) -> LocalBoxFuture<'a, Result<(), VaultError>> {
        Box::pin(async {
            let (id, plain) = (connection.id(), serde_json::to_vec(connection).map_err(told)?);
            let sealed = self.key.seal(&purpose(&id), &plain).map_err(told)?;
            // A token that has been renewed is the only one left.
            self.store.insist(move |db| connections::put(db, &id, &sealed)).await.map_err(told)
        })
    }

    fn remove<'a>(&'a self, id: &'a str) -> LocalBoxFuture<'a, Result<(), VaultError>> {
        let id = id.to_owned();
        Box::pin(async { self.store.write(move |db| connections::remove(db, &id)).await.map_err(told) })
    }

    fn take_turn<'a>(&'a self, id: &'a str) -> LocalBoxFuture<'a, Result<Turn, VaultError>> {
        Box::pin(async { Ok(Box::new(Lease::take(&self.store, &purpose(id)).await.map_err(told)?) as Turn) })
    }
}
