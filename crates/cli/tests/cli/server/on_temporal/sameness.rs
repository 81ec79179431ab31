//! The examples and the rules of a run give the same on Temporal as on a single server.

use std::{
    collections::HashMap,
    fs,
    future::pending,
    sync::{Arc, Mutex},
};

use axum::extract::{Path, Query};
use axum::routing::{any, post};
use axum::{Json, Router, http::StatusCode};
use serde_json::{Value, json};

use super::start_as;
use crate::server::harness::{Backing, Server, until};
use crate::support::{PUBLIC, mock, read_json, scratch};

/// Searches once if it is offered that, and otherwise fills in its schema or tells how much it has been shown.
async fn model(Json(chat): Json<Value>) -> Json<Value> {
    let messages = chat["messages"].as_array().unwrap();
    let search = json!({"name": "search_knowledge", "arguments": {"query": "refund"}});
    let message = if chat["tools"].to_string().contains("search_knowledge")
        && messages.iter().all(|it| it["role"] != "tool")
    {
        json!({"content": "", "tool_calls": [{"function": search}]})
    } else if chat["format"].is_object() {
        json!({"content": json!({"category": "refund", "summary": "A broken teapot.", "resolved": false}).to_string()})
    } else {
        json!({"content": format!("I was shown {} characters.", chat["messages"].to_string().len())})
    };
    Json(json!({"message": message, "done": true}))
}

/// Some examples read the app's files.
fn on_both(name: &str) -> [Server; 2] {
    let dist = scratch(&format!("{name}-dist"));
    fs::write(dist.join("index.html"), "").unwrap();
    std::os::unix::fs::symlink(format!("{PUBLIC}/data"), dist.join("data")).unwrap();
    [Backing::Itself, Backing::TemporalInPostgres]
        .map(|backing| Server::on(backing, name, &["--dist", dist.to_str().unwrap()]))
}

/// All that is asked is approved. Gives the run without what differs from one time to the next.
fn course(server: &Server, mut document: Value, secrets: Value, input: Value, id: &str) -> Value {
    document["planwire"] = 2.into();
    document["triggers"] = json!([{"type": "webhook", "path": "go"}]);
    server.ok("POST", "workflows", json!({"id": "w", "name": "w", "document": document, "secrets": secrets}));
    let (run, mut asked) = (start_as(server, id, input), Vec::new());
    let detail = loop {
        let has_come_to_rest = |run: &Value| {
            run["row"]["ended_ms"].is_u64() || run["row"]["status"] == "waiting" && run["waiting"] != json!([])
        };
        let detail = until(|| server.get(&format!("runs/{run}")), has_come_to_rest);
        let Some(entry) = detail["waiting"].get(0) else { break detail };
        let question = &entry["errand"]["decide"]["question"];
        asked.push(json!([question["kind"], question["step"], question["args"]]));
        let decision = if question["kind"] == "outcome_unknown" { "Reject" } else { "Approve" };
        server.ok("POST", &format!("inbox/{}", entry["id"].as_str().unwrap()), json!({"decision": decision}));
    };
    let (row, steps) = (&detail["row"], detail["trace"]["steps"].as_array().unwrap());
    let states =
        Value::from_iter(steps.iter().map(|step| (step[0].as_str().unwrap(), step[1]["state"]["state"].clone())));
    let seen = json!({
        "status": row["status"], "step": row["step"], "error": row["error"], "failed_items": row["failed_items"],
        "result": detail["trace"]["end"][0]["result"], "states": states, "asked": asked, "files": detail["files"],
    });
    serde_json::from_str(&seen.to_string().replace(&server.url, "SERVER")).unwrap()
}

#[test]
fn the_examples_give_the_same() {
    let (servers, url) = (on_both("examples"), mock(Router::new().route("/api/chat", post(model))));
    let secrets = json!({"model": {"settings": {"provider": "ollama", "url": url, "model": "tiny"}}});
    let mut compared = 0;
    for path in fs::read_dir(format!("{PUBLIC}/examples")).unwrap().map(|entry| entry.unwrap().path()) {
        let (document, name) = (read_json(&path), path.file_stem().unwrap().to_str().unwrap());
        // That one takes a browser's MCP server.
        if document["tools"].to_string().contains("\"mcp\":") {
            continue;
        }
        let fields = document["input_schema"]["properties"].as_object().cloned().unwrap_or_default();
        let input = Value::from_iter(
            fields.iter().map(|(name, field)| (name.as_str(), field.get("default").cloned().unwrap_or("Paris".into()))),
        );
        let [itself, temporal] =
            servers.each_ref().map(|server| course(server, document.clone(), secrets.clone(), input.clone(), name));
        assert_eq!(itself["status"], "succeeded", "{name}: {itself:#}");
        assert_eq!(temporal, itself, "{name}");
        compared += 1;
    }
    assert!(compared >= 10);
}

type Calls = Arc<Mutex<HashMap<String, usize>>>;

/// `/flaky` fails twice, `/slow` never answers, `/pages` has three, and `/echo` answers with the `status` that it is given.
fn api(calls: &Calls) -> String {
    let calls = calls.clone();
    mock(Router::new().route(
        "/{name}",
        any(async move |Path(name): Path<String>, Query(query): Query<HashMap<String, u16>>| {
            let count = *calls.lock().unwrap().entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let (status, page) = (query.get("status").copied().unwrap_or(200), query.get("page").copied().unwrap_or(1));
            let (status, body) = match &*name {
                "flaky" => (if count < 3 { 503 } else { 200 }, json!({"count": count})),
                "slow" => pending().await,
                "pages" => (200, json!({"rows": if page <= 3 { vec![page] } else { vec![] }})),
                _ => (status, json!({"status": status})),
            };
            (StatusCode::from_u16(status).unwrap(), Json(body))
        }),
    ))
}

fn rules() -> Vec<(&'static str, Value, Value)> {
    let ending = |source: &str| json!({"name": "output_model", "args": {"it": format!("source: {source}")}});
    let deep = (0..120).fold(json!(0.1), |inner, _| json!([inner]));
    vec![
        (
            "a read is tried again",
            json!({"steps": [{"name": "flaky", "retry": {"attempts": 3, "delay_ms": 10}}, ending("flaky.output.count")]}),
            json!({"result": {"it": 3}, "calls": {"flaky": 3}}),
        ),
        (
            "only a step's own retry sends anything again",
            json!({"steps": [{"name": "flaky"}, {"name": "write", "after": ["flaky"]}]}),
            json!({"step": "flaky", "calls": {"flaky": 1}}),
        ),
        (
            "a write that fails is not tried again",
            json!({"steps": [{"name": "write", "args": {"status": 500}}]}),
            json!({"step": "write", "calls": {"write": 1}}),
        ),
        (
            "a read times out",
            json!({"steps": [{"name": "slow", "timeout_ms": 300}]}),
            json!({"step": "slow", "asked": [], "calls": {"slow": 1}}),
        ),
        (
            "a write that times out is in doubt",
            json!({"steps": [{"name": "slow_write", "timeout_ms": 300}]}),
            json!({"asked": [["outcome_unknown", "slow_write", {}]], "calls": {"slow": 1}}),
        ),
        (
            "a step is skipped, and another goes on past its error",
            json!({"steps": [
                {"name": "echo", "args": {"status": 404}, "on_error": "continue"},
                {"name": "write", "when": "source: echo.output.status"},
                {"name": "output_model", "args": {"it": "{source: write.output ?? \"none\"}"}},
            ]}),
            json!({"result": {"it": "none"}, "calls": {"echo": 1}}),
        ),
        (
            "a loop keeps its order and counts its failed items",
            json!({"steps": [
                {"id": "all", "name": "set", "args": {"list": [201, 400, 202]}},
                {"name": "write", "for_each": "source: all.output.list", "args": {"status": "source: item.output"}, "on_error": "continue"},
                ending("write.output"),
            ]}),
            json!({"result": {"it": [{"status": 201}, null, {"status": 202}]}, "failed_items": 1, "calls": {"write": 3}}),
        ),
        (
            "pages are read to the end",
            json!({"steps": [
                {"name": "pages", "repeat": {"max": 9, "page": {"arg": "page", "items": "source: pages.output.rows"}}},
                {"name": "flatten", "args": {"list": "source: pages.output", "field": "rows"}},
                ending("flatten.output"),
            ]}),
            json!({"result": {"it": [1, 2, 3]}, "calls": {"pages": 4}}),
        ),
        (
            "the limit on calls holds across an approval",
            json!({"limits": {"calls": 1}, "steps": [{"name": "echo"}, {"name": "write", "after": ["echo"], "approve": true}]}),
            json!({"step": "write", "calls": {"echo": 1}}),
        ),
        (
            "the run's time runs out during a call",
            json!({"limits": {"timeout_ms": 3000}, "steps": [{"name": "slow"}]}),
            json!({"status": "failed", "calls": {"slow": 1}}),
        ),
        (
            "a stored null is not the default, and a file is saved once",
            json!({"steps": [
                {"name": "set_state", "args": {"key": "k\0", "value": null}},
                {"name": "get_state", "args": {"key": "k\0", "default": 1}, "after": ["set_state"]},
                {"name": "save_file", "args": {"file_name": "ü 1.txt", "file_contents": "x"}},
                {"id": "again", "name": "save_file", "args": {"file_name": "ü 1.txt", "file_contents": "y"}, "after": ["save_file"], "on_error": "continue"},
                ending("get_state.output"),
            ]}),
            json!({"result": {"it": null}, "files": ["ü 1.txt"]}),
        ),
        (
            "deep and exact values come through",
            json!({"steps": [{"name": "set", "args": {"deep": deep, "large": u64::MAX}}, {"name": "echo", "after": ["set"]}, ending("set.output.large")]}),
            json!({"result": {"it": u64::MAX}}),
        ),
        (
            "long Python and a file's format are worked out",
            json!({"steps": [
                {"id": "total", "name": "python:value", "code": "sum(n * n for n in range(300000))"},
                {"name": "parse_xml", "args": {"text": "<a>source: total.output</a>"}},
                ending("total.output"),
            ]}),
            json!({"result": {"it": 8_999_955_000_050_000_u64}}),
        ),
    ]
}

#[test]
fn the_rules_of_a_run_give_the_same() {
    let (servers, calls) = (on_both("rules"), Calls::default());
    let origin = api(&calls);
    let tool = |(name, method, path): (&str, &str, &str)| {
        let parameters = json!({"status": {"in": "query"}, "page": {"in": "query"}});
        json!({"name": name, "http": {"method": method, "url": format!("{origin}/{path}"), "parameters": parameters}})
    };
    let reads = ["flaky", "slow", "pages", "echo"].map(|name| (name, "GET", name));
    let tools = Value::from_iter(
        reads.into_iter().chain([("write", "POST", "write"), ("slow_write", "POST", "slow")]).map(tool),
    );
    for (index, (rule, mut document, expected)) in rules().into_iter().enumerate() {
        document["tools"] = tools.clone();
        let [itself, temporal] = servers.each_ref().map(|server| {
            let mut seen = course(server, document.clone(), json!({}), json!({}), &index.to_string());
            seen["calls"] = json!(std::mem::take(&mut *calls.lock().unwrap()));
            seen
        });
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&itself[key], value, "{rule}: {itself:#}"));
        assert_eq!(temporal, itself, "{rule}");
    }
}
