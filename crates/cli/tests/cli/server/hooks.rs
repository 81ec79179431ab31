//! What a webhook answers, and which deliveries start a run.

use serde_json::{Value, json};

use super::harness::{Api, Backing, Server, on_both_back_ends, until};
use super::sending::{JSON, echoing, post, publish_echo, publish_signed, send, trouble};

on_both_back_ends! { TemporalInPostgres:
    a_repeated_delivery_gets_the_first_answer_also_after_a_restart,
    a_caller_who_wants_the_result_hears_of_a_wait_and_of_a_failure_but_not_its_cause,
}

fn a_repeated_delivery_gets_the_first_answer_also_after_a_restart(backing: Backing) {
    let mut server = Server::on(backing, "repeats", &[]);
    publish_echo(&server, "a", Value::Null);
    publish_echo(&server, "b", Value::Null);
    let names = ["idempotency-key", "x-github-delivery", "x-gitea-delivery"];
    std::thread::scope(|scope| {
        for name in names.repeat(4) {
            let server = &server;
            scope.spawn(move || assert_eq!(post(server, "/hooks/a", &[JSON, (name, name)], "1").input(), 1));
        }
    });
    server.restart();
    let again = post(&server, "/hooks/a", &[JSON, (names[0], names[0])], "2");
    assert_eq!((again.input(), &again.headers["idempotent-replayed"]), (json!(1), &"true".parse().unwrap()));
    assert_eq!(server.runs().len(), 3);
    assert_eq!(post(&server, "/hooks/b", &[JSON, (names[0], names[0])], "2").input(), 2);
}

#[test]
fn a_refused_delivery_names_its_fields_and_may_be_mended_under_the_same_key() {
    let server = Server::new("misfit", &[]);
    let fields = json!({"name": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}});
    publish_echo(&server, "lead", json!({"type": "object", "properties": fields, "required": ["name"]}));
    let headers = [JSON, ("idempotency-key", "k")];
    let mut named = post(&server, "/hooks/lead", &headers, r#"{"tags": ["a", 1]}"#).json(422)["fields"].take();
    named.as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(named, json!(["name", "tags[1]"]));
    assert!(trouble(&server, "lead").as_str().unwrap().contains("`name` is required"));
    assert_eq!(post(&server, "/hooks/lead", &headers, r#"{"name": "Ada"}"#).input(), json!({"name": "Ada"}));
}

#[test]
fn other_events_are_passed_over_before_their_input_is_checked() {
    let server = Server::new("passing", &[]);
    let only = json!({"action": "opened", "issue.number": 7});
    let schema = json!({"type": "object", "properties": {"action": {}, "issue": {}}, "required": ["issue"]});
    server.publish("a", echoing(json!({"type": "webhook", "path": "git/a", "event": "issues", "only": only}), schema));
    let deliver =
        |event: &str, body: Value| post(&server, "/hooks/git/a", &[JSON, ("x-gitea-event", event)], body.to_string());
    deliver("push", json!({})).assert_says(200, "The event is `push`");
    deliver("", json!({})).assert_says(200, "names no event");
    deliver("issues", json!({"action": "closed"})).assert_says(200, "`action` is");
    deliver("issues", json!({"action": "opened"})).assert_says(200, "no `issue.number`");
    deliver("issues", json!({"action": "opened", "issue": {"number": 7.0}})).json(202);
    assert_eq!((server.runs().len(), trouble(&server, "a")), (1, Value::Null));
}

fn a_caller_who_wants_the_result_hears_of_a_wait_and_of_a_failure_but_not_its_cause(backing: Backing) {
    let (server, api) = (Server::on(backing, "results", &[]), Api::start());
    api.answer("save", 400);
    for (path, step) in [
        ("fails", json!({"name": "save", "args": {}})),
        ("waits", json!({"name": "ask", "args": {"question": "Who?"}})),
    ] {
        let mut workflow = api.workflow(path, &["save"], json!([step]));
        workflow["triggers"][0]["reply"] = "result".into();
        server.publish(path, workflow);
    }
    let failed = post(&server, "/hooks/fails", &[], "");
    assert!(!failed.text.contains("127.0.0.1") && !failed.text.contains("save"), "{failed:?}");
    server.run_when(failed.json(500)["run"].as_str().unwrap(), "failed");
    server.run_when(post(&server, "/hooks/waits", &[], "").json(202)["run"].as_str().unwrap(), "waiting");
}

#[test]
fn what_cannot_be_taken_now_says_when_to_come_back() {
    let (server, api) = (Server::new("busy", &["--queue", "1", "--concurrency", "1"]), Api::start());
    api.answer("save", 0);
    server.publish("a", api.workflow("a", &["save"], json!([{"name": "save", "args": {}}])));
    server.start("a", json!({}));
    until(|| api.received("save").len(), |calls| *calls == 1);
    let queued = post(&server, "/hooks/a", &[("idempotency-key", "k")], "").json(202);
    let full = post(&server, "/hooks/a", &[], "");
    assert!(full.status == 429 && full.headers.contains_key("retry-after"), "{full:?}");
    assert_eq!(post(&server, "/hooks/a", &[("idempotency-key", "k")], "").json(202), queued);

    let other = send(&server, "PUT", "/hooks/a", &[], "");
    assert!(other.status == 405 && other.headers["allow"] == "POST", "{other:?}");
    server.ok("PUT", "workflows/a/standing", json!("paused"));
    post(&server, "/hooks/a", &[], "").assert_says(503, "paused");
    server.ok("PUT", "workflows/a/standing", json!("unpublished"));
    post(&server, "/hooks/a", &[], "").assert_says(404, "No published workflow");
}

#[test]
fn each_address_has_its_own_rate_which_strangers_cannot_spend() {
    let server = Server::new("rates", &["--rate", "2"]);
    publish_signed(&server, "token", "right", json!({}));
    publish_echo(&server, "other", Value::Null);
    let deliver = |token| post(&server, "/hooks/token", &[("x-webhook-token", token)], "");
    assert_eq!(deliver("wrong").status, 401);
    until(|| [(); 20].map(|()| deliver("wrong").status), |statuses| statuses.contains(&429));
    assert_eq!([deliver("right").status, deliver("right").status], [202, 202]);
    let refused = until(|| deliver("right"), |answer| answer.status == 429);
    assert!(
        (1..=31).contains(&refused.headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap()),
        "{refused:?}"
    );
    post(&server, "/hooks/other", &[], "").json(200);
}
