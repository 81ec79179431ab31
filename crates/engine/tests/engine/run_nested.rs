//! `workflow` tools, ending early, dry runs and given outputs.

use planwire_engine::{
    Document,
    host::Request,
    run::{Decision, Outcome, QuestionKind, Run, RunEvent, StepState, review},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    running::{Ran, options, run, tool, workflow},
    supervised::{bodies, flow, supervised},
};

/// Calls the body `inner` for each of `list`, with the item as `n`.
pub fn each(list: Value, inner: Value, more: Value) -> Document {
    let mut looping = json!({"id": "each", "name": "body", "for_each": "source: given.output.list", "args": {"n": "source: item.output"}});
    looping.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let tools = json!([tool("get", "GET", json!({})), tool("write", "POST", json!({})), {"name": "body", "workflow": {"steps": inner}}]);
    workflow(tools, json!([{"id": "given", "name": "set", "args": {"list": list}}, looping]))
}

fn echo(request: &Request) -> Reply {
    Reply::json(request.body.as_ref().map(|_| json_body(request)).unwrap_or_default()).after_ms(10)
}

const N: &str = "source: input_model.output.n";

fn two_writes() -> Value {
    json!([
        {"id": "first", "name": "write", "args": {"n": N}},
        {"id": "second", "name": "write", "args": {"again": "source: first.output.n"}},
        {"name": "output_model", "args": {"n": "source: second.output.again"}},
    ])
}

fn run_as(document: &Document, change: impl FnOnce(Run) -> Run) -> Ran {
    let (host, mut events) = (FakeHost::new(echo), Vec::new());
    let run = change(Run::prepare(document, options()).unwrap());
    let outcome = host.block_on(run.execute(&host, std::future::pending(), |event| events.push(event)));
    Ran { outcome, events, host }
}

#[test]
fn loops_nest_and_share_the_six_calls_of_a_host() {
    let inner = json!([
        {"id": "cells", "name": "write", "for_each": N, "args": {"cell": "source: item.output"}},
        {"name": "output_model", "args": {"row": "source: cells.output"}},
    ]);
    let ran = run(&each(json!([[1, 2, 3, 4, 5, 6], [], [7, 8, 9, 10, 11, 12]]), inner, json!({})), echo);
    let row = |cells: std::ops::Range<u8>| json!({"row": cells.map(|cell| json!({"cell": cell})).collect::<Value>()});
    assert_eq!(ran.result()["each"], json!([row(1..7), row(0..0), row(7..13)]));
    assert!(matches!(ran.events.last(), Some(RunEvent::Finished { at_ms: 20, .. })), "{:?}", ran.events.last());
    let inside = ran.events.iter().find(|event| matches!(event, RunEvent::Inside { item: Some(2), .. })).unwrap();
    assert_eq!(serde_json::from_value::<RunEvent>(json!(inside)).unwrap(), *inside);
}

#[test]
fn the_review_looks_inside_bodies() {
    let seen = review(&each(json!([1]), two_writes(), json!({})), None).unwrap();
    assert_eq!(seen.hosts, ["https://api.test"]);
    assert_eq!(seen.writes.iter().map(|write| write.step.as_str()).collect::<Vec<_>>(), ["each/first", "each/second"]);
}

#[test]
fn a_failure_in_one_body_starts_nothing_new_in_the_others() {
    let ran = run(&each(json!([1, 2]), two_writes(), json!({})), |request| match json_body(request)["n"] == 1 {
        true => Reply::json(json!("no")).status(400).after_ms(5),
        false => echo(request),
    });
    ran.assert_fails_with("Item 1 of 2: At `first`:");
    assert_eq!(bodies(&ran), json!([{"n": 1}, {"n": 2}]));
}

#[test]
fn trying_a_body_again_does_not_repeat_its_finished_writes() {
    let mut is_busy = true;
    let document = each(json!([1]), two_writes(), json!({"retry": {"attempts": 2}}));
    let ran = run(&document, move |request| match json_body(request)["again"] == 1 && std::mem::take(&mut is_busy) {
        true => Reply::json(json!("busy")).status(503),
        false => echo(request),
    });
    assert_eq!(ran.result()["each"], json!([{"n": 1}]));
    assert_eq!(bodies(&ran), json!([{"n": 1}, {"again": 1}, {"again": 1}]));
}

#[test]
fn a_stop_leaves_in_doubt_only_the_inner_write_that_was_in_flight() {
    let (document, mut journal) = (each(json!([1]), two_writes(), json!({})), Vec::new());
    let stopped = supervised(&document, &mut journal, 15, echo, |_| unreachable!());
    assert_eq!(stopped.outcome, Outcome::Cancelled);
    assert!(matches!(stopped.state("each"), StepState::Failed(failure) if failure.outcome_unknown));
    let resumed = supervised(&document, &mut journal, 9999, echo, |question| {
        assert_eq!((question.kind, question.call.step.as_str()), (QuestionKind::OutcomeUnknown, "each #1/second"));
        Decision::Approve
    });
    assert_eq!(bodies(&resumed), json!([{"again": 1}]));
    assert_eq!(resumed.result()["each"], json!([{"n": 1}]));
}

#[test]
fn a_stop_during_an_inner_approval_leaves_nothing_in_doubt() {
    let inner = json!([{"name": "write", "approve": true, "args": {"n": N}}]);
    let stopped = supervised(&each(json!([1]), inner, json!({})), &mut Vec::new(), 15, echo, |_| unreachable!());
    assert_eq!(stopped.state("each"), &StepState::Cancelled);
}

#[test]
fn a_bodys_timeout_aborts_it() {
    let inner = json!([{"name": "get"}]);
    let ran = run(&each(json!([1]), inner, json!({"timeout_ms": 50})), |_| Reply::json(json!(1)).after_ms(500));
    ran.assert_fails_with("At `get`: Timed out after 50 ms");
}

#[test]
fn end_gives_the_result_and_skips_what_has_not_begun() {
    let steps = |is_empty: bool| {
        flow(json!([
            {"name": "read", "args": {"empty": is_empty}},
            {"name": "end", "when": "source: read.output.empty", "args": {"said": "nothing to do"}},
            {"name": "write", "after": ["end"], "args": {"n": 1}},
            {"name": "output_model", "args": {"said": "source: write.output.n"}},
        ]))
    };
    let early = run(&steps(true), echo);
    assert_eq!(early.result(), &json!({"said": "nothing to do"}));
    assert_eq!(early.state("write"), &StepState::Skipped { reason: "The run ended early, at `end`.".into() });
    assert_eq!(run(&steps(false), echo).result(), &json!({"said": 1}));
}

#[test]
fn a_begun_step_that_fails_after_the_end_still_fails_the_run() {
    let document = flow(json!([{"name": "write", "args": {"n": 1}}, {"name": "end", "args": {"ok": true}}]));
    run(&document, |_| Reply::json(json!("no")).status(400).after_ms(5)).assert_fails_with("400");
}

#[test]
fn a_dry_run_lists_each_write_and_sends_none() {
    let inner = json!([{"name": "get"}, {"name": "write", "approve": true, "args": {"n": N}}]);
    let ran = run_as(&each(json!([1, 2]), inner, json!({})), Run::dry);
    let withheld = ran.events.iter().filter_map(|event| match event {
        RunEvent::Inside { event, .. } => match &**event {
            RunEvent::Withheld { request, .. } => request.clone()?.body,
            _ => None,
        },
        _ => None,
    });
    assert_eq!(withheld.collect::<Value>(), json!([{"n": 1}, {"n": 2}]));
    assert!(ran.host.requests().iter().all(|request| request.method == "GET"));
    assert!(matches!(ran.state("each"), StepState::Skipped { .. }));
}

#[test]
fn a_dry_run_withholds_a_post_that_claims_to_only_read() {
    let document = flow(json!([{"name": "read"}, {"name": "output_model", "args": {"all": "source: read.output"}}]));
    let ran = run_as(&document, Run::dry);
    assert_eq!((ran.host.requests().len(), ran.result()), (0, &json!({})));
}

#[test]
fn a_dry_run_lists_writes_that_are_due_while_their_host_is_busy() {
    let step = |n| json!({"id": format!("s{n}"), "name": if n < 6 { "get" } else { "write" }});
    let tools = json!([tool("get", "GET", json!({})), tool("write", "POST", json!({}))]);
    let ran = run_as(&workflow(tools, (0..20).map(step).collect()), Run::dry);
    assert_eq!(ran.events.iter().filter(|event| matches!(event, RunEvent::Withheld { .. })).count(), 14);
    assert_eq!(ran.result().as_object().unwrap().len(), 6);
}

#[test]
fn a_given_step_is_not_called() {
    let document = flow(json!([{"name": "read"}, {"name": "write", "args": {"n": "source: read.output.n"}}]));
    let ran = run_as(&document, |run| run.given([("read".to_owned(), json!({"n": 7}).into())]));
    assert_eq!(bodies(&ran), json!([{"n": 7}]));
}

#[test]
fn a_dry_run_lists_no_request_made_of_a_fallback() {
    let second = json!({"id": "second", "name": "write", "args": {"a": "{source: write.output.ok ?? 0}"}});
    let ran = run_as(&flow(json!([{"name": "write"}, second])), Run::dry);
    assert_eq!(ran.events.iter().filter(|event| matches!(event, RunEvent::Withheld { .. })).count(), 1);
}
