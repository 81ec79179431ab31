//! The tools that are kept across workflows, and the dialog that adds to them.

mod adding;
mod auth;
mod dialog;
mod picker;
mod starter;
mod store;

pub use adding::{Source, offer};
pub use dialog::AddTools;
pub use store::{Catalog, OWN_TOOLS, provide, use_catalog};
