//! Agentflow's and Aglet's workflows: telling them from other files, and finding their tools.

use planwire_document::{Document, catalog};
use planwire_language::escape;
use serde_json::{Value, json};

use crate::LoadError;
use crate::flows::{WIRE, aglet::AgletError};
use crate::importers::{import_agentflow, import_aglet};
use crate::read::yaml::is_aglet;
use crate::read::{fenced, yaml};

/// The key of a document that holds what its import had to say.
pub const IMPORT_NOTES: &str = "import_notes";

pub fn import_notes(document: &Document) -> impl Iterator<Item = &str> {
    document.field(IMPORT_NOTES).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// A workflow in another program's format.
#[derive(Debug, Clone, PartialEq)]
pub struct Flow(Written);

#[derive(Debug, Clone, PartialEq)]
enum Written {
    Agentflow(Value),
    /// Aglet replaces variables before it parses, so its file may not be valid YAML yet.
    Aglet {
        text: String,
        lines_before: usize,
    },
}

impl Flow {
    pub(super) fn in_yaml(text: &str) -> Option<Self> {
        let (lines_before, text) =
            if is_aglet(text) { (0, text) } else { fenced(text).filter(|(_, it)| is_aglet(it))? };
        Some(Self(Written::Aglet { text: text.to_owned(), lines_before }))
    }

    pub(super) fn in_json(json: &Value) -> Option<Self> {
        let has_action = |tasks: &Vec<Value>| tasks.iter().any(|task| task.get("action").is_some());
        let has_system = json.get("system_message").and(json.get("tasks")).is_some();
        if has_system || json["tasks"].as_array().is_some_and(has_action) {
            return Some(Self(Written::Agentflow(json.clone())));
        }
        let is_planner = json.get("elements").unwrap_or(json)["planner"].is_object();
        let is_aglet = is_planner || json["type"] == "workflow" && json["config"].is_object();
        is_aglet.then(|| Self(Written::Aglet { text: json.to_string(), lines_before: 0 }))
    }

    /// A tool that an Aglet workflow only names comes from the first of `sources` that has a binding for it.
    pub fn into_document(self, sources: &[Document]) -> Result<Document, LoadError> {
        // Agentflow's functions are fixed, and a namesake must not take their place.
        let sources = if let Written::Aglet { .. } = self.0 { sources } else { &[] };
        let supplier = |name: &str| {
            let found = || sources.iter().filter_map(|source| Some((source, source.declared_tool(name)?)));
            found().find(|(_, tool)| tool.binding().is_some()).or_else(|| found().next())
        };
        let mut json = match &self.0 {
            Written::Agentflow(flow) => {
                import_agentflow(flow)?.map_err(|fault| LoadError::Import(fault.to_string()))?
            }
            Written::Aglet { text, lines_before } => {
                let supplied =
                    sources.iter().flat_map(Document::tools).filter_map(|tool| Some(supplier(tool.name())?.1));
                let outputs = supplied.map(|tool| (tool.name(), json!(tool.output_schema()))).collect();
                import_aglet(text, &outputs)?.map_err(|fault| match fault {
                    AgletError::Yaml(broken) => yaml::error(broken, *lines_before),
                    other => LoadError::Import(other.to_string()),
                })?
            }
        };
        for step in json["steps"].as_array_mut().into_iter().flatten() {
            let fields = step.as_object_mut().into_iter().flatten();
            fields.filter(|(key, _)| *key != "name").for_each(|(_, field)| write_references(field));
        }
        let mut document = Document::from_json(json)?;
        for step in document.clone().steps() {
            if let Some((source, tool)) =
                supplier(step.name()).filter(|_| document.declared_tool(step.name()).is_none())
            {
                let copying = catalog::merge(&document, source, [tool.as_ref()]).edit;
                document.apply(&copying).map_err(|error| LoadError::Import(error.to_string()))?;
            }
        }
        Ok(document)
    }
}

fn write_references(value: &mut Value) {
    match value {
        Value::String(text) => *text = escape(text).replace(WIRE, "source: "),
        Value::Array(items) => items.iter_mut().for_each(write_references),
        Value::Object(fields) => fields.values_mut().for_each(write_references),
        _ => {}
    }
}
