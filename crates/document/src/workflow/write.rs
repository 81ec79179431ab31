//! Document to JSON.

use super::{FORMAT_VERSION, NEWEST_FORMAT};
use std::{collections::HashSet, sync::Arc};

use planwire_builtin::{ASK, LLM};
use planwire_value::schema::{Validator, shared_definition_name};
use planwire_value::{Path, path::visit_strings};
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Map, Value};

use crate::{Document, Position, Tool};

/// Everything in the document, in its written order.
impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.fields.len()))?;
        for (key, value) in &self.fields {
            match key.as_str() {
                "planwire" if self.uses_python() || !self.trigger_entries().is_empty() => {
                    map.serialize_entry(key, &NEWEST_FORMAT)
                }
                "planwire" if **value == NEWEST_FORMAT => map.serialize_entry(key, &FORMAT_VERSION),
                "steps" => map.serialize_entry(key, &self.steps.iter().map(|step| step.json()).collect::<Vec<_>>()),
                "tools" => map.serialize_entry(key, &self.tools.iter().map(|tool| tool.json()).collect::<Vec<_>>()),
                "layout" => {
                    let places = self.layout.iter().map(|(key, position)| (key.to_string(), position_json(*position)));
                    map.serialize_entry(key, &places.collect::<Map<_, _>>())
                }
                _ => map.serialize_entry(key, value),
            }?;
        }
        map.end()
    }
}

/// Whole numbers are written without `.0`.
fn position_json(position: Position) -> Value {
    let number = |value: f64| if (value as i64) as f64 == value { Value::from(value as i64) } else { value.into() };
    position.map(number).to_vec().into()
}

// Serialising cannot fail: every key is a string and every value is already JSON.
impl Document {
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The whole document on one line.
    pub fn to_compact(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// The whole document as an indented file.
    pub fn to_pretty(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// The file that users get: [`Self::for_sharing`], indented.
    pub fn export(&self) -> String {
        self.for_sharing().to_pretty()
    }

    /// Without the tools and definitions that nothing uses. A workflow with no steps is a catalog, and keeps its tools.
    #[must_use]
    pub fn for_sharing(&self) -> Self {
        self.for_sharing_with(&[])
    }

    /// The names of the tools that [`Self::for_sharing`] leaves out, but for those that `stock` has just the same.
    pub fn unshared_tools(&self, stock: &Self) -> Vec<String> {
        let shared = self.for_sharing();
        let is_left_out = |tool: &&Arc<Tool>| {
            shared.declared_tool(tool.name()).is_none()
                && stock.declared_tool(tool.name()).is_none_or(|same| same.json() != tool.json())
        };
        self.tools.iter().filter(is_left_out).map(|tool| tool.name().to_owned()).collect()
    }

    /// As [`Self::for_sharing`], with the `spare` tools and all that they need.
    #[must_use]
    pub fn for_sharing_with(&self, spare: &[String]) -> Self {
        let mut shared = self.clone();
        if !self.steps.is_empty() {
            let needed = self.needed_tools().into_iter().chain(self.tools_behind(spare.iter().map(String::as_str)));
            let called: HashSet<&str> = needed.map(|tool| tool.name()).collect();
            shared.set_tools(self.tools.iter().filter(|tool| called.contains(tool.name())).cloned().collect());
        }
        if let Some(Value::Object(definitions)) = self.field("definitions") {
            let schemas = ["input_schema", "output_schema"].into_iter().filter_map(|key| self.field(key));
            let asks = self
                .steps
                .iter()
                .filter(|step| [ASK, LLM].iter().any(|name| self.calls_builtin(step, name)))
                .map(|step| step.args());
            let users = shared.tools.iter().map(|tool| tool.json()).chain(schemas).chain(asks);
            let used = used_definitions(definitions, users);
            // A validator holds one set of definitions at a time.
            shared.validator = Validator::default();
            if used.is_empty() {
                shared.fields.shift_remove("definitions");
            } else {
                shared.fields.insert("definitions".to_owned(), Arc::new(used.into()));
            }
        }
        shared
    }
}

/// Those of `definitions` that `users` refer to, directly or through one another, in their written order.
pub fn used_definitions<'a>(
    definitions: &'a Map<String, Value>,
    users: impl Iterator<Item = &'a Value>,
) -> Map<String, Value> {
    let mut used: HashSet<String> = HashSet::new();
    let mut unread: Vec<&Value> = users.collect();
    while let Some(user) = unread.pop() {
        visit_strings(user, &mut Path::default(), &mut |_, text| {
            if let Some(name) = shared_definition_name(text).filter(|name| used.insert(name.clone())) {
                unread.extend(definitions.get(&name));
            }
        });
    }
    definitions
        .iter()
        .filter(|(name, _)| used.contains(*name))
        .map(|(name, schema)| (name.clone(), schema.clone()))
        .collect()
}
