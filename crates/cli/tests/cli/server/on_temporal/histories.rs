//! What Temporal keeps of a run: no secret, and all that a later release needs to go on with it.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
    sync::Arc,
};

use axum::{
    Json, Router,
    http::HeaderMap,
    routing::{any, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use planwire_server::objects::InFolder;
use planwire_temporal::{Link, LinkSettings};
use serde_json::{Value, json};

use super::{answer, result_of};
use crate::server::harness::{Backing, Server, Worker, strings, until};
use crate::server::services::TEMPORAL;
use crate::support::{block_on, finish, mock};

/// A folder for each release. To add one, run these tests with `PLANWIRE_RECORD` set to its path.
const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/histories");
const SECRETS: [&str; 4] = ["key-of-the-version", "key-of-the-worker", "key-of-the-model", "secret-of-the-hook"];

/// It has each kind of task, change and wait. The API echoes the keys that it is sent.
const PLAN: &str = r#"
on_webhook(path="go")
seen = get_state(key="seen", default=0)
first = echo(n=1)
second = echo(n=2)
words = llm(prompt="Say something.")
xml = parse_xml(text="<a>b</a>")
total = sum(n * n for n in range(300000))
for n in [1, 2, 3]:
    write(n=n)
    wait(ms=5)
save_file(file_name="note.txt", file_contents=words.text)
wait(ms=1200)
write(n=total, _step={"id": "last", "approve": True})
set_state(key="seen", value=seen + 1)
return {"first": first, "second": second, "words": words.text, "xml": xml}
"#;

fn no_objects() -> Arc<InFolder> {
    Arc::new(InFolder("no-such-folder".into()))
}

fn replay(history: &str) -> Result<(), String> {
    block_on(planwire_temporal::replay(history.as_bytes(), no_objects())).map_err(|error| error.to_string())
}

fn recorded(path: impl AsRef<Path>) -> String {
    std::io::read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap()
}

/// With the payloads as text.
fn readable(value: &Value) -> String {
    match value {
        Value::Object(fields) => fields.values().map(readable).collect(),
        Value::Array(items) => items.iter().map(readable).collect(),
        Value::String(text) => {
            let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
            let unpacked = std::io::read_to_string(GzDecoder::new(&bytes[..])).unwrap_or_default();
            format!("{text} {} {unpacked}\n", String::from_utf8_lossy(&bytes))
        }
        _ => String::new(),
    }
}

/// Of one that Temporal's command line has shown, without the name of this machine.
fn for_replay(shown: &Value) -> String {
    let started = &shown["events"][0]["workflowExecutionStartedEventAttributes"];
    let settings =
        LinkSettings { address: TEMPORAL.address(), task_queue: "history".into(), ..LinkSettings::default() };
    let link = Link::new(settings, no_objects()).unwrap();
    let history =
        block_on(link.history("w/hooks/go/all", started["originalExecutionRunId"].as_str().unwrap())).unwrap();
    let events = shown["events"].as_array().unwrap();
    let worker =
        events.iter().find_map(|event| event["workflowTaskStartedEventAttributes"]["identity"].as_str()).unwrap();
    String::from_utf8(history).unwrap().replace(&worker[worker.find('@').unwrap()..], "@machine")
}

#[test]
fn a_history_holds_no_secret_and_can_be_replayed() {
    let keys = |headers: &HeaderMap| format!("{:?}", ["authorization", "x-key"].map(|name| headers.get(name)));
    let echo = any(async move |headers: HeaderMap| Json(json!({"keys": keys(&headers)})));
    let chat = post(async move |headers: HeaderMap| {
        Json(
            json!({"message": {"content": format!("With its key: {}", keys(&headers).contains(SECRETS[2]))}, "done": true}),
        )
    });
    let origin = mock(Router::new().route("/", echo).route("/api/chat", chat));
    let headers = json!({"Authorization": "Bearer {secret:OWN}", "X-Key": "{secret:WORKERS}"});
    let tools = [("echo", "GET"), ("write", "POST")]
        .map(|(name, method)| json!({"name": name, "http": {"method": method, "url": origin, "headers": headers}}));

    let (folder, shared) = Backing::TemporalInPostgres.prepare("history");
    fs::write(folder.join("plan.py"), PLAN).unwrap();
    fs::write(folder.join("tools.json"), json!({"planwire": 1, "steps": [], "tools": tools}).to_string()).unwrap();
    let [plan, tools] = ["plan.py", "tools.json"].map(|name| folder.join(name).display().to_string());
    let mut document = finish(&["import", &plan, "--tools", &tools], "").json(0);
    document["triggers"][0]["verify"] = json!({"scheme": "token", "secret": "HOOK"});
    let options = [shared, strings(&["--secret", &format!("WORKERS@{origin}")])].concat();
    let _worker = Worker::start(&folder, &options, |command| _ = command.env("WORKERS", SECRETS[1]));
    let server = Server::start_alone(folder, options, &[], |command| _ = command.env("WORKERS", SECRETS[1]));
    let secrets = json!({
        "keys": [{"name": "OWN", "origin": origin, "value": SECRETS[0]}], "hooks": {"HOOK": SECRETS[3]},
        "model": {"settings": {"provider": "ollama", "url": origin, "model": "tiny"}, "api_key": SECRETS[2]},
    });
    server.ok("POST", "workflows", json!({"id": "w", "name": "w", "document": document, "secrets": secrets}));
    let headers = [("x-api-key", SECRETS[3]), ("idempotency-key", "all")];
    assert_eq!(server.request("POST", "/hooks/go", &headers, Vec::new()).0, 202);
    until(|| server.get("inbox"), |inbox| *inbox != json!([]));
    answer(&server, "1", json!("Approve"));
    let result = result_of(&server, "1");
    assert!(
        result["first"]["keys"].as_str().unwrap().contains("Bearer") && result["words"] == "With its key: true",
        "{result}"
    );

    let histories = TEMPORAL.histories("history/w/hooks/go/all");
    let text = readable(&json!(histories));
    assert!(
        text.contains("Say something.") && !text.contains("planwire/json-object"),
        "All payloads are to be readable."
    );
    SECRETS.iter().for_each(|secret| assert!(!text.contains(secret), "{secret}"));
    for (index, history) in histories.iter().map(for_replay).enumerate() {
        replay(&history).unwrap();
        if let Some(folder) = std::env::var_os("PLANWIRE_RECORD") {
            let file = File::create(Path::new(&folder).join(format!("stretch-{index}.json.gz"))).unwrap();
            GzEncoder::new(file, Compression::best()).write_all(history.as_bytes()).unwrap();
        }
    }
}

#[test]
fn the_histories_of_earlier_releases_are_replayed() {
    let files = |folder: &Path| Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    let all = Vec::from_iter(files(Path::new(RECORDED)).iter().flat_map(|release| files(release)));
    assert!(all.len() >= 3);
    all.iter().for_each(|path| assert_eq!(replay(&recorded(path)), Ok(()), "{}", path.display()));
}

#[test]
fn a_history_whose_calls_came_in_another_order_is_not_taken_for_this_ones() {
    let history = recorded(format!("{RECORDED}/1/stretch-0.json.gz"));
    let swapped =
        history.replace(" first\"", " other\"").replace(" second\"", " first\"").replace(" other\"", " second\"");
    assert_ne!(swapped, history);
    assert!(replay(&swapped).unwrap_err().to_lowercase().contains("nondeterminism"));
}
