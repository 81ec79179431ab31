//! A trigger that calls a tool again and again, and looks for new items.

use std::num::NonZeroU64;

use serde_json::{Map, Value};

use crate::keys::keys;

keys! {
    Closed,
    /// Starts a run for each item of a tool's list whose key is new, with that item as its input.
    pub struct Poll {
        /// The time between two calls. By default a minute.
        every_ms: Option<NonZeroU64>,
        /// A tool that only reads.
        tool: String,
        /// Its arguments, which are plain values.
        args: Option<Map<String, Value>>,
        /// The path of the list in the tool's output. By default the output itself, or its only list.
        items: Option<String>,
        /// The path of what tells one item from another, such as `id`.
        key: String,
    }
}
