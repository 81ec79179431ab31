//! Whether a write was not carried out, took effect, or is unknown: after redirects and gateways, and at any depth.

use planwire_connect::redirect::FINAL_URL;
use planwire_engine::{
    Document,
    host::{HostErrorKind, Request},
    run::{Decision, Entry, QuestionKind, Run, RunEvent, RunOptions},
};
use serde_json::{Value, json};

use crate::{
    fake_host::Reply,
    running::{API, Ran, options, run, run_with, tool, workflow},
    supervised::{echo, supervised},
};

fn writing(method: &str, keys: Value) -> Document {
    let mut step = json!({"id": "w", "name": "write", "args": {"n": 1}});
    step.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    workflow(json!([tool("write", method, json!({}))]), json!([step]))
}

fn with_retry(method: &str) -> Document {
    writing(method, json!({"retry": {"attempts": 3}}))
}

/// `/write` is redirected to `/moved`, which gives `then`.
fn redirecting(status: u16, then: Reply) -> impl FnMut(&Request) -> Reply {
    move |request| match request.url.contains("/moved") {
        true => then.clone(),
        false => Reply::text("text/html", "Moved").status(status).header("location", "/moved?key=1"),
    }
}

fn done() -> Reply {
    Reply::json(json!({"id": 7}))
}

fn seen(ran: &Ran) -> Vec<String> {
    let line = |request: &Request| {
        let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
        format!("{} {} {body}", request.method, request.url.trim_start_matches(API)).trim().to_owned()
    };
    ran.host.requests().iter().map(line).collect()
}

pub fn warnings(ran: &Ran) -> Vec<&str> {
    let messages = ran.events.iter().filter_map(|event| match event {
        RunEvent::Warning { message, .. } => Some(message.as_str()),
        _ => None,
    });
    messages.collect()
}

#[test]
fn a_redirect_that_keeps_the_method_resends_the_body() {
    for (method, status) in [("POST", 307), ("POST", 308), ("PUT", 301), ("PATCH", 302)] {
        let ran = run(&writing(method, json!({})), redirecting(status, done()));
        assert_eq!(ran.result()["w"]["id"], 7);
        assert_eq!(seen(&ran), ["/write", "/moved?key=1"].map(|path| format!(r#"{method} {path} {{"n":1}}"#)));
    }
    let refused = |status| run(&writing("PUT", json!({})), redirecting(status, done().status(404)));
    assert!(!refused(307).failure().outcome_unknown && refused(302).failure().outcome_unknown);
}

#[test]
fn a_post_is_never_turned_into_a_get() {
    for (status, is_unknown) in [(301, false), (302, true)] {
        let ran = run(&with_retry("POST"), redirecting(status, done()));
        ran.assert_fails_with(&format!("{status}, a redirect to {API}/moved, which would turn this POST into a GET"));
        assert_eq!((seen(&ran).len(), ran.failure().outcome_unknown), (1, is_unknown));
    }
    for status in [300, 301, 304] {
        run(&with_retry("POST"), move |_| done().status(status)).assert_fails_with("no address");
    }
    let circle = run(&with_retry("POST"), |_| done().status(307).header("location", "/write"));
    assert!(circle.failure().message.contains("more than 10 times") && !circle.failure().outcome_unknown);
}

#[test]
fn a_write_that_303_accepted_is_done_whatever_follows() {
    let fetched = run(&with_retry("POST"), redirecting(303, done()));
    assert_eq!((&fetched.result()["w"]["id"], warnings(&fetched).len()), (&json!(7), 0));
    assert!(fetched.host.requests()[1].headers.is_empty());

    let broken = Reply::error(HostErrorKind::Unreachable, "Nothing answers.");
    for then in [done().status(503), done().status(404), broken, done().after_ms(70_000), done().then_break()] {
        let ran = run(&with_retry("POST"), redirecting(303, then));
        assert_eq!(seen(&ran), [r#"POST /write {"n":1}"#, "GET /moved?key=1"]);
        assert!(ran.result()["w"].is_null() && warnings(&ran)[0].contains("accepted this write (303)"));
    }
    let search = workflow(json!([tool("write", "POST", json!({"read_only": true}))]), json!([{"name": "write"}]));
    run(&search, redirecting(303, done().status(404))).assert_fails_with("404");
}

#[test]
fn a_secret_follows_no_redirect_and_another_origin_gets_no_credentials() {
    let sending = |header: &str, status| {
        let mut document = writing("POST", json!({})).to_json();
        document["tools"][0]["http"]["headers"] = json!({"Authorization": header});
        let mut options = options();
        options.secrets.bind("K", API, "a-long-secret").unwrap();
        run_with(&Document::from_json(document).unwrap(), options, move |request| match request.url.starts_with(API) {
            true => done().status(status).header("location", "https://other.test/"),
            false => done(),
        })
    };
    let stopped = sending("{secret:K}", 307);
    assert_eq!((seen(&stopped).len(), stopped.failure().outcome_unknown), (1, false));
    let accepted = sending("{secret:K}", 303);
    assert!(seen(&accepted).len() == 1 && accepted.result()["w"].is_null());
    assert!(sending("Basic abc", 307).host.requests()[1].headers.iter().all(|(name, _)| name != "Authorization"));
}

#[test]
fn a_redirect_that_a_browser_followed_unseen_leaves_a_post_unknown() {
    let followed = |status| move |_: &Request| done().status(status).header(FINAL_URL, "https://api.test/moved");
    let post = run(&with_retry("POST"), followed(200));
    assert!(post.failure().outcome_unknown && post.failure().message.contains("redirected to https://api.test/moved"));
    assert_eq!(seen(&post).len(), 1);
    let put = run(&with_retry("PUT"), followed(200));
    assert!(put.result()["w"]["id"] == 7 && !json!(put.events).to_string().contains(FINAL_URL));
    assert!(run(&with_retry("PUT"), followed(500)).failure().outcome_unknown);
}

#[test]
fn a_link_starts_from_where_a_redirect_ended() {
    let steps = json!([{"name": "list", "repeat": {"max": 3, "link": true}}]);
    let ran =
        run(&workflow(json!([tool("list", "GET", json!({}))]), steps), |request| match request.url.contains('?') {
            true => done(),
            false => done().header(FINAL_URL, "https://api.test/v2/things").header("link", "<?page=2>; rel=next"),
        });
    assert_eq!(seen(&ran), ["GET /list", "GET /v2/things?page=2"]);
}

#[test]
fn a_write_whose_success_was_seen_is_not_retried() {
    let ran = run(&with_retry("POST"), |_| done().status(201).then_break());
    assert_eq!((seen(&ran).len(), ran.failure().outcome_unknown), (1, true));
    assert_eq!(seen(&run(&with_retry("GET"), |_| done().then_break())).len(), 3);
}

#[test]
fn a_gateways_error_is_unknown_unless_a_retry_succeeds() {
    for (status, is_unknown) in [(502, true), (504, true), (524, true), (500, false), (503, false)] {
        for (document, sent) in [(writing("POST", json!({})), 1), (with_retry("POST"), 3)] {
            let ran = run(&document, move |_| done().status(status));
            assert_eq!((seen(&ran).len(), ran.failure().outcome_unknown), (sent, is_unknown), "{status}");
        }
        assert!(!run(&writing("GET", json!({})), move |_| done().status(status)).failure().outcome_unknown);
    }
    let mut statuses = [504, 200].into_iter();
    let ran = run(&with_retry("POST"), move |_| done().status(statuses.next().unwrap()));
    assert_eq!(warnings(&ran), ["An earlier attempt of `w` may have taken effect too."]);
}

#[test]
fn a_journal_that_does_not_mark_a_gateways_error_is_asked_about_too() {
    let (document, mut journal) = (writing("POST", json!({})), Vec::new());
    supervised(&document, &mut journal, u64::MAX, |_| done().status(504), |_| unreachable!());
    let Some(Entry::Failed { failure, .. }) = journal.last_mut() else { panic!("{journal:?}") };
    failure.outcome_unknown = false;
    let resumed = supervised(&document, &mut journal, u64::MAX, echo, |question| {
        assert_eq!(question.kind, QuestionKind::OutcomeUnknown);
        Decision::TakeAsDone
    });
    assert!(resumed.result()["w"].is_null() && seen(&resumed).is_empty());
}

/// Writes 1, 2 and 3 from inside a body, with `keys` on the loop, and then once more.
fn in_a_body(keys: Value) -> Document {
    let inner = json!([{"id": "x", "name": "write", "args": {"n": "source: input_model.output.n"}}]);
    let tools = json!([tool("write", "POST", json!({})), {"name": "one", "workflow": {"steps": inner}}]);
    let mut each = json!({"id": "each", "name": "one", "for_each": "source: set.output.all", "concurrency": 1,
        "args": {"n": "source: item.output"}});
    each.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    workflow(tools, json!([{"name": "set", "args": {"all": [1, 2, 3]}}, each, {"name": "write", "after": ["each"]}]))
}

fn in_doubt(document: &Document, journal: &[Entry]) -> Vec<String> {
    let run = Run::prepare(document, RunOptions { journal: journal.to_vec(), ..options() }).unwrap();
    run.writes_in_doubt().iter().map(ToString::to_string).collect()
}

#[test]
fn with_nobody_to_ask_a_write_in_doubt_ends_the_run_and_stays_open() {
    let (document, mut journal) = (in_a_body(json!({"on_error": "continue"})), Vec::new());
    supervised(&document, &mut journal, 15, echo, |_| unreachable!());
    assert_eq!(in_doubt(&document, &journal), ["each #2/x"]);

    let unattended = run_with(&document, RunOptions { journal: journal.clone(), ..options() }, echo);
    unattended.assert_fails_with("Nobody is there to decide about the write `each #2/x`");
    assert!(seen(&unattended).is_empty() && unattended.failure().outcome_unknown);

    let attended = supervised(&document, &mut journal, u64::MAX, echo, |_| Decision::Reject);
    assert_eq!(seen(&attended), [r#"POST /write {"n":3}"#, "POST /write {}"]);
    assert!(in_doubt(&document, &journal).is_empty());
}

#[test]
fn a_body_that_is_tried_again_does_not_decide_for_the_user() {
    let document = in_a_body(json!({"on_error": "continue", "retry": {"attempts": 2}}));
    let ran = run(&document, |_| done().status(504));
    ran.assert_fails_with("Nobody is there to decide about the write `each #1/x`");
    assert_eq!(seen(&ran).len(), 1);
}

#[test]
fn neither_any_status_nor_the_method_gets_a_write_past_the_rule() {
    let mut any = writing("POST", json!({})).to_json();
    any["tools"][0]["http"]["any_status"] = true.into();
    let any = Document::from_json(any).unwrap();
    assert!(run(&any, |_| done().status(504)).failure().outcome_unknown);
    assert_eq!(run(&any, |_| done().status(500)).result()["w"]["status"], 500);

    let steps = json!([{"name": "write", "retry": {"attempts": 3}}]);
    let by_get = workflow(json!([tool("write", "GET", json!({"read_only": false}))]), steps);
    let ran = run(&by_get, |_| done().status(500).header(FINAL_URL, "https://api.test/result"));
    assert_eq!((seen(&ran).len(), ran.failure().outcome_unknown), (1, true));
}

#[test]
fn a_write_that_an_early_end_skipped_stays_skipped_on_resuming() {
    let steps = json!([
        {"name": "read"}, {"name": "wait", "args": {"ms": 5}}, {"name": "write", "after": ["wait"]},
        {"name": "set", "args": {"n": 1}}, {"name": "end", "args": {"n": "source: set.output.n"}},
    ]);
    let document = workflow(json!([tool("read", "GET", json!({})), tool("write", "POST", json!({}))]), steps);
    let mut journal = Vec::new();
    supervised(&document, &mut journal, u64::MAX, |_| done().status(500).after_ms(50), |_| unreachable!()).failure();
    let resumed = supervised(&document, &mut journal, u64::MAX, |_| done(), |_| unreachable!());
    assert_eq!((resumed.result(), seen(&resumed)), (&json!({"n": 1}), vec!["GET /read".to_owned()]));
}
