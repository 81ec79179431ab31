//! The date steps, around changes of the clocks and on input that could mean two things.

use planwire_engine::builtin;
use serde_json::{Value, json};

const BERLIN: &str = "Europe/Berlin";

#[track_caller]
fn gives(name: &str, args: Value, wanted: impl Into<Value>) {
    assert_eq!(builtin::call(name, &args), Ok(wanted.into()));
}

#[track_caller]
fn fails(name: &str, args: Value, words: &str) {
    let message = builtin::call(name, &args).unwrap_err();
    assert!(message.contains(words), "{words:?} is not in {message:?}");
}

#[test]
fn a_date_keeps_what_it_was_written_with() {
    for (text, wanted) in [
        (" 2026-03-14\n", "2026-03-14"),
        ("2026-03-14 09:30", "2026-03-14T09:30:00"),
        ("2026-03-14T09:30:00.250Z", "2026-03-14T09:30:00.25Z"),
        ("2026-03-14T09:30+0530", "2026-03-14T09:30:00+05:30"),
        ("2026-07-14T09:30[Europe/Berlin]", "2026-07-14T09:30:00+02:00"),
        ("Sat, 14 Mar 2026 09:30:00 GMT", "2026-03-14T09:30:00Z"),
    ] {
        gives("parse_date", json!({"text": text}), wanted);
    }
    gives("parse_date", json!({"text": "3/4/2026", "format": "%d/%m/%Y"}), "2026-04-03");
    gives("parse_date", json!({"text": "86400", "format": "%s"}), "1970-01-02T00:00:00Z");
    let afternoon = json!({"text": "July 4, 2026 3:05 PM", "format": "%B %d, %Y %I:%M %p", "zone": "america/new york"});
    gives("parse_date", afternoon, "2026-07-04T15:05:00-04:00");
}

#[test]
fn nothing_about_a_date_is_guessed() {
    fails("parse_date", json!({"text": "03/04/2026"}), "its day or its month first");
    fails("parse_date", json!({"text": "1700000000"}), "`%s`");
    fails("parse_date", json!({"text": "2026-02-30"}), "not a valid date");
    fails("parse_date", json!({"text": "mañana"}), "is not a date such as");
    fails("parse_date", json!({"text": "14.3.", "format": "%d.%m."}), "not a date in the format");
    fails("convert_zone", json!({"date": "2026-03-14T09:30", "zone": BERLIN}), "Set `from_zone`");
    fails("convert_zone", json!({"date": "2026-03-14T09:30Z", "zone": "Berlin"}), "Did you mean `Europe/Berlin`?");
    fails("format_date", json!({"date": "2026-03-14", "format": "YYYY-MM-DD"}), "has no directive");
    for format in ["%s", "%z", "%Z"] {
        fails("format_date", json!({"date": "2026-03-14T09:30", "format": format}), "Set `zone`");
    }
    fails("date_difference", json!({"from": "2026-03-14", "to": "2026-03-15T00:00Z", "unit": "days"}), "Set `zone`");
}

#[test]
fn a_skipped_or_repeated_time_needs_a_choice() {
    for (text, words, earlier, later) in [
        ("2026-03-29T02:30", "does not exist", "2026-03-29T01:30:00+01:00", "2026-03-29T03:30:00+02:00"),
        ("2026-10-25T02:30", "happens twice", "2026-10-25T02:30:00+02:00", "2026-10-25T02:30:00+01:00"),
    ] {
        fails("parse_date", json!({"text": text, "zone": BERLIN}), words);
        gives("parse_date", json!({"text": text, "zone": BERLIN, "if_ambiguous": "earlier"}), earlier);
        gives("parse_date", json!({"text": text, "zone": BERLIN, "if_ambiguous": "later"}), later);
    }
    fails(
        "add_to_date",
        json!({"date": "2026-03-28T02:30", "amount": 1, "unit": "days", "zone": BERLIN}),
        "does not exist",
    );
    gives("parse_date", json!({"text": "2018-11-04", "zone": "America/Sao_Paulo"}), "2018-11-04T01:00:00-02:00");
}

#[test]
fn days_follow_the_calendar_and_hours_the_clock() {
    let add = |date, amount: i64, unit| json!({"date": date, "amount": amount, "unit": unit});
    let in_berlin = |mut args: Value| {
        args["zone"] = BERLIN.into();
        args
    };
    gives("add_to_date", in_berlin(add("2026-03-28T12:00+01:00", 1, "days")), "2026-03-29T12:00:00+02:00");
    gives("add_to_date", in_berlin(add("2026-03-28T12:00+01:00", 24, "hours")), "2026-03-29T13:00:00+02:00");
    gives("add_to_date", add("2024-01-31", 1, "months"), "2024-02-29");
    gives("add_to_date", add("2026-01-01", -90, "minutes"), "2025-12-31T22:30:00");
    fails("add_to_date", add("2026-01-01", i64::MAX, "years"), "outside the years");

    let between = |from, to, unit| json!({"from": from, "to": to, "unit": unit});
    gives("date_difference", in_berlin(between("2026-03-29", "2026-03-30", "hours")), 23);
    gives("date_difference", in_berlin(between("2026-03-29", "2026-03-30", "days")), 1);
    gives("date_difference", between("2026-01-02T12:00+02:00", "2026-01-01T04:00Z", "days"), -1.25);
    gives("date_difference", json!({"from": "2000-06-15", "to": "2026-06-14", "unit": "years", "whole": true}), 25);
}

#[test]
fn a_date_is_written_in_any_zone() {
    let args = json!({"date": "2026-07-01T22:30:00Z", "format": "%a %-d %B %Y, %H:%M %Z", "zone": BERLIN});
    gives("format_date", args, "Thu 2 July 2026, 00:30 CEST");
    let args = json!({"date": "2026-07-01T09:00", "from_zone": "Asia/Kathmandu", "zone": "UTC"});
    gives("convert_zone", args, "2026-07-01T03:15:00Z");
    gives("convert_zone", json!({"date": "2026-07-01T09:00Z", "zone": "-03:30"}), "2026-07-01T05:30:00-03:30");
}
