//! An MCP server's state lasts from one call of a run to the next, however many workers there are.

use std::fs;

use serde_json::{Value, json};

use super::result_of;
use crate::server::harness::{Api, Backing, Server, Worker, strings, until};

/// It counts its calls, and leaves a file when it ends.
const COUNTER: &str = r#"
import json, os, sys
count = 0
for line in sys.stdin:
    asked = json.loads(line)
    if "id" not in asked:
        continue
    count += asked["method"] == "tools/call"
    replies = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "counter", "version": "1"}},
        "tools/call": {"content": [], "structuredContent": {"count": count}},
    }
    reply = {"result": replies[asked["method"]]} if asked["method"] in replies else {"error": {"code": -32601, "message": "Unknown"}}
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
open(f"ended-{os.getpid()}", "w")
"#;

fn counting(name: &str, api: &Api) -> Server {
    let (folder, mut shared) = Backing::TemporalInPostgres.prepare(name);
    fs::write(folder.join("counter.py"), COUNTER).unwrap();
    shared.extend(strings(&["--mcp", "counter=python3 counter.py"]));
    let server = Server::sharing(folder, shared, &[]);
    let mut document = api.workflow(
        "go",
        &["between"],
        json!([
            {"id": "first", "name": "count"},
            {"name": "between", "after": ["first"]},
            {"id": "all", "name": "set", "args": {"list": [1, 2, 3, 4]}, "after": ["between"]},
            {"name": "count", "for_each": "source: all.output.list", "concurrency": 1},
            {"name": "output_model", "args": {"counts": "source: count.output"}},
        ]),
    );
    document["tools"][0]["read_only"] = true.into();
    document["tools"].as_array_mut().unwrap().push(json!({"name": "count", "mcp": {"server": "counter"}}));
    server.publish("w", document);
    server
}

fn counts(from: u32) -> Value {
    json!({"counts": Value::from_iter((from..from + 4).map(|count| json!({"count": count})))})
}

#[test]
fn each_run_has_one_program_which_ends_with_it() {
    let server = counting("sessions", &Api::start());
    let _other = Worker::start(&server.folder, &server.shared, |_| {});
    let runs = [0; 4].map(|_| server.start("go", json!({})));
    runs.iter().for_each(|run| assert_eq!(result_of(&server, run), counts(2)));
    let ended = || fs::read_dir(&server.folder).unwrap().filter(|it| format!("{it:?}").contains("ended-")).count();
    until(ended, |programs| *programs == 4);
}

#[test]
fn a_run_whose_worker_has_died_goes_on_with_a_new_program_and_doubts_no_call_that_was_never_sent() {
    let api = Api::start();
    let mut server = counting("dead-session", &api);
    api.answer("between", 0);
    let run = server.start("go", json!({}));
    until(|| api.received("between").len(), |sent| *sent == 1);
    server.worker = None;
    api.answer("between", 200);
    server.worker = Some(Worker::start(&server.folder, &server.shared, |_| {}));
    assert_eq!(result_of(&server, &run), counts(1));
}
