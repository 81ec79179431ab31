//! Test cases: reading, comparing, attributing and running them.

use planwire_engine::{
    Document,
    cases::{self, Case, Setting},
    check::check,
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply},
    running::{tool, workflow},
    support::document,
};

/// The verdict as JSON, and how many requests were sent.
fn judge(document: &Document, case: Value, has_consent: bool) -> (Value, usize) {
    let host =
        FakeHost::new(|request| Reply::json(json!({})).status(if request.url.ends_with("bad") { 500 } else { 200 }));
    let (case, setting) = (Case { json: &case, index: 0 }, Setting { has_consent, ..Setting::default() });
    let verdict = host.block_on(cases::run(document, case, &setting, &host, std::future::pending()));
    (json!(verdict), host.requests().len())
}

fn verdict(steps: &Value, case: Value) -> Value {
    judge(&workflow(json!([]), steps.clone()), case, false).0
}

#[test]
fn differences_name_the_field_and_the_step() {
    let steps = json!([
        {"id": "a", "name": "set", "args": {"n": 1, "list": [1, 2], "deep": {"x": "1"}}},
        {"id": "off", "name": "set", "args": {"n": 9}, "when": {"left": "source: a.output.n", "op": "==", "right": 0}},
        {"id": "b", "name": "set", "args": {"n": 2}},
        {"name": "output_model", "args": {
            "same": "source: a.output.n", "list": "source: a.output.list", "deep": "source: a.output.deep",
            "joined": "{source: off.output.n ?? source: b.output.n}", "fixed": true,
            "text": "source: a.output.n and source: b.output.n", "more": {"in": "source: b.output.n"}}},
    ]);
    let expect =
        json!({"same": 1.0, "list": [1], "deep": {"x": 1, "y": null}, "joined": 9, "fixed": false, "text": "?"});
    let expected = json!([
        {"path": "list[1]", "kind": "extra", "actual": 2, "steps": ["a"]},
        {"path": "deep.x", "kind": "changed", "expected": 1, "actual": "1", "steps": ["a"]},
        {"path": "deep.y", "kind": "missing", "expected": null, "steps": ["a"]},
        {"path": "joined", "kind": "changed", "expected": 9, "actual": 2, "steps": ["b"]},
        {"path": "fixed", "kind": "changed", "expected": false, "actual": true, "steps": ["output_model"]},
        {"path": "text", "kind": "changed", "expected": "?", "actual": "1 and 2", "steps": ["a", "b"]},
        {"path": "more", "kind": "extra", "actual": {"in": 2}, "steps": ["b"]},
    ]);
    assert_eq!(verdict(&steps, json!({"expect": expect}))["differences"], expected);
    assert_eq!(verdict(&steps, json!({"expect": {"same": 1.0, "deep": {}}, "partial": true}))["verdict"], "passed");
    assert_eq!(verdict(&steps, json!({"expect": {"list": [1]}, "partial": true}))["verdict"], "differs");
}

#[test]
fn a_result_from_end_or_from_every_step_is_attributed_too() {
    let set = json!({"id": "a", "name": "set", "args": {"n": 9_007_199_254_740_993_u64}});
    let ending = json!([set, {"name": "end", "args": {"n": "source: a.output.n"}}]);
    let near = json!({"n": 9_007_199_254_740_992_u64});
    assert_eq!(verdict(&ending, json!({"expect": near}))["differences"][0]["steps"], json!(["a"]));
    assert_eq!(verdict(&json!([set]), json!({"expect": {"a": near}}))["differences"][0]["steps"], json!(["a"]));
}

#[test]
fn differences_beyond_a_hundred_are_counted() {
    let steps = json!([{"name": "output_model", "args": {"list": vec![0; 130]}}]);
    let found = verdict(&steps, json!({"expect": {"list": []}}));
    assert_eq!((found["differences"].as_array().unwrap().len(), &found["omitted"]), (100, &json!(30)));
}

#[test]
fn a_malformed_case_is_a_warning_and_never_passes() {
    let steps = json!([{"name": "output_model", "args": {"n": 1}}]);
    for (case, words) in [
        (json!({}), "expects nothing"),
        (json!({"expect": null}), "expects nothing"),
        (json!({"expect": {}, "partial": true}), "expects nothing"),
        (json!({"expected": {"n": 1}}), "the key `expected`"),
        (json!({"expect": {"n": 1}, "partial": "yes"}), "`partial`"),
        (json!({"expect": {"n": 1}, "answers": []}), "`answers`"),
        (json!("n"), "must be an object"),
    ] {
        let found = check(&document(json!({"planwire": 1, "steps": steps, "tests": [case]})));
        assert!(matches!(&found[..], [one] if !one.is_error() && one.message.contains(words)), "{case}: {found:?}");
        assert_eq!(verdict(&steps, case)["verdict"], "not_run");
    }
}

#[test]
fn a_write_needs_consent_and_a_failed_run_does_not_pass() {
    let tools = json!([tool("send", "POST", json!({"read_only": true})), tool("bad", "GET", json!({}))]);
    let calling = |name: &str| workflow(tools.clone(), json!([{"name": name}]));
    let case = json!({"expect": {"send": {}}});
    let (refused, sent) = judge(&calling("send"), case.clone(), false);
    assert_eq!((&refused["verdict"], sent), (&json!("not_run"), 0));
    assert_eq!(judge(&calling("send"), case.clone(), true), (json!({"verdict": "passed"}), 1));
    let (failed, _) = judge(&calling("bad"), case, false);
    assert_eq!((&failed["verdict"], &failed["step"]), (&json!("failed"), &json!("bad")));
}

#[test]
fn questions_take_the_cases_answers_or_their_defaults() {
    let ask = |id: &str, default: Value| {
        let mut args = json!({"question": "How many?", "schema": {"type": "integer"}});
        args.as_object_mut().unwrap().extend(default.as_object().unwrap().clone());
        json!({"id": id, "name": "ask", "args": args})
    };
    let steps = json!([ask("a", json!({})), ask("b", json!({"default": 2}))]);
    let with = |answers: Value| verdict(&steps, json!({"expect": {"a": 1, "b": 2}, "answers": answers}));
    assert_eq!(with(json!({"a": 1}))["verdict"], "passed");
    assert!(with(json!({}))["message"].as_str().unwrap().contains("Give `a` an answer"));
    assert!(with(json!({"a": "one"}))["message"].as_str().unwrap().contains("does not fit"));
}

#[test]
fn cases_are_added_replaced_and_removed_by_edits() {
    let mut edited = Document::default();
    for (index, case, expected) in [
        (0, Some(json!(1)), Some(json!([1]))),
        (7, Some(json!(2)), Some(json!([1, 2]))),
        (0, Some(json!(3)), Some(json!([3, 2]))),
        (0, None, Some(json!([2]))),
        (0, None, None),
    ] {
        edited.apply(&cases::put(&edited, index, case)).unwrap();
        assert_eq!(edited.field("tests"), expected.as_ref());
        assert!(cases::same_workflow(&edited, &Document::default()));
    }
}
