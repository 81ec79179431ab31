//! Pruning, backups, and the data of earlier releases.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use super::harness::{Api, Server, until};
use crate::support::{Ended, finish, scratch, start};

fn saving_and_asking(api: &Api) -> Value {
    api.workflow(
        "go",
        &[],
        json!([
            {"name": "save_file", "args": {"file_name": "note.txt", "file_contents": "kept"}},
            {"name": "ask", "args": {"question": "Go on?"}, "after": ["save_file"]},
        ]),
    )
}

fn finish_run(server: &Server, run: &str) {
    let entry = server.run_when(run, "waiting")["waiting"][0]["id"].take();
    server.ok("POST", &format!("inbox/{}", entry.as_str().unwrap()), json!({"decision": {"Edit": "yes"}}));
    server.run_when(run, "succeeded");
}

#[test]
fn the_oldest_runs_that_have_ended_are_pruned_with_their_files() {
    let mut server = Server::new("pruning", &["--keep-runs", "1"]);
    server.publish("w", saving_and_asking(&Api::start()));
    let runs = [0; 4].map(|_| server.start("go", json!({})));
    runs[1..].iter().for_each(|run| finish_run(&server, run));
    server.restart();
    let left = until(|| server.runs(), |left| left.len() == 2);
    assert_eq!([&left[0]["id"], &left[1]["id"]], [&runs[0], &runs[3]]);
    until(|| fs::read_dir(server.folder.join("data/files")).unwrap().count(), |folders| *folders == 2);

    server.kill();
    let server = Server::in_folder(server.folder.clone(), &["--keep-days", "0"], |_| {});
    until(|| server.runs(), |left| left.len() == 1 && left[0]["status"] == "waiting");
    assert_eq!(server.start("go", json!({})), "5");
}

#[test]
fn a_backup_of_a_running_server_goes_on_with_its_runs() {
    let (server, folder) = (Server::new("original", &[]), scratch("server-copy"));
    server.publish("w", saving_and_asking(&Api::start()));
    let run = server.start("go", json!({}));
    server.run_when(&run, "waiting");
    let backup = || finish(&["backup", "--data", &server.data(), folder.join("data").to_str().unwrap()], "");
    assert_eq!(backup().status, Some(0));
    backup().assert_failed(2, "is not empty");

    let copy = Server::in_folder(folder.clone(), &[], |_| {});
    finish_run(&copy, &run);
    assert_eq!(copy.get(&format!("runs/{run}/files/note.txt")), "kept");
    assert_eq!(copy.call("GET", &format!("runs/{run}/files/..%2F..%2Fplanwire.db"), Value::Null).0, 404);
    assert_eq!(server.runs()[0]["status"], "waiting");
}

#[test]
fn runs_are_listed_by_workflow_and_status_and_a_wrong_folder_is_named() {
    let (api, server) = (Api::start(), Server::new("listing", &[]));
    server.publish("w", saving_and_asking(&api));
    let runs = [0; 3].map(|_| server.start("go", json!({})));
    finish_run(&server, &runs[1]);
    [0, 2].iter().for_each(|index| _ = server.run_when(&runs[*index], "waiting"));
    let ids = |runs: &Value| {
        Vec::from_iter(runs.as_array().unwrap().iter().map(|run| run["id"].as_str().unwrap().to_owned()))
    };
    let listed = |options: &[&str]| finish(&[&["runs", "--data", &server.data()], options].concat(), "");
    assert_eq!(ids(&listed(&["--workflow", "w", "--status", "waiting"]).json(0)), ["1", "3"]);
    assert_eq!(ids(&listed(&["--limit", "2"]).json(0)), ["2", "3"]);
    assert_eq!(ids(&server.get("runs?status=waiting&before=3")["runs"]), ["1"]);
    listed(&["--workflow", "v"]).assert_failed(2, "no workflow called");
    finish(&["runs", "--data", "no-such-folder"], "").assert_failed(2, "holds no server's data");
}

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/server-1.db");

fn with_database(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = scratch(name);
    fs::create_dir(folder.join("data")).unwrap();
    fs::write(folder.join("data/planwire.db"), bytes).unwrap();
    folder
}

#[test]
fn a_database_of_version_1_opens_with_its_secrets_runs_and_inbox() {
    let folder = with_database("server-version-1", &fs::read(FIXTURE).unwrap());
    let server = Server::in_folder(folder, &["--keep-days", "100000"], |_| {});
    assert_eq!(Vec::from_iter(server.runs().iter().map(|run| run["status"].clone())), ["succeeded", "waiting"]);
    finish_run(&server, "2");
    let headers = [("authorization", "Bearer the-hook-secret"), ("idempotency-key", "first")];
    assert_eq!(server.request("POST", "/hooks/go", &headers, Vec::new()).1["run"], "1");
}

#[test]
fn a_newer_or_foreign_database_is_refused_and_left_as_it_is() {
    let mut newer = fs::read(FIXTURE).unwrap();
    // SQLite's header has the user's version here.
    newer[60..64].copy_from_slice(&99_u32.to_be_bytes());
    for (bytes, saying) in [(newer, "newer Planwire"), (b"not a database".repeat(99), "Cannot open")] {
        let folder = with_database("server-refused-database", &bytes);
        Ended::of(start(&mut Server::command(&folder, &[]), "")).assert_failed(2, saying);
        assert!(fs::read(folder.join("data/planwire.db")).unwrap() == bytes);
    }
}

#[test]
fn a_run_is_told_by_a_few_of_its_values_and_a_schedule_by_its_next_time() {
    let (server, mut flow) = (Server::new("gist", &[]), saving_and_asking(&Api::start()));
    flow["triggers"]
        .as_array_mut()
        .unwrap()
        .push(json!({"type": "schedule", "cron": "0 8 1 1 *", "zone": "Europe/Berlin"}));
    let next = server.publish("w", flow)["workflow"]["triggers"][1]["next"].to_string();
    assert!(next.contains(" 1 Jan ") && next.contains("08:00 CET"), "{next}");
    let photo = json!({"base64": "AA==", "content_type": "image/png", "size": 1, "filename": "me.png"});
    let order = json!({"item": {"url": "https://example.com/1", "count": 2, "more": 3}, "name": "Zoë\nM.", "photo": photo, "ok": true});
    let run = server.run_when(&server.start("go", order), "waiting");
    assert_eq!([&run["row"]["gist"], &run["waiting"][0]["gist"]], ["Zoë M. · me.png · 2 · 3"; 2]);
}
