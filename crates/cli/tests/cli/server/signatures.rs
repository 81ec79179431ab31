//! Tokens and signatures, against their senders' documented examples and against Python's HMAC.

use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;

use super::harness::Server;
use super::sending::{FORM, JSON, post, publish_signed, trouble};
use crate::support::skip;

fn hmac(secret: &str, message: &str) -> Option<String> {
    let script = "import hmac, sys; print(hmac.new(*(a.encode() for a in sys.argv[1:]), 'sha256').hexdigest())";
    let ended = Command::new("python3").args(["-c", script, secret, message]).output().ok()?;
    Some(String::from_utf8(ended.stdout).unwrap().trim().to_owned())
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

#[test]
fn a_token_comes_as_a_bearer_or_in_a_header() {
    let server = Server::new("token", &[]);
    publish_signed(&server, "token", "s3cret", json!({}));
    post(&server, "/hooks/token", &[], "").assert_says(401, "needs its token");
    for wrong in ["Bearer s3cre", "Bearer s3crets", "Bearer "] {
        post(&server, "/hooks/token", &[("authorization", wrong)], "").assert_says(401, "wrong");
    }
    assert_eq!(trouble(&server, "token"), "A delivery was refused. The token is wrong.");
    for header in [("authorization", "bearer s3cret"), ("authorization", "s3cret"), ("x-webhook-token", "s3cret")] {
        post(&server, "/hooks/token", &[header], "").json(202);
    }
    assert_eq!((server.runs().len(), trouble(&server, "token")), (3, json!(null)));
}

#[test]
fn githubs_documented_example_passes_and_no_other_body() {
    let server = Server::new("github", &[]);
    publish_signed(&server, "github", "It's a Secret to Everybody", json!({}));
    let signed = ("x-hub-signature-256", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
    post(&server, "/hooks/github", &[signed], "Hello, World!").json(202);
    post(&server, "/hooks/github", &[signed], "Hello, World!\n").assert_says(401, "does not match");
    for wrong in ["sha256=", "sha256=757107ea", "sha256=zz"] {
        post(&server, "/hooks/github", &[(signed.0, wrong)], "Hello, World!").assert_says(401, "does not match");
    }
    post(&server, "/hooks/github", &[], "Hello, World!").assert_says(401, "`X-Hub-Signature-256` is missing");
    post(&server, "/hooks/github", &[signed, ("x-github-event", "ping")], "Hello, World!").assert_says(200, "ping");
    assert_eq!(server.runs().len(), 1);
}

#[test]
fn gitea_signs_the_json_also_of_a_form() {
    let json = r#"{"title": "a b"}"#;
    let Some(signature) = hmac("tea", json) else { return skip("Python 3 is not installed") };
    let server = Server::new("gitea", &[]);
    publish_signed(&server, "gitea", "tea", json!({"reply": "result"}));
    let (signed, form) = (("x-gitea-signature", signature.as_str()), "payload=%7B%22title%22%3A+%22a+b%22%7D");
    assert_eq!(post(&server, "/hooks/gitea", &[JSON, signed], json).input(), json!({"title": "a b"}));
    assert_eq!(post(&server, "/hooks/gitea", &[FORM, signed], form).input(), json!({"title": "a b"}));
    post(&server, "/hooks/gitea", &[FORM, signed], format!("{form}&title=c")).assert_says(401, "does not match");
}

#[test]
fn stripe_signs_the_time_and_repeats_an_event_by_its_id() {
    let body = r#"{"id": "evt_1", "type": "invoice.paid"}"#;
    let header = |time: u64| Some(format!("t={time},v1=00,v1={},v0=11", hmac("whsec_x", &format!("{time}.{body}"))?));
    let Some(first) = header(now() - 200) else { return skip("Python 3 is not installed") };
    let server = Server::new("stripe", &[]);
    publish_signed(&server, "stripe", "whsec_x", json!({"event": "invoice.paid"}));
    let deliver = |header: &str| post(&server, "/hooks/stripe", &[JSON, ("stripe-signature", header)], body);
    assert_eq!(deliver(&first).json(202), deliver(&header(now()).unwrap()).json(202));
    for time in [now() - 400, now() + 400] {
        deliver(&header(time).unwrap()).assert_says(401, "over five minutes");
    }
    deliver(&first.replace("t=1", "t=2")).assert_says(401, "does not match");
    deliver(&first.replace("v1=", "v0=")).assert_says(401, "does not match");
    assert_eq!(server.runs().len(), 1);
}

#[test]
fn slack_gets_its_challenge_back_and_repeats_an_event_by_its_id() {
    const SECRET: &str = "8f742231b10e8888abcd99yyyzzz85a5";
    let server = Server::new("slack", &[]);
    publish_signed(&server, "slack", SECRET, json!({}));
    let deliver = |time: &str, signature: &str, body: &str| {
        let headers = [FORM, ("x-slack-request-timestamp", time), ("x-slack-signature", &format!("v0={signature}"))];
        post(&server, "/hooks/slack", &headers, body)
    };
    // The example of Slack's documentation is from 2018, so it gets as far as the check of its time.
    let documented = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V\
        &channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https\
        %3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN\
        &trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c";
    let signature = "a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503";
    deliver("1531420618", signature, documented).assert_says(401, "The signature is right");
    deliver(&now().to_string(), signature, documented).assert_says(401, "does not match");

    let fresh = |body: &str| {
        let time = now().to_string();
        Some(deliver(&time, &hmac(SECRET, &format!("v0:{time}:{body}"))?, body))
    };
    let Some(greeted) = fresh(r#"{"type": "url_verification", "challenge": "abc"}"#) else {
        return skip("Python 3 is not installed");
    };
    assert_eq!(greeted.json(200), json!({"challenge": "abc"}));
    let event = r#"{"type": "event_callback", "event_id": "Ev1"}"#;
    assert_eq!(fresh(event).unwrap().json(202), fresh(event).unwrap().json(202));
    assert_eq!(server.runs().len(), 1);
}
