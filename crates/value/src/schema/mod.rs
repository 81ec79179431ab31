//! JSON Schema: reading its shape, validating values against it, and telling whether one type fits another.

pub mod compose;
mod copy;
mod error;
mod expansion;
pub mod fit;
mod keywords;
mod label;
mod patterns;
mod pieces;
pub mod shape;
mod store;
mod survey;
mod validate;
mod view;
mod violation;
mod whole;

pub use self::{
    copy::Copier,
    error::SchemaError,
    expansion::Expansions,
    label::{excerpt, some_of},
    store::Work,
    validate::{Compiled, Validator, drop_default_nulls},
    view::{Field, Kind, Schema, shared_definition_name},
    violation::{Breach, Violation},
};

/// Tells a schema from all others for as long as it stays where it is.
fn address_of(node: &serde_json::Value) -> usize {
    std::ptr::from_ref(node).addr()
}
