//! The keys of a run's input that its schema does not know.

use planwire_engine::{
    Document,
    check::check,
    run::{Run, RunEvent, RunOptions},
};
use serde_json::{Value, json};

use crate::{
    running::{options, run_with},
    support::document,
};

fn taking(schema: Value, tests: Value) -> Document {
    let steps = json!([{"name": "output_model", "args": {"got": "source: input_model.output"}}]);
    document(json!({"planwire": 1, "input_schema": schema, "steps": steps, "tests": tests}))
}

fn warnings(schema: Value, input: Value) -> Vec<String> {
    let ran = run_with(&taking(schema, json!([])), RunOptions { input, ..options() }, |_| unreachable!());
    ran.result();
    let said = ran.events.into_iter().filter_map(|event| match event {
        RunEvent::Warning { message, .. } => Some(message),
        _ => None,
    });
    said.collect()
}

#[test]
fn an_unknown_key_is_named_once_at_any_depth() {
    let stop = json!({"properties": {"days": {}}});
    let fields = json!({"city": {"default": "Paris"}, "stops": {"items": {"$ref": "#/$defs/stop"}}});
    let input = json!({"City": "Bonn", "stops": [{"days": 1}, {"dayz": 2}, {"dayz": 3}], "x": 1});
    let expected = [
        "The input has `City`, which its schema does not know. Did you mean `city`?",
        "The input has `stops[1].dayz`, which its schema does not know. Did you mean `days`?",
        "The input has `x`, which its schema does not know. It knows `city`, `stops`.",
    ];
    assert_eq!(warnings(json!({"properties": fields, "$defs": {"stop": stop}}), input), expected);
    let many = Value::from_iter((0..1000).map(|index| (format!("k{index}"), 1)));
    assert_eq!(warnings(json!({"properties": {}}), many).len(), 11);
}

#[test]
fn a_schema_that_allows_other_keys_warns_only_of_a_respelt_one() {
    for schema in [
        json!({"type": "object"}),
        json!({"properties": {"a": {"type": "object", "properties": {}}}}),
        json!({"properties": {"city": {}}, "additionalProperties": true}),
        json!({"anyOf": [{"properties": {"b": {}}}, {"properties": {"a": {}}}]}),
    ] {
        assert_eq!(warnings(schema, json!({"a": {"any": 1}})), [""; 0]);
    }
    let open = json!({"properties": {"user_id": {}}, "additionalProperties": true});
    assert!(warnings(open, json!({"userId": 1}))[0].ends_with("Did you mean `user_id`?"));
}

#[test]
fn a_refusal_and_a_test_case_name_the_slip_too() {
    let schema = json!({"properties": {"city": {}}, "required": ["city"]});
    let document = taking(schema, json!([{"name": "Rain", "input": {"City": "Bonn"}, "expect": {}}]));
    let refusal = Run::prepare(&document, RunOptions { input: json!({"City": "Bonn"}), ..options() }).err().unwrap();
    assert!(refusal.to_string().contains("missing. The input has `City`"), "{refusal}");
    let found = check(&document);
    assert!(found.iter().any(|it| it.code == "unknown_input" && !it.is_error() && it.message.contains("“Rain”")));
}
