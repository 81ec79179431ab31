//! The record of a run: what lies within its steps, what a dry run lists, and what the history keeps.

use planwire_engine::{
    Document,
    debug::{Aim, DependentWrite, Plan, Results, StepRecord, Trace},
    host::Request,
    run::{CallId, Outcome, StepState},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply},
    running::{options, tool, workflow},
};

fn traced(document: &Document, aim: Aim, script: impl FnMut(&Request) -> Reply + 'static) -> Trace {
    let plan = Plan::new(document, aim, json!({}), &Results::default()).unwrap();
    let (host, mut trace) = (FakeHost::new(script), Trace::new(&plan.document, plan.scope.clone(), 0));
    let report = |event| _ = trace.take_in(&plan.document, event);
    host.block_on(plan.prepare(options()).unwrap().execute(&host, std::future::pending(), report));
    trace
}

fn echo(_: &Request) -> Reply {
    Reply::json(json!({"n": 1}))
}

/// A loop over `count` numbers, whose body reads, writes, and then writes what the first write gave.
fn looping(count: usize, more: &[Value]) -> Document {
    let body = json!({"name": "body", "workflow": {"steps": [
        {"id": "look", "name": "read", "retry": {"attempts": 2}},
        {"id": "send", "name": "write", "args": {"n": "source: input_model.output.n"}, "after": ["look"]},
        {"id": "confirm", "name": "write", "args": {"n": "source: send.output.n"}},
    ]}});
    let each = json!({"id": "each", "name": "body", "for_each": "source: list.output.all", "concurrency": 1,
        "on_error": "continue", "args": {"n": "source: item.output"}});
    let list = json!({"id": "list", "name": "set", "args": {"all": Vec::from_iter(1..=count)}});
    let tools = json!([tool("read", "GET", json!({})), tool("write", "POST", json!({})), body]);
    workflow(tools, [&[list, each], more].concat().into())
}

fn paths(trace: &Trace, test: fn(&StepRecord) -> bool) -> Vec<String> {
    trace.list(usize::MAX, test).0.into_iter().map(|placed| placed.path).collect()
}

#[test]
fn a_body_lies_under_its_item_with_every_attempt_and_failure() {
    let mut count = 0;
    let mut trace = traced(&looping(2, &[]), Aim::Whole, move |request| {
        count += 1;
        match count {
            1 => echo(request).status(503),
            6 => echo(request).status(400),
            _ => echo(request),
        }
    });
    let look = trace.step("each #1/look").unwrap();
    let statuses: Vec<u16> = look.attempts.iter().map(|attempt| attempt.response.as_ref().unwrap().status).collect();
    assert_eq!(statuses, [503, 200]);
    assert!(look.attempts[0].retry.is_some() && look.attempts[1].sent_ms > look.attempts[0].sent_ms);
    assert_eq!(trace.step("each #1").unwrap().took_ms(), look.took_ms());
    assert_eq!(paths(&trace, StepRecord::has_failed), ["each #2", "each #2/send"]);
    assert_eq!((trace.failures(), trace.steps_ended), (1, 2));
    assert_eq!(trace.list(3, |_| true).1, 9);

    assert_eq!(trace.set_asking(&CallId { step: "each #2/send".into(), item: None }, true), Some(1));
    assert_eq!(paths(&trace, |call| call.questions > 0), ["each", "each #2", "each #2/send"]);
}

#[test]
fn a_dry_run_lists_each_write_and_names_those_that_depend_on_one() {
    let more = [
        json!({"id": "glue", "name": "set", "args": {"all": "{source: each.output ?? 0}"}}),
        json!({"id": "report", "name": "write", "args": {"all": "source: glue.output.all"}}),
        json!({"id": "apart", "name": "write", "after": ["report"]}),
    ];
    let trace = traced(&looping(2, &more), Aim::Dry, |request| {
        assert_eq!(request.method, "GET");
        echo(request)
    });
    assert_eq!(paths(&trace, StepRecord::is_withheld), ["each #1/send", "each #2/send", "apart"]);
    let request = trace.step("each #2/send").unwrap().withheld.clone().unwrap().request.unwrap();
    assert_eq!(request.body, Some(json!({"n": 2})));
    let dependent = |step: &str, on: &str| DependentWrite { step: step.into(), on: on.into() };
    assert_eq!(trace.dependent_writes, [dependent("each/confirm", "each/send"), dependent("report", "each")]);
}

#[test]
fn a_part_behind_a_pin_calls_nothing_else_and_has_no_result() {
    let steps = json!([
        {"id": "a", "name": "write"},
        {"id": "b", "name": "write", "args": {"n": "source: a.output.n"}, "pin": {"n": 7}},
        {"id": "c", "name": "set", "args": {"n": "source: b.output.n"}},
    ]);
    let document = workflow(json!([tool("write", "POST", json!({}))]), steps);
    let trace = traced(&document, Aim::UpTo("c".into()), |_| panic!("nothing should be sent"));
    assert_eq!(paths(&trace, |_| true), ["b", "c"]);
    assert_eq!(trace.step("c").unwrap().state, StepState::Done(json!({"n": 7}).into()));
    assert_eq!(trace.real_result(), None);
    assert_eq!(trace.end.unwrap().0, Outcome::Succeeded { result: Value::Null.into() });
}

#[test]
fn a_pinned_write_is_not_sent_when_the_step_before_it_runs() {
    let steps = json!([
        {"id": "a", "name": "read"},
        {"id": "b", "name": "write", "args": {"n": "source: a.output.n"}, "pin": {"n": 7}},
    ]);
    let document = workflow(json!([tool("read", "GET", json!({})), tool("write", "POST", json!({}))]), steps);
    let trace = traced(&document, Aim::Whole, echo);
    assert_eq!(paths(&trace, |call| !call.attempts.is_empty()), ["a"]);
    assert_eq!(trace.step("b").unwrap().state, StepState::Done(planwire_engine::debug::pins(&document).remove(0).1));
}

#[test]
fn an_early_end_is_named() {
    let steps = json!([{"id": "stop", "name": "end", "args": {"n": 1}}, {"name": "set", "after": ["stop"]}]);
    assert_eq!(traced(&workflow(json!([]), steps), Aim::Whole, echo).ended_by.as_deref(), Some("stop"));
}

#[test]
fn a_small_run_is_kept_whole_and_a_huge_one_is_cut_with_its_failure_kept() {
    let small = traced(&looping(2, &[]), Aim::Whole, echo);
    let kept = small.abridged();
    assert!(kept.real_result().is_some());
    assert_eq!((kept.values_cut, kept.calls_omitted, &kept.end), (0, 0, &small.end));
    assert_eq!(kept.step("each #2/send").unwrap().attempts, small.step("each #2/send").unwrap().attempts);

    let (mut count, deep) = (0, (0..110).fold(json!(1), |inner, _| json!([inner])));
    let huge = traced(&looping(400, &[]), Aim::Whole, move |request| {
        count += 1;
        match count {
            1 => Reply::json(json!({"text": "é".repeat(100_000)})),
            4 => Reply::json(deep.clone()),
            1200 => Reply::json(json!({"error": "The last one"})).status(400),
            _ if request.method == "GET" => Reply::json(json!({"text": "x".repeat(10_000)})),
            _ => echo(request),
        }
    });
    let text = serde_json::to_string(&huge.abridged()).unwrap();
    assert!(text.len() < 2 << 20, "{} bytes", text.len());
    let kept: Trace = serde_json::from_str(&text).unwrap();
    let body = |path: &str| kept.step(path).unwrap().attempts[0].response.clone().unwrap().body;
    assert!(body("each #1/look").as_str().unwrap().starts_with("[Cut to fit the history] {\"text\":\"éé"));
    assert!(body("each #2/look").is_string());
    assert_eq!(*body("each #400/confirm"), json!({"error": "The last one"}));
    assert!(kept.values_cut > 0 && kept.calls_omitted > 0 && kept.step("each #399").is_none());
}
