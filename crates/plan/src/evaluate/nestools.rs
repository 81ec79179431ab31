//! Reads NesTools: one line for each task, with its tools and its calls.

use std::collections::HashMap;

use planwire_language::Reference;
use planwire_value::{Path, path::visit_strings};
use serde_json::{Map, Value, json};

use super::{DataSet, DataSetError, Sample, list, text, tool};

/// The gold steps get the ids `s0`, `s1` and so on.
pub fn read(lines: &str) -> Result<DataSet, DataSetError> {
    let read = |(index, line): (usize, &str)| {
        let json = serde_json::from_str(line).map_err(DataSetError::Json);
        json.and_then(|json| sample(&json)).map_err(|problem| DataSetError::Line(index + 1, problem.into()))
    };
    let lines = lines.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let samples: Vec<Sample> = lines.map(read).collect::<Result<_, _>>()?;
    Ok(DataSet { tools: samples.iter().flat_map(|sample| sample.tools.clone()).collect(), samples })
}

fn object_schema(fields: &Value, required: &Value) -> Value {
    let property = |(name, field): (&String, &Value)| {
        let kind = match field["type"].as_str() {
            Some("int") => "integer",
            Some("float") => "number",
            Some("bool") => "boolean",
            Some("list") => "array",
            Some("dict") => "object",
            _ => "string",
        };
        (name.clone(), json!({"type": kind, "description": field["description"]}))
    };
    let properties: Map<String, Value> = fields.as_object().into_iter().flatten().map(property).collect();
    json!({"type": "object", "properties": properties, "required": required.as_array().cloned().unwrap_or_default()})
}

fn response_names(api: &Value) -> Vec<String> {
    api["responses"].as_object().into_iter().flat_map(Map::keys).cloned().collect()
}

fn sample(line: &Value) -> Result<Sample, DataSetError> {
    let apis = list(line, "api")?;
    let declare = |api: &Value| {
        tool(json!({
            "name": api["api_name"],
            "description": api["api_description"],
            "input_schema": object_schema(&api["parameters"], &api["required"]),
            "output_schema": object_schema(&api["responses"], &response_names(api).into()),
        }))
    };
    let (mut sources, mut steps) = (HashMap::<&str, String>::new(), Vec::new());
    for (index, call) in list(line, "call")?.iter().enumerate() {
        let (id, name, mut args) = (format!("s{index}"), text(call, "api_name")?, call["parameters"].clone());
        visit_strings(&call["parameters"], &mut Path::default(), &mut |at, text| {
            if let Some(source) = sources.get(text) {
                at.set(&mut args, source.as_str().into());
            }
        });
        let api =
            apis.iter().find(|api| api["api_name"] == name).ok_or_else(|| DataSetError::NoTool(name.to_string()))?;
        for (label, field) in list(call, "responses")?.iter().filter_map(Value::as_str).zip(response_names(api)) {
            sources.insert(label, Reference::output(&id, Path::key(&field)).source());
        }
        steps.push(json!({"id": id, "name": name, "args": args}));
    }
    Ok(Sample { task: text(line, "task")?.to_owned(), tools: apis.iter().map(declare).collect(), steps })
}
