//! The dialog that adds tools to the catalog.

mod auth;
mod dialog;
mod mcp;
mod picker;
mod starter;
mod values;

pub use self::dialog::AddTools;
