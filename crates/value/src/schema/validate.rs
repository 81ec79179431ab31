//! Validating values against a document's schemas, with compiled schemas kept for the next time.

use std::{borrow::Cow, collections::HashMap, error::Error, sync::Arc};

use boon::{CompileError, Compiler, Draft, SchemaIndex, Schemas, UrlLoader};
use serde_json::Value;

use super::patterns::loosen;
use super::violation::{self, innermost};
use super::{Breach, Expansions, Schema, SchemaError, Violation, shared_definition_name};
use crate::{Path, Segment};

const ROOT_URL: &str = "planwire://schema/root";

/// Every edit of a schema leaves its old form behind, so the cache starts afresh at this size.
const MOST_CACHED: usize = 4096;

#[derive(Default)]
pub struct Validator {
    /// The shared definitions that the cached schemas were compiled with.
    definitions: Option<Arc<Value>>,

    by_text: HashMap<String, Arc<Compiled>>,
}

/// A schema ready to validate with, or the reason that it cannot be used.
pub struct Compiled(Result<(Schemas, SchemaIndex), SchemaError>);

impl Validator {
    /// How `value` departs from `schema`. A schema that cannot be compiled is itself the one violation.
    pub fn validate(&mut self, definitions: Option<&Arc<Value>>, schema: &Value, value: &Value) -> Vec<Violation> {
        let compiled = self.compile(definitions, schema);
        match compiled.fault() {
            Some(fault) => {
                let problem = format!("cannot be validated, because its schema is faulty: {fault}");
                vec![Violation::new(Path::default(), Breach::Value, problem)]
            }
            None => compiled.violations(Schema::new(schema, definitions.map(Arc::as_ref)), value, &[]),
        }
    }

    pub fn compile(&mut self, definitions: Option<&Arc<Value>>, schema: &Value) -> Arc<Compiled> {
        if self.definitions.as_ref().map(Arc::as_ptr) != definitions.map(Arc::as_ptr)
            || self.by_text.len() > MOST_CACHED
        {
            *self = Self { definitions: definitions.cloned(), by_text: HashMap::new() };
        }
        let compiled = || Arc::new(Compiled(compile(schema, definitions)));
        self.by_text.entry(schema.to_string()).or_insert_with(compiled).clone()
    }
}

impl Compiled {
    pub fn fault(&self) -> Option<&SchemaError> {
        self.0.as_ref().err()
    }

    /// The violations that hold whatever values turn up at the places in `unknown`, which must be sorted.
    pub fn violations(&self, schema: Schema<'_>, value: &Value, unknown: &[Path]) -> Vec<Violation> {
        let Ok((schemas, index)) = &self.0 else { return Vec::new() };
        let mut value = Cow::Borrowed(value);
        if has_null_field(&value) {
            drop_default_nulls(schema, value.to_mut());
        }
        match schemas.validate(&value, *index) {
            Ok(()) => Vec::new(),
            Err(error) => violation::list(&error, &value, unknown),
        }
    }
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

fn compile(schema: &Value, definitions: Option<&Arc<Value>>) -> Result<(Schemas, SchemaIndex), SchemaError> {
    Expansions::default().check(Schema::new(schema, definitions.map(Arc::as_ref)))?;
    let attempt = |read: Reading| {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.use_loader(Box::new(SharedDefinitions(definitions.cloned(), read)));
        compiler.add_resource(ROOT_URL, read(schema))?;
        let index = compiler.compile(ROOT_URL, &mut schemas)?;
        Ok((schemas, index))
    };
    // boon reports a pattern under three kinds of error, which have only this word in common.
    let is_about_a_pattern = |error: &CompileError| format!("{error:#}").contains("regex");
    attempt(in_known_dialect)
        .or_else(
            |error: Box<CompileError>| {
                if is_about_a_pattern(&error) { attempt(without_unknown_patterns) } else { Err(error) }
            },
        )
        .map_err(|error| explain(&error))
}

fn explain(error: &CompileError) -> SchemaError {
    let local = |text: &str| text.replace(ROOT_URL, "").replace("planwire://schema/", "");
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

fn has_null_field(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null_field),
        Value::Object(fields) => fields.values().any(|field| field.is_null() || has_null_field(field)),
        _ => false,
    }
}

/// `null` in an optional field whose default is `null` counts as absent.
pub fn drop_default_nulls(schema: Schema<'_>, value: &mut Value) {
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| has_null_field(item)) {
                drop_default_nulls(schema.child(&Segment::Index(index)), item);
            }
        }
        Value::Object(fields) => {
            for field in schema.fields().into_iter().filter(|field| field.null_means_absent()) {
                if fields.get(field.name).is_some_and(Value::is_null) {
                    fields.shift_remove(field.name);
                }
            }
            for (name, field) in fields.iter_mut().filter(|(_, field)| has_null_field(field)) {
                drop_default_nulls(schema.child(&name.as_str().into()), field);
            }
        }
        _ => {}
    }
}
