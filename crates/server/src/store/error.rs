//! Why the store could not do something.

use std::{io, path::PathBuf, sync::Arc};

use rusqlite::ErrorCode;

/// A failed commit is told to all who were in it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("The server's database failed: {0}.")]
    Database(Arc<rusqlite::Error>),
    #[error("The server's database has stopped. Start the server again.")]
    Stopped,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.into())
    }
}

impl StoreError {
    /// Whether the same may work later, as when the disk has room again.
    pub fn may_pass(&self) -> bool {
        use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, OutOfMemory, ReadOnly, SystemIoFailure};
        let Self::Database(error) = self else { return false };
        matches!(
            error.sqlite_error_code(),
            Some(CannotOpen | DatabaseBusy | DiskFull | OutOfMemory | ReadOnly | SystemIoFailure)
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("Cannot use {0}: {1}.")]
    File(PathBuf, io::Error),
    #[error("Another `planwire serve` is using {0}. Stop it, or name another folder with --data.")]
    InUse(PathBuf),
    #[error("{0} holds no server's data. Name the folder that `planwire serve` was given as --data.")]
    Absent(PathBuf),
    #[error("{0} is from a newer Planwire, and is left as it is. Update Planwire.")]
    TooNew(PathBuf),
    #[error("Cannot open {0}: {1}. It is left as it is.")]
    Database(PathBuf, Box<dyn std::error::Error + Send + Sync>),
}
