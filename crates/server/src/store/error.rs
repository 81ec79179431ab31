//! Why the store could not do something.

use std::{fmt::Display, io, path::PathBuf, sync::Arc};

pub type Result<T> = std::result::Result<T, StoreError>;

/// A failed commit is told to all who were in it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("The server's database failed: {cause}.")]
    Database { cause: Arc<str>, may_pass: bool },
    #[error("The server's database has stopped. Start the server again.")]
    Stopped,
}

impl StoreError {
    pub fn of(cause: impl Display, may_pass: bool) -> Self {
        Self::Database { cause: cause.to_string().into(), may_pass }
    }

    pub fn lasting(cause: impl Display) -> Self {
        Self::of(cause, false)
    }

    /// Whether the same may work later, as when the disk has room again.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Database { may_pass: true, .. })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("Cannot use {0}: {1}.")]
    File(PathBuf, io::Error),
    #[error(
        "Another `planwire serve` or `planwire worker` is using {0}. Only those with --temporal can share a folder. \
         Stop it, or name another folder with --data."
    )]
    InUse(PathBuf),
    #[error("{0} holds no server's data. Name the folder that `planwire serve` was given as --data.")]
    Absent(PathBuf),
    #[error("{0} is from a newer Planwire, and is left as it is. Update Planwire.")]
    TooNew(PathBuf),
    #[error("Cannot open {0}: {1}. It is left as it is.")]
    Database(PathBuf, Box<dyn std::error::Error + Send + Sync>),
    #[error("Cannot start the store's threads: {0}.")]
    Threads(io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}
