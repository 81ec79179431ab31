//! The ready-made triggers that a tool brings with it, such as “New issue”.

use serde_json::{Map, Value};

use super::Tool;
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

impl Offer {
    /// The entry for `triggers`, as `tool` offers it. A poll's required arguments are still to be given.
    pub fn entry(&self, tool: &Tool) -> Value {
        let mut entry = self.trigger.clone();
        if entry.get("type").is_some_and(|kind| kind == "poll") && !entry.contains_key("tool") {
            entry.shift_insert(1, "tool".to_owned(), tool.name().into());
        }
        entry.into()
    }
}

impl Tool {
    /// Its ready-made triggers. A look at the JSON spares the tools of a large catalog their parsing.
    pub fn offers(&self) -> &[Offer] {
        self.json().get("starts").and_then(|_| self.keys().starts.as_deref()).unwrap_or_default()
    }
}
