//! The operations of a description, and the tool that each becomes.

use serde_json::{Map, Value, json};

use super::{
    Importer,
    arguments::Arguments,
    description::{Description, entries, list as elements, prose, weight},
};
use crate::{http::Binding, import::Skipped, paging::recognise};

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

pub(super) struct Operation<'a> {
    pub method: &'a str,
    pub path: &'a str,
    /// The path's own object, with what its operations share.
    pub item: &'a Value,
    pub node: &'a Value,
}

impl Operation<'_> {
    pub fn label(&self) -> String {
        format!("{} {}", self.method.to_ascii_uppercase(), self.path)
    }

    fn summary(&self) -> String {
        let [summary, details] = ["summary", "description"].map(|key| prose(&self.node[key]));
        let text = match (summary, details) {
            (Some(summary), Some(details)) if !details.starts_with(summary.trim_end_matches('.')) => {
                format!("{}. {details}", summary.trim_end_matches('.'))
            }
            (summary, details) => details.or(summary).or(prose(&self.item["summary"])).unwrap_or_else(|| self.label()),
        };
        if self.node["deprecated"] == true { format!("Deprecated. {text}") } else { text }
    }
}

pub(super) fn list<'a>(description: Description<'a>, skipped: &mut Vec<Skipped>) -> Vec<Operation<'a>> {
    let mut operations = Vec::new();
    for (path, item) in entries(&description.root["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
        match description.resolve(item) {
            Ok(item) => {
                let methods = entries(item).filter(|(method, _)| METHODS.contains(method));
                operations.extend(methods.map(|(method, node)| Operation { method, path, item, node }));
            }
            Err(reason) => skipped.push(Skipped { what: path.to_owned(), reason }),
        }
    }
    skipped.extend(entries(&description.root["webhooks"]).map(|(name, _)| Skipped {
        what: format!("Webhook {name}"),
        reason: "The API sends this request; it cannot be called.".to_owned(),
    }));
    operations
}

impl<'a> Importer<'a> {
    /// The error is the reason that the operation is skipped.
    pub fn tool(&mut self, operation: &Operation<'a>, name: String) -> Result<Value, String> {
        if operation.method == "trace" {
            return Err("A browser does not let a page send a TRACE request.".into());
        }
        if !operation.node.is_object() || operation.node.get("$ref").is_some() {
            return Err("It is not written out as an operation. If it is in another file, bundle them into one.".into());
        }
        let server = self.servers.of(self.description, operation)?;
        let mut arguments = Arguments::new(operation, &name);
        self.add_security(operation, &mut arguments);
        let parameters = self.parameters_of(operation)?;
        self.add_parameters(operation, &parameters, &mut arguments)?;
        self.add_body(operation, &parameters, &mut arguments)?;
        let output = self.output_schema(operation, &mut arguments);

        let (input, http) = arguments.finish(&server);
        if !server.starts_with('/') && !server.is_empty() {
            Binding::new(&http, None)?;
        }
        let mut tool = Map::from_iter([("name".to_owned(), name.into())]);
        tool.insert("description".into(), operation.summary().into());
        let tags: Vec<_> = elements(&operation.node["tags"]).iter().filter_map(prose).collect();
        if !tags.is_empty() {
            tool.insert("tags".into(), json!(tags));
        }
        tool.insert("input_schema".into(), input);
        tool.extend(output.map(|schema| ("output_schema".to_owned(), schema)));
        tool.insert("http".into(), http);
        let mut tool = Value::Object(tool);
        let definitions = self.schemas.view(&Value::Null).definitions;
        if let Some(paging) = recognise(&tool, definitions, self.declares_link(operation)) {
            tool["paging"] = paging.to_json();
        }
        self.schemas.grow(weight(&tool));
        Ok(tool)
    }
}
