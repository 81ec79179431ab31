//! A disk that fills up under a server, played by a limit on the size of its files.

use std::process::Command;

use serde_json::json;

use super::harness::{Api, Server, until};
use crate::support::skip;

/// Gives whether it could.
fn limit_files(server: &Server, bytes: &str) -> bool {
    let limiting =
        Command::new("prlimit").arg(format!("--pid={}", server.child.id())).arg(format!("--fsize={bytes}:")).status();
    limiting.is_ok_and(|status| status.success())
}

#[test]
fn a_full_disk_refuses_new_events_and_loses_or_doubles_nothing() {
    for is_killed in [false, true] {
        let (api, mut server) = (Api::start(), Server::new(&format!("full-disk-{is_killed}"), &[]));
        let steps = json!([{"name": "write", "args": {"number": "source: input_model.output.number"}}]);
        server.publish("writes", api.workflow("in", &["write"], steps));
        if !limit_files(&server, "2000000") {
            return skip("it needs prlimit");
        }
        let send = |server: &Server, number: usize| {
            server.hook("in", json!({"number": number, "padding": "x".repeat(50_000)}))
        };
        let (accepted, (status, refusal)) =
            (0..1000).map(|number| (number, send(&server, number))).find(|(_, (status, _))| *status != 202).unwrap();
        assert!(accepted > 0 && status == 503 && refusal["error"].is_string(), "{accepted} {status} {refusal}");
        assert_eq!(server.runs().len(), accepted);

        if is_killed {
            server.restart();
        } else {
            limit_files(&server, "unlimited");
        }
        let later = send(&server, accepted);
        assert_eq!(later.0, 202, "{}", later.1);
        let is_at_rest = |status: &serde_json::Value| status == "succeeded" || (is_killed && status == "waiting");
        let runs = until(|| server.runs(), |runs| runs.iter().all(|run| is_at_rest(&run["status"])));
        assert_eq!(runs.len(), accepted + 1);
        let written = api.received("write");
        for (number, run) in runs.iter().enumerate() {
            let times = written.iter().filter(|body| body["number"] == number).count();
            assert!(times == 1 || (times == 0 && run["status"] == "waiting"), "{times} of {run}");
        }
        let soundness: String = server.database().query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(soundness, "ok");
        assert_eq!(server.request("GET", "/health", &[], Vec::new()).0, 200);
    }
}

#[test]
fn health_fails_with_the_disk_and_comes_back_with_no_event() {
    let (api, server) = (Api::start(), Server::new("full-disk-health", &[]));
    server.publish("idle", api.workflow("in", &["write"], json!([{"name": "write", "args": {}}])));
    if !limit_files(&server, "4096") {
        return skip("it needs prlimit");
    }
    let health = || server.request("GET", "/health", &[], Vec::new()).0;
    assert_eq!([server.hook("in", json!({})).0, health(), health()], [503; 3]);
    limit_files(&server, "unlimited");
    assert_eq!(health(), 200);
}
