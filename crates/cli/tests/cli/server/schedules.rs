//! When a schedule starts a run. Time is made to pass by changing how far the store says that it has come.

use jiff::Timestamp;
use planwire_schedule::Timetable;
use planwire_server::clock::due::{Due, due};
use serde_json::{Value, json};

use super::harness::{Api, Backing, Server, on_both_back_ends, until};

on_both_back_ends! { TemporalInFolder:
    a_schedule_runs_with_its_input_and_skips_a_time_while_its_run_goes_on,
    a_new_version_goes_on_with_a_schedule_and_a_pause_forgets_its_times,
}

const YEAR_MS: i64 = 366 * 86_400_000;
/// So rare that a test does not meet it.
const LEAP_DAY: &str = "7 3 29 2 *";

fn at(time: &str) -> Timestamp {
    format!("2030-{time}Z").parse().unwrap()
}

fn decide(cron: &str, reached: &str, now: &str) -> Due {
    due(&Timetable::new(cron, Some("Europe/Berlin")).unwrap(), at(reached), at(now))
}

fn scheduled(api: &Api, cron: &str) -> Value {
    let mut document =
        api.workflow("", &["tick"], json!([{"name": "tick", "args": {"city": "source: input_model.output.city"}}]));
    document["triggers"] = json!([{"type": "schedule", "cron": cron, "input": {"city": "Oslo"}}]);
    document
}

/// Gives how many schedules the store has.
fn shift_while_down(server: &mut Server, by_ms: i64) -> usize {
    server.kill();
    let shifted = server.database().execute("UPDATE watches SET reached_ms = reached_ms + ?", [by_ms]).unwrap();
    server.restart();
    shifted
}

fn reached_ms(server: &Server) -> i64 {
    server.database().query_row("SELECT reached_ms FROM watches", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_time_is_due_once_it_has_come_and_never_again() {
    let daily = |reached, now| decide("0 8 * * *", reached, now);
    assert_eq!(daily("01-01T06:00:00", "01-01T06:59:59.999"), Due::Later(at("01-01T07:00:00")));
    assert_eq!(daily("01-01T06:00:00", "01-01T07:00:00"), Due::Now(at("01-01T07:00:00")));
    assert_eq!(daily("01-01T07:00:00", "01-01T07:00:00"), Due::Later(at("01-02T07:00:00")));
    assert_eq!(daily("01-01T07:00:00.001", "01-01T09:00:00"), Due::Later(at("01-02T07:00:00")));
}

#[test]
fn of_the_times_that_were_missed_only_the_latest_is_due() {
    assert_eq!(decide("0 8 * * *", "01-01T07:00:00", "01-09T06:00:00"), Due::Now(at("01-08T07:00:00")));
    assert_eq!(decide("* * * * * *", "01-01T07:00:00", "12-01T06:00:00.7"), Due::Now(at("12-01T06:00:00")));
}

#[test]
fn a_clock_that_is_set_back_repeats_nothing() {
    assert_eq!(decide("* * * * *", "01-01T07:00:00", "01-01T06:59:30"), Due::Later(at("01-01T07:01:00")));
    assert_eq!(decide("* * * * *", "01-01T07:00:00", "01-01T05:00:00"), Due::SetBack);
}

#[test]
fn a_skipped_or_repeated_hour_gives_one_run_however_often_the_server_looks() {
    let timetable = Timetable::new("30 2 * * *", Some("Europe/Berlin")).unwrap();
    for (day, expected) in [("03-31", "03-31T01:00:00"), ("10-27", "10-27T00:30:00")] {
        for minutes in [1, 7, 50] {
            let (mut reached, mut started) = (at(&format!("{day}T00:00:00")), Vec::new());
            for now in reached.series(jiff::Span::new().minutes(minutes)).take(300 / minutes as usize) {
                if let Due::Now(time) = due(&timetable, reached, now) {
                    reached = time;
                    started.push(time);
                }
            }
            assert_eq!(started, [at(expected)], "every {minutes} minutes");
        }
    }
}

fn a_schedule_runs_with_its_input_and_skips_a_time_while_its_run_goes_on(backing: Backing) {
    let (api, server) = (Api::start(), Server::on(backing, "schedule-overlap", &[]));
    api.answer("tick", 0);
    server.publish("ticks", scheduled(&api, "* * * * * *"));
    server.trouble_when("ticks", "was skipped");
    assert_eq!(server.runs().len(), 1);
    api.answer("tick", 200);
    let received = until(|| api.received("tick"), |received| received.len() > 2);
    assert_eq!(received[2], json!({"city": "Oslo"}));
    assert_eq!(server.runs()[0]["trigger"], "schedule");
}

#[test]
fn after_downtime_the_latest_time_runs_once_whatever_crashes_and_the_clock_do() {
    let (api, mut server) = (Api::start(), Server::new("schedule-downtime", &[]));
    server.publish("leap", scheduled(&api, LEAP_DAY));
    shift_while_down(&mut server, -13 * YEAR_MS);
    let runs = until(|| server.runs(), |runs| runs.iter().any(|run| run["status"] == "succeeded"));
    let latest = Timetable::new(LEAP_DAY, None).unwrap().latest_until(Timestamp::now()).unwrap().as_millisecond();
    until(|| reached_ms(&server), |reached| *reached == latest);

    // As after a crash between storing the run and noting that its time has passed.
    shift_while_down(&mut server, -1);
    until(|| reached_ms(&server), |reached| *reached == latest);
    shift_while_down(&mut server, 13 * YEAR_MS);
    server.trouble_when("leap", "set back");
    assert_eq!([runs.len(), server.runs().len(), api.received("tick").len()], [1; 3]);
}

fn a_new_version_goes_on_with_a_schedule_and_a_pause_forgets_its_times(backing: Backing) {
    let (api, mut server) = (Api::start(), Server::on(backing, "schedule-pause", &[]));
    let mut document = scheduled(&api, LEAP_DAY);
    server.publish("leap", document.clone());
    let published = reached_ms(&server);
    document["triggers"][0]["input"]["city"] = "Rome".into();
    server.publish("leap", document);
    assert_eq!(reached_ms(&server), published);

    server.ok("PUT", "workflows/leap/standing", "paused".into());
    assert_eq!(shift_while_down(&mut server, -13 * YEAR_MS), 0);
    let resumed = Timestamp::now().as_millisecond();
    server.ok("PUT", "workflows/leap/standing", "live".into());
    assert!(reached_ms(&server) >= resumed);
    assert_eq!(server.runs(), [Value::Null; 0]);
}

#[test]
fn a_time_that_the_queue_refuses_is_tried_again() {
    let (api, server) = (Api::start(), Server::new("schedule-queue", &["--concurrency", "1", "--queue", "1"]));
    let mut document = api.workflow("in", &["tick"], json!([{"name": "tick"}]));
    api.answer("tick", 0);
    server.publish("busy", document.clone());
    server.run_when(&server.start("in", json!({})), "running");
    server.start("in", json!({}));
    document["triggers"] = json!([{"type": "schedule", "cron": "* * * * * *"}]);
    server.publish("busy", document);
    server.trouble_when("busy", "waits to be taken");
    api.answer("tick", 200);
    until(|| server.runs(), |runs| runs.iter().any(|run| run["trigger"] == "schedule"));
}
