//! JSON values, places in them, and their schemas. Nothing here knows of steps.

pub mod binary;
pub mod compare;
pub mod encoding;
pub mod example;
pub mod limits;
pub mod merge;
pub mod path;
pub mod sample;
pub mod schema;
mod shared;
pub mod text;

pub use self::{
    path::{Path, Segment},
    shared::Shared,
};
