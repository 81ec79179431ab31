//! Compiles a schema as it is written, with all that it reaches. This finds and words the faults of one that is not plain.

use std::{error::Error, sync::Arc};

use boon::{CompileError, Compiler, Draft, SchemaIndex, Schemas, UrlLoader};
use serde_json::Value;

use super::patterns::loosen;
use super::violation::innermost;
use super::{SchemaError, shared_definition_name};
use crate::Path;

const BASE_URL: &str = "planwire://schema/";

pub(super) struct Refusal {
    pub fault: SchemaError,
    pub is_about_a_pattern: bool,
}

/// `loosens` leaves out the patterns that cannot be compiled. It must be the same for all calls with these `schemas`.
pub(super) fn compile(
    schema: &Value,
    definitions: Option<&Arc<Value>>,
    loosens: bool,
    schemas: &mut Schemas,
) -> Result<SchemaIndex, Refusal> {
    let read: Reading = if loosens { without_unknown_patterns } else { in_known_dialect };
    // Each success adds to `schemas`, so no two have one address.
    let root_url = format!("{BASE_URL}root-{}", schemas.size());
    let mut compiler = Compiler::new();
    compiler.use_loader(Box::new(SharedDefinitions(definitions.cloned(), read)));
    let refusal = |error: CompileError| Refusal {
        fault: explain(&error, &root_url),
        // boon reports a pattern under three kinds of error, which have only this word in common.
        is_about_a_pattern: format!("{error:#}").contains("regex"),
    };
    compiler.add_resource(&root_url, read(schema)).map_err(refusal)?;
    compiler.compile(&root_url, schemas).map_err(refusal)
}

/// Hands the compiler a shared definition when a `$ref` asks for it, and nothing else: no file and no address.
struct SharedDefinitions(Option<Arc<Value>>, Reading);

/// Makes a schema as it was written into the one to compile.
type Reading = fn(&Value) -> Value;

impl UrlLoader for SharedDefinitions {
    fn load(&self, url: &str) -> Result<Value, Box<dyn Error>> {
        let definition = shared_definition_name(url).and_then(|name| self.0.as_ref()?.get(name));
        Ok(self.1(definition.ok_or("not in this document")?))
    }
}

/// A dialect such as OpenAPI's cannot be fetched, and only adds annotations, so it is read as the default one.
fn in_known_dialect(schema: &Value) -> Value {
    let mut schema = schema.clone();
    if schema["$schema"].as_str().is_some_and(|url| Draft::from_url(url).is_none()) {
        Path::key("$schema").remove(&mut schema);
    }
    schema
}

fn without_unknown_patterns(schema: &Value) -> Value {
    let mut schema = in_known_dialect(schema);
    loosen(&mut schema);
    schema
}

fn explain(error: &CompileError, root_url: &str) -> SchemaError {
    let local = |text: &str| text.replace(root_url, "").replace(BASE_URL, "");
    match error {
        CompileError::LoadUrlError { url, .. } | CompileError::JsonPointerNotFound(url) => {
            SchemaError::Dangling(local(url))
        }
        CompileError::ValidationError { url, src } => {
            let leaf = innermost(src);
            let place = local(&format!("{}{}", url.trim_end_matches('#'), leaf.instance_location));
            SchemaError::Invalid { place, cause: local(&leaf.kind.to_string()) }
        }
        other => SchemaError::Other(local(&other.to_string())),
    }
}
