//! Large values are lent to bodies and let go after their last reader, and neither changes a result.

use std::sync::{Arc, Weak};

use planwire_engine::{
    Document,
    run::{Entry, Run, RunEvent, StepState},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply},
    running::{options, run, tool, workflow},
    supervised::supervised,
};

const ROWS: usize = 200;

fn rows() -> Value {
    (0..ROWS).map(|id| json!({"id": id, "name": format!("Row {id}")})).collect()
}

fn serve_rows(_: &planwire_engine::host::Request) -> Reply {
    Reply::json(rows())
}

fn chain(length: usize, last: Option<Value>) -> Document {
    let link = |at: usize| {
        let args = json!({"list": format!("source: s{}.output", at - 1), "field": "id", "descending": at % 2 == 1});
        json!({"id": format!("s{at}"), "name": "sort", "args": args})
    };
    let steps = [json!({"id": "s0", "name": "rows"})].into_iter().chain((1..=length).map(link)).chain(last);
    workflow(json!([tool("rows", "GET", json!({}))]), steps.collect())
}

/// The most outputs that the run held at once.
fn most_held(document: &Document) -> usize {
    let (host, mut outputs, mut most) = (FakeHost::new(serve_rows), Vec::<Weak<Value>>::new(), 0);
    let report = |event| {
        if let RunEvent::Ended { state: StepState::Done(output), .. } = event {
            outputs.push(Arc::downgrade(&output.value));
            most = most.max(outputs.iter().filter(|output| output.strong_count() > 0).count());
        }
    };
    host.block_on(Run::prepare(document, options()).unwrap().execute(&host, std::future::pending(), report));
    most
}

fn result_of(length: usize) -> Value {
    let args = json!({"first": format!("source: s{length}.output[0].id"), "status": "source: s0.status"});
    json!({"name": "output_model", "args": args})
}

#[test]
fn a_chain_holds_no_more_for_being_longer() {
    let held = |length| most_held(&chain(length, Some(result_of(length))));
    assert_eq!(held(5), held(51));
    assert_eq!(run(&chain(51, Some(result_of(51))), serve_rows).result(), &json!({"first": ROWS - 1, "status": 200}));
    // With no result of its own, it gives every step's.
    assert_eq!(run(&chain(2, None), serve_rows).result()["s1"][0]["id"], ROWS - 1);
}

#[test]
fn the_journal_holds_a_list_once_and_resumes() {
    let (document, mut journal) = (chain(9, Some(result_of(9))), Vec::new());
    let first = supervised(&document, &mut journal, u64::MAX, serve_rows, |_| unreachable!());
    assert_eq!(journal.iter().filter(|entry| matches!(entry, Entry::Done { .. })).count(), 1);
    let resumed = supervised(&document, &mut journal, u64::MAX, |_| unreachable!(), |_| unreachable!());
    assert_eq!(resumed.result(), first.result());
}

/// Each row calls `outer`, which hands the list on to `inner`, whose `all` has this schema.
fn lending(all: Value, result: Value) -> Document {
    let schema =
        json!({"type": "object", "required": ["all", "id"], "properties": {"all": all, "id": {"type": "string"}}});
    let inner = json!([
        {"name": "count", "args": {"list": "source: input_model.output.all"}},
        {"name": "output_model", "args": result},
    ]);
    let outer = json!([
        {"name": "inner", "args": {"all": "source: input_model.output.within.all", "id": "source: input_model.output.id"}},
        {"name": "output_model", "args": {"inner": "source: inner.output"}},
    ]);
    let tools = json!([
        tool("rows", "GET", json!({})),
        {"name": "inner", "input_schema": schema, "workflow": {"steps": inner}},
        {"name": "outer", "workflow": {"steps": outer}},
    ]);
    let args = json!({"within": {"all": "source: rows.output"}, "id": "source: item.output.id"});
    workflow(tools, json!([{"name": "rows"}, {"name": "outer", "for_each": "source: rows.output", "args": args}]))
}

fn list_of_ids(kind: &str) -> Value {
    json!({"type": "array", "items": {"type": "object", "properties": {"id": {"type": kind}}, "additionalProperties": true}})
}

#[test]
fn a_lent_list_reads_as_a_copy_would() {
    let result = json!({"count": "source: count.output", "last": "source: input_model.output.all[199].id", "whole": "source: input_model.output"});
    let ran = run(&lending(list_of_ids("integer"), result.clone()), serve_rows);
    for at in [0, 1, 7, ROWS - 1] {
        let expected = json!({"count": ROWS, "last": 199, "whole": {"all": rows(), "id": at.to_string()}});
        assert_eq!(ran.result()["outer"][at]["inner"], expected);
    }
    // Its numbers have to become text, for every item.
    assert_eq!(
        run(&lending(list_of_ids("string"), result.clone()), serve_rows).result()["outer"][150]["inner"]["last"],
        "199"
    );
    run(&lending(list_of_ids("boolean"), result), serve_rows).assert_fails_with("`all[0].id`");
}

#[test]
fn a_list_whose_fit_depends_on_the_item_is_validated_with_each() {
    let mut document = lending(list_of_ids("integer"), json!({"n": "source: count.output"})).to_json();
    let schema = &mut document["tools"][1]["input_schema"];
    schema["if"] = json!({"properties": {"id": {"const": "150"}}});
    schema["then"] = json!({"properties": {"all": {"maxItems": 1}}});
    run(&Document::from_json(document).unwrap(), serve_rows).assert_fails_with("Item 151 of 200");
}
