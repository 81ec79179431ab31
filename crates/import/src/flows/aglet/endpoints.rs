//! The endpoints of `http_openapi` as tools with an `http` binding.

use serde_json::{Map, Value, json};

use super::error::WorkflowError;
use super::order::{Node, list};
use super::variables::{self, MARK};
use crate::flows::listed;

#[derive(Default)]
pub(super) struct Endpoints {
    /// By name.
    pub tools: Map<String, Value>,
    pub timeouts_ms: Map<String, Value>,
}

impl Endpoints {
    /// Only those that a node calls.
    pub fn read(configs: &[&Value], calls: &[Node<'_>], notes: &mut Vec<String>) -> Result<Self, WorkflowError> {
        let mut declared = Map::new();
        for (index, config) in configs.iter().enumerate() {
            for endpoint in list(config, "endpoints")? {
                let name = endpoint["name"].as_str().ok_or(WorkflowError::UnnamedEndpoint)?;
                declared.insert(name.to_owned(), json!({"config": index, "endpoint": endpoint}));
            }
        }
        let (mut read, mut remarks) = (Self::default(), Remarks::default());
        for (node, name) in calls.iter().filter_map(|node| Some((node, node.tool()?))) {
            let Some(found) = declared.get(name) else { continue };
            if !read.tools.contains_key(name) {
                let config = configs[found["config"].as_u64().unwrap_or_default() as usize];
                read.tools.insert(name.to_owned(), tool(name, config, &found["endpoint"], &mut remarks)?);
                if let Some(seconds) = config["timeout_s"].as_f64() {
                    read.timeouts_ms.insert(name.to_owned(), ((seconds * 1000.0).ceil() as u64).into());
                }
            }
            for (argument, value) in node.json["arguments"].as_object().into_iter().flatten() {
                admit(&mut read.tools[name]["input_schema"]["properties"][argument], value);
            }
        }
        remarks.write(notes);
        Ok(read)
    }
}

fn tool(name: &str, config: &Value, endpoint: &Value, remarks: &mut Remarks) -> Result<Value, WorkflowError> {
    let text = |key: &str| {
        endpoint[key]
            .as_str()
            .ok_or_else(|| WorkflowError::EndpointLacks { name: name.to_string(), key: key.to_string() })
    };
    let (method, path) = (text("method")?.to_ascii_uppercase(), text("path")?);
    let mut schema = match &endpoint["parameters_schema"] {
        Value::Object(schema) => schema.clone(),
        _ => Map::new(),
    };
    remarks.checked.extend((!schema.is_empty()).then(|| name.to_owned()));
    schema.insert("type".to_owned(), "object".into());
    schema.insert("additionalProperties".to_owned(), true.into());
    let mut properties = schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    // Aglet sends an argument that fills the path among the others too.
    let place = if ["GET", "HEAD", "DELETE"].contains(&method.as_str()) { "query" } else { "body" };
    let mut parameters = Map::new();
    for (argument, _) in path.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        properties.entry(argument).or_insert(json!({}));
        parameters.insert(argument.to_owned(), json!({"in": place}));
        remarks.encoded.push(name.to_owned());
    }
    schema.insert("properties".to_owned(), properties.into());
    let url = url(name, config["base_url"].as_str().unwrap_or_default(), path, remarks);
    let mut http = json!({"method": method, "url": url, "any_status": true});
    if !parameters.is_empty() {
        http["parameters"] = parameters.into();
    }
    let usual = format!("{method} {}", path.replace(MARK, ""));
    Ok(json!({
        "name": name,
        "description": endpoint["description"].as_str().unwrap_or(&usual),
        "input_schema": schema,
        "output_schema": {
            "type": "object",
            "properties": {"status": {"type": "integer"}, "body": {}},
            "required": ["status", "body"],
        },
        "http": http,
    }))
}

/// A variable in the host leaves the URL relative. One after it becomes a secret.
fn url(name: &str, base: &str, path: &str, remarks: &mut Remarks) -> String {
    let whole = match base {
        "" => path.to_owned(),
        _ => format!("{}/{}", base.trim_end_matches('/'), path.trim_start_matches('/')),
    };
    let host_start = whole.find("://").map_or(0, |at| at + "://".len());
    let (host, rest) = whole.split_at(whole[host_start..].find('/').map_or(whole.len(), |at| host_start + at));
    let kept = if host.contains(MARK) { rest.trim_start_matches('/') } else { &whole };
    remarks.hosts.extend(variables::names(&host.into()).into_iter().map(|variable| (variable, name.to_owned())));
    remarks.secrets.extend(variables::names(&kept.into()));
    let written = |(part, is_name): (&str, bool)| if is_name { format!("{{secret:{part}}}") } else { part.to_owned() };
    if kept.is_empty() { "./".to_owned() } else { variables::parts(kept).map(written).collect() }
}

/// Aglet does not look at an argument's type, and its templates give text whatever is declared.
fn admit(declared: &mut Value, value: &Value) {
    let fits = match (declared["type"].as_str(), value) {
        (Some("string"), Value::String(_)) | (Some("number"), Value::Number(_)) => true,
        (Some("boolean"), Value::Bool(_)) => true,
        (Some("integer"), Value::Number(number)) => !number.is_f64(),
        _ => false,
    };
    if !fits {
        *declared = declared.get("description").map_or(json!({}), |description| json!({"description": description}));
    }
}

/// The endpoints and variables that the notes speak of.
#[derive(Default)]
struct Remarks {
    checked: Vec<String>,
    encoded: Vec<String>,
    hosts: Vec<(String, String)>,
    secrets: Vec<String>,
}

impl Remarks {
    fn write(self, notes: &mut Vec<String>) {
        let some = |names: &[String]| (!names.is_empty()).then(|| listed(names.iter().map(String::as_str)));
        let (variables, tools): (Vec<_>, Vec<_>) = self.hosts.into_iter().unzip();
        notes.extend(some(&variables).zip(some(&tools)).map(|(variables, tools)| {
            format!(
                "The host of {tools} comes from the environment ({variables}), which is not read. \
                 Put it in front of the tool's URL, or give it with `--base-url`."
            )
        }));
        notes.extend(some(&self.secrets).map(|names| {
            format!("The environment is not read, so a variable in a URL is a secret that the run asks for: {names}.")
        }));
        notes.extend(some(&self.checked).map(|tools| {
            format!("The arguments of {tools} must fit `parameters_schema`, but for their types. Aglet checks none.")
        }));
        notes.extend(some(&self.encoded).map(|tools| {
            format!("A value in the path of {tools} is percent-encoded, so it cannot add a `/` or `?` as in Aglet.")
        }));
    }
}
