//! Runs: waiting, crashes, retries and stopping.

use std::{fs, process::Command};

use serde_json::{Value, json};

use super::harness::{Api, Backing, Server, on_both_back_ends, until};

on_both_back_ends! { TemporalInPostgres:
    an_approval_waits_across_a_restart_and_the_run_ends_on_the_version_that_began_it,
    other_steps_go_on_while_one_waits_and_an_answer_reaches_a_run_that_is_still_running,
    items_of_a_loop_are_approved_or_skipped_one_by_one,
    a_wait_keeps_its_time_across_a_restart_and_holds_no_place,
    a_write_in_flight_at_a_crash_waits_in_the_inbox_and_goes_again_only_when_asked,
    a_write_that_a_gateway_gave_up_on_waits_in_the_inbox,
    a_stopped_run_ends_after_its_call_in_flight_and_can_be_taken_up_again,
    a_failed_run_goes_on_with_a_mended_version_and_asks_before_it_repeats_a_write,
    failed_items_are_counted_and_tried_again_alone,
    a_failure_starts_the_workflows_that_follow_it_and_theirs_start_none,
    runs_that_set_state_take_turns_so_that_no_count_is_lost,
    a_plan_that_waits_in_a_loop_keeps_its_variables_times_and_rulings,
}

fn inbox_of(server: &Server, entries: usize) -> Vec<Value> {
    until(|| server.get("inbox").as_array().unwrap().clone(), |inbox| inbox.len() == entries)
}

fn question(entry: &Value) -> &Value {
    &entry["errand"]["decide"]["question"]
}

fn answer(server: &Server, entry: &Value, answer: Value) -> u16 {
    server.call("POST", &format!("inbox/{}", entry["id"].as_str().unwrap()), answer).0
}

fn two_writes(api: &Api, second: Value) -> Value {
    api.workflow(
        "go",
        &["first", "second"],
        json!([{"name": "first", "args": {"n": "source: input_model.output.n"}}, second]),
    )
}

fn an_approval_waits_across_a_restart_and_the_run_ends_on_the_version_that_began_it(backing: Backing) {
    let (api, mut server) = (Api::start(), Server::on(backing, "approval", &[]));
    let second = |version| json!({"name": "second", "args": {"version": version}, "after": ["first"], "approve": true});
    server.publish("w", two_writes(&api, second(1)));
    let run = server.start("go", json!({"n": 7}));
    server.run_when(&run, "waiting");
    server.publish("w", two_writes(&api, second(2)));
    server.restart();

    let entry = inbox_of(&server, 1).remove(0);
    assert_eq!((&question(&entry)["kind"], &question(&entry)["args"]), (&json!("approval"), &json!({"version": 1})));
    assert_eq!(answer(&server, &entry, json!("skip_item")), 422);
    assert_eq!(answer(&server, &entry, json!({"decision": "Approve"})), 200);
    assert_eq!(answer(&server, &entry, json!({"decision": "Approve"})), 409);
    let ended = server.run_when(&run, "succeeded");
    assert_eq!((api.received("first"), api.received("second")), (vec![json!({"n": 7})], vec![json!({"version": 1})]));
    // The request from before the wait is still shown.
    assert_eq!(ended["trace"]["steps"][0][1]["attempts"][0]["request"]["body"], json!({"n": 7}));
    assert_eq!(server.runs()[0]["workflow"], "w");
}

fn other_steps_go_on_while_one_waits_and_an_answer_reaches_a_run_that_is_still_running(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "beside", &[]));
    api.answer("slow", 0);
    let steps = json!([
        {"name": "ask", "args": {"question": "How many?", "schema": {"type": "integer"}}},
        {"name": "slow"},
        {"name": "told", "args": {"n": "source: ask.output"}},
    ]);
    server.publish("w", api.workflow("go", &["slow", "told"], steps));
    let run = server.start("go", json!({}));
    assert_eq!(answer(&server, &inbox_of(&server, 1)[0], json!({"decision": {"Edit": "many"}})), 200);
    let again = inbox_of(&server, 1).remove(0);
    assert!(question(&again)["problem"].is_string(), "{again}");
    answer(&server, &again, json!({"decision": {"Edit": 3}}));
    until(|| api.received("told"), |told| *told == [json!({"n": 3})]);
    server.run_when(&run, "running");
    api.answer("slow", 200);
    server.run_when(&run, "succeeded");
    assert_eq!(api.received("slow").len(), 1);
}

fn items_of_a_loop_are_approved_or_skipped_one_by_one(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "items", &[]));
    let each = json!({"name": "send", "for_each": "source: input_model.output.all", "args": {"to": "source: item.output"},
                      "approve": true, "concurrency": 1});
    server.publish("w", api.workflow("go", &["send"], json!([each])));
    let run = server.start("go", json!({"all": ["a", "b", "c"]}));
    for (item, said) in [
        ("a", json!({"decision": "Approve"})),
        ("b", json!("skip_item")),
        ("c", json!({"decision": {"Edit": {"to": "d"}}})),
    ] {
        let is_it = |entry: &&Value| entry["errand"]["decide"]["item"] == item;
        let entry = until(|| server.get("inbox").as_array().unwrap().iter().find(is_it).cloned(), Option::is_some);
        assert_eq!(answer(&server, &entry.unwrap(), said), 200);
    }
    server.run_when(&run, "succeeded");
    assert_eq!(api.received("send"), [json!({"to": "a"}), json!({"to": "d"})]);
}

fn a_wait_keeps_its_time_across_a_restart_and_holds_no_place(backing: Backing) {
    let (api, mut server) = (Api::start(), Server::on(backing, "alarm", &["--concurrency", "1"]));
    let steps =
        json!([{"name": "wait", "args": {"ms": "source: input_model.output.ms"}}, {"name": "then", "after": ["wait"]}]);
    server.publish("w", api.workflow("go", &["then"], steps));
    let long = server.start("go", json!({"ms": 3 * 86_400_000}));
    let wakes = server.run_when(&long, "waiting")["row"]["wakes_ms"].clone();
    let short = server.start("go", json!({"ms": 1200}));
    server.restart();
    server.run_when(&short, "succeeded");
    assert_eq!((&server.run_when(&long, "waiting")["row"]["wakes_ms"], api.received("then").len()), (&wakes, 1));

    server.ok("POST", &format!("runs/{long}/stop"), Value::Null);
    let stopped = server.run_when(&long, "failed");
    assert_eq!(
        (&stopped["row"]["error"], &stopped["trace"]["steps"][0][1]["state"]["state"]),
        (&json!("It was stopped."), &json!("cancelled"))
    );
}

fn a_write_in_flight_at_a_crash_waits_in_the_inbox_and_goes_again_only_when_asked(backing: Backing) {
    let (api, mut server) = (Api::start(), Server::on(backing, "crash", &[]));
    api.answer("second", 0);
    server.publish("w", two_writes(&api, json!({"name": "second", "args": {"n": "source: first.output.n"}})));
    let runs = [1, 2, 3].map(|n| server.start("go", json!({"n": n})));
    until(|| api.received("second").len(), |sent| *sent == 3);
    server.restart();
    api.answer("second", 200);
    let inbox = inbox_of(&server, 3);
    assert_eq!(api.received("second").len(), 3);
    for (run, (decision, status)) in
        runs.iter().zip([("Approve", "succeeded"), ("TakeAsDone", "succeeded"), ("Reject", "failed")])
    {
        let entry = inbox.iter().find(|entry| entry["run"] == **run).unwrap();
        assert_eq!(question(entry)["kind"], "outcome_unknown");
        answer(&server, entry, json!({"decision": decision}));
        server.run_when(run, status);
    }
    assert_eq!((api.received("first").len(), &api.received("second")[3..]), (3, &[json!({"n": 1})][..]));
    assert_eq!(server.get("inbox"), json!([]));
}

fn a_write_that_a_gateway_gave_up_on_waits_in_the_inbox(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "gateway", &[]));
    api.answer("second", 504);
    server.publish("w", two_writes(&api, json!({"name": "second", "after": ["first"]})));
    let run = server.start("go", json!({"n": 1}));
    assert_eq!(question(&server.run_when(&run, "waiting")["waiting"][0])["kind"], "outcome_unknown");
    assert_eq!((api.received("first").len(), api.received("second").len()), (1, 1));
}

#[cfg(unix)]
#[test]
fn a_server_that_is_told_to_stop_lets_its_writes_end_and_starts_no_others() {
    let (api, mut server) = (Api::start(), Server::new("sigterm", &[]));
    api.answer("first", 0);
    server.publish("w", two_writes(&api, json!({"name": "second", "after": ["first"]})));
    let run = server.start("go", json!({"n": 1}));
    until(|| api.received("first").len(), |sent| *sent == 1);
    assert!(Command::new("kill").arg(server.child.id().to_string()).status().unwrap().success());
    until(|| server.log(), |log| log.contains("Stopping"));
    api.answer("first", 200);
    assert!(server.child.wait().unwrap().success());
    assert_eq!((&server.runs()[0]["status"], api.received("second").len()), (&json!("queued"), 0));
    server.restart();
    server.run_when(&run, "succeeded");
    assert_eq!((api.received("first").len(), api.received("second").len()), (1, 1));
}

fn a_stopped_run_ends_after_its_call_in_flight_and_can_be_taken_up_again(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "stop", &[]));
    api.answer("first", 0);
    server.publish("w", two_writes(&api, json!({"name": "second", "after": ["first"]})));
    let run = server.start("go", json!({"n": 1}));
    until(|| api.received("first").len(), |sent| *sent == 1);
    server.ok("POST", &format!("runs/{run}/stop"), Value::Null);
    api.answer("first", 200);
    server.run_when(&run, "failed");
    assert_eq!(api.received("second").len(), 0);
    server.ok("POST", &format!("runs/{run}/retry"), json!({}));
    server.run_when(&run, "succeeded");
    assert_eq!((api.received("first").len(), api.received("second").len()), (1, 1));
}

fn a_failed_run_goes_on_with_a_mended_version_and_asks_before_it_repeats_a_write(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "mended", &[]));
    api.answer("broken", 400);
    let flow = |note: &str, last: &str| {
        api.workflow(
            "go",
            &["first", last],
            json!([{"name": "first", "args": {"note": note}}, {"id": "last", "name": last, "after": ["first"]}]),
        )
    };
    server.publish("w", flow("a", "broken"));
    let runs = [0; 2].map(|_| server.start("go", json!({})));
    runs.iter().for_each(|run| assert_eq!(server.run_when(run, "failed")["row"]["step"], "last"));
    let retry = |run: &str, body| server.ok("POST", &format!("runs/{run}/retry"), body);

    server.publish("w", flow("a", "mended"));
    assert_eq!(retry(&runs[0], json!({"version": 2})), json!({"retry": "queued"}));
    assert_eq!(server.run_when(&runs[0], "succeeded")["row"]["version"], 2);
    assert_eq!(server.call("POST", &format!("runs/{}/retry", runs[0]), json!({})).0, 409);

    server.publish("w", flow("b", "mended"));
    assert_eq!(retry(&runs[1], json!({"version": 3}))["repeats"][0]["step"], "first");
    retry(&runs[1], json!({"version": 3, "again": "keep"}));
    server.run_when(&runs[1], "succeeded");
    assert_eq!((api.received("first").len(), api.received("mended").len()), (2, 2));
}

fn failed_items_are_counted_and_tried_again_alone(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "failed-items", &[]));
    api.answer("bad", 400);
    let mut flow = api.workflow("go", &["send"], json!([
        {"name": "send", "for_each": "source: input_model.output.all", "args": {"to": "source: item.output", "n": 1}, "on_error": "continue"},
    ]));
    flow["tools"][0]["http"]["url"] = format!("{}/{{to}}", api.origin).into();
    server.publish("w", flow);
    let run = server.start("go", json!({"all": ["good", "bad"]}));
    assert_eq!(server.run_when(&run, "succeeded")["row"]["failed_items"], 1);
    api.answer("bad", 200);
    server.ok("POST", &format!("runs/{run}/retry"), json!({}));
    assert_eq!(server.run_when(&run, "succeeded")["row"]["failed_items"], 0);
    assert_eq!((api.received("good").len(), api.received("bad").len()), (1, 2));
}

fn a_failure_starts_the_workflows_that_follow_it_and_theirs_start_none(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "follow", &[]));
    api.answer("broken", 400);
    api.answer("tell", 400);
    let follower = |trigger: Value| {
        let mut flow =
            api.workflow("", &["tell"], json!([{"name": "tell", "args": {"of": "source: input_model.output"}}]));
        flow["triggers"] = json!([trigger]);
        flow
    };
    server.publish("w", api.workflow("go", &["broken"], json!([{"name": "broken"}])));
    server.publish("all", follower(json!({"type": "failure"})));
    server.publish("named", follower(json!({"type": "failure", "workflows": ["w"]})));
    let misspelt = server.publish("other", follower(json!({"type": "failure", "workflows": ["v"]})));
    assert!(misspelt["warnings"][0].as_str().unwrap().contains("“v”"));

    let run = server.start("go", json!({}));
    let runs = until(|| server.runs(), |runs| runs.iter().all(|run| run["status"] == "failed"));
    assert_eq!(Vec::from_iter(runs.iter().map(|run| &run["workflow"])), ["w", "all", "named"]);
    let told = &api.received("tell")[0]["of"];
    assert_eq!((&told["workflow"], &told["run"], &told["step"]), (&json!("w"), &json!(run), &json!("broken")));
}

fn runs_that_set_state_take_turns_so_that_no_count_is_lost(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "state", &[]));
    let steps = json!([
        {"name": "get_state", "args": {"key": "count", "default": 0}},
        {"name": "wait", "args": {"ms": 20}, "after": ["get_state"]},
        {"name": "calculate", "args": {"left": "source: get_state.output", "op": "+", "right": 1}, "after": ["wait"]},
        {"name": "set_state", "args": {"key": "count", "value": "source: calculate.output"}},
        {"name": "counted", "args": {"n": "source: set_state.output"}},
    ]);
    server.publish("w", api.workflow("go", &["counted"], steps));
    (0..8).for_each(|_| _ = server.start("go", json!({})));
    let counted = until(|| api.received("counted"), |counted| counted.len() == 8);
    assert_eq!(counted, Vec::from_iter((1..=8).map(|n| json!({"n": n}))));
}

#[test]
fn a_full_queue_refuses_its_workflow_alone_and_a_free_place_goes_to_the_other() {
    let (api, server) = (Api::start(), Server::new("queue", &["--concurrency", "2", "--queue", "2"]));
    let mut flood = api.workflow(
        "flood",
        &["hold"],
        json!([{"name": "hold", "args": {"to": "source: input_model.output.to", "n": 1}}]),
    );
    flood["tools"][0]["http"]["url"] = format!("{}/{{to}}", api.origin).into();
    server.publish("flood", flood);
    server.publish("calm", api.workflow("calm", &["calm"], json!([{"name": "calm"}])));
    for held in ["a", "b"] {
        api.answer(held, 0);
        server.run_when(&server.start("flood", json!({"to": held})), "running");
    }
    (0..2).for_each(|_| _ = server.start("flood", json!({"to": "b"})));
    assert_eq!(server.hook("flood", json!({"to": "b"})).0, 429);
    let calm = server.start("calm", json!({}));
    api.answer("a", 200);
    server.run_when(&calm, "succeeded");
    assert_eq!(server.get("runs?workflow=flood&status=succeeded")["runs"].as_array().unwrap().len(), 1);
}

fn a_plan_that_waits_in_a_loop_keeps_its_variables_times_and_rulings(backing: Backing) {
    let (api, (folder, shared)) = (Api::start(), backing.prepare("plan"));
    let plan = r#"
on_webhook(path="go")
sent = []
for name in input.names:
    wait(ms=1)
    try:
        sent.append(send(to=name, _step={"id": "send", "approve": True}).to)
    except Exception:
        sent.append(None)
return {"sent": sent}
"#;
    fs::write(folder.join("plan.py"), plan).unwrap();
    fs::write(
        folder.join("tools.json"),
        json!({"planwire": 1, "steps": [], "tools": api.workflow("", &["send"], json!([]))["tools"]}).to_string(),
    )
    .unwrap();
    let server = Server::sharing(folder, shared, &["plan.py", "--tools", "tools.json"]);
    let run = server.start("go", json!({"names": ["a", "b"]}));
    let first_wait = |run: &Value| {
        let steps = run["trace"]["steps"].as_array().unwrap();
        steps.iter().find_map(|step| step[1]["calls"].get("0")).unwrap()["inside"][0].clone()
    };
    let waiting = server.run_when(&run, "waiting");
    answer(&server, &waiting["waiting"][0], json!({"decision": "Reject"}));
    answer(&server, &server.run_when(&run, "waiting")["waiting"][0], json!({"decision": "Approve"}));
    let ended = server.run_when(&run, "succeeded");
    assert_eq!(ended["trace"]["end"][0]["result"], json!({"sent": [null, "b"]}));
    assert_eq!(first_wait(&ended), first_wait(&waiting));
    assert_eq!(ended["notes"]["calls"]["for_name #1/send"]["ruling"], "rejected");
}

#[test]
fn a_write_that_got_an_error_is_sent_again_only_by_a_retry_and_the_failure_names_a_write_in_doubt() {
    let (api, mut server) = (Api::start(), Server::new("standing", &[]));
    let both = json!([{"name": "refused"}, {"name": "slow"}]);
    let mut inside = api.workflow("inside", &["refused", "slow"], json!([{"name": "both"}]));
    inside["tools"].as_array_mut().unwrap().push(json!({"name": "both", "workflow": {"steps": both}}));
    server.publish("plain", api.workflow("plain", &["refused", "slow"], both));
    server.publish("inside", inside);
    for (earlier, (path, doubt)) in [("plain", "`slow`"), ("inside", "`both/slow`")].into_iter().enumerate() {
        ["refused", "slow"].iter().for_each(|name| api.answer(name, 0));
        let (run, sent) = (server.start(path, json!({})), || ["refused", "slow"].map(|name| api.received(name).len()));
        until(sent, |sent| *sent == [2 * earlier + 1, earlier + 1]);
        let mark = server.get("changes")["mark"].take();
        api.answer("refused", 500);
        // The next commit is that of the failure.
        server.get(&format!("changes?after={mark}"));
        server.restart();
        let error = server.run_when(&run, "failed")["row"]["error"].to_string();
        assert!(error.contains("500") && error.contains(doubt), "{error}");
        assert_eq!(sent(), [2 * earlier + 1, earlier + 1]);

        api.answer("refused", 200);
        server.ok("POST", &format!("runs/{run}/retry"), json!({}));
        answer(&server, &server.run_when(&run, "waiting")["waiting"][0], json!({"decision": "TakeAsDone"}));
        server.run_when(&run, "succeeded");
        assert_eq!(sent(), [2 * earlier + 2, earlier + 1]);
    }
}
