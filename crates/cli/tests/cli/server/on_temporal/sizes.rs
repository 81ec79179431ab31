//! Runs that would be too much for one of Temporal's payloads or histories.

use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::{Json, Router, routing::get};
use serde_json::{Value, json};

use super::{result_of, start_as};
use crate::server::harness::{Api, Backing, Server, strings, until};
use crate::server::services::TEMPORAL;
use crate::support::mock;

#[test]
fn a_reply_of_10_mb_with_50_000_items_goes_through_the_object_store() {
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let list = async || {
        ASKED.fetch_add(1, Ordering::SeqCst);
        Json(Value::from_iter((0..50_000).map(|n| json!({"n": n, "text": format!("{n:0>200}")}))))
    };
    let (api, (folder, mut shared)) = (Api::start(), Backing::TemporalInPostgres.prepare("large"));
    shared.extend(strings(&["--objects", "bucket"]));
    let server = Server::sharing(folder, shared, &[]);
    let mut document = api.workflow("go", &["tell"], json!([
        {"name": "list"},
        {"name": "calculate", "for_each": "source: list.output", "args": {"left": "source: item.output.n", "op": "*", "right": 2}},
        {"name": "sum", "args": {"list": "source: calculate.output"}},
        {"name": "tell", "args": {"sum": "source: sum.output"}},
        {"name": "save_file", "args": {"file_name": "sum.txt", "file_contents": "It is source: sum.output."}},
    ]));
    let url = mock(Router::new().route("/", get(list)));
    document["tools"].as_array_mut().unwrap().push(json!({"name": "list", "http": {"method": "GET", "url": url}}));
    server.publish("w", document);
    let run = start_as(&server, "large", json!({}));
    server.run_when(&run, "succeeded");
    assert_eq!((api.received("tell"), ASKED.load(Ordering::SeqCst)), (vec![json!({"sum": 2_499_950_000_u64})], 1));
    assert_eq!(
        fs::read_to_string(server.folder.join(format!("bucket/files/{run}/sum.txt"))).unwrap(),
        "It is 2499950000."
    );
    assert_eq!(server.get(&format!("runs/{run}/files/sum.txt")), "It is 2499950000.");
    assert!(json!(TEMPORAL.histories("large/w/hooks/go/large")).to_string().len() < 2 << 20);
}

#[test]
fn a_long_loop_of_writes_continues_as_new_and_sends_each_once() {
    let (api, server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "long", &[]));
    server.publish("w", api.workflow("go", &["send"], json!([
        {"name": "send", "for_each": "source: input_model.output.all", "args": {"n": "source: item.output"}, "concurrency": 20},
        {"name": "sum", "args": {"list": "source: send.output", "field": "n"}},
        {"name": "output_model", "args": {"sum": "source: sum.output"}},
    ])));
    let run = start_as(&server, "long", json!({"all": Vec::from_iter(0..1400)}));
    assert_eq!(result_of(&server, &run), json!({"sum": 1399 * 700}));
    let mut sent = Vec::from_iter(api.received("send").iter().map(|body| body["n"].as_u64().unwrap()));
    sent.sort();
    assert_eq!(sent, Vec::from_iter(0..1400));
    let lengths = Vec::from_iter(
        TEMPORAL.histories("long/w/hooks/go/long").iter().map(|it| it["events"].as_array().unwrap().len()),
    );
    assert!(lengths.len() > 1 && lengths.iter().all(|events| *events < 5000), "{lengths:?}");
}

#[test]
fn attempts_are_counted_across_executions() {
    let (api, server) = (Api::start(), Server::on(Backing::TemporalInPostgres, "attempts", &[]));
    api.answer("send", 503);
    server.publish(
        "w",
        api.workflow(
            "go",
            &["send"],
            json!([{
                "name": "send", "for_each": "source: input_model.output.all", "args": {"n": "source: item.output"},
                "concurrency": 20, "retry": {"attempts": 2, "delay_ms": 200}, "on_error": "continue",
            }]),
        ),
    );
    let run = start_as(&server, "all", json!({"all": Vec::from_iter(0..500)}));
    until(|| server.get("runs")["runs"][0]["ended_ms"].take(), Value::is_u64);
    assert_eq!(api.received("send").len(), 1000, "of run {run}");
    assert!(TEMPORAL.histories("attempts/w/hooks/go/all").len() > 1);
}
