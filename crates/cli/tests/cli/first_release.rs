//! What the first release wrote to disk. The fixtures stand for what users have kept: never change them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::Query,
    routing::{get, post},
};
use serde_json::{Value, json};

use crate::support::{Ended, finish, mock, planwire, read_json, scratch, start};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/first-release");

/// The workflows' API and model. The release's API began each reply with "old", and this one does with "new".
struct Server {
    url: String,
    requests: Arc<Mutex<Vec<(&'static str, Value)>>>,
}

impl Server {
    fn new() -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let answer = move |route, request: Value| {
            log.lock().unwrap().push((route, request.clone()));
            Json(match route {
                "chat" => json!({"message": {"content": "new answer"}, "done": true}),
                "embed" => json!({"embeddings": [[0.9, 0.1, 0.25]]}),
                _ => json!({"said": format!("new {}", request["what"].as_str().unwrap())}),
            })
        };
        let posted = |route| {
            let answer = answer.clone();
            post(async move |Json(body)| answer(route, body))
        };
        let router = Router::new()
            .route("/write", posted("write"))
            .route("/api/chat", posted("chat"))
            .route("/api/embed", posted("embed"))
            .route("/read", get(async move |Query(query)| answer("read", query)));
        Self { url: mock(router), requests }
    }

    /// That field of each request to `route` so far.
    fn got(&self, route: &str, field: &str) -> Vec<Value> {
        let requests = self.requests.lock().unwrap();
        requests.iter().filter(|(to, _)| *to == route).map(|(_, request)| request[field].clone()).collect()
    }

    fn run(&self, folder: &Path, options: &[&str]) -> Ended {
        let mut command = planwire(&["run", "--yes", "--base-url", &self.url, "--url", &self.url, "--model", "tiny"]);
        Ended::of(start(command.args(options).env("TOKEN", "made-up-token").current_dir(folder), ""))
    }
}

/// A copy of the fixtures, since a run writes to its files.
fn copied(name: &str) -> PathBuf {
    let folder = scratch(name);
    for within in ["", "vectors"] {
        fs::create_dir_all(folder.join(within)).unwrap();
        let files = fs::read_dir(Path::new(FIXTURES).join(within)).unwrap().map(Result::unwrap);
        for file in files.filter(|file| file.path().is_file()) {
            fs::write(folder.join(within).join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
        }
    }
    folder
}

/// The text of each message after the system's, or the tool that it calls.
fn transcript(messages: &Value) -> Vec<&str> {
    let said = messages.as_array().unwrap().iter().filter(|message| message["role"] != "system");
    said.filter_map(|message| message["tool_calls"][0]["function"]["name"].as_str().or(message["content"].as_str()))
        .collect()
}

#[test]
fn its_file_and_link_open_whole_and_have_no_errors() {
    let written = fs::read_to_string(format!("{FIXTURES}/everything.json")).unwrap();
    for name in ["everything.json", "everything.link"] {
        let path = format!("{FIXTURES}/{name}");
        assert_eq!(finish(&["import", &path], "").stdout, written, "{name}");
        finish(&["check", &path, "--json"], "").json(0);
    }
}

#[test]
fn its_killed_run_resumes_and_repeats_nothing() {
    let (server, folder) = (Server::new(), copied("first-release-journal"));
    let secret = format!("TOKEN@{}", server.url);
    let options =
        ["orders.json", "--state", "orders.state.jsonl", "--resume", "--unknown", "done", "--secret", &secret];
    let result = json!({
        "rate": "pinned",
        "size": "large",
        "now": "2026-12-31T12:34:26Z",
        "greet": ["old greet Zoë", 201, "R-7"],
        "coupon": "The server answered 409: “Used up”",
        "pay": "taken as done",
        "invoice": "new invoice, as edited",
        "pages": [{"said": "old page 1", "next": "page 2"}, {"said": "new page 2"}],
        "each": [
            {"reserve": "old reserve cup", "ship": "old ship cup"},
            {"reserve": "old reserve pot", "ship": "taken as done"},
            {"reserve": "new reserve jug", "ship": "new ship jug"},
        ],
        "clerk": "new answer",
        "close": "new close for Zoë",
    });
    // The second time, the journal has the entries of both versions, and nothing is left to do.
    for _ in 0..2 {
        assert_eq!(server.run(&folder, &options).json(0), result);
    }

    let mut written = server.got("write", "what");
    written.sort_by_key(Value::to_string);
    assert_eq!(written, ["close for Zoë", "invoice, as edited", "reserve jug", "ship jug"]);
    assert_eq!(server.got("read", "what"), ["page 2"]);
    let chats = server.got("chat", "messages");
    assert_eq!(Vec::from_iter(chats.iter().map(transcript)), [["Note the order.", "write", r#"{"said":"old note"}"#]]);
}

#[test]
fn its_stored_state_sessions_and_vectors_are_used() {
    let (server, folder) = (Server::new(), copied("first-release-store"));
    let turn = ["desk.json", "--session", "zoe", "--input", r#"{"message": "When?", "customer": "Zoë"}"#];
    let knowledge = ["--knowledge", "policy.md", "--embedding-model", "embedder", "--vectors", "vectors"];
    let policy = "We repay within five days.";
    assert_eq!(
        server.run(&folder, &[&turn[..], &knowledge].concat()).json(0),
        json!({"reply": "new answer", "order": 1001, "mood": "new answer", "turns": 3, "policy": policy}),
    );
    let embedded = json!(server.got("embed", "input")).to_string();
    assert!(embedded.contains("money back") && !embedded.contains(policy), "{embedded}");

    let [agent, llm] = <[Value; 2]>::try_from(server.got("chat", "messages")).unwrap();
    assert!(agent[0]["content"].as_str().unwrap().contains("You are orders."), "{agent:#}");
    let remembered = [
        "Where is my teapot?\n\n{\"customer\":\"Zoë\"}",
        "handoff",
        "The conversation is now with orders.",
        "read",
        r#"{"said":"old order 1001"}"#,
        "update_state",
        "The state is updated.",
        "It left **on Monday**.",
    ];
    assert_eq!(transcript(&agent).split_last().unwrap().1, remembered);
    assert_eq!(transcript(&llm), ["Where is my teapot?", "Worried", "When?"]);

    let [before, after] = [Path::new(FIXTURES), &folder].map(|folder| read_json(folder.join("desk.store.json")));
    for key in ["session ben: triage", "session ben: mood"] {
        assert_eq!(after.get(key), Some(&before[key]));
    }
}

#[test]
fn its_saved_plan_is_reused() {
    let (server, plan) = (Server::new(), format!("{FIXTURES}/plan.json"));
    let mut catalog = read_json(&plan);
    let steps = std::mem::replace(&mut catalog["steps"], json!([]));
    let command = ["plan", "Read the stock", "--tools", "-", "--reuse", &plan, "--url", &server.url, "--model", "tiny"];
    assert_eq!(finish(&command, &catalog.to_string()).json(0)["steps"], steps);
    assert!(server.got("chat", "messages").is_empty());
}
