use planwire_engine::Document;
use planwire_plan::draft_in;
use serde_json::json;

use super::{catalog, triggers_of};

fn drafted(task: &str) -> Document {
    draft_in(Some("Europe/Oslo".to_owned()), task, &catalog()).plan.expect(task).document
}

fn crons(document: &Document) -> String {
    Vec::from_iter(document.trigger_entries().iter().map(|entry| entry["cron"].as_str().unwrap())).join("; ")
}

#[test]
fn a_schedule_is_read_at_either_end_of_a_task_and_none_of_its_words_reach_a_step() {
    let plain = drafted("Get the weather in Bergen.");
    for (words, cron) in [
        ("every weekday at 8", "0 8 * * MON-FRI"),
        ("at 7:30 am each working day", "30 7 * * MON-FRI"),
        ("Monday to Friday at 6pm", "0 18 * * MON-FRI"),
        ("on weekdays at half past six", "30 6 * * MON-FRI"),
        ("on Mondays, Wednesdays and Fridays at noon", "0 12 * * MON,WED,FRI"),
        ("every Tue and Thurs at 17.45", "45 17 * * TUE,THU"),
        ("every Sunday evening at 7", "0 19 * * SUN"),
        ("every weekend at 10 a.m.", "0 10 * * SAT,SUN"),
        ("every day", "0 9 * * *"),
        ("daily at midnight", "0 0 * * *"),
        ("every morning and evening", "0 8,18 * * *"),
        ("every night at 2", "0 2 * * *"),
        ("each day at 8 in the evening", "0 20 * * *"),
        ("twice a day at 9 and 5", "0 9,17 * * *"),
        ("every day at 8:00 and 17:30", "0 8 * * *; 30 17 * * *"),
        ("every Monday at 8 and Friday at 16", "0 8 * * MON; 0 16 * * FRI"),
        ("every 10 seconds", "*/10 * * * * *"),
        ("every minute", "* * * * *"),
        ("every five minutes", "*/5 * * * *"),
        ("every half hour", "*/30 * * * *"),
        ("every 15 minutes between 9 and 5 on weekdays", "*/15 9-16 * * MON-FRI"),
        ("hourly from 9am to 5pm", "0 9-17 * * *"),
        ("every hour at 15 past", "15 * * * *"),
        ("every other hour", "0 */2 * * *"),
        ("once a week", "0 9 * * MON"),
        ("weekly on Friday at 4 pm", "0 16 * * FRI"),
        ("on the 1st and 15th of every month at 6", "0 6 1,15 * *"),
        ("monthly on the 3rd", "0 9 3 * *"),
        ("at the end of each month", "0 9 L * *"),
        ("every first Monday of the month", "0 9 * * MON#1"),
        ("on the last Friday of every month at 15:00", "0 15 * * FRI#L"),
        ("every day at 7am except Sundays", "0 7 * * MON,TUE,WED,THU,FRI,SAT"),
        ("every day except Sunday at around 8", "0 8 * * MON,TUE,WED,THU,FRI,SAT"),
        ("every weekday at 18h but not on Fridays", "0 18 * * MON,TUE,WED,THU"),
        ("every Monday in June and July at 8", "0 8 * JUN,JUL MON"),
        ("on the first of the month at 7", "0 7 1 * *"),
        ("every quarter", "0 9 1 */3 *"),
        ("every year on 24 December", "0 9 24 DEC *"),
    ] {
        let placings = [
            "{}, get the weather in Bergen.",
            "Get the weather in Bergen {}.",
            "Get the weather in Bergen. Do this {}.",
        ];
        for task in placings.map(|placing| placing.replace("{}", words)) {
            let document = drafted(&task);
            assert_eq!(crons(&document), cron, "{task}");
            assert_eq!((document.steps(), document.field("draft")), (plain.steps(), plain.field("draft")), "{task}");
            assert_eq!(document.task(), Some(task.as_str()));
            assert_eq!(planwire_check::check(&document), [], "{task}");
        }
    }
}

#[test]
fn the_zone_is_the_users_unless_the_task_names_one() {
    for (words, zone) in [
        ("", "Europe/Oslo"),
        (" UTC", "UTC"),
        (" (Asia/Tokyo)", "Asia/Tokyo"),
        (" New York time", "America/New_York"),
        (" in Pacific time", "America/Los_Angeles"),
    ] {
        let document = drafted(&format!("Every day at 8{words} get the weather in Bergen"));
        assert_eq!(triggers_of(&document), json!([{"type": "schedule", "cron": "0 8 * * *", "zone": zone}]));
        assert_eq!(document.steps()[0].args(), &json!({"city": "Bergen"}));
    }
    assert_eq!(drafted("Get the weather every day at 8 in Bergen").steps()[0].args(), &json!({"city": "Bergen"}));
}

#[test]
fn a_task_that_only_mentions_a_time_gets_no_trigger() {
    for task in [
        "Get the weather at 8 in Bergen.",
        "Get the weather in Bergen on Monday at 9am.",
        "Get the weather in Bergen for every day.",
        "Get the weather in Bergen every day of next week.",
        "Get the weather in Bergen from Monday to Friday.",
        "Get the daily weather in Bergen.",
        "Get the hourly and daily weather in Bergen.",
        "What is the weather in Bergen on Sundays at 9?",
        "Send a text saying we meet every Monday at 9.",
        "Send the text \"Bins go out every Monday at 9\".",
        "Send a text that the shop opens daily at 9.",
        "List every second issue of the repository web.",
        "List the issues of the repository web on the 1st of the month.",
    ] {
        assert_eq!(crons(&drafted(task)), "", "{task}");
    }
}

#[test]
fn what_cron_cannot_say_is_reported_and_not_rounded() {
    for words in [
        "every 7 minutes",
        "every other week on Monday",
        "every second Monday at 9",
        "every 3 days",
        "twice a day",
        "every day at 25:00",
    ] {
        let document = drafted(&format!("Get the weather in Bergen {words}."));
        assert_eq!(crons(&document), "", "{words}");
        assert_ne!(document.field("draft").unwrap()["unmatched"], json!([]), "{words}");
    }
}
