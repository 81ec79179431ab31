//! All that a server or a worker keeps things in.

use std::{path::Path, sync::Arc};

use crate::key::{KEY_FILE_VARIABLE, KEY_VARIABLE, Key, KeyError};
use crate::objects::{InFolder, InStore, ObjectError, Objects, VALUES};
use crate::store::{OpenError, Store, StoreError, connections, driver::Driver, facts, workflows};
use crate::{edition::open_secrets, vault::StoreVault};

#[derive(Clone)]
pub struct Storage {
    pub(crate) store: Arc<Store>,
    pub(crate) key: Key,
    pub objects: Arc<dyn Objects>,
    /// For messages.
    place: String,
    has_folder: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum StorageError {
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Objects(#[from] ObjectError),
    #[error(
        "The secrets in {0} were stored under another key. Give that key in {KEY_VARIABLE} or {KEY_FILE_VARIABLE}. \
         If it is lost, start `planwire serve` once with --forget-secrets, and publish the workflows again."
    )]
    OtherKey(String),
}

impl Storage {
    /// One that `is_shared` is for a cluster's processes on one machine.
    pub fn in_folder(data: &Path, is_shared: bool) -> Result<Self, StorageError> {
        let (key, store) = (Key::find(Some(data))?, Arc::new(Store::in_folder(data, is_shared)?));
        let objects = Arc::new(InFolder(data.to_owned()));
        Ok(Self { store, key, objects, place: data.display().to_string(), has_folder: true })
    }

    pub fn in_database(connect: impl Fn() -> Box<dyn Driver>) -> Result<Self, StorageError> {
        let (key, store) = (Key::find(None)?, Arc::new(Store::in_database(connect(), connect())?));
        Ok(Self {
            objects: Arc::new(InStore(store.clone())),
            store,
            key,
            place: "the database".into(),
            has_folder: false,
        })
    }

    pub fn is_shared(&self) -> bool {
        self.store.is_shared()
    }

    /// A folder has its connections in a file, which `planwire connect` also writes.
    pub fn vault(&self) -> Option<StoreVault> {
        (!self.has_folder).then(|| StoreVault::new(self.store.clone(), self.key.clone()))
    }

    /// Finds out at the start what would otherwise fail the first run with a secret or a large value.
    pub(crate) async fn check(&self, forgets_secrets: bool) -> Result<(), StorageError> {
        self.try_the_key(forgets_secrets).await?;
        if self.is_shared() {
            self.objects.put(&format!("{VALUES}/trial"), "empty", Vec::new()).await?;
        }
        Ok(())
    }

    /// Processes that share a store have to have one key, also while it holds no secret yet.
    async fn try_the_key(&self, forgets_secrets: bool) -> Result<(), StorageError> {
        let (key, has_folder) = (self.key.clone(), self.has_folder);
        let is_right = self.store.write(move |db| {
            let check = hex::encode(key.derive(facts::KEY_CHECK));
            let mut unopened = workflows::sealed_secrets(db)?;
            unopened.retain(|(workflow, _, sealed)| open_secrets(&key, workflow, sealed).is_none());
            let is_agreed = !db.is_shared || facts::get(db, facts::KEY_CHECK)?.is_none_or(|agreed| agreed == check);
            if !(forgets_secrets || is_agreed && unopened.is_empty()) {
                return Ok(false);
            }
            unopened.iter().try_for_each(|(workflow, number, _)| workflows::forget_secrets(db, workflow, *number))?;
            if !is_agreed && !has_folder {
                connections::all(db)?.iter().try_for_each(|(id, _)| connections::remove(db, id))?;
            }
            if db.is_shared { facts::set(db, facts::KEY_CHECK, &check) } else { facts::clear(db) }.map(|()| true)
        });
        is_right.await?.then_some(()).ok_or_else(|| StorageError::OtherKey(self.place.clone()))
    }
}
