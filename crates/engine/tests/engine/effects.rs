//! The built-in steps that reach outside the run, and what is known of built-ins before it.

use std::{cell::RefCell, future::pending};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_engine::{
    Document,
    check::check,
    run::{Decision, Entry, Outcome, Question, Run, Supervisor, review},
};
use serde_json::{Map, Value, json};

use crate::{
    fake_host::{FakeHost, Reply},
    running::{options, run, workflow},
    supervised::{echo, flow, supervised},
};

fn one(name: &str, args: Value) -> Document {
    workflow(json!([]), json!([{"id": "it", "name": name, "args": args}]))
}

/// The argument is wired, so only the run can judge it.
fn wired(name: &str, mut args: Value, argument: &str, value: &str) -> Document {
    args[argument] = "source: given.output.value".into();
    workflow(json!([]), json!([{"id": "given", "name": "set", "args": {"value": value}}, {"name": name, "args": args}]))
}

fn errors(document: &Document) -> Vec<String> {
    check(document).into_iter().filter(|found| found.is_error()).map(|found| found.message).collect()
}

#[derive(Default)]
struct Desk {
    files: RefCell<Vec<(String, String)>>,
    state: RefCell<Map<String, Value>>,
}

impl Supervisor for Desk {
    fn decide(&self, _: Question) -> LocalBoxFuture<'_, Decision> {
        async { Decision::Reject }.boxed_local()
    }

    fn save<'a>(&'a self, _: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        async { Ok(()) }.boxed_local()
    }

    fn save_file(&self, name: String, text: String) -> LocalBoxFuture<'_, Result<String, String>> {
        self.files.borrow_mut().push((name.clone(), text));
        async move { Ok(format!("out/{name}")) }.boxed_local()
    }

    fn stored(&self, key: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        async move { Ok(self.state.borrow().get(&key).cloned()) }.boxed_local()
    }

    fn store(&self, key: String, value: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        self.state.borrow_mut().insert(key, value);
        async { Ok(()) }.boxed_local()
    }
}

impl Desk {
    fn carry_out(&self, run: Run) -> Value {
        let host = FakeHost::new(echo);
        match host.block_on(run.execute_with(&host, self, pending(), drop)) {
            Outcome::Succeeded { result } => Value::clone(&result),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn get_url_decodes_by_charset_and_strips_only_html() {
    let page =
        |_: &_| Reply::chunks([b"<p>Caf\xe9</p>".as_slice()]).header("content-type", "text/html; charset=ISO-8859-1");
    let (text, html) = (json!({"url": "https://a.test/"}), json!({"url": "./a", "format": "html"}));
    assert_eq!(run(&one("get_url", text.clone()), page).result()["it"], "Café");
    let ran = run(&one("get_url", html), page);
    assert_eq!(ran.result()["it"], "<p>Café</p>");
    assert_eq!(ran.host.requests()[0].url, "https://app.test/planwire/a");

    let document = one("get_url", text);
    assert_eq!(run(&document, |_| Reply::text("application/json", "[ \"<b>\" ]")).result()["it"], "[ \"<b>\" ]");
    run(&document, |_| Reply::text("text/html", "<p>Gone").status(404)).assert_fails_with("answered 404");
    run(&document, |_| Reply::text("text/html", "").status(304)).assert_fails_with("answered 304");
    run(&document, |_| Reply::chunks([[0xff, 0x00]])).assert_fails_with("not text in UTF-8");
    run(&document, |_| Reply::text("application/pdf", "%PDF")).assert_fails_with("a file");
}

#[test]
fn get_url_is_retried_where_http_get_takes_any_status() {
    let step = |name| json!([{"id": "it", "name": name, "args": {"url": "https://a.test/"}, "retry": {"attempts": 2}}]);
    let busy = |_: &_| Reply::json(json!({"why": "busy"})).status(503);
    let ran = run(&workflow(json!([]), step("http_get")), busy);
    assert_eq!(ran.result()["it"], json!({"status": 503, "body": {"why": "busy"}}));
    assert_eq!(ran.host.requests().len(), 1);
    assert_eq!(run(&workflow(json!([]), step("get_url")), busy).host.requests().len(), 2);
}

#[test]
fn a_bad_address_or_file_name_is_refused_written_or_wired() {
    let addresses = ["ftp://a.test/", "data:text/plain,x", "a.test/page", "https://", "https://me:pw@a.test/"];
    let names =
        ["", "..", "../a", "a\\b", "C:a", ".hidden", "a.", "nul.txt", "COM1", "a\nb", "a\u{202e}b", &"a".repeat(256)];
    let cases = (addresses.iter().map(|url| ("http_get", json!({}), "url", *url, "The address"))).chain(
        names.iter().map(|name| ("save_file", json!({"file_contents": ""}), "file_name", *name, "plain file name")),
    );
    for (tool, mut args, argument, value, words) in cases {
        let ran = run(&wired(tool, args.clone(), argument, value), echo);
        ran.assert_fails_with(words);
        assert!(ran.host.requests().is_empty());
        args[argument] = value.into();
        assert!(matches!(&errors(&one(tool, args))[..], [only] if only.contains(words)), "{value:?}");
    }
}

#[test]
fn state_and_files_are_written_except_in_a_dry_run() {
    let steps = json!([
        {"name": "get_state", "args": {"key": "runs", "default": 0}},
        {"name": "calculate", "args": {"left": "source: get_state.output", "op": "+", "right": 1}},
        {"name": "set_state", "args": {"key": "runs", "value": "source: calculate.output"}},
        {"name": "save_file", "args": {"file_name": "Übersicht 1.json", "file_contents": ["source: calculate.output"]}},
    ]);
    let (desk, prepare) = (Desk::default(), || Run::prepare(&workflow(json!([]), steps.clone()), options()).unwrap());
    assert_eq!(desk.carry_out(prepare())["save_file"], "out/Übersicht 1.json");
    desk.carry_out(prepare().dry());
    assert_eq!(desk.carry_out(prepare())["set_state"], 2);
    assert_eq!(Vec::from_iter(desk.files.take().into_iter().map(|(_, text)| text)), ["[\n  1\n]\n", "[\n  2\n]\n"]);
}

#[test]
fn a_resumed_run_keeps_its_now() {
    let document = flow(json!([
        {"id": "first", "name": "wait", "args": {"ms": 5000}},
        {"name": "now", "args": {"zone": "Asia/Tokyo"}, "after": ["first"]},
        {"id": "second", "name": "wait", "args": {"ms": 5000}, "after": ["now"]},
    ]));
    let mut journal = Vec::new();
    assert_eq!(supervised(&document, &mut journal, 6000, echo, |_| Decision::Reject).outcome, Outcome::Cancelled);
    // This host's clock starts at zero again.
    let resumed = supervised(&document, &mut journal, u64::MAX, echo, |_| Decision::Reject);
    assert_eq!(resumed.result()["now"], "1970-01-01T09:00:05+09:00");
}

#[test]
fn the_review_lists_hosts_files_and_state() {
    let get = |id: &str, url: &str| json!({"id": id, "name": "get_url", "args": {"url": url}});
    let steps = json!([
        get("a", "https://a.test/x"),
        get("b", "https://b.test/?q={source: a.output}"),
        get("c", "https://c.test{source: a.output}"),
        get("d", "/{source: a.output}"),
        get("e", "source: a.output"),
        {"name": "save_file", "args": {"file_name": "a.txt", "file_contents": "x"}},
        {"name": "set_state", "args": {"key": "source: a.output", "value": 1}},
    ]);
    let review = review(&workflow(json!([]), steps), options().base.as_ref()).unwrap();
    let anywhere = |id| format!("Any host: step {id} decides at run time");
    assert_eq!(
        review.hosts,
        ["https://a.test".into(), "https://b.test".into(), anywhere("c"), anywhere("d"), anywhere("e")]
    );
    let writes = Vec::from_iter(review.writes.iter().map(|write| format!("{} {}", write.method, write.url)));
    assert_eq!(writes, ["SAVE FILE a.txt", "STORE STATE (named at run time)"]);
}

#[test]
fn what_is_sure_to_fail_is_one_error() {
    for (document, words) in [
        (one("filter", json!({"list": [1]})), "no `value`"),
        (one("filter", json!({"list": [1], "op": ">"})), "no `value`"),
        (one("pick", json!({"list": []})), "needs `field`"),
        (one("pick", json!({"list": [{"a": 1}], "field": "a", "fields": ["a"]})), "both"),
        (one("now", json!({"zone": "Mars/Olympus"})), "not a time zone"),
        (one("parse_date", json!({"text": "2026-03-29 02:30", "zone": "Europe/Berlin"})), "does not exist"),
        (one("add_to_date", json!({"date": "2026-03-29", "amount": 1})), "`unit`"),
        (wired("format_date", json!({"format": "%Y %!"}), "date", "x"), "cannot be used"),
        (wired("date_difference", json!({"from": "1/2/2026", "unit": "days"}), "to", "x"), "month first"),
    ] {
        let errors = errors(&document);
        assert!(matches!(&errors[..], [only] if only.contains(words)), "{words:?} is not in {errors:?}");
    }
    assert_eq!(errors(&one("filter", json!({"list": [1], "op": "exists"}))), [""; 0]);
    assert_eq!(errors(&wired("filter", json!({"list": [1]}), "op", "exists")), [""; 0]);
}

#[test]
fn types_follow_from_the_arguments() {
    let fits_wait = |name: &str, args: Value, path: &str| {
        let wait = json!({"name": "wait", "args": {"ms": format!("source: {name}.output{path}")}});
        check(&workflow(json!([]), json!([{"name": name, "args": args}, wait]))).iter().all(|found| !found.is_error())
    };
    assert!(fits_wait("get_state", json!({"key": "k", "default": 0}), ""));
    assert!(!fits_wait("get_state", json!({"key": "k", "default": "x"}), ""));
    for (default, path) in [(json!(null), ""), (json!([]), "[0]"), (json!({}), ".any")] {
        assert!(fits_wait("get_state", json!({"key": "k", "default": default}), path), "{default}");
    }
    assert!(!fits_wait("set_state", json!({"key": "k", "value": {"a": 1}}), ".b"));
    assert!(fits_wait(
        "date_difference",
        json!({"from": "2026-01-01", "to": "2026-01-02", "unit": "days", "whole": true}),
        ""
    ));
    assert!(!fits_wait("now", json!({}), ""));
}
