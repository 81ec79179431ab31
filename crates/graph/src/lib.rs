//! A document as geometry: nodes, ports and wires, where they stand, and the edits that gestures on them mean.
//!
//! Nothing here is measured in a browser. Sizes follow from the document, so a node need not be drawn to be placed.

pub mod camera;
pub mod clearing;
pub mod clipboard;
pub mod code;
mod code_node;
mod control;
pub mod framing;
pub mod geometry;
pub mod graph;
pub mod keys;
pub mod layout;
pub mod marks;
mod models;
pub mod nesting;
mod new_fields;
pub mod node;
pub mod notes;
mod ports;
pub mod revision;
pub mod scene;
pub mod snap;
pub mod triggers;
pub mod wiring;

pub use new_fields::new_input;
