//! Programs on the types of an issue tracker and a shop.

mod faulty;
mod limits;
mod right;
mod schemas;

use planwire_python_syntax::tree::Form;
use planwire_python_types::{Finding, Given, Inference, infer};
use planwire_value::schema::{Copier, Schema};
use serde_json::{Value, json};

fn definitions() -> Value {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let (maybe_text, to) =
        (json!({"type": ["string", "null"]}), |name| json!({"$ref": format!("planwire:definitions/{name}")}));
    json!({
        "User": {"type": "object", "properties": {"id": integer, "login": text, "email": maybe_text, "full-name": text}},
        "Label": {"type": "object", "properties": {"id": integer, "name": text}},
        "Issue": {
            "type": "object",
            "required": ["number", "title", "state", "user", "labels", "milestone"],
            "properties": {
                "number": integer, "title": text, "body": maybe_text, "comments": integer, "locked": {"type": "boolean"},
                "state": {"type": "string", "enum": ["open", "closed"]}, "created_at": text, "closed_at": maybe_text,
                "user": to("User"), "labels": {"type": "array", "items": to("Label")}, "parent": to("Issue"),
                "assignees": {"type": ["array", "null"], "items": to("User")},
                "milestone": {"anyOf": [{"type": "null"}, {"properties": {"title": text, "due_on": maybe_text}}]},
            },
        },
        "Order": {"allOf": [
            {"properties": {"id": text, "total": text, "rate": {"type": "number"}, "fee": {"type": ["integer", "null"]}}},
            {"properties": {
                "items": {"type": "array", "items": {"properties": {"sku": text, "quantity": integer}}},
                "metadata": {"type": "object", "additionalProperties": text},
                "customer": {"oneOf": [text, to("User")]},
            }},
        ]},
    })
}

/// The variables that every program may read.
fn variables() -> Vec<(String, Value)> {
    let list = |name| json!({"type": "array", "items": {"$ref": format!("planwire:definitions/{name}")}});
    let all = json!({
        "issues": list("Issue"), "users": list("User"), "orders": list("Order"), "issue": list("Issue")["items"],
        "page": {"properties": {"data": list("Order"), "has_more": {"type": "boolean"}}},
        "text": {"type": "string"}, "n": {"type": "integer"}, "raw": true, "bag": {"type": "array"},
        "error": {"format": "python:exception"},
    });
    all.as_object().unwrap().clone().into_iter().collect()
}

fn infer_with(code: &str, form: Form, variables: &[(String, Value)]) -> Inference {
    let program = planwire_python_syntax::parse(code, &form).unwrap().unwrap_or_else(|it| panic!("{code}\n{it:?}"));
    let (definitions, mut copier) = (definitions(), Copier::default());
    let given = variables.iter().map(|(name, schema)| Given {
        name,
        schemas: vec![vec![Schema::new(schema, Some(&definitions))]],
        not_none: Vec::new(),
    });
    let inference = infer(code, &program, form, &given.collect::<Vec<_>>(), &mut copier);
    Inference { schema: Value::clone(&copier.finish(inference.schema)), ..inference }
}

/// Of pieces with ` ¶ ` between them, each of which gets the schemas that those before it give. Spans are in the whole.
fn findings(code: &str) -> Vec<Finding> {
    let (mut variables, mut found, mut offset) = (variables(), Vec::new(), 0);
    for piece in code.split(" ¶ ") {
        let inference = infer_with(piece, Form::Lines, &variables);
        for (name, schema) in inference.schema["properties"].as_object().expect(piece) {
            variables.retain(|(known, _)| known != name);
            variables.push((name.clone(), schema.clone()));
        }
        for mut finding in inference.findings {
            for span in finding.fixes.iter_mut().map(|fix| &mut fix.span).chain([&mut finding.span]) {
                *span = span.start + offset..span.end + offset;
            }
            found.push(finding);
        }
        offset += piece.len() + " ¶ ".len();
    }
    found
}

/// The rows of a table: its lines, in which `⏎` stands for a new line of the program.
fn rows(table: &str) -> impl Iterator<Item = String> {
    table.lines().filter(|line| !line.is_empty()).map(|line| line.replace('⏎', "\n"))
}
