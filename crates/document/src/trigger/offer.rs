//! The ready-made triggers that a tool brings with it, such as “New issue”.

use serde_json::{Map, Value};

use crate::keys::keys;

keys! {
    Closed,
    /// A ready-made trigger.
    pub struct Offer {
        /// What happens, such as `New issue`.
        title: String,
        /// An entry for `triggers`. A poll that names no tool calls this one.
        trigger: Map<String, Value>,
        /// The input that its events give, where that does not follow from the tool.
        input_schema: Option<Map<String, Value>>,
    }
}
