//! The operations of a description.

use serde_json::Value;

use super::description::{Description, entries, prose};
use crate::Skipped;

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

    pub fn summary(&self) -> String {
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
            Err(reason) => skipped.push(Skipped { what: path.to_owned(), reason: reason.to_string() }),
        }
    }
    skipped.extend(entries(&description.root["webhooks"]).map(|(name, _)| Skipped {
        what: format!("Webhook {name}"),
        reason: "The API sends this request; it cannot be called.".to_owned(),
    }));
    operations
}
