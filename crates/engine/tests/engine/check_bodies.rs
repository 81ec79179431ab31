//! The checker on `workflow` tools, `end`, `ask`, `limits` and paging by `Link`.

use planwire_engine::{
    Diagnostic, Document, Edit, Path,
    check::{Checker, check},
};
use serde_json::{Value, json};

use crate::support::document;

fn text_field() -> Value {
    json!({"properties": {"text": {"type": "string"}}, "required": ["text"]})
}

/// A workflow with a read `find` and a write `say`, and with `more` laid over it.
fn workflow(tools: Vec<Value>, steps: Value, more: Value) -> Document {
    let found =
        json!({"properties": {"text": {"type": "string"}, "ok": {"type": "boolean"}}, "required": ["text", "ok"]});
    let find = json!({"name": "find", "output_schema": found, "http": {"method": "GET", "url": "find"}});
    let say = json!({"name": "say", "input_schema": text_field()});
    let mut json = json!({"planwire": 1, "tools": ([vec![find, say], tools].concat()), "steps": steps});
    json.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    document(json)
}

fn plain(steps: Value) -> Document {
    workflow(Vec::new(), steps, json!({}))
}

fn with_result(steps: Value) -> Document {
    workflow(Vec::new(), steps, json!({"output_schema": text_field()}))
}

fn body(name: &str, steps: Value) -> Value {
    json!({"name": name, "workflow": {"steps": steps}})
}

fn found(document: &Document) -> Vec<Diagnostic> {
    check(document).into_iter().filter(|found| found.code != "unused_result").collect()
}

#[track_caller]
fn sole(document: &Document, code: &str, words: &str) -> Diagnostic {
    let mut all = found(document);
    assert!(matches!(&all[..], [only] if only.code == code && only.message.contains(words)), "{all:#?}");
    all.remove(0)
}

#[track_caller]
fn assert_every_fix_mends(document: &Document, fault: &Diagnostic) {
    assert!(!fault.fixes.is_empty());
    for fix in &fault.fixes {
        let mut mended = document.clone();
        mended.apply(&fix.edit).unwrap();
        assert_eq!(found(&mended), [], "{}", fix.label);
    }
}

/// `t0` calls `t1`, and so on down to the last, each `width` times.
fn nest(depth: usize, width: usize, last: Value) -> Document {
    let calls = |level| (0..width).map(|call| json!({"id": format!("s{call}"), "name": format!("t{level}")})).collect();
    let tools = (0..depth)
        .map(|level| body(&format!("t{level}"), if level + 1 < depth { calls(level + 1) } else { last.clone() }));
    workflow(tools.collect(), calls(0), json!({}))
}

#[test]
fn a_fault_in_a_body_is_told_once_on_the_first_caller_and_its_fix_reaches_inside() {
    // Walking each call would take 9 to the power of 16 steps.
    let nested = nest(16, 9, json!([{"id": "inner", "name": "fnid"}]));
    let mut fault = sole(&nested, "unknown_tool", "Inside `t15`, at `inner`: There is no tool `fnid`");
    assert_eq!((fault.step.as_deref(), fault.inner_step()), (Some("s0"), Some(("t15", "inner"))));
    fault.fixes.truncate(1);
    assert_every_fix_mends(&nested, &fault);
}

#[test]
fn bodies_may_not_be_malformed_call_themselves_or_nest_too_deeply() {
    sole(&nest(17, 1, json!([{"name": "find"}])), "nested_too_deeply", "17 deep");
    sole(&nest(3_000, 1, json!([{"name": "find"}])), "nested_too_deeply", "3000 deep");
    sole(&nest(1, 1, json!([{"name": "t0"}])), "recursive_workflow", "`t0` calls itself,");
    sole(&nest(3, 2, json!([{"name": "t0"}])), "recursive_workflow", "`t0` calls itself through `t2`");
    assert!(sole(&nest(2, 1, json!("none")), "invalid_tool", "`steps` should be a list").is_error());
    assert!(!sole(&nest(1, 1, json!([])), "empty_workflow", "`t0`").is_error());
}

#[test]
fn a_body_has_its_own_schemas_and_is_checked_again_when_edited() {
    let mut inner = body("inner", json!([{"name": "output_model", "args": {"n": 1}}]));
    inner["output_schema"] = json!({"properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let steps = json!([{"name": "inner"}, {"name": "output_model", "args": {"text": "is source: inner.output.n"}}]);
    let (mut edited, mut checker) =
        (workflow(vec![inner], steps, json!({"output_schema": text_field()})), Checker::default());
    assert_eq!(checker.check(&edited), []);
    let edit = Edit::SetValue { step: "output_model".into(), at: Path::arg("n"), value: Some("x".into()) };
    edited.apply(&Edit::Inside { tool: "inner".into(), edit: Box::new(edit) }).unwrap();
    assert_eq!(checker.check(&edited), [sole(&edited, "invalid_value", "Inside `inner`")]);
}

#[test]
fn the_arguments_of_end_fit_the_output_schema_and_sure_ends_need_no_mapping() {
    let end =
        |id: &str, key: &str| json!({"id": id, "name": "end", key: "source: find.output.ok", "args": {"text": id}});
    sole(&with_result(json!([{"name": "end"}])), "missing_argument", "`text` of `end`");
    sole(&with_result(json!([{"name": "find"}, end("yes", "when")])), "missing_output", "`text`");
    assert_eq!(check(&with_result(json!([{"name": "find"}, end("yes", "when"), end("no", "unless")]))), []);
}

#[test]
fn an_end_covers_the_branch_on_which_the_result_would_be_skipped() {
    let ending = |key: &str| {
        with_result(json!([
            {"name": "find"},
            {"name": "end", key: "source: find.output.ok", "args": {"text": "early"}},
            {"id": "more", "name": "find", "unless": "source: find.output.ok"},
            {"name": "output_model", "args": {"text": "source: more.output.text"}},
        ]))
    };
    assert_eq!(found(&ending("when")), []);
    sole(&ending("unless"), "output_may_be_skipped", "more.output.text");
}

#[test]
fn a_write_needs_an_order_with_each_end_that_can_run_beside_it() {
    let (ok, args) = ("source: find.output.ok", json!({"text": "hello"}));
    let beside = |step: Value| {
        let steps = json!([{"name": "find"}, {"name": "end", "when": ok}, step]);
        workflow(vec![body("sender", json!([{"name": "say", "args": args}]))], steps, json!({}))
    };
    for racing in [beside(json!({"name": "say", "args": args})), beside(json!({"name": "sender"}))] {
        assert_every_fix_mends(&racing, &sole(&racing, "write_races_end", "neither before nor after `end`"));
    }
    assert_eq!(found(&beside(json!({"name": "say", "args": args, "unless": ok}))), []);
    let cut = plain(json!([{"name": "end"}, {"name": "say", "args": args, "after": ["end"]}]));
    assert_every_fix_mends(&cut, &sole(&cut, "end_cuts_off", "`say` can never start"));
}

#[test]
fn an_answer_has_the_type_of_its_schema() {
    let asking = |mut args: Value| {
        args["question"] = "Go on?".into();
        plain(
            json!([{"name": "find"}, {"name": "ask", "args": args}, {"id": "b", "name": "find", "when": "source: ask.output"}]),
        )
    };
    sole(&asking(json!({})), "type_mismatch", "is text");
    assert_eq!(found(&asking(json!({"schema": {"type": "boolean"}, "default": "source: find.output.ok"}))), []);
    sole(
        &asking(json!({"schema": {"type": "string", "enum": ["source: find.output.text"]}})),
        "type_mismatch",
        "is text",
    );
    sole(&asking(json!({"schema": {"type": "boolean"}, "default": 3})), "invalid_value", "`default` of `ask`");
    sole(&asking(json!({"schema": {"type": "truth"}})), "invalid_schema", "`schema` of `ask`");
}

#[test]
fn limits_and_link_paging_are_checked() {
    for limits in [json!({"calls": 0, "tokens": 5}), json!({"calls_per_second": {"*": "fast"}}), json!(3)] {
        let limited = workflow(Vec::new(), json!([]), json!({"limits": limits}));
        assert_every_fix_mends(&limited, &sole(&limited, "invalid_limit", "`limits"));
    }
    let paging = |tool: &str| plain(json!([{"name": tool, "repeat": {"max": 3, "link": true, "delay_ms": 5}}]));
    assert_eq!(found(&paging("find")), []);
    assert_every_fix_mends(&paging("set"), &sole(&paging("set"), "link_without_http", "`set`"));
}

#[test]
fn a_botched_reference_in_a_condition_is_one_fault_with_a_fix() {
    let compared = json!({"left": "${find.text}", "op": "==", "right": "a"});
    for (key, value, is_error) in [("when", json!("{{find.ok}}"), true), ("unless", compared, false)] {
        let botched = plain(json!([{"name": "find"}, {"id": "b", "name": "find", key: value}]));
        let fault = sole(&botched, "botched_reference", "is read as plain text");
        assert_eq!(fault.is_error(), is_error);
        assert_every_fix_mends(&botched, &fault);
    }
}
