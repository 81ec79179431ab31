//! Budgets, the time limit, rates, and paging by `Link`.

use planwire_engine::{
    Document,
    http::Secrets,
    run::{Decision, Limits, Outcome, RunEvent, RunOptions},
};
use serde_json::{Value, json};

use crate::{
    fake_host::Reply,
    run_nested::each,
    running::{API, options, run, run_with, tool, workflow},
    supervised::{THINKING_MS, echo, flow, supervised},
};

fn limited(document: Document, limits: Value) -> Document {
    let mut json = document.to_json();
    json["limits"] = limits;
    Document::from_json(json).unwrap()
}

fn five_writes() -> Document {
    let write = json!([{"name": "write", "on_error": "continue", "args": {"n": "source: input_model.output.n"}}]);
    each(json!([1, 2, 3, 4, 5]), write, json!({"on_error": "continue"}))
}

#[test]
fn a_budget_of_calls_cannot_be_tolerated_away_and_the_run_resumes_under_a_higher_one() {
    let mut journal = Vec::new();
    let short = supervised(&limited(five_writes(), json!({"calls": 3})), &mut journal, 999, echo, |_| unreachable!());
    short.assert_fails_with("budget of 3 calls");
    assert_eq!(short.host.requests().len(), 3);
    let rest = supervised(&limited(five_writes(), json!({"calls": 5})), &mut journal, 999, echo, |_| unreachable!());
    assert_eq!((rest.host.requests().len(), rest.result()["each"][4]["write"].clone()), (2, json!({"n": 5})));
    assert_eq!(run(&limited(five_writes(), json!({"calls": 5})), echo).result()["each"][0]["write"], json!({"n": 1}));
}

#[test]
fn reported_tokens_count_against_the_budget() {
    let chain = flow(
        json!([{"id": "a", "name": "read"}, {"id": "b", "name": "read", "after": ["a"]}, {"id": "c", "name": "read", "after": ["b"]}]),
    );
    let ran = run(&limited(chain, json!({"tokens": 100})), |_| Reply::json(json!({"usage": {"total_tokens": 60}})));
    assert!(
        matches!(&ran.outcome, Outcome::Failed { step, failure } if step == "c" && failure.message.contains("100 tokens"))
    );
}

#[test]
fn the_time_limit_aborts_calls_but_does_not_count_a_persons_time() {
    let document = flow(json!([{"name": "read", "approve": true}]));
    let slow = |ms| move |_: &_| Reply::json(json!(1)).after_ms(ms);
    let document = limited(document, json!({"timeout_ms": THINKING_MS / 2}));
    assert_eq!(supervised(&document, &mut Vec::new(), 9999, slow(10), |_| Decision::Approve).result()["read"], 1);
    let late = supervised(&document, &mut Vec::new(), 9999, slow(5000), |_| Decision::Approve);
    late.assert_fails_with("limits.timeout_ms");
    assert!(matches!(late.events.last(), Some(RunEvent::Finished { at_ms: 150, .. })));
}

#[test]
fn a_rate_spaces_the_calls_to_its_host_alone() {
    let steps = json!([{"id": "a", "name": "read"}, {"id": "b", "name": "read"}, {"id": "c", "name": "read"}]);
    let times = |host: &str| {
        let ran = run(&limited(flow(steps.clone()), json!({"calls_per_second": {host: 4}})), echo);
        ran.sent().into_iter().map(|(_, at_ms)| at_ms).collect::<Vec<_>>()
    };
    for host in ["api.test", "https://API.test/v1", "*"] {
        assert_eq!(times(host), [0, 250, 500], "{host}");
    }
    assert_eq!(times("other.test"), [0, 0, 0]);
}

#[test]
fn each_faulty_limit_is_named() {
    let written = json!({"calls": 0, "tokens": 5, "time": 1, "calls_per_second": {"a.test": "fast"}});
    let (limits, faults) = Limits::read(&limited(flow(json!([])), written));
    assert_eq!(limits, Limits { tokens: Some(5), ..Limits::default() });
    assert_eq!(faults.iter().map(|(key, _)| key.as_str()).collect::<Vec<_>>(), ["calls", "time", "calls_per_second"]);
}

fn paged(url: &str) -> Document {
    let list = tool("list", "GET", json!({"http": {"method": "GET", "url": format!("{API}{url}")}}));
    workflow(json!([list]), json!([{"name": "list", "repeat": {"max": 9, "link": true, "delay_ms": 30}}]))
}

#[test]
fn links_are_followed_until_one_repeats() {
    let ran = run(&paged("/list"), |request| {
        let (page, next) = match request.url.rsplit_once('=') {
            None => (1, "</list?page=9>; rel=last, </list?page=2>; title=\"on\"; rel=\"next\""),
            Some((_, "2")) => (2, "<https://api.test/list?page=3>; REL=\"prefetch next\""),
            Some(_) => (3, "<https://api.test/list?page=3>; rel=next"),
        };
        Reply::json(json!([page])).header("link", next)
    });
    assert_eq!(ran.result()["list"], json!([[1], [2], [3]]));
    assert_eq!(ran.sent(), [("list", 0), ("list", 30), ("list", 60)]);
}

#[test]
fn a_link_to_another_origin_fails_and_a_missing_header_warns() {
    let away = run(&paged("/list"), |_| Reply::json(json!([])).header("link", "<https://other.test/>; rel=next"));
    away.assert_fails_with("leaves https://api.test");
    assert_eq!(away.host.requests().len(), 1);
    let single = run(&paged("/list"), |_| Reply::json(json!([])));
    assert!(
        single.events.iter().any(|it| matches!(it, RunEvent::Warning { message, .. } if message.contains("`Link`")))
    );
}

#[test]
fn a_secret_in_the_query_goes_with_each_page_and_is_never_shown() {
    let mut secrets = Secrets::default();
    secrets.insert("KEY", API, "open-sesame").unwrap();
    let ran = run_with(&paged("/list?key={secret:KEY}"), RunOptions { secrets, ..options() }, |_| {
        Reply::json(json!([])).header("link", "</list?key=open-sesame&page=2>; rel=next")
    });
    assert_eq!(ran.host.requests()[1].url, "https://api.test/list?page=2&key=open-sesame");
    assert!(!json!(ran.events).to_string().contains("open-sesame"));
}

#[test]
fn a_write_that_succeeds_after_a_timeout_warns_that_it_may_have_landed_twice() {
    let (mut delays, step) = (vec![1, 500], json!({"name": "write", "timeout_ms": 50, "retry": {"attempts": 2}}));
    let ran = run(&flow(json!([step])), move |_| Reply::json(json!(1)).after_ms(delays.pop().unwrap()));
    assert!(ran.events.iter().any(|it| matches!(it, RunEvent::Warning { message, .. } if message.contains("too"))));
}

#[test]
fn a_cursor_that_the_first_reply_lacks_warns() {
    let repeat = json!({"max": 3, "cursor": {"arg": "after", "from": "source: read.output.nxt"}});
    let ran = run(&flow(json!([{"name": "read", "repeat": repeat}])), |_| Reply::json(json!({"next": "b"})));
    assert!(ran.events.iter().any(|it| matches!(it, RunEvent::Warning { message, .. } if message.contains("nxt"))));
}
