//! `plan`, against a scripted model server.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    http::HeaderMap,
    routing::{get, post},
};
use serde_json::{Value, json};

use crate::support::{BIRD_REPORT, Ended, finish, mock, planwire, start};

pub type Keys = Arc<Mutex<Vec<Option<String>>>>;

/// Speaks both protocols, and repeats its last reply. Gives its origin, and each chat's `Authorization` header.
pub fn model_server(replies: Vec<Value>) -> (String, Keys) {
    let keys = Keys::default();
    let seen = Arc::clone(&keys);
    let reply = move |headers: HeaderMap| {
        let mut seen = seen.lock().unwrap();
        seen.push(headers.get("authorization").map(|key| key.to_str().unwrap().to_owned()));
        replies[seen.len().min(replies.len()) - 1].to_string()
    };
    let other_reply = reply.clone();
    let ollama = async move |headers| {
        let frame = json!({"message": {"content": reply(headers)}, "done": true, "done_reason": "stop"});
        ([("content-type", "application/x-ndjson")], format!("{frame}\n"))
    };
    let openai = async move |headers| {
        let frame = json!({"choices": [{"delta": {"content": other_reply(headers)}, "finish_reason": "stop"}]});
        ([("content-type", "text/event-stream")], format!("data: {frame}\n\ndata: [DONE]\n\n"))
    };
    let router = Router::new()
        .route("/api/chat", post(ollama))
        .route("/api/tags", get(async || Json(json!({"models": [{"name": "only"}]}))))
        .route("/v1/chat/completions", post(openai))
        .route("/v1/models", get(async || Json(json!({"data": [{"id": "large"}, {"id": "small"}]}))));
    (mock(router), keys)
}

fn steps(tool: &str) -> Value {
    let information = [json!({"content": format!("source: {tool}.output.condition")})];
    json!([
        {"name": tool, "args": {"city": "Oslo"}},
        {"name": "output_model", "args": {"city": "Oslo", "information": information}},
    ])
}

fn plan(options: &[&str]) -> Ended {
    let mut command = planwire(&["plan", "Weather in Oslo", "--tools", BIRD_REPORT]);
    Ended::of(start(command.args(options).env("OPENAI_API_KEY", "made-up-key"), ""))
}

#[test]
fn a_faulty_plan_is_repaired_and_ollama_gets_no_openai_key() {
    let (origin, keys) = model_server(vec![steps("forecast"), steps("get_weather")]);
    let ended = plan(&["--url", &origin]);
    let document = ended.json(0);
    assert_eq!((&document["task"], &document["steps"]), (&json!("Weather in Oslo"), &steps("get_weather")));
    assert!(
        ended.stderr.contains("Asking only for a plan") && ended.stderr.contains("Asking again (call 2)"),
        "{ended:#?}"
    );
    assert_eq!(*keys.lock().unwrap(), [None, None]);
}

#[test]
fn the_key_goes_to_an_openai_server_and_not_into_the_document() {
    let (origin, keys) = model_server(vec![steps("get_weather")]);
    let ended = plan(&["--provider", "openai", "--url", &format!("{origin}/v1"), "--model", "small"]);
    assert_eq!(ended.json(0)["steps"], steps("get_weather"));
    assert_eq!(*keys.lock().unwrap(), [Some("Bearer made-up-key".to_owned())]);
    assert!(!format!("{ended:?}").contains("made-up-key"), "{ended:#?}");
}

#[test]
fn a_provider_gets_the_key_of_its_own_variable_and_no_other() {
    let (origin, keys) = model_server(vec![steps("get_weather")]);
    for provider in ["groq", "mistral", "compatible"] {
        let mut command = planwire(&["plan", "Weather in Oslo", "--tools", BIRD_REPORT, "--model", "small"]);
        command
            .args(["--provider", provider, "--url", &origin])
            .env_remove("MISTRAL_API_KEY")
            .env_remove("MODEL_API_KEY");
        Ended::of(start(command.env("OPENAI_API_KEY", "for-openai").env("GROQ_API_KEY", "for-groq"), "")).json(0);
    }
    assert_eq!(*keys.lock().unwrap(), [Some("Bearer for-groq".to_owned()), None, None]);
    plan(&["--provider", "azure"]).assert_failed(2, "needs its address");
}

#[test]
fn a_plan_that_stays_broken_is_still_printed() {
    let (origin, keys) = model_server(vec![steps("forecast")]);
    assert_eq!(plan(&["--url", &origin]).json(1)["steps"], steps("forecast"));
    assert_eq!(keys.lock().unwrap().len(), 6);
}

#[test]
fn a_wrong_choice_of_model_is_bad_usage() {
    let (origin, _) = model_server(Vec::new());
    plan(&["--provider", "openai", "--url", &origin]).assert_failed(2, "The server has: large, small");
    finish(&["plan", " ", "--tools", BIRD_REPORT, "--url", &origin], "").assert_failed(2, "The task is empty");
}

#[test]
fn with_no_model_a_draft_is_printed_and_called_one() {
    let task = "Query the database for birds and get the weather for the city, then send an email there.";
    let ended = finish(&["plan", task, "--tools", BIRD_REPORT, "--provider", "none"], "");
    let document = ended.json(0);
    let names: Vec<_> = document["steps"].as_array().unwrap().iter().map(|step| &step["name"]).collect();
    assert_eq!(names, ["query_database", "get_weather", "send_report_email", "output_model"]);
    assert!(document["draft"].is_object());
    assert!(ended.stderr.contains("without a model"), "{ended:#?}");
}

#[test]
fn a_task_that_names_an_app_is_told_how_to_plan_with_it() {
    let command = ["plan", "Show my GitHub profile", "--provider", "none"];
    finish(&command, "").assert_failed(2, "Add `--app github`");
    let ended = finish(&[&command[..], &["--app", "github"]].concat(), "");
    assert!(ended.stdout.contains("github_get_my_profile") && !ended.stderr.contains("--app"), "{}", ended.stderr);
    finish(&[&command[..], &["--app", "nothing"]].concat(), "").assert_failed(2, "google-sheets");
}

#[test]
fn a_schedule_gets_the_zone_of_the_machine() {
    let tools = json!({"planwire": 1, "steps": [], "tools": [{"name": "get_weather"}]}).to_string();
    let mut command = planwire(&["plan", "Every weekday at 8, get the weather", "--tools", "-", "--provider", "none"]);
    let document = Ended::of(start(command.env("TZ", "Asia/Tokyo"), &tools)).json(0);
    assert_eq!(document["triggers"], json!([{"type": "schedule", "cron": "0 8 * * MON-FRI", "zone": "Asia/Tokyo"}]));
}
