//! A catalog's advice to the planner: rules in plain words, and example plans.

use std::collections::HashMap;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::{identity, merge::redirect_steps};
use crate::keys::{Parsed, keys};
use crate::step::StepKeys;
use crate::tool::Steps;
use crate::{Document, Edit, OUTPUT_ID};

pub const KEY: &str = "guidance";

/// Advice for the planner, as far as it is well formed.
#[derive(Debug, Clone, Default, PartialEq, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Guidance {
    /// Rules in plain words.
    #[schemars(default, skip_serializing)]
    pub rules: Vec<String>,
    /// Tasks with their plans.
    #[schemars(with = "Vec<Example>", default, skip_serializing)]
    pub examples: Vec<Value>,
}

keys! {
    Open,
    #[derive(Default)]
    pub struct Example {
        /// What was asked.
        task: String,
        /// The plan for it.
        #[schemars(with = "Vec<StepKeys>", length(min = 1))]
        steps: Steps,
    }
}

fn entries<'a>(guidance: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    guidance[key].as_array().into_iter().flatten()
}

fn is_example(example: &Value) -> bool {
    let example = Parsed::<Example>::of(example);
    let Steps(steps) = &example.steps;
    example.faults.is_empty() && !steps.is_empty() && steps.iter().all(|step| step.json()["name"].is_string())
}

impl Guidance {
    pub fn of(document: &Document) -> Self {
        let written = document.field(KEY).unwrap_or(&Value::Null);
        Self {
            rules: entries(written, "rules").filter_map(Value::as_str).map(str::to_owned).collect(),
            examples: entries(written, "examples").filter(|example| is_example(example)).cloned().collect(),
        }
    }

    /// `None` if there is nothing in it.
    pub fn to_json(&self) -> Option<Value> {
        let lists = [("rules", json!(self.rules)), ("examples", json!(self.examples))];
        let fields: Map<_, _> =
            lists.into_iter().filter(|(_, list)| *list != json!([])).map(|(key, list)| (key.into(), list)).collect();
        (!fields.is_empty()).then(|| fields.into())
    }

    /// The edit that makes this a document's guidance.
    pub fn edit(&self) -> Edit {
        Edit::SetField { key: KEY.to_owned(), value: self.to_json() }
    }

    /// Adds what `other` has and this lacks.
    pub fn extend(&mut self, other: Self) {
        self.rules = self.rules.drain(..).chain(other.rules).collect::<IndexSet<_>>().into_iter().collect();
        let mut seen = IndexSet::new();
        self.examples.extend(other.examples);
        self.examples.retain(|example| seen.insert(example.to_string()));
    }
}

/// The first thing that is wrong with the shape of `guidance`.
pub fn fault(guidance: &Value) -> Option<String> {
    let Some(fields) = guidance.as_object() else {
        return Some("`guidance` should be an object with `rules` and `examples`.".to_owned());
    };
    fields.iter().find_map(|(key, list)| {
        let (is_fine, wanted): (fn(&Value) -> bool, _) = match key.as_str() {
            "rules" => (Value::is_string, "text"),
            "examples" => (is_example, "an object with a `task` and its `steps`, each with a `name`"),
            _ => return Some(format!("`guidance` has only `rules` and `examples`, not `{key}`.")),
        };
        let Some(list) = list.as_array() else { return Some(format!("`guidance.{key}` should be a list.")) };
        let index = list.iter().position(|entry| !is_fine(entry))?;
        Some(format!("`guidance.{key}[{index}]` should be {wanted}."))
    })
}

/// `offered` with the guidance of each source that it has a tool of. An example calls the tools by their names in
/// `offered`, and is left out if one is missing there, since a model would copy the call.
pub fn gathered(mut offered: Document, sources: &[Document]) -> Document {
    let mut guided = sources.iter().filter(|source| source.field(KEY).is_some()).peekable();
    if guided.peek().is_none() {
        return offered;
    }
    let held: HashMap<String, &str> = offered.tools().iter().map(|tool| (identity(tool), tool.name())).collect();
    let mut all = Guidance::of(&offered);
    for source in guided {
        let copies = source.tools().iter().filter_map(|tool| Some((tool.name(), *held.get(&identity(tool))?)));
        let names: HashMap<String, String> = copies.map(|(old, new)| (old.to_owned(), new.to_owned())).collect();
        if names.is_empty() {
            continue;
        }
        let is_offered = |step: &Value| {
            let name = step["name"].as_str().unwrap_or_default();
            name == OUTPUT_ID || names.contains_key(name) || source.tool(name).is_some_and(|tool| tool.is_builtin())
        };
        let mut guidance = Guidance::of(source);
        guidance.examples.retain(|example| entries(example, "steps").all(is_offered));
        guidance.examples.iter_mut().for_each(|example| redirect_steps(example.get_mut("steps"), &names));
        all.extend(guidance);
    }
    _ = offered.apply(&all.edit());
    offered
}
