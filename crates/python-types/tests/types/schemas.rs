//! What the next step is told.

use planwire_python_syntax::tree::Form;
use planwire_python_types::{Given, infer};
use planwire_value::Path;
use planwire_value::schema::shape::{Shape, follow};
use planwire_value::schema::{Copier, Schema};
use serde_json::{Value, json};

use crate::{definitions, infer_with, variables};

fn schema(code: &str, form: Form) -> Value {
    infer_with(code, form, &variables()).schema
}

#[test]
fn a_value_has_the_schema_of_its_json() {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    for (code, expected) in [
        ("'open'", json!({"type": "string", "const": "open"})),
        ("'a' if n else 'b'", json!({"type": "string", "enum": ["a", "b"]})),
        ("['a']", json!({"type": "array", "items": text})),
        ("[]", json!({"type": "array", "format": "python:list"})),
        ("[raw]", json!({"type": "array", "items": true})),
        ("len(issues) * 2", integer.clone()),
        ("n / 2", json!({"format": "python:float"})),
        ("orders[0].rate * 100", json!({"format": "python:number"})),
        ("orders[0].rate", json!({"type": "number"})),
        ("issue.body", json!({"anyOf": [text, {"type": "null"}]})),
        ("issue.body or ''", text.clone()),
        ("orders[0].metadata.get('a')", text.clone()),
        ("{i.number for i in issues}", json!({"type": "array", "format": "python:set", "items": integer})),
        ("(n, text)", json!({"type": "array", "format": "python:tuple", "prefixItems": [integer, text]})),
        ("date.today()", json!({"type": "string", "format": "python:date"})),
        ("{text: n}", json!({"type": "object", "format": "python:dict", "additionalProperties": integer})),
        (
            "{'a': n}",
            json!({"type": "object", "format": "python:dict", "properties": {"a": integer}, "required": ["a"]}),
        ),
        ("issues[:2]", json!({"type": "array", "items": {"$ref": "planwire:definitions/Issue"}})),
        ("lambda: 1", json!(true)),
        ("raw.a", json!(true)),
    ] {
        assert_eq!(schema(code, Form::Value), expected, "{code}");
    }
}

#[test]
fn lines_give_what_they_assign_or_change() {
    let code = "a = 'x'\nb = 'x'\nif n: b = 'y'\nfor u in users: u['rank'] = 1\nbag.append(len([i for i in issues]))";
    let fields = &schema(code, Form::Lines)["properties"];
    assert_eq!(Vec::from_iter(fields.as_object().unwrap().keys()), ["a", "b", "u", "bag", "users"]);
    assert_eq!((&fields["a"]["const"], &fields["b"]), (&json!("x"), &json!({"type": "string"})));
    assert_eq!(fields["bag"], json!({"type": "array", "items": {"type": "integer"}}));
    assert_eq!(fields["users"]["items"]["properties"]["rank"], json!({"type": "integer"}));
    assert_eq!(schema("k, l in enumerate(issue.labels)", Form::Loop)["properties"]["k"], json!({"type": "integer"}));
}

#[test]
fn a_mark_counts_only_for_its_own_alternative() {
    let count = |code, branches: Value| {
        infer_with(code, Form::Value, &[("x".into(), json!({"anyOf": branches}))]).findings.len()
    };
    let (date, empty) =
        (json!({"type": "string", "format": "python:date"}), json!({"type": "array", "format": "python:list"}));
    assert_eq!(count("x[:4]", json!([date, date])), 1);
    assert_eq!(count("x[:4]", json!([date, {"type": "string"}])), 0);
    assert_eq!(count("x.upper()", json!([{"format": "python:float"}, true])), 0);
    assert_eq!(count("x[0] + 1", json!([empty, {"type": "array", "items": {"type": "string"}}])), 1);
    assert_eq!(count("x[0] + 1", json!([empty, {"type": "array"}])), 0);
}

#[test]
fn a_filter_narrows_the_items() {
    let may_be_null = |code| {
        let (root, definitions) = (schema(code, Form::Value), definitions());
        let place = follow(Schema::new(&root, Some(&definitions)), &Path(vec![0.into(), "milestone".into()]));
        place.ok().unwrap().shapes.iter().any(Shape::is_null)
    };
    assert!(may_be_null("[i for i in issues if i.body]"));
    assert!(!may_be_null("[i for i in issues if i.milestone]"));
}

#[test]
fn what_a_test_shows_is_handed_on() {
    let shown = |code, form| {
        let places = infer_with(code, form, &variables()).not_none;
        places.map(|all| all.iter().map(|(name, path)| format!("{name}:{path}")).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(shown("issue.body is None", Form::Test), ["issue: issue:body", ""]);
    assert_eq!(shown("if not issue.body: raise ValueError()", Form::Lines), ["", "issue: issue:body"]);

    let (code, root) = ("x.a.upper()", json!({"properties": {"a": {"type": ["string", "null"]}}}));
    let program = planwire_python_syntax::parse(code, &Form::Value).unwrap().unwrap();
    let count = |not_none| {
        let given = Given { name: "x", schemas: vec![vec![Schema::new(&root, None)]], not_none };
        infer(code, &program, Form::Value, &[given], &mut Copier::default()).findings.len()
    };
    assert_eq!((count(Vec::new()), count(vec![Path::key("a")])), (1, 0));
}
