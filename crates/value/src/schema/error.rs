//! Why a schema cannot be used.

use crate::limits::MAX_DEPTH;

/// Each message is the end of a sentence about the schema.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SchemaError {
    #[error("the `$ref` to `{0}` leads to nothing in this document")]
    Dangling(String),
    #[error("`{place}` is not valid JSON Schema ({cause})")]
    Invalid { place: String, cause: String },
    #[error("its `$ref`s nest deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    #[error("its `$ref`s go round in a circle without describing a value")]
    Circular,
    #[error("its `$ref`s expand to more than the limit of 100,000 schemas for one value")]
    TooWide,
    /// In the validator's own words.
    #[error("{0}")]
    Other(String),
}
