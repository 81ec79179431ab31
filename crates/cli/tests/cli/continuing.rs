//! `run --resume` with `--edited` and `--retry-failed`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::StatusCode, routing::post};
use serde_json::{Value, json};

use crate::support::{Ended, finish, mock, scratch};

/// A server that refuses each `n` that starts with `bad`, and the first time each that starts with `flaky`.
struct Shop {
    url: String,
    got: Arc<Mutex<Vec<String>>>,
    folder: PathBuf,
}

impl Shop {
    fn new(name: &str) -> Self {
        let (got, seen) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Vec::new())));
        let log = got.clone();
        let answer = async move |Json(body): Json<Value>| {
            let (n, mut seen) = (body["n"].as_str().unwrap().to_owned(), seen.lock().unwrap());
            let is_refused = n.starts_with("bad") || (n.starts_with("flaky") && !seen.contains(&n));
            log.lock().unwrap().push(n.clone());
            seen.push(n);
            (if is_refused { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }, Json(body))
        };
        Self { url: mock(Router::new().route("/", post(answer))), got, folder: scratch(name) }
    }

    /// How it ended, and what the server got meanwhile.
    fn run(&self, steps: &Value, more: &[&str]) -> (Ended, Vec<String>) {
        let tool = json!({"name": "post", "http": {"method": "POST", "url": self.url}});
        let (state, output) = (self.folder.join("state.jsonl"), self.folder.to_str().unwrap());
        let run = ["run", "-", "--state", state.to_str().unwrap(), "--output-dir", output];
        let ended =
            finish(&[&run, more].concat(), &json!({"planwire": 1, "tools": [tool], "steps": steps}).to_string());
        (ended, std::mem::take(&mut self.got.lock().unwrap()))
    }
}

fn chain(order: &str, ship: &str) -> Value {
    json!([
        {"id": "order", "name": "post", "args": {"n": order}},
        {"id": "ship", "name": "post", "after": ["order"], "args": {"n": ship}},
        {"id": "notify", "name": "post", "args": {"n": "told {source: ship.output.n}"}},
    ])
}

#[test]
fn a_mended_workflow_goes_on_and_a_changed_write_needs_a_choice() {
    let shop = Shop::new("continue-edited");
    shop.run(&chain("one", "bad"), &[]).0.assert_failed(1, "--edited");
    shop.run(&chain("one", "good"), &["--resume"]).0.assert_failed(2, "add --edited");

    let (ended, got) = shop.run(&chain("two", "good"), &["--resume", "--edited"]);
    ended.assert_failed(1, "--again send");
    assert!(ended.stderr.contains("order: would be sent again") && got.is_empty(), "{}", ended.stderr);

    assert_eq!(shop.run(&chain("one", "bad too"), &["--resume", "--edited"]).1, ["bad too"]);
    assert_eq!(shop.run(&chain("two", "good"), &["--resume", "--edited", "--again", "keep"]).1, ["good", "told good"]);
    assert_eq!(shop.run(&chain("two", "good"), &["--resume"]).0.json(0)["order"], json!({"n": "one"}));
    assert_eq!(shop.run(&chain("three", "good"), &["--resume", "--edited", "--yes"]).1, ["three"]);
}

#[test]
fn the_input_can_be_mended_too() {
    let (shop, steps) =
        (Shop::new("continue-input"), chain("source: input_model.output.a", "source: input_model.output.b"));
    shop.run(&steps, &["--input", r#"{"a": "one", "b": "bad"}"#]);
    assert_eq!(shop.run(&steps, &["--resume", "--edited", "--input", r#"{"b": "good"}"#]).1, ["good", "told good"]);
}

#[test]
fn failed_rows_are_retried_or_mended_and_the_file_is_saved_anew() {
    let shop = Shop::new("continue-rows");
    let steps = json!([
        {"name": "read_file"},
        {"name": "parse_csv", "args": {"text": "source: read_file.output.text"}},
        {"name": "post", "for_each": "source: parse_csv.output", "on_error": "continue", "concurrency": 1,
         "args": {"n": "source: item.output.sku"}},
        {"name": "save_file", "args": {"file_name": "out.txt", "file_contents": "Got {source: post.output}"}},
    ]);
    let (rows, saved) =
        (shop.folder.join("rows.csv"), || std::fs::read_to_string(shop.folder.join("out.txt")).unwrap());
    let file = format!("read_file={}", rows.display());
    std::fs::write(&rows, "sku\nA\nflaky\nbad\n").unwrap();
    let (ended, _) = shop.run(&steps, &["--file", &file]);
    assert!(ended.stderr.contains("2 items failed. To try only those again"), "{}", ended.stderr);

    assert_eq!(shop.run(&steps, &["--resume", "--retry-failed"]).1, ["flaky", "bad"]);
    assert_eq!(saved(), r#"Got [{"n":"A"},{"n":"flaky"},null]"#);
    std::fs::write(&rows, "sku\nA\nflaky\nC\n").unwrap();
    assert_eq!(shop.run(&steps, &["--resume", "--retry-failed", "--file", &file]).1, ["C"]);
    assert_eq!(saved(), r#"Got [{"n":"A"},{"n":"flaky"},{"n":"C"}]"#);
}

#[test]
fn a_journal_of_version_2_still_knows_its_calls() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures");
    let (shop, state) = (Shop::new("continue-fixture"), scratch("continue-fixture-state").join("state.jsonl"));
    std::fs::copy(fixtures.join("journal-2.jsonl"), &state).unwrap();
    let tool = json!({"name": "post", "http": {"method": "POST", "url": "/"}});
    let workflow = json!({"planwire": 1, "tools": [tool], "steps": chain("one", "good")}).to_string();
    let run = ["run", "-", "--state", state.to_str().unwrap(), "--base-url", &shop.url, "--resume", "--edited"];
    assert_eq!(finish(&run, &workflow).json(0)["order"], json!({"n": "one"}));
    assert_eq!(*shop.got.lock().unwrap(), ["good", "told good"]);
}
