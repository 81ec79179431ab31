//! What a plan's text has beside its steps. It stands apart from them, as it changes nothing in a run.

use std::collections::BTreeMap;

use planwire_builtin::Construct;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Document, Step};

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

/// The wordings of `document` once the steps that `goes` picks by key are removed. Their comments go above the next line,
/// since one may be about more than that step, or be a step that was commented out. `None` if they have no wording.
pub(crate) fn without(document: &Document, goes: impl Fn(&str) -> bool) -> Option<Wordings> {
    let mut wordings = read(document.field(KEY));
    document.keyed_steps().find(|(key, _)| goes(key) && wordings.contains_key(&***key))?;
    let has_line = |step: &Step| !step.is(Construct::Value) && !step.is(Construct::EndFor);
    let lines = document.keyed_steps().filter(|(key, step)| goes(key) || has_line(step));
    let mut loose = Vec::new();
    for key in lines.map(|(key, _)| &**key).chain([END]) {
        if goes(key) {
            let Wording { above, beside, .. } = wordings.remove(key).unwrap_or_default();
            let has_words = above.iter().any(|row| !row.is_empty());
            loose.extend(above.into_iter().filter(|_| has_words).chain(beside));
        } else if !loose.is_empty() {
            wordings.entry(key.to_owned()).or_default().above.splice(..0, loose.drain(..));
        }
    }
    Some(wordings)
}
