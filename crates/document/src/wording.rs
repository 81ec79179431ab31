//! What a plan's text has beside its steps. It stands apart from them, as it changes nothing in a run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const KEY: &str = "wording";
/// Stands for a step's id, for what follows the last line.
pub const END: &str = "";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wording {
    /// The comments, imports and blank lines above the step's line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub above: Vec<String>,
    /// The comment at the end of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beside: Option<String>,
    /// The variable that takes a call's result, where that is not the step's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// By step id.
pub type Wordings = BTreeMap<String, Wording>;

/// What a document's field holds, less its faulty entries.
pub fn read(field: Option<&Value>) -> Wordings {
    let entries = field.and_then(Value::as_object).into_iter().flatten();
    entries.filter_map(|(id, entry)| Some((id.clone(), Wording::deserialize(entry).ok()?))).collect()
}

pub fn to_field(wordings: &Wordings) -> Option<Value> {
    serde_json::to_value(wordings).ok().filter(|_| !wordings.is_empty())
}
