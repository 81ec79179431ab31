//! Adding a field to the workflow's input or output by wiring it.

use std::sync::Arc;

use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Step, types::wanted_schema};
use planwire_language::{Channel, Reference};
use planwire_value::schema::{Kind, Schema};
use planwire_value::{Path, Segment};
use serde_json::{Value, json};

/// A name after the last key of `path` that `is_taken` does not claim.
fn field_name(path: &Path, otherwise: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let last_key = path.0.iter().rev().find_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    });
    let stem = last_key.unwrap_or(otherwise);
    let mut names = std::iter::once(stem.to_owned()).chain((2_u32..).map(|number| format!("{stem}_{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// A copy of a type that stands on its own in another schema: `$ref`s are written out, down to `levels`.
fn portable(schema: Schema<'_>, levels: u8) -> Value {
    let Some(kind) = schema.kind() else { return json!({}) };
    let name = match kind {
        Kind::String => "string",
        Kind::Array => "array",
        other => other.word(),
    };
    let mut copy = json!({ "type": name });
    if let Some(description) = schema.description() {
        copy["description"] = description.into();
    }
    if let choices @ [_, ..] = schema.choices().as_slice() {
        copy["enum"] = json!(choices);
    }
    let Some(levels) = levels.checked_sub(1) else { return copy };
    if let Some(items) = schema.items() {
        copy["items"] = portable(items, levels);
    }
    for field in schema.fields() {
        add_field(&mut copy, field.name, portable(field.schema, levels), field.required);
    }
    copy
}

fn add_field(schema: &mut Value, name: &str, field: Value, required: bool) {
    Path::key("properties").join(name).set(schema, field);
    if required {
        Path::key("required").join(usize::MAX).set(schema, name.into());
    }
}

const COPIED_LEVELS: u8 = 4;

/// Declares an input with the type of an argument, and wires it there.
pub fn new_input(document: &Document, step: String, at: Path) -> Edit {
    let unmapped = Step::call(OUTPUT_ID, OUTPUT_ID);
    let reader = document.step(&step).map_or(&unmapped, Arc::as_ref);
    let (wanted, inner) = wanted_schema(document, reader, &at);
    let declared = document.schema(document.input_schema()).fields();
    let name = field_name(&inner, "input", |name| declared.iter().any(|field| field.name == name));
    let mut schema = document.input_schema().cloned().unwrap_or_else(|| json!({"type": "object"}));
    add_field(&mut schema, &name, portable(wanted.descend(&inner), COPIED_LEVELS), true);
    let declare = Edit::SetField { key: "input_schema".to_owned(), value: Some(schema) };
    let connect = Edit::Connect { from: Reference::output(INPUT_ID, Path::key(&name)), step, at };
    Edit::Batch { edits: vec![declare, connect] }
}

/// Wires a result to a new field of the output, and declares the field if the output has a schema.
pub(crate) fn new_output(document: &Document, from: Reference) -> Edit {
    let declared = document.schema(document.field("output_schema")).fields();
    let is_mapped = |name: &str| document.step(OUTPUT_ID).is_some_and(|step| step.args().get(name).is_some());
    let name =
        field_name(&from.path, &from.step, |name| is_mapped(name) || declared.iter().any(|field| field.name == name));
    let mut edits = Vec::new();
    if let Some(mut schema) = document.field("output_schema").cloned() {
        let is_output = from.channel == Channel::Output;
        let source = document.output_schema_of(&from.step).filter(|_| is_output).unwrap_or(Schema::ANY);
        add_field(&mut schema, &name, portable(source.descend(&from.path), COPIED_LEVELS), false);
        edits.push(Edit::SetField { key: "output_schema".to_owned(), value: Some(schema) });
    }
    edits.push(Edit::Connect { from, step: OUTPUT_ID.to_owned(), at: Path::arg(&name) });
    Edit::Batch { edits }
}
