//! `run` with approvals, a state file and events.

use std::sync::{Arc, Mutex, mpsc};

use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

use crate::support::{finish, mock, planwire, scratch, start};

/// A workflow that posts 1, 2 and 3 in turn, what its server has got, and word that it is sitting on the first 2.
fn posting(stalls: bool) -> (String, Arc<Mutex<Vec<Value>>>, mpsc::Receiver<()>) {
    let (got, (stalled, stall)) = (Arc::new(Mutex::new(Vec::new())), mpsc::channel());
    let log = got.clone();
    let answer = async move |Json(body): Json<Value>| {
        log.lock().unwrap().push(body["n"].clone());
        if stalls && log.lock().unwrap().len() == 2 {
            stalled.send(()).unwrap();
            std::future::pending::<()>().await;
        }
        Json(body["n"].clone())
    };
    let tool = json!({"name": "post", "http": {"method": "POST", "url": mock(Router::new().route("/", post(answer)))}});
    let steps = json!([
        {"name": "set", "args": {"all": [1, 2, 3]}},
        {"name": "post", "for_each": "source: set.output.all", "concurrency": 1, "approve": true,
         "args": {"n": "source: item.output"}},
    ]);
    (json!({"planwire": 1, "tools": [tool], "steps": steps}).to_string(), got, stall)
}

#[test]
fn approval_without_a_terminal_needs_yes_and_events_end_with_the_result() {
    let (workflow, got, _) = posting(false);
    finish(&["run", "-"], &workflow).assert_failed(1, "pass --yes");
    assert!(got.lock().unwrap().is_empty());

    let printed = finish(&["run", "-", "--yes", "--events"], &workflow).stdout;
    let events: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(events.iter().filter(|event| event["event"] == "asked").count(), 3);
    assert_eq!(events.last().unwrap()["outcome"]["result"]["post"], json!([1, 2, 3]));
}

#[test]
fn a_killed_run_resumes_and_leaves_its_open_write_to_the_user() {
    for (choice, result, sent) in
        [("done", json!([1, null, 3]), json!([1, 2, 3])), ("send", json!([1, 2, 3]), json!([1, 2, 2, 3]))]
    {
        let (workflow, got, stall) = posting(true);
        let state = scratch(&format!("resume-{choice}")).join("state.jsonl");
        let run = ["run", "-", "--yes", "--state", state.to_str().unwrap()];
        let with = |more: &[&str], workflow: &str| finish(&[&run, more].concat(), workflow);
        let mut child = start(&mut planwire(&run), &workflow);
        stall.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        with(&["--resume"], &workflow).assert_failed(2, "another run is using it");
        child.kill().unwrap();
        child.wait().unwrap();
        std::fs::write(&state, std::fs::read_to_string(&state).unwrap() + r#"{"entry": "do"#).unwrap();

        with(&[], &workflow).assert_failed(2, "Add --resume");
        with(&["--resume"], &workflow).assert_failed(1, "--unknown");
        with(&["--resume", "--input", r#"{"a": 1}"#], &workflow).assert_failed(2, "another input");
        with(&["--resume"], &workflow.replace("[1,2,3]", "[4]")).assert_failed(2, "another workflow");
        assert_eq!(with(&["--resume", "--unknown", choice], &workflow).json(0)["post"], result);
        assert_eq!(with(&["--resume"], &workflow).json(0)["post"], result);
        assert_eq!(json!(*got.lock().unwrap()), sent);
    }
}

#[test]
fn a_write_in_doubt_inside_a_body_stops_a_resume_before_anything_is_sent() {
    let (workflow, got, stall) = posting(true);
    let mut workflow: Value = serde_json::from_str(&workflow).unwrap();
    let inner = json!([{"name": "post", "args": {"n": "source: input_model.output.n"}}]);
    workflow["tools"].as_array_mut().unwrap().push(json!({"name": "one", "workflow": {"steps": inner}}));
    (workflow["steps"][1]["name"], workflow["steps"][1]["on_error"]) = ("one".into(), "continue".into());
    let (workflow, state) = (workflow.to_string(), scratch("resume-body").join("state.jsonl"));
    let run = ["run", "-", "--yes", "--state", state.to_str().unwrap(), "--resume", "--unknown", "send"];
    let mut child = start(&mut planwire(&run[..5]), &workflow);
    stall.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();

    finish(&run[..6], &workflow).assert_failed(1, "`one #2/post` may have taken effect");
    assert_eq!(json!(*got.lock().unwrap()), json!([1, 2]));
    finish(&run, &workflow).json(0);
    assert_eq!(json!(*got.lock().unwrap()), json!([1, 2, 2, 3]));
}

#[test]
fn a_journal_reads_back_values_at_the_limit_of_depth() {
    let deep = "[".repeat(127) + &"]".repeat(127);
    let reply = deep.clone();
    let url = mock(Router::new().route("/", post(async move || ([("content-type", "application/json")], reply))));
    let tools = json!([
        {"name": "deep", "http": {"method": "POST", "url": url}},
        {"name": "body", "workflow": {"steps": [{"name": "deep"}]}},
    ]);
    let workflow = json!({"planwire": 1, "tools": tools, "steps": [{"name": "body"}]}).to_string();
    let (state, input) = (scratch("resume-deep").join("state.jsonl"), format!(r#"{{"a": {deep}}}"#));
    let run = ["run", "-", "--input", &input, "--state", state.to_str().unwrap(), "--resume"];
    let (first, resumed) = (finish(&run[..6], &workflow), finish(&run, &workflow));
    assert_eq!(
        (first.status, resumed.status, &resumed.stdout),
        (Some(0), Some(0), &first.stdout),
        "{}",
        resumed.stderr
    );
    assert!(!resumed.stderr.contains("POST"));

    std::fs::write(&state, "[".repeat(100_000) + "\n").unwrap();
    finish(&run, &workflow).assert_failed(2, "nested too deeply");
}

#[test]
fn the_store_reads_back_a_value_at_the_limit_of_depth() {
    let (store, deep) = (scratch("store-deep").join("store.json"), "[".repeat(127) + &"]".repeat(127));
    let steps = json!([{"name": "set_state", "args": {"key": "k", "value": {"in": "source: input_model.output"}}}]);
    let input = format!(r#"{{"a": {deep}}}"#);
    for _ in 0..2 {
        let ended = finish(
            &["run", "-", "--input", &input, "--store", store.to_str().unwrap()],
            &crate::support::of_steps(steps.clone()),
        );
        assert_eq!(ended.status, Some(0), "{}", ended.stderr);
    }
}
