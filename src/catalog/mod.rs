//! The tools that are kept across workflows, and the dialog that adds to them.

mod adding;
mod auth;
mod dialog;
mod picker;
mod starter;
mod store;

pub use self::{
    adding::{Source, offer},
    dialog::AddTools,
    store::{Catalog, OWN_TOOLS, provide_catalog, use_catalog},
};
