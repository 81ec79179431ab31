//! The texts for `search_knowledge` that travel with a workflow.

use planwire_builtin::Effect;
use schemars::JsonSchema;
use serde_json::Value;

use crate::Document;

pub const KEY: &str = "knowledge";

#[derive(Debug, Clone, Copy, PartialEq, JsonSchema)]
#[schemars(rename = "Source")]
pub struct Text<'a> {
    /// Its ending, such as `.md`, `.html` or `.csv`, says how the text is read.
    #[schemars(length(min = 1))]
    pub name: &'a str,
    /// What is searched.
    pub text: &'a str,
}

impl<'a> Text<'a> {
    /// `None` if the entry is faulty.
    pub fn of(entry: &'a Value) -> Option<Self> {
        Some(Self {
            name: entry["name"].as_str().filter(|name| !name.trim().is_empty())?,
            text: entry["text"].as_str()?,
        })
    }
}

pub fn entries(document: &Document) -> &[Value] {
    document.field(KEY).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// What is wrong with the form of the document's field.
pub fn fault(document: &Document) -> Option<String> {
    let place = match document.field(KEY)?.as_array() {
        None => "`knowledge` should be a list, and each entry".to_owned(),
        Some(entries) => format!("Entry {} of `knowledge`", entries.iter().position(|it| Text::of(it).is_none())? + 1),
    };
    Some(format!("{place} should have a `name` and a `text`, both of them text."))
}

/// Whether a step, a body or an agent can search.
pub fn is_searched(document: &Document) -> bool {
    document.called_tools().iter().any(|tool| tool.effect() == Some(Effect::Search))
}
