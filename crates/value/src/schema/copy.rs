//! Copying parts of schemas into a new one. What a `#` reference points to comes along, under the new one's `$defs`.

use std::{collections::HashMap, sync::Arc};

use serde_json::{Map, Value};

use super::{Schema, compose::combined};

/// A chain of steps can double a type at each one, so types are cut off. What is cut is unchecked, never wrong.
const PARTS_PER_TYPE: usize = 4_000;
const PARTS_PER_DOCUMENT: usize = 300_000;
/// What each type still gets once the document's share is spent.
const FEWEST_PARTS: usize = 16;
const DEEPEST: usize = 32;

/// The keywords that say something about the type, and hold no schema.
const PLAIN: [&str; 6] = ["type", "format", "enum", "const", "required", "default"];
const NESTED: [&str; 7] =
    ["items", "prefixItems", "additionalProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf"];

#[derive(Default)]
pub struct Copier {
    spent_before: usize,
    spent: usize,
    definitions: Map<String, Value>,
    /// By address, which holds because a source outlives the type that is made from it.
    names: HashMap<*const Value, String>,
}

impl Copier {
    /// A part of the type that is being made.
    pub fn copy(&mut self, alternatives: &[Vec<Schema<'_>>]) -> Value {
        let all_of = |all: &Vec<Schema<'_>>| combined("allOf", all.iter().map(|it| self.with_targets(*it)).collect());
        combined("anyOf", alternatives.iter().map(all_of).collect())
    }

    /// Ends the type that is being made.
    pub fn finish(&mut self, mut root: Value) -> Arc<Value> {
        if let Some(root) = root.as_object_mut().filter(|_| !self.definitions.is_empty()) {
            root.insert("$defs".to_owned(), std::mem::take(&mut self.definitions).into());
        }
        *self = Self { spent_before: self.spent_before + self.spent, ..Self::default() };
        Arc::new(root)
    }

    fn with_targets(&mut self, schema: Schema<'_>) -> Value {
        let mut targets = Vec::new();
        let copy = self.node(schema, 0, &mut targets);
        while let Some((name, target)) = targets.pop() {
            let definition = self.node(target, 0, &mut targets);
            self.definitions.insert(name, definition);
        }
        copy
    }

    fn node<'a>(&mut self, schema: Schema<'a>, depth: usize, targets: &mut Vec<(String, Schema<'a>)>) -> Value {
        let Value::Object(keywords) = schema.node else { return (*schema.node != false).into() };
        let width = |value: &Value| value.as_array().map(Vec::len).or(value.as_object().map(Map::len)).unwrap_or(0);
        let counted = PLAIN.iter().chain(&NESTED).chain(&["properties", "patternProperties"]);
        let cost = 1 + counted.filter_map(|keyword| keywords.get(*keyword)).map(width).sum::<usize>();
        let allowance = if self.spent_before < PARTS_PER_DOCUMENT { PARTS_PER_TYPE } else { FEWEST_PARTS };
        if depth > DEEPEST || self.spent + cost > allowance {
            return true.into();
        }
        self.spent += cost;
        let mut copy = Map::new();
        for (keyword, value) in keywords {
            let mut inner = |node| self.node(schema.at(node), depth + 1, targets);
            let copied = match (keyword.as_str(), value) {
                ("$ref", Value::String(address)) if address.starts_with('#') => {
                    let Some(target) = schema.target() else { continue };
                    let fresh = self.names.len().to_string();
                    let name = self.names.entry(target.node).or_insert_with(|| {
                        targets.push((fresh.clone(), target));
                        fresh
                    });
                    format!("#/$defs/{name}").into()
                }
                ("properties" | "patternProperties", Value::Object(fields)) => {
                    fields.iter().map(|(name, field)| (name.clone(), inner(field))).collect()
                }
                (keyword, Value::Array(nodes)) if NESTED.contains(&keyword) => nodes.iter().map(inner).collect(),
                (keyword, _) if NESTED.contains(&keyword) => inner(value),
                (keyword, _) if keyword == "$ref" || PLAIN.contains(&keyword) => value.clone(),
                _ => continue,
            };
            copy.insert(keyword.clone(), copied);
        }
        copy.into()
    }
}
