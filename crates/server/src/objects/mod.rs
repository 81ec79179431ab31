//! Where the files that runs save are kept, and the values that are too large for a cluster's history.

mod in_folder;
mod in_store;

use futures::future::BoxFuture;

pub(crate) use self::in_folder::unless_absent;
pub use self::{in_folder::InFolder, in_store::InStore};
use crate::store::RunId;

/// It has a folder for each run that has saved files.
pub const FILES: &str = "files";
/// It has a folder for each day, named as in `2025-01-31`.
pub const VALUES: &str = "values";

/// A sentence that names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ObjectError(pub String);

pub type Outcome<'a, T> = BoxFuture<'a, Result<T, ObjectError>>;

/// A folder is a path with `/`, and one that is not there is empty.
pub trait Objects: Send + Sync {
    /// Whole or not at all, and it ends once that would outlast a crash.
    fn put<'a>(&'a self, folder: &'a str, name: &'a str, bytes: Vec<u8>) -> Outcome<'a, ()>;

    fn get<'a>(&'a self, folder: &'a str, name: &'a str) -> Outcome<'a, Option<Vec<u8>>>;

    fn names<'a>(&'a self, folder: &'a str) -> Outcome<'a, Vec<String>>;

    /// The names of those right within `parent`.
    fn folders<'a>(&'a self, parent: &'a str) -> Outcome<'a, Vec<String>>;

    fn remove<'a>(&'a self, folder: &'a str) -> Outcome<'a, ()>;

    /// Where a person finds the folder.
    fn place(&self, folder: &str) -> String {
        folder.to_owned()
    }
}

pub fn files_of(run: RunId) -> String {
    format!("{FILES}/{run}")
}
