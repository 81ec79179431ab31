//! The files that a user keeps beside a workflow, for it to search.

mod source;
mod table;

use futures::future::LocalBoxFuture;
use serde_json::Value;

pub use self::source::{Source, SourceError, own, own_edit};

/// What a user keeps beside one workflow. A [`crate::host::Host`] hands it out.
pub trait Library {
    fn holdings(&self) -> LocalBoxFuture<'_, Result<Holdings, String>>;

    /// What [`Self::keep_vectors`] was last given under this key. A record that cannot be read is made again.
    fn vectors<'a>(&'a self, key: &'a str) -> LocalBoxFuture<'a, Option<Value>>;

    /// The key is a [`Source::key`], a hyphen and a number. The record names its model.
    fn keep_vectors<'a>(&'a self, key: &'a str, record: &'a Value) -> LocalBoxFuture<'a, Result<(), String>>;

    /// So many passages have vectors, and the model is being asked for more.
    fn embedding(&self, _done: u64, _total: u64) {}
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Holdings {
    pub files: Vec<Source>,
    /// A model at the server of [`crate::host::Host::model`]. Without one, search is by keyword.
    pub embedding_model: Option<String>,
}
