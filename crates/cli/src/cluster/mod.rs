//! The options that put runs on Temporal, and the stores that its servers and workers share.

#[cfg_attr(feature = "temporal", path = "with_temporal.rs")]
#[cfg_attr(not(feature = "temporal"), path = "without_temporal.rs")]
mod build;
mod options;

use std::{path::Path, sync::Arc};

use planwire_server::{Archive, Storage, StorageError, elsewhere::Cluster};

pub use self::build::work;
pub use self::options::{ClusterArgs, HIDDEN_VARIABLES, StoreArgs};
use crate::terminal::Failure;

const NO_STORE: &str =
    "Name the store that the servers and workers share: --data DIR on one machine, or --database URL.";

impl From<StorageError> for Failure {
    fn from(error: StorageError) -> Self {
        if matches!(error, StorageError::Store(_)) { Self::failed(error) } else { Self::usage(error) }
    }
}

impl StoreArgs {
    pub fn in_database(&self) -> Result<Storage, Failure> {
        self.with_objects(Storage::in_database(build::database(&self.url().ok_or_else(|| Failure::usage(NO_STORE))?)?)?)
    }

    fn with_objects(&self, mut storage: Storage) -> Result<Storage, Failure> {
        if let Some(place) = &self.objects {
            storage.objects = build::objects(place)?;
        }
        Ok(storage)
    }

    /// It blocks, so it is not for a thread of the async runtime.
    pub fn archive(&self, data: Option<&Path>) -> Result<Archive, Failure> {
        match (data, self.url()) {
            (Some(data), _) => Archive::in_folder(data).map_err(Failure::usage),
            (None, Some(url)) => Ok(Archive::in_database(build::database(&url)?())),
            (None, None) => Err(Failure::usage("Name where the runs are kept: --data DIR, or --database URL.")),
        }
    }
}

/// A server's storage, and what carries out its runs unless it does so itself.
pub type Backing = (Storage, Option<Arc<dyn Cluster>>);

impl ClusterArgs {
    /// `None` if it is to keep nothing.
    pub fn open(&self, data: Option<&Path>) -> Result<Option<Backing>, Failure> {
        if self.temporal.is_some() {
            let storage = self.shared_storage(data)?;
            let cluster = build::cluster(self, &storage)?;
            return Ok(Some((storage, Some(cluster))));
        }
        if self.store.database.is_some() || self.store.objects.is_some() {
            return Err(Failure::usage("--database and --objects are for runs on Temporal. Add --temporal ADDRESS."));
        }
        Ok(data.map(|data| Storage::in_folder(data, false)).transpose()?.map(|storage| (storage, None)))
    }

    pub fn shared_storage(&self, data: Option<&Path>) -> Result<Storage, Failure> {
        match data {
            Some(data) => self.store.with_objects(Storage::in_folder(data, true)?),
            None => self.store.in_database(),
        }
    }
}
