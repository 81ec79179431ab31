//! `POST /api/listen`.

use serde_json::{Value, json};

use super::harness::{Backing, Server, on_both_back_ends, until};
use super::sending::{Answer, FORM, JSON, echoing, post, publish_echo, send};

on_both_back_ends! { TemporalInPostgres:
    a_draft_hears_one_event_and_starts_no_run,
    a_live_workflow_still_gets_what_is_heard,
    a_drafts_form_is_shown_while_it_is_listened_to,
}

/// Listens to the one trigger of `document`, and calls `deliver` until that is over. Gives what was heard, and the answers.
fn listen(
    server: &Server,
    document: Value,
    secret: Option<&str>,
    deliver: impl Fn() -> Answer,
) -> (Value, Vec<Answer>) {
    std::thread::scope(|scope| {
        let asked = json!({"document": document, "trigger": 0, "secret": secret});
        let (listening, mut answers) = (scope.spawn(|| server.ok("POST", "listen", asked)), Vec::new());
        until(|| answers.push(deliver()), |()| listening.is_finished());
        answers.retain(|answer| answer.status != 404);
        (listening.join().unwrap(), answers)
    })
}

fn a_draft_hears_one_event_and_starts_no_run(backing: Backing) {
    let server = Server::on(backing, "listen", &[]);
    let trigger = json!({"type": "webhook", "path": "new", "verify": {"scheme": "token", "secret": "T"}});
    let draft = echoing(trigger, json!({"type": "object", "required": ["absent"]}));
    let (heard, answers) = listen(&server, draft.clone(), None, || {
        post(&server, "/hooks/new", &[("x-github-event", "ping")], "");
        post(&server, "/hooks/new", &[JSON], r#"{"a": 1}"#)
    });
    assert_eq!((heard, answers.len()), (json!({"heard": "event", "input": {"a": 1}}), 1));

    let (heard, answers) =
        listen(&server, draft, Some("right"), || post(&server, "/hooks/new", &[("x-api-key", "no")], ""));
    assert_eq!((heard, answers[0].status), (json!({"heard": "refused", "reason": "The token is wrong."}), 401));
    assert_eq!(server.runs().len(), 0);
    let schedule = echoing(json!({"type": "schedule", "cron": "* * * * *"}), Value::Null);
    assert_eq!(server.call("POST", "listen", json!({"document": schedule, "trigger": 0})).0, 422);
}

fn a_live_workflow_still_gets_what_is_heard(backing: Backing) {
    let server = Server::on(backing, "listen-live", &[]);
    publish_echo(&server, "lead", Value::Null);
    let draft = echoing(json!({"type": "webhook", "path": "lead"}), json!({"properties": {"n": {"type": "integer"}}}));
    let (heard, answers) = listen(&server, draft, None, || post(&server, "/hooks/lead", &[FORM], "n=1"));
    assert_eq!(heard["input"], json!({"n": 1}));
    assert!(answers.iter().all(|answer| answer.input() == json!({"n": "1"})));
    assert_eq!(server.runs().len(), answers.len());
}

fn a_drafts_form_is_shown_while_it_is_listened_to(backing: Backing) {
    let server = Server::on(backing, "listen-form", &[]);
    let draft = echoing(json!({"type": "form", "path": "new"}), json!({"properties": {"n": {"type": "integer"}}}));
    let (heard, answers) = listen(&server, draft, None, || match send(&server, "GET", "/forms/new", &[], "") {
        page if page.status == 404 => page,
        page => {
            page.assert_says(200, "This is a test");
            post(&server, "/forms/new", &[FORM], "n=x").assert_says(422, "Enter a whole number");
            post(&server, "/forms/new", &[FORM], "n=2")
        }
    });
    answers[0].assert_says(200, "The editor has it");
    assert_eq!((&heard["input"], server.runs().len()), (&json!({"n": 2}), 0));
}
