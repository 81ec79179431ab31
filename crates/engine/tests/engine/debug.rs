//! Pins, partial runs and stale results.

use planwire_engine::{
    Diagnostic, Document, Edit, Path,
    check::check,
    debug::{self, Aim, Plan, Results, Stale},
    run::StepState,
};
use serde_json::{Value, json};

use crate::{running::tool, support::document};

/// `a` reads the input, `b` reads `a`, `c` reads `b`, and `other` stands apart.
fn chain() -> Document {
    let typed =
        json!({"output_schema": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}});
    document(json!({
        "planwire": 1,
        "input_schema": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]},
        "output_schema": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]},
        "tools": [tool("read", "GET", typed.clone()), tool("write", "POST", typed)],
        "steps": [
            {"id": "a", "name": "read", "args": {"n": "source: input_model.output.n"}},
            {"id": "b", "name": "write", "args": {"n": "source: a.output.n"}},
            {"id": "c", "name": "read", "args": {"n": "source: b.output.n"}},
            {"id": "other", "name": "read"},
            {"name": "output_model", "args": {"n": "source: c.output.n"}},
        ],
    }))
}

fn edited(document: &Document, step: &str, key: &str, value: Value) -> Document {
    let mut document = document.clone();
    document.apply(&Edit::SetValue { step: step.into(), at: Path::key(key), value: Some(value) }).unwrap();
    document
}

fn plan(document: &Document, aim: Aim, results: &Results) -> Plan {
    Plan::new(document, aim, json!({"n": 1}), results).unwrap()
}

/// Keeps the results of a run in which every call gives `{"n": n}`.
fn carry_out(plan: &Plan, results: &mut Results, n: u32) {
    results.keep(&plan.document, &plan.scope, &|id| {
        let given = plan.given.iter().find(|(given, _)| given == id).map(|(_, output)| output.clone());
        plan.document.step(id).map(|_| StepState::Done(given.unwrap_or(json!({"n": n}).into())))
    });
}

fn after_a_whole_run(document: &Document) -> Results {
    let mut results = Results::default();
    carry_out(&plan(document, Aim::Whole, &results), &mut results, 1);
    results
}

fn stale(results: &Results, document: &Document) -> Vec<String> {
    let mut ids: Vec<String> = results.stale(document).into_keys().collect();
    ids.sort();
    ids
}

fn calls(plan: &Plan) -> Vec<&str> {
    plan.calls().collect()
}

#[test]
fn a_part_holds_what_its_step_needs_and_still_checks() {
    let part = debug::up_to(&chain(), "b").unwrap();
    assert_eq!(part.steps().iter().map(|step| step.id()).collect::<Vec<_>>(), ["a", "b"]);
    assert!(!check(&part).iter().any(Diagnostic::is_error));
    assert!(part.field("input_schema").is_some());
    assert!(debug::up_to(&chain(), "other").unwrap().field("input_schema").is_none());
    assert!(debug::up_to(&chain(), "output_model").unwrap().field("output_schema").is_some());
    assert!(debug::up_to(&chain(), "z").unwrap_err().starts_with("There is no step `z`. The steps are `a`, `b`"));
}

#[test]
fn a_part_keeps_a_cycle_and_a_shared_id_for_the_checker_to_refuse() {
    for faulty in [edited(&chain(), "a", "after", json!(["b"])), edited(&chain(), "other", "id", json!("a"))] {
        assert!(check(&debug::up_to(&faulty, "b").unwrap()).iter().any(Diagnostic::is_error));
    }
}

#[test]
fn a_pin_is_data_and_is_held_to_the_output_type() {
    let pinned = edited(&chain(), "b", "pin", json!({"n": 5, "note": "source: nowhere.output"}));
    assert_eq!(check(&pinned), check(&chain()));
    let [(id, output)] = &debug::pins(&pinned)[..] else { panic!("one pin was expected") };
    assert_eq!((id.as_str(), &output.value["n"], output.status), ("b", &json!(5), Some(200)));
    assert_eq!(debug::pins(&edited(&edited(&chain(), "b", "pin", Value::Null), "output_model", "pin", json!(1))), []);

    assert_eq!(debug::misfit(&pinned, "b", &json!({"n": 5})), None);
    assert!(debug::misfit(&pinned, "b", &json!({"n": "five"})).unwrap().contains("`n`"));
    assert!(debug::pin_edit("b", Some(&Value::Null)).is_err());
    assert!(debug::pin_edit("b", Some(&"x".repeat(1 << 20).into())).unwrap_err().contains("1 MB"));
}

#[test]
fn an_edit_makes_its_step_and_all_after_it_stale_until_it_is_undone() {
    let results = after_a_whole_run(&chain());
    let changed = edited(&chain(), "b", "args", json!({"n": "source: a.output.n", "more": 1}));
    assert_eq!(stale(&results, &changed), ["b", "c", "output_model"]);
    assert_eq!(results.stale(&changed)["b"], Stale::Step);
    assert_eq!(results.stale(&changed)["c"], Stale::Source("b".into()));
    assert_eq!(stale(&results, &chain()), [""; 0]);

    assert_eq!(calls(&plan(&chain(), Aim::UpTo("c".into()), &results)), ["c"]);
    assert_eq!(calls(&plan(&changed, Aim::UpTo("c".into()), &results)), ["b", "c"]);
    let alone = plan(&changed, Aim::Only("c".into()), &results);
    assert_eq!((calls(&alone), Vec::from_iter(&alone.scope.stale)), (vec!["c"], vec![&"b".to_owned()]));
}

#[test]
fn a_changed_tool_is_seen_through_the_body_that_calls_it() {
    let with = |url: &str, x: u32| {
        let body = json!({"name": "body", "workflow": {"steps": [{"name": "read"}], "layout": {"read": [x, 0]}}});
        let read = json!({"name": "read", "http": {"method": "GET", "url": url}});
        document(json!({"planwire": 1, "tools": [read, body], "steps": [{"name": "body"}]}))
    };
    let results = after_a_whole_run(&with("/old", 0));
    assert_eq!(results.stale(&with("/new", 0))["body"], Stale::Tool);
    assert!(results.stale(&with("/old", 50)).is_empty());
}

#[test]
fn another_input_makes_stale_what_reads_it() {
    let mut results = after_a_whole_run(&chain());
    let next = Plan::new(&chain(), Aim::UpTo("b".into()), json!({"n": 2}), &results).unwrap();
    assert_eq!(calls(&next), ["a", "b"]);
    carry_out(&next, &mut results, 2);
    assert_eq!(stale(&results, &chain()), ["c", "output_model"]);
    assert!(results.is_from_part("b") && !results.is_from_part("c"));
}

#[test]
fn a_new_reply_makes_its_readers_stale_only_if_it_differs() {
    let mut results = after_a_whole_run(&chain());
    let again = plan(&chain(), Aim::Only("a".into()), &results);
    carry_out(&again, &mut results, 1);
    assert!(results.stale(&chain()).is_empty());
    carry_out(&again, &mut results, 2);
    assert_eq!(stale(&results, &chain()), ["b", "c", "output_model"]);
    carry_out(&plan(&chain(), Aim::Dry, &results), &mut results, 3);
    assert_eq!(results.state("a"), Some(&StepState::Done(json!({"n": 2}).into())));
}

#[test]
fn a_pin_shields_its_readers_and_spares_the_steps_before_it() {
    let results = after_a_whole_run(&chain());
    let same = edited(&chain(), "b", "pin", json!({"n": 1}));
    assert_eq!(stale(&results, &edited(&same, "a", "args", json!({}))), ["a", "b"]);
    assert_eq!(stale(&results, &edited(&chain(), "b", "pin", json!({"n": 9}))), ["c", "output_model"]);

    let none = Results::default();
    assert_eq!(calls(&plan(&same, Aim::UpTo("c".into()), &none)), ["c"]);
    assert_eq!(calls(&plan(&same, Aim::Only("b".into()), &none)), ["a", "b"]);
    assert_eq!(calls(&plan(&same, Aim::Whole, &none)), ["a", "c", "other", "output_model"]);
}
