//! Several servers on one store, and the way there from a single one.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};

use super::{answer, start_as};
use crate::server::harness::{Api, Backing, Server, strings, until};
use crate::server::services::{POSTGRES, TEMPORAL};
use crate::support::{Ended, finish, planwire, start};

fn beside(server: &Server) -> Server {
    Server::start_alone(server.folder.clone(), server.shared.clone(), &[], |_| {})
}

#[test]
fn what_one_server_is_told_holds_for_the_other_at_once() {
    let (api, one) = (Api::start(), Server::on(Backing::TemporalInPostgres, "two", &[]));
    let other = beside(&one);
    let document = api.workflow("go", &["send"], json!([{"name": "send", "approve": true}]));
    one.publish("w", document.clone());
    let run = start_as(&other, "same", json!({}));
    assert_eq!(start_as(&one, "same", json!({})), run);
    answer(&one, &run, json!("Approve"));
    other.run_when(&run, "succeeded");
    assert_eq!(other.call("POST", "workflows", json!({"id": "v", "name": "v", "document": document})).0, 409);
    other.ok("PUT", "workflows/w/standing", "paused".into());
    assert_eq!((one.hook("go", json!({})).0, api.received("send").len()), (503, 1));
    other.trouble_when("w", "paused");

    let draft = json!({"document": {"triggers": [{"type": "webhook", "path": "draft"}]}, "trigger": 0});
    std::thread::scope(|scope| {
        let listening = scope.spawn(|| one.ok("POST", "listen", draft));
        until(|| other.hook("draft", json!({"n": 1})).0, |status| *status == 200);
        assert_eq!(listening.join().unwrap()["input"], json!({"n": 1}));
    });
}

#[test]
fn a_schedule_is_temporals_and_goes_on_with_no_server() {
    let (api, mut server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "alarms", &[]));
    let mut document = api.workflow("", &["tick"], json!([{"name": "tick"}]));
    document["triggers"] = json!([{"type": "schedule", "cron": "*/2 * * * * *", "zone": "Europe/Berlin"}]);
    server.publish("w", document);
    let is_listed = || TEMPORAL.tool(&["schedule", "list"]).contains("alarms/schedule/w/");
    until(is_listed, |is_listed| *is_listed);
    let worker = server.worker.take();
    server.kill();
    let before = api.received("tick").len();
    until(|| api.received("tick").len(), |ticks| *ticks >= before + 2);
    beside(&server).ok("PUT", "workflows/w/standing", "paused".into());
    let _leader = beside(&server);
    until(is_listed, |is_listed| !*is_listed);
    drop(worker);
}

#[test]
fn a_process_with_another_key_or_with_no_store_is_refused() {
    let server = Server::on(Backing::TemporalInFolder, "refused", &[]);
    let mut other_key = planwire(&["worker"]);
    other_key.args(&server.shared).current_dir(&server.folder).env("PLANWIRE_KEY", "A".repeat(43) + "=");
    Ended::of(start(&mut other_key, "")).assert_failed(2, "under another key");
    Ended::of(start(&mut Server::command(&server.folder, &[]), ""))
        .assert_failed(2, "Only those with --temporal can share");
    let mut with_login =
        Server::command_with(&server.folder, &server.shared, &["--base-url", "http://me:word@127.0.0.1:1"]);
    Ended::of(start(&mut with_login, "")).assert_failed(2, "would keep the login");
    finish(&["worker", "--temporal", &TEMPORAL.address()], "").assert_failed(2, "Name the store");
    finish(&["serve", "--port", "0", "--database", "postgres://x"], "").assert_failed(2, "Add --temporal");
    let unread = finish(&["runs", "--database", "postgres://me:the-password@host:port/x"], "");
    unread.assert_failed(2, "should look like");
    assert!(!unread.stderr.contains("the-password"));
}

#[test]
fn postgres_has_the_columns_of_sqlite_and_two_tables_for_its_files() {
    let (single, _shared) = (Server::new("columns", &[]), Server::on(Backing::TemporalInPostgres, "columns", &[]));
    let sql = "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'";
    let database = single.database();
    let in_sqlite: BTreeSet<String> =
        database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    let sql = "SELECT table_name || '.' || column_name FROM information_schema.columns
        WHERE table_schema = 'planwire' AND table_name NOT IN ('connections', 'objects', 'schema_version')";
    let listed = POSTGRES.tool(&["-Atq", "-c", "\\connect columns", "-c", sql]);
    assert!(in_sqlite.contains("runs.status"));
    assert_eq!(BTreeSet::from_iter(listed.lines().map(str::to_owned)), in_sqlite);
}

fn counting(api: &Api) -> Value {
    let mut document = api.workflow(
        "go",
        &["send"],
        json!([
            {"name": "get_state", "args": {"key": "count", "default": 0}},
            {"name": "calculate", "args": {"left": "source: get_state.output", "op": "+", "right": 1}},
            {"name": "set_state", "args": {"key": "count", "value": "source: calculate.output"}},
            {"name": "save_file", "args": {"file_name": "note.txt", "file_contents": "kept"}},
            {"name": "send", "args": {"n": "source: set_state.output"}, "after": ["save_file"], "approve": true},
        ]),
    );
    document["tools"][0]["http"]["url"] = format!("{}/{{secret:KEY}}", api.origin).into();
    document
}

/// It has a secret, state, a mail account, a run that has ended, and one that waits.
fn used_server(api: &Api, name: &str) -> Server {
    let mut server = Server::new(name, &[]);
    let secrets = json!({"keys": [{"name": "KEY", "origin": api.origin, "value": "the-key"}]});
    server.ok("POST", "workflows", json!({"id": "w", "name": "w", "document": counting(api), "secrets": secrets}));
    server.ok("PUT", "connections/mail/team", json!({"server": "smtp://127.0.0.1:1", "from": "a@example.com"}));
    answer(&server, &start_as(&server, "first", json!({})), json!("Approve"));
    server.run_when("1", "succeeded");
    server.run_when(&start_as(&server, "second", json!({})), "waiting");
    server.kill();
    server
}

fn assert_goes_on(api: &Api, server: &Server) {
    assert_eq!([start_as(server, "first", json!({})), start_as(server, "third", json!({}))], ["1", "3"]);
    for run in ["2", "3"] {
        answer(server, run, json!("Approve"));
        server.run_when(run, "succeeded");
    }
    assert_eq!(api.received("the-key"), [1, 2, 3].map(|n| json!({"n": n})));
    assert_eq!(
        (server.get("runs/2/files/note.txt"), &server.get("connections")[0]["name"]),
        (json!("kept"), &json!("team"))
    );
    assert_eq!(server.get("runs")["counts"], json!([0, 0, 0, 3, 0]));
}

#[test]
fn a_servers_data_is_moved_into_postgres_once() {
    let (api, (folder, shared)) = (Api::start(), Backing::TemporalInPostgres.prepare("moved"));
    let old = used_server(&api, "moved");
    let move_it = || finish(&["move", "--data", &old.data(), "--database", &shared[1]], "");
    assert!(move_it().stderr.contains("2 runs"));
    move_it().assert_failed(2, "has workflows already");
    fs::remove_dir_all(old.data()).unwrap();
    assert_goes_on(&api, &Server::sharing(folder, shared, &[]));
}

#[test]
fn a_folder_goes_to_temporal_and_back_with_its_runs() {
    let (api, shared) =
        (Api::start(), strings(&["--data", "data", "--temporal", &TEMPORAL.address(), "--task-queue", "adopted"]));
    let mut server = Server::sharing(used_server(&api, "adopted").folder.clone(), shared, &[]);
    assert_goes_on(&api, &server);
    server.run_when(&start_as(&server, "fourth", json!({})), "waiting");
    server.kill();
    let alone = Server::in_folder(server.folder.clone(), &[], |_| {});
    answer(&alone, "4", json!("Approve"));
    alone.run_when("4", "succeeded");
    assert_eq!(api.received("the-key").len(), 4);
}
