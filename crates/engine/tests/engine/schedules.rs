//! Cron lines in zones: when they are due, how they read, and what is wrong with them.

use planwire_schedule::{Field, ScheduleError, Timetable, faults, in_words, outlook};

fn next(cron: &str, zone: &str, after: &str, count: usize) -> Vec<String> {
    let timetable = Timetable::new(cron, Some(zone)).unwrap();
    timetable.times_after(after.parse().unwrap()).take(count).map(|time| timetable.time_in_words(time)).collect()
}

/// Without the day.
fn clock_times(cron: &str, after: &str, count: usize) -> String {
    let times = next(cron, "Europe/Berlin", after, count);
    Vec::from_iter(times.iter().map(|time| time.split_once(", ").unwrap().1)).join(", ")
}

#[test]
fn the_next_times_are_those_of_the_zone() {
    let friday_noon = 1_798_804_800_000;
    let shown = outlook("0 8 * * MON-FRI", "Europe/Berlin", &friday_noon, 2).unwrap().unwrap();
    assert_eq!(shown.words, "Every weekday at 08:00");
    assert_eq!(shown.times, ["Mon 4 Jan 2027, 08:00 CET", "Tue 5 Jan 2027, 08:00 CET"]);
    assert_eq!(next("*/20 * * * * *", "UTC", "2027-01-01T00:00:20.5Z", 1), ["Fri 1 Jan 2027, 00:00:40 UTC"]);
    assert_eq!(next("0 9 29 2 *", "+05:30", "2027-01-01T00:00Z", 1), ["Tue 29 Feb 2028, 09:00 +05:30"]);
}

#[test]
fn a_skipped_time_is_due_once_when_the_clocks_land() {
    let before = "2027-03-27T23:30Z";
    assert_eq!(clock_times("30 2 * * *", before, 2), "03:00 CEST, 02:30 CEST");
    assert_eq!(clock_times("0,30 2,3 * * *", before, 3), "03:00 CEST, 03:30 CEST, 02:00 CEST");
    assert_eq!(clock_times("0 */2 * * *", before, 2), "03:00 CEST, 04:00 CEST");
}

#[test]
fn a_repeated_time_is_due_once() {
    assert_eq!(clock_times("30 2 * * *", "2027-10-30T22:30Z", 2), "02:30 CEST, 02:30 CET");
    assert_eq!(next("30 2 * * *", "Europe/Berlin", "2027-10-31T00:30Z", 1), ["Mon 1 Nov 2027, 02:30 CET"]);
    assert_eq!(clock_times("30 1-3 * * *", "2027-10-30T22:30Z", 3), "01:30 CEST, 02:30 CEST, 03:30 CET");
    // Asked in the second pass, as by a server that starts then.
    assert_eq!(clock_times("30 2,4 * * *", "2027-10-31T01:10Z", 1), "04:30 CET");
}

#[test]
fn a_line_that_is_due_in_every_hour_goes_by_real_time() {
    assert_eq!(clock_times("30 * * * *", "2027-10-30T23:45Z", 3), "02:30 CEST, 02:30 CET, 03:30 CET");
    assert_eq!(clock_times("30 0-23 * * *", "2027-03-28T00:00Z", 2), "01:30 CET, 03:30 CEST");
}

#[test]
fn the_latest_time_is_the_last_that_going_forward_reaches() {
    for (cron, start) in [("30 2 * * *", "2027-03-26T00:00Z"), ("30 2 * * *", "2027-10-29T00:00Z")]
        .into_iter()
        .chain([("*/30 * * * *", "2027-10-30T23:00Z"), ("0,30 2,3 * * *", "2027-10-30T23:00Z")])
    {
        let timetable = Timetable::new(cron, Some("Europe/Berlin")).unwrap();
        let times = Vec::from_iter(timetable.times_after(start.parse().unwrap()).take(8));
        for pair in times.windows(2) {
            assert_eq!(timetable.latest_until(pair[1]), Some(pair[1]), "{cron}");
            assert_eq!(timetable.latest_until(pair[1] - std::time::Duration::from_millis(1)), Some(pair[0]), "{cron}");
        }
    }
}

#[test]
fn with_both_day_fields_either_will_do() {
    let days = next("0 0 13 * FRI", "UTC", "2027-01-07T00:00Z", 3);
    assert_eq!(days, ["Fri 8 Jan 2027, 00:00 UTC", "Wed 13 Jan 2027, 00:00 UTC", "Fri 15 Jan 2027, 00:00 UTC"]);
}

#[test]
fn lines_read_as_plain_words() {
    for (cron, words) in [
        ("0 8 * * 1-5", "Every weekday at 08:00"),
        ("@daily", "Every day at 00:00"),
        ("* * * * *", "Every minute"),
        ("* * * * * *", "Every second"),
        ("*/10 * * * * *", "Every 10 seconds"),
        ("30 * * * * *", "Every minute at second 30"),
        ("15 0 8 * * *", "Every day at 08:00:15"),
        ("0/15 * * * *", "Every 15 minutes"),
        ("*/15 9-17 * * MON-FRI", "Every 15 minutes from 09:00 to 17:45 on weekdays"),
        ("*/25 * * * *", "Every hour at :00, :25 and :50"),
        ("0 * * * *", "Every hour"),
        ("5 */2 * * SAT,SUN", "Every 2 hours at :05 on Saturdays and Sundays"),
        ("0 9-17 * * *", "Every hour from 09:00 to 17:00"),
        ("30 8,17 * * mon,fri", "Every Monday and Friday at 08:30 and 17:30"),
        ("0 */5 * * *", "Every day at 00:00, 05:00, 10:00, 15:00 and 20:00"),
        ("0 9 1,22 * *", "On the 1st and 22nd of every month at 09:00"),
        ("0 9 L * *", "On the last day of every month at 09:00"),
        ("0 9 11 1,7 *", "On the 11th of January and July at 09:00"),
        ("0 9 * * MON#1", "On the first Monday of every month at 09:00"),
        ("0 9 * * 5L", "On the last Friday of every month at 09:00"),
        ("0 9 * JUN-AUG 7", "Every Sunday in June to August at 09:00"),
        ("0 0 13 * FRI", "On the 13th of every month and every Friday at 00:00"),
        ("0 0 1-31 * FRI", "Every day at 00:00"),
    ] {
        assert_eq!(in_words(cron).unwrap().as_deref(), Some(words), "{cron}");
    }
}

#[test]
fn a_fault_names_its_field() {
    let in_field = |field, written: &str| ScheduleError::Field { field, written: written.to_owned() };
    for (cron, fault) in [
        ("0 25 * * *", in_field(Field::Hour, "25")),
        ("61 0 8 * * *", in_field(Field::Second, "61")),
        ("*/0 * * * *", in_field(Field::Minute, "*/0")),
        ("0 8 0 * *", in_field(Field::Day, "0")),
        ("0 8 * MON *", in_field(Field::Month, "MON")),
        ("0 8 * * MONDAY", in_field(Field::Weekday, "MONDAY")),
        ("0 8 * * é", in_field(Field::Weekday, "é")),
        ("0 8 * *", ScheduleError::FieldCount(4)),
        ("0 0 8 * * * 2027", ScheduleError::FieldCount(7)),
        ("@reboot", ScheduleError::FieldCount(1)),
        ("", ScheduleError::FieldCount(0)),
        ("0 0 30 2 *", ScheduleError::NeverDue),
    ] {
        assert_eq!(faults(cron, "UTC").unwrap(), [fault], "{cron}");
    }
    assert_eq!(faults("0 0 * 2 MON#5", "UTC").unwrap(), []);
}

#[test]
fn an_unknown_zone_gets_a_suggestion_where_one_is_near() {
    for (zone, meant) in [
        ("Berlin", Some("Europe/Berlin")),
        ("Europe/Berln", Some("Europe/Berlin")),
        ("America/New York", Some("America/New_York")),
        ("Europe/Tokyo", Some("Asia/Tokyo")),
        ("PST", None),
        ("", None),
    ] {
        let fault = ScheduleError::Zone { written: zone.to_owned(), meant: meant.map(str::to_owned) };
        assert_eq!(faults("0 8 * * *", zone).unwrap(), [fault]);
    }
}
