//! The body of a `workflow` tool, as a document of its own.

use std::sync::Arc;

use indexmap::IndexSet;
use planwire_value::limits::MAX_STEPS;
use serde_json::{Value, json};

use crate::{DELETED_KEY, Document, FORMAT_VERSION, Step, Tool};

/// How many bodies may lie one inside another.
pub const MAX_NESTING: usize = 16;

impl Document {
    /// The tool's steps, with its schemas as input and output and this document's tools and definitions.
    /// `None` for another kind of tool, and for a body that is not an object with a list of steps.
    pub fn body_of(&self, tool: &Tool) -> Option<Self> {
        let parsed = tool.body().filter(|body| body.faults.is_empty() && body.steps.0.len() <= MAX_STEPS)?;
        let (_, written) = tool.binding()?;
        let mut body = self.beside(&[
            ("name", Some(&tool.name().into())),
            ("input_schema", tool.input_schema()),
            ("output_schema", tool.output_schema()),
            ("steps", Some(&json!([]))),
            ("layout", written.get("layout")),
            ("notes", written.get("notes")),
            (DELETED_KEY, written.get(DELETED_KEY)),
            (crate::wording::KEY, written.get(crate::wording::KEY)),
        ])?;
        body.set_steps(parsed.steps.0.clone());
        Some(body)
    }

    /// A workflow of these fields that shares this one's tools and definitions.
    pub fn beside(&self, fields: &[(&str, Option<&Value>)]) -> Option<Self> {
        let mut json = json!({"planwire": FORMAT_VERSION});
        for (key, value) in fields {
            if let Some(value) = value {
                json[key] = Value::clone(value);
            }
        }
        let mut body = Self::from_json(json).ok()?;
        body.fields.insert("tools".to_owned(), Arc::default());
        body.fields.extend(self.shared_field("definitions").map(|shared| ("definitions".to_owned(), shared.clone())));
        (body.tools, body.tool_index) = (self.tools.clone(), self.tool_index.clone());
        (body.writers, body.validator) = (self.writers.clone(), self.validator.clone());
        Some(body)
    }

    /// The name of each step's tool, and then of each poll's.
    pub fn named_tools(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.name()).chain(self.polled_tools())
    }

    /// The tools that the steps and polls call, in their order, and then those that only bodies call.
    pub fn called_tools(&self) -> Vec<&Arc<Tool>> {
        self.tools_behind(self.named_tools())
    }

    /// The tools to plan with: all but the helpers that no step calls.
    pub fn offered_tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools().iter().filter(|tool| !tool.is_helper() || self.named_tools().any(|name| name == tool.name()))
    }

    /// The called tools, and those whose arguments an `llm` step writes.
    pub(super) fn needed_tools(&self) -> Vec<&Arc<Tool>> {
        let called = self.called_tools();
        let steps = self.steps.iter().map(AsRef::as_ref).chain(called.iter().flat_map(|tool| tool.body_steps()));
        let described = steps.filter_map(Step::described_tool);
        self.tools_behind(self.named_tools().chain(described))
    }

    /// The tools of these names, and all that their bodies call, each once.
    pub fn tools_behind<'a>(&'a self, names: impl Iterator<Item = &'a str>) -> Vec<&'a Arc<Tool>> {
        let (mut names, mut tools): (IndexSet<&str>, _) = (names.collect(), Vec::new());
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            next += 1;
            if let Some(tool) = self.tool(name) {
                names.extend(tool.callees());
                tools.push(tool);
            }
        }
        tools
    }
}
