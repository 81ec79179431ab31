//! Temporal, Postgres, a worker or an execution goes away.

use std::process::Command;

use serde_json::{Value, json};

use super::{answer, start_as};
use crate::server::harness::{Api, Backing, Server, Worker, strings, until};
use crate::server::services::{POSTGRES, Service, TEMPORAL};
use crate::support::scratch;

fn two_writes(api: &Api) -> Value {
    api.workflow("go", &["first", "second"], json!([{"name": "first"}, {"name": "second", "after": ["first"]}]))
}

fn sent(api: &Api) -> [usize; 2] {
    ["first", "second"].map(|name| api.received(name).len())
}

#[test]
fn while_temporal_is_down_events_are_refused_and_leave_nothing_and_then_the_worker_comes_back() {
    let (api, mut temporal) = (Api::start(), Service::start("temporal", "outage"));
    let shared = strings(&["--data", "data", "--temporal", &temporal.address()]);
    let mut server = Server::sharing(scratch("server-outage"), shared, &[]);
    let mut document = two_writes(&api);
    document["steps"][1]["approve"] = true.into();
    server.publish("w", document);
    let waiting = start_as(&server, "before", json!({}));
    server.run_when(&waiting, "waiting");

    temporal.kill();
    let refused = |server: &Server| server.request("POST", "/hooks/go", &[("idempotency-key", "during")], Vec::new()).0;
    assert_eq!((refused(&server), server.request("GET", "/health", &[], Vec::new()).0), (503, 503));
    answer(&server, &waiting, json!("Approve"));
    let worker = server.worker.take();
    server.kill();
    server = Server::start_alone(server.folder.clone(), server.shared.clone(), &[], |_| {});
    assert_eq!((refused(&server), server.runs().len()), (503, 1));
    assert!(server.log().contains("events are refused"), "{}", server.log());

    temporal.start_again();
    server.run_when(&waiting, "succeeded");
    server.run_when(&start_as(&server, "during", json!({})), "waiting");
    assert_eq!((sent(&api), server.request("GET", "/health", &[], Vec::new()).0), ([2, 1], 200));
    drop(worker);
}

#[test]
fn a_read_whose_worker_has_died_is_made_again_by_another() {
    let (api, mut server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "dead-read", &[]));
    let mut document = two_writes(&api);
    document["tools"][1]["read_only"] = true.into();
    server.publish("w", document);
    api.answer("second", 0);
    let run = server.start("go", json!({}));
    until(|| sent(&api), |sent| *sent == [1, 1]);
    server.worker = None;
    api.answer("second", 200);
    server.worker = Some(Worker::start(&server.folder, &server.shared, |_| {}));
    server.run_when(&run, "succeeded");
    assert_eq!(sent(&api), [1, 2]);
}

#[cfg(unix)]
#[test]
fn a_worker_that_is_told_to_stop_lets_its_writes_end() {
    let (api, mut server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "worker-sigterm", &[]));
    server.publish("w", two_writes(&api));
    api.answer("first", 0);
    let run = server.start("go", json!({}));
    until(|| sent(&api), |sent| *sent == [1, 0]);
    let mut worker = server.worker.take().unwrap();
    assert!(Command::new("kill").arg(worker.0.id().to_string()).status().unwrap().success());
    until(|| std::fs::read_to_string(server.folder.join("worker.log")).unwrap(), |log| log.contains("Stopping"));
    api.answer("first", 200);
    assert!(worker.0.wait().unwrap().success());
    server.worker = Some(Worker::start(&server.folder, &server.shared, |_| {}));
    server.run_when(&run, "succeeded");
    assert_eq!(sent(&api), [1, 1]);
}

#[test]
fn an_execution_that_is_terminated_goes_on_from_its_journal_and_one_that_is_cancelled_stops_its_run() {
    let (api, server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "meddling", &[]));
    server.publish("w", two_writes(&api));
    api.answer("second", 0);
    let terminated = start_as(&server, "terminated", json!({}));
    until(|| sent(&api), |sent| *sent == [1, 1]);
    let live = server.run_when(&terminated, "running");
    assert_eq!(live["trace"]["steps"][0][1]["state"]["state"], "done", "{live:#}");
    TEMPORAL.tool(&["workflow", "terminate", "-w", "meddling/w/hooks/go/terminated"]);
    answer(&server, &terminated, json!("TakeAsDone"));
    server.run_when(&terminated, "succeeded");

    api.answer("first", 0);
    let cancelled = start_as(&server, "cancelled", json!({}));
    until(|| sent(&api), |sent| *sent == [2, 1]);
    TEMPORAL.tool(&["workflow", "cancel", "-w", "meddling/w/hooks/go/cancelled"]);
    api.answer("first", 200);
    assert_eq!(
        (&server.run_when(&cancelled, "failed")["row"]["error"], sent(&api)),
        (&json!("It was stopped."), [2, 1])
    );
}

#[test]
fn an_execution_that_is_stuck_is_ended_and_its_run_goes_on() {
    let (api, server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "stuck", &[]));
    let mut document = two_writes(&api);
    document["steps"][1]["approve"] = true.into();
    server.publish("w", document);
    let run = start_as(&server, "one", json!({}));
    server.run_when(&run, "waiting");
    // It takes the place of the run's own, and is of a type on which each step of a worker fails.
    let usurping = "workflow start -w stuck/w/hooks/go/one --type unknown --task-queue stuck --task-timeout 1s \
        --id-conflict-policy TerminateExisting";
    TEMPORAL.tool(&Vec::from_iter(usurping.split(' ')));
    answer(&server, &run, json!("Approve"));
    server.run_when(&run, "succeeded");
    assert_eq!(sent(&api), [1, 1]);
    let ended = ["workflow", "count", "--query", "WorkflowType='unknown' AND ExecutionStatus='Terminated'"];
    until(|| TEMPORAL.tool(&ended), |count| count.trim() == "Total: 1");
}

#[test]
fn connections_to_postgres_that_break_are_made_again() {
    let (api, server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "reconnect", &[]));
    server.publish("w", two_writes(&api));
    api.answer("first", 0);
    let run = server.start("go", json!({}));
    until(|| sent(&api), |sent| *sent == [1, 0]);
    let sql = "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = 'reconnect'";
    assert_eq!(POSTGRES.tool(&["-Atc", sql]).trim(), "4");
    api.answer("first", 200);
    until(
        || server.call("GET", &format!("runs/{run}"), Value::Null).1["row"]["status"].take(),
        |status| status == "succeeded",
    );
    assert_eq!(sent(&api), [1, 1]);
}

#[test]
fn runs_that_no_worker_takes_show_as_their_triggers_trouble() {
    let (api, (folder, shared)) = (Api::start(), Backing::TemporalInPostgres.prepare("unworked"));
    let server = Server::start_alone(folder, shared, &[], |_| {});
    server.publish("w", two_writes(&api));
    let run = server.start("go", json!({}));
    server.trouble_when("w", "planwire worker");
    let _worker = Worker::start(&server.folder, &server.shared, |_| {});
    server.run_when(&run, "succeeded");
    assert_eq!(server.get("workflows")[0]["triggers"][0]["trouble"], Value::Null);
}
