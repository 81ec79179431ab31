//! OpenAPI 2.0, 3.0 and 3.1: one tool for each operation.

mod arguments;
mod body;
mod description;
mod keywords;
mod media;
mod names;
mod oddities;
mod operation;
mod output;
mod parameters;
mod schemas;
mod security;
mod servers;
mod visibility;

use indexmap::IndexSet;
use serde_json::Value;

use self::{description::Description, operation::Operation, schemas::Schemas, security::Security, servers::Servers};
use super::{Imported, Options, READING_NOTES, Skipped, WithWays};
use crate::{
    document::used_definitions,
    http::as_text,
    schema::{Expansions, Schema},
};

/// Finding one tool's schemas endless can take a walk over all of them, so only this many are looked into.
const MOST_ENDLESS: usize = 100;

/// What the operations of one description share while they are read.
struct Importer<'a> {
    description: Description<'a>,
    servers: Servers,
    security: Security,
    schemas: Schemas<'a>,
    notes: IndexSet<String>,
}

/// `None` if `json` is no OpenAPI document.
pub(super) fn version(json: &Value) -> Option<&Value> {
    json.get("openapi").or_else(|| json.get("swagger")).filter(|version| !version.is_object())
}

pub(super) fn import(root: &Value, options: &Options, auth: Option<&str>) -> Result<WithWays<Imported>, String> {
    let description = Description::new(root, &as_text(version(root).unwrap_or(&Value::Null)))?;
    let (servers, schemas) = (Servers::new(options)?, Schemas::new(description));
    let notes = description::list(&root[READING_NOTES]).iter().filter_map(description::prose).collect();
    let mut importer = Importer { description, servers, security: Security::new(auth), schemas, notes };
    let mut skipped = Vec::new();
    let operations = operation::list(description, &mut skipped);
    let mut tools = Vec::new();
    for (operation, name) in operations.iter().zip(names::of_tools(&operations)) {
        match importer.tool(operation, name) {
            Ok(tool) => tools.push((operation, tool)),
            Err(reason) => skipped.push(Skipped { what: operation.label(), reason }),
        }
        importer.schemas.check_growth()?;
    }

    let (definitions, schema_notes) = importer.schemas.finish();
    let tools = without_endless(tools, &definitions, &mut skipped)?;
    if tools.is_empty() {
        return Err(match skipped.first() {
            Some(Skipped { what, reason }) => format!("No operation could be imported. {what}: {reason}"),
            None => "This OpenAPI document has no operations under `paths`.".to_owned(),
        });
    }
    let imported = Imported {
        title: description::prose(&root["info"]["title"]).unwrap_or_else(|| "API".to_owned()),
        definitions: definitions.as_object().map(|all| used_definitions(all, tools.iter())).unwrap_or_default(),
        needs_base_url: tools.iter().any(|tool| tool["http"]["url"].as_str().is_some_and(|url| url.starts_with('/'))),
        notes: importer.servers.notes.into_iter().chain(importer.notes).chain(schema_notes).collect(),
        tools,
        skipped,
        secrets: Vec::new(),
    };
    Ok((imported, importer.security.finish(description)?))
}

/// Leaves out the tools with a schema that no value could be validated against in bounded time.
fn without_endless(
    tools: Vec<(&Operation<'_>, Value)>,
    definitions: &Value,
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<Value>, String> {
    let (mut expansions, mut faults, mut endless) = (Expansions::default(), Vec::new(), 0);
    for (operation, tool) in &tools {
        let schemas = ["input_schema", "output_schema"].map(|side| Schema::new(&tool[side], Some(definitions)));
        let fault = schemas.into_iter().find_map(|schema| expansions.check(schema).err());
        if let Some(fault) = &fault {
            let (what, reason) = (operation.label(), format!("Its schema cannot be used: {fault}."));
            endless += 1;
            if endless > MOST_ENDLESS {
                return Err(format!("Over {MOST_ENDLESS} operations have faulty schemas. {what}: {reason}"));
            }
            skipped.push(Skipped { what, reason });
        }
        faults.push(fault);
    }
    Ok(tools.into_iter().zip(faults).filter(|(_, fault)| fault.is_none()).map(|((_, tool), _)| tool).collect())
}
