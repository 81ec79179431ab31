//! What runs on Temporal have to stand, beside the tests that both back ends have.

mod encryption;
mod histories;
mod outages;
mod sameness;
mod sessions;
mod several;
mod sizes;

use serde_json::{Value, json};

use super::harness::Server;

/// Its id on Temporal is then `QUEUE/WORKFLOW/hooks/go/ID`.
#[track_caller]
fn start_as(server: &Server, id: &str, input: Value) -> String {
    let headers = [("content-type", "application/json"), ("idempotency-key", id)];
    let (status, reply) = server.request("POST", "/hooks/go", &headers, input.to_string().into());
    assert_eq!(status, 202, "{reply}");
    reply["run"].as_str().unwrap().to_owned()
}

#[track_caller]
fn answer(server: &Server, run: &str, decision: Value) {
    let entry = server.run_when(run, "waiting")["waiting"][0]["id"].take();
    server.ok("POST", &format!("inbox/{}", entry.as_str().unwrap()), json!({"decision": decision}));
}

#[track_caller]
fn result_of(server: &Server, run: &str) -> Value {
    server.run_when(run, "succeeded")["trace"]["end"][0]["result"].take()
}
