//! All that the browser keeps as one file, and back.

mod restore;
mod write;

pub use self::restore::Report;
