//! The schema of a workflow's result. A client rejects a result that departs from it, so it holds only what a run
//! makes sure of. That rules out the checker's types, since a tool's reply may drift from its schema.

use planwire_document::{Document, INPUT_ID, OUTPUT_ID, step::StepKeys};
use planwire_language::{Reference, Template};
use planwire_value::{Path, Segment, schema::Kind};
use serde_json::{Map, Value, json};

use super::standalone::{standalone, visit};

pub fn result_schema(document: &Document) -> Option<Map<String, Value>> {
    let schema = document.field("output_schema").cloned().or_else(|| inferred(document))?;
    let mut schema = Value::Object(standalone(document, schema));
    // A run takes it as a remark, and some clients as a rule.
    visit(&mut schema, &mut |keywords| _ = keywords.shift_remove("format"));
    schema.as_object_mut().map(std::mem::take)
}

/// From the result's mapping, if every run that succeeds gives that.
fn inferred(document: &Document) -> Option<Value> {
    let mapping =
        document.step(OUTPUT_ID).filter(|step| !step.is_whole() && !StepKeys::control().any(|key| step.has(key)))?;
    let fields = mapping.args().as_object().filter(|_| !document.steps().iter().any(|step| document.is_end(step)))?;
    let properties: Map<_, _> = fields.iter().map(|(name, value)| (name.clone(), field(document, value))).collect();
    // A wired field is left out when its source is skipped.
    let is_literal = |name: &&String| {
        let place = Path::arg(name);
        !mapping.references().any(|(at, _)| at.starts_with(&place))
    };
    let required: Vec<&String> = fields.keys().filter(is_literal).collect();
    Some(json!({"type": "object", "properties": properties, "required": required}))
}

fn field(document: &Document, written: &Value) -> Value {
    let template = written.as_str().and_then(Template::parse);
    let Some(slot) = template.as_ref().and_then(Template::whole) else {
        let name = match Kind::of(written) {
            Kind::String => "string",
            Kind::Integer | Kind::Number => "number",
            Kind::Boolean => "boolean",
            Kind::Array => "array",
            Kind::Object => "object",
            Kind::Null => return json!({}),
        };
        return json!({"type": name});
    };
    let [only] = slot.alternatives.as_slice() else { return json!({}) };
    let output = only.reference().filter(|wire| **wire == Reference::output(&wire.step, wire.path.clone()));
    let Some(wire) = output else { return json!({}) };
    if let Some(sure) = sure_type(document, wire) {
        return json!({"type": sure});
    }
    let expected = document.output_schema_of(&wire.step).map(|schema| schema.descend(&wire.path));
    match expected.filter(|schema| !schema.kinds().is_empty()) {
        Some(schema) => json!({"description": format!("Expected type: {}", schema.label())}),
        None => json!({}),
    }
}

/// The input is validated, and a built-in gives what it declares.
fn sure_type<'a>(document: &'a Document, wire: &Reference) -> Option<&'a Value> {
    let source = if wire.step == INPUT_ID {
        document.input_schema()?
    } else {
        let step = document.step(&wire.step).filter(|step| !step.is_loop() && !step.repeats())?;
        document.tool(step.name()).filter(|tool| tool.is_builtin() && !tool.talks_to_model())?.output_schema()?
    };
    let place = wire.path.0.iter().try_fold(source, |schema, segment| match segment {
        Segment::Key(name) => schema["properties"].get(name.as_str()),
        Segment::Index(_) => None,
    })?;
    // Where the default is `null`, a `null` passes validation.
    place.get("type").filter(|_| document.schema(Some(source)).at(place).keyword("default") != Some(&Value::Null))
}
