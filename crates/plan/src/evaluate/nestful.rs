//! Reads one set of NESTFUL: a file of tools, and a file of tasks with their calls.

use std::sync::Arc;

use indexmap::IndexMap;
use planwire_document::Tool;
use planwire_value::{Path, path::visit_strings};
use serde_json::{Map, Value, json};

use super::{DataSet, DataSetError, Sample, list, text, tool};

/// Of tools with one name, the last counts. The gold plans are kept as they are, faults included.
pub fn read(spec: &str, data: &str) -> Result<DataSet, DataSetError> {
    let parse = |text| serde_json::from_str::<Vec<Value>>(text);
    let tools: IndexMap<String, Arc<Tool>> = parse(spec)?.iter().map(declare).collect();
    let sample = |record: &Value| {
        let steps: Vec<Value> = list(record, "output")?.iter().map(step).collect();
        let called = tools.values().filter(|tool| steps.iter().any(|step| step["name"] == tool.name()));
        Ok(Sample { task: text(record, "input")?.to_owned(), tools: called.cloned().collect(), steps })
    };
    let samples = parse(data)?.iter().map(sample).collect::<Result<_, DataSetError>>()?;
    Ok(DataSet { samples, tools: tools.into_values().collect() })
}

fn schema(field: &Value) -> Value {
    let mut schema = json!({});
    match field["type"].as_str().or(field.as_str()).map(str::to_lowercase).as_deref() {
        Some("float") => schema["type"] = "number".into(),
        Some(kind @ ("string" | "number" | "integer" | "boolean" | "array" | "object")) => schema["type"] = kind.into(),
        _ => {}
    }
    if field["description"].is_string() {
        schema["description"] = field["description"].clone();
    }
    let listed = ["enum", "allowed_values"].map(|key| &field[key]);
    if let Some(values) = listed.into_iter().find(|values| values.as_array().is_some_and(|all| !all.is_empty())) {
        schema["enum"] = values.clone();
    }
    if let Some(fields) = field["properties"].as_object().filter(|fields| !fields.is_empty()) {
        schema["properties"] = fields.iter().map(|(name, field)| (name, self::schema(field))).collect();
    }
    if field["items"].is_object() {
        schema["items"] = self::schema(&field["items"]);
    }
    schema
}

fn declare(spec: &Value) -> (String, Arc<Tool>) {
    let groups = ["query_parameters", "path_parameters", "parameters", "arguments"];
    let inputs: Map<String, Value> = groups.iter().filter_map(|key| spec[key].as_object().cloned()).flatten().collect();
    let mut input = schema(&json!({"type": "object", "properties": inputs}));
    input["required"] = inputs.keys().filter(|name| inputs[*name]["required"] == true).cloned().collect();
    input["additionalProperties"] = false.into();
    let output = schema(&json!({"type": "object", "properties": spec["output_parameters"]}));
    let description = spec["description"].as_str().unwrap_or_default();
    let json =
        json!({"name": spec["name"], "description": description, "input_schema": input, "output_schema": output});
    (spec["name"].to_string(), tool(json))
}

/// `$var1.a b[0]$` as `{source: var1.output["a b"][0]}`.
fn with_references(text: &str) -> String {
    let Some((before, (inner, after))) =
        text.split_once("$var").and_then(|(before, rest)| Some((before, rest.split_once('$')?)))
    else {
        return text.to_owned();
    };
    let mut names = inner.split('.');
    let label = names.next().unwrap_or_default();
    let segment = |name: &str| {
        let (name, indices) = name.split_at(name.find('[').unwrap_or(name.len()));
        format!("[{}]{indices}", json!(name))
    };
    format!("{before}{{source: var{label}.output{}}}{}", String::from_iter(names.map(segment)), with_references(after))
}

fn step(call: &Value) -> Value {
    let mut args = call["arguments"].clone();
    visit_strings(&call["arguments"], &mut Path::default(), &mut |at, text| {
        at.set(&mut args, with_references(text).into());
    });
    if call["name"] == "var_result" {
        return json!({"name": "output_model", "args": args});
    }
    json!({"id": call["label"], "name": call["name"], "args": args})
}
