//! JSON Schema: reading its shape, validating values against it, and telling whether one type fits another.

pub mod compose;
mod copy;
mod error;
mod expansion;
pub mod fit;
mod label;
mod patterns;
pub mod shape;
mod validate;
mod view;
mod violation;

pub use self::{
    copy::Copier,
    error::SchemaError,
    expansion::Expansions,
    label::{excerpt, some_of},
    validate::{Compiled, Validator, drop_default_nulls},
    view::{Field, Kind, Schema, shared_definition_name},
    violation::{Breach, Violation},
};
