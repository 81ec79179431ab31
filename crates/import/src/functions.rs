//! Lists of functions written for a model: OpenAI's, MCP's and workflow-auto-assembler's.

use std::collections::HashSet;

use planwire_connect::http::percent_encoded;
use serde_json::{Value, json};
use url::Url;

use crate::free_form;
use crate::{Imported, Options, Skipped, imported::BaseUrlError};

/// Where a list stands: bare, in a request, in an MCP reply, or in the assembler's settings.
const PLACES: [&str; 5] = ["", "/tools", "/functions", "/result/tools", "/available_functions"];
const INPUT_KEYS: [&str; 4] = ["parameters", "inputSchema", "input_schema_json", "input_schema"];
const OUTPUT_KEYS: [&str; 3] = ["outputSchema", "output_schema_json", "output_schema"];

/// `None` if `json` is no list of functions.
pub(super) fn list(json: &Value) -> Option<&[Value]> {
    let is_workflow = json.get("planwire").is_some() || json.get("steps").is_some();
    let mut lists = PLACES.iter().filter_map(|place| Some(json.pointer(place)?.as_array()?.as_slice()));
    let list = lists.find(|list| list.iter().any(is_foreign)).or(is_foreign(json).then(|| std::slice::from_ref(json)));
    list.filter(|_| !is_workflow)
}

/// Why a function is skipped.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
enum Unusable {
    #[error("It is a `{0}` tool, not a function with arguments.")]
    OtherKind(String),
    #[error("It has no `name`.")]
    NoName,
    #[error("An earlier function has the same name.")]
    Twin,
    #[error("Its name would point the URL at another path.")]
    PathInName,
    #[error("Its `{0}` should be a JSON Schema object.")]
    Schema(String),
}

pub(super) fn import(json: &Value, options: &Options) -> Result<Imported, BaseUrlError> {
    Ok(tools(list(json).unwrap_or_default(), options.base()?.as_ref()))
}

/// Planwire's own tools and steps have names too, and are the loader's to read.
fn is_foreign(entry: &Value) -> bool {
    let has_schema = INPUT_KEYS[..3].iter().any(|key| entry.get(key).is_some());
    entry["type"] == "function" || entry["name"].is_string() && has_schema && entry.get("http").is_none()
}

fn tools(list: &[Value], base: Option<&Url>) -> Imported {
    let title = base.and_then(Url::host_str).map_or("Functions".to_owned(), |host| format!("Functions at {host}"));
    let (mut imported, mut names) = (Imported { title, ..Imported::default() }, HashSet::new());
    for (index, entry) in list.iter().enumerate() {
        let function = entry.get("function").unwrap_or(entry);
        let name = function["name"].as_str().map(str::trim).filter(|name| !name.is_empty());
        let outcome = match (entry["type"].as_str(), name) {
            (Some(kind), _) if kind != "function" => Err(Unusable::OtherKind(kind.to_string())),
            (_, None) => Err(Unusable::NoName),
            (_, Some(name)) if !names.insert(name) => Err(Unusable::Twin),
            (_, Some(name)) => tool(name, function, base),
        };
        match outcome {
            Ok(tool) => imported.tools.push(tool),
            Err(reason) => {
                let what = name.map_or_else(|| format!("Entry {}", index + 1), str::to_owned);
                imported.skipped.push(Skipped { what, reason: reason.to_string() });
            }
        }
    }
    if base.is_none() {
        let note = "With no base URL these tools can be planned with, but not run. With one, each is called as `POST BASE/NAME`.";
        imported.notes.push(note.to_owned());
    }
    imported
}

fn tool(name: &str, function: &Value, base: Option<&Url>) -> Result<Value, Unusable> {
    let input = schema(function, &INPUT_KEYS)?.unwrap_or_else(|| json!({"type": "object", "properties": {}}));
    let description = function["description"].as_str().unwrap_or_default().trim();
    let mut tool = json!({"name": name, "description": description, "input_schema": free_form::in_arguments(input)});
    if let Some(output) = schema(function, &OUTPUT_KEYS)? {
        tool["output_schema"] = free_form::in_output(output);
    }
    if function["annotations"]["readOnlyHint"] == true {
        tool["read_only"] = true.into();
    }
    if let Some(base) = base {
        if matches!(name, "." | "..") {
            return Err(Unusable::PathInName);
        }
        let url = format!("{}/{}", base.as_str().trim_end_matches('/'), percent_encoded(name));
        tool["http"] = json!({"method": "POST", "url": url});
    }
    Ok(tool)
}

/// The first of `keys` that is there. Some programs write the schema as JSON text.
fn schema(function: &Value, keys: &[&str]) -> Result<Option<Value>, Unusable> {
    let Some(key) = keys.iter().find(|key| !function[**key].is_null()) else { return Ok(None) };
    let written = &function[*key];
    let schema = written.as_str().map_or_else(|| Some(written.clone()), |text| serde_json::from_str(text).ok());
    schema.filter(Value::is_object).map(Some).ok_or_else(|| Unusable::Schema(key.to_string()))
}
