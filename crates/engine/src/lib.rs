//! Planwire's engine: the document, its checker, the planner and the runner.
//!
//! Nothing here does I/O. The page and the binary each supply a [`host::Host`].

pub mod agent;
pub mod bare;
pub mod builtin;
pub mod calls;
pub mod cases;
pub mod catalog;
pub mod check;
mod compare;
pub mod control;
pub mod debug;
pub mod diagnostic;
pub mod document;
pub mod edit;
#[cfg(not(target_arch = "wasm32"))]
pub mod evaluate;
mod events;
pub mod formats;
pub mod history;
pub mod host;
pub mod http;
pub mod import;
pub mod knowledge;
pub mod limits;
pub mod link;
pub mod load;
pub mod matcher;
pub mod mcp;
pub mod model;
pub mod paging;
pub mod path;
pub mod plan;
pub mod reference;
pub mod relay;
pub mod run;
pub mod schema;
pub mod sort;
pub mod text;
pub mod trial;
mod types;
mod words;

pub use diagnostic::{Diagnostic, Severity};
pub use document::{Document, Step, Tool};
pub use edit::Edit;
pub use path::{Path, Segment};
pub use reference::Reference;
pub use types::Inferred;
