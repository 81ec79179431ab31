//! The body of a `workflow` tool, as a document of its own.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::json;

use super::{Document, FORMAT_VERSION, Tool};

/// How many bodies may lie one inside another.
pub const MAX_NESTING: usize = 16;

impl Document {
    /// The tool's steps, with its schemas as input and output and this document's tools and definitions.
    /// `None` for another kind of tool, and for a body that is not an object with a list of steps.
    pub fn body_of(&self, tool: &Tool) -> Option<Self> {
        let Some(("workflow", written)) = tool.binding() else { return None };
        let mut json = json!({"planwire": FORMAT_VERSION, "name": tool.name()});
        for (key, value) in [
            ("input_schema", tool.input_schema()),
            ("output_schema", tool.output_schema()),
            ("steps", written.get("steps")),
            ("layout", written.get("layout")),
        ] {
            if let Some(value) = value {
                json[key] = value.clone();
            }
        }
        let mut body = Self::from_json(json).ok()?;
        body.fields.insert("tools".to_owned(), Arc::default());
        body.fields.extend(self.shared_field("definitions").map(|shared| ("definitions".to_owned(), shared.clone())));
        (body.tools, body.tool_index) = (self.tools.clone(), self.tool_index.clone());
        Some(body)
    }

    /// Whether calling the tool may change something. A `workflow` tool does if any step inside it does.
    pub fn writes(&self, tool: &Tool) -> bool {
        let changes = |tool: &Tool| !tool.has_body() && !tool.is_read_only();
        changes(tool) || self.tools_behind(called_by(tool)).into_iter().any(|tool| changes(tool))
    }

    /// The tools that the steps call, in their order, and then those that only bodies call.
    pub fn called_tools(&self) -> Vec<&Arc<Tool>> {
        self.tools_behind(self.steps.iter().map(|step| step.name()))
    }

    /// The tools of these names, and all that their bodies call, each once.
    pub fn tools_behind<'a>(&'a self, names: impl Iterator<Item = &'a str>) -> Vec<&'a Arc<Tool>> {
        let (mut names, mut tools): (IndexSet<&str>, _) = (names.collect(), Vec::new());
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            next += 1;
            if let Some(tool) = self.tool(name) {
                names.extend(called_by(tool));
                tools.push(tool);
            }
        }
        tools
    }
}

fn called_by(tool: &Tool) -> impl Iterator<Item = &str> {
    let steps = tool.json()["workflow"]["steps"].as_array().filter(|_| tool.has_body());
    steps.into_iter().flatten().filter_map(|step| step["name"].as_str())
}
