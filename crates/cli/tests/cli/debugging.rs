//! `run` with `--dry-run`, `--up-to` and `--pins`.

use serde_json::json;

use crate::support::{BIRD_REPORT, Served, finish, read_json};

#[test]
fn part_of_the_bird_report_runs_without_its_email() {
    let (served, mut report) = (Served::samples(), read_json(BIRD_REPORT));
    let weather = report["steps"].as_array_mut().unwrap().iter_mut().find(|step| step["name"] == "get_weather");
    weather.unwrap()["pin"] = json!({"condition": "Frogs", "temperature": 1, "humidity": 2});
    let run = ["run", "-", "--base-url", &served.url, "--input", r#"{"city": "Oslo"}"#];
    let with = |more: &[&str]| finish(&[&run, more].concat(), &report.to_string());

    let part = with(&["--up-to", "get_weather"]);
    assert_eq!(part.json(0).as_object().unwrap().len(), 1);
    assert_eq!(part.json(0)["get_weather"]["condition"], "Snowy");
    assert!(part.stderr.contains("Pins are ignored"), "{part:#?}");
    with(&["--up-to", "nothing"]).assert_failed(2, "no step `nothing`");

    let dry = with(&["--dry-run", "--pins"]).json(0);
    let [write] = &dry["writes"].as_array().unwrap()[..] else { panic!("{dry}") };
    assert_eq!(write["request"]["url"], format!("{}samples/email", served.url));
    assert!(write["args"].to_string().contains("Frogs"), "{write}");
    assert!(served.emails().is_empty());
}
