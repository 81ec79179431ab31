//! `test`.

use serde_json::json;

use crate::support::{BIRD_REPORT, PUBLIC, Served, finish, of_steps, read_json};

#[test]
fn the_city_guide_passes_its_cases_and_a_wrong_one_names_field_and_step() {
    let (file, site) = (format!("{PUBLIC}/examples/city-guide.json"), files_of(PUBLIC));
    assert_eq!(finish(&["test", &file, "--base-url", &site], "").json(0)["passed"], 2);
    finish(&["test", &file], "").assert_failed(2, "--base-url");

    let mut guide = read_json(&file);
    guide["tests"][1]["expect"]["advice"] = "Owl".into();
    guide["tests"]
        .as_array_mut()
        .unwrap()
        .extend([json!({"name": "empty"}), json!({"input": {"city": 1}, "expect": 1})]);
    let ended = finish(&["test", "-", "--base-url", &site], &guide.to_string());
    let report = ended.json(1);
    let verdicts: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
    assert_eq!(verdicts, ["passed", "differs", "not_run", "not_run"]);
    assert_eq!(report["cases"][1]["differences"][0]["steps"], json!(["get_bird"]));
    for words in [r#"advice: expected "Owl", got "Ring-necked"#, "(from get_bird)", "1 of 4 cases passed"] {
        assert!(ended.stderr.contains(words), "{ended:#?}");
    }
}

fn files_of(folder: &str) -> String {
    crate::support::mock(axum::Router::new().fallback_service(tower_http::services::ServeDir::new(folder)))
}

#[test]
fn no_cases_is_a_failure_and_writes_need_yes() {
    finish(&["test", "-"], &of_steps(json!([{"name": "set"}]))).assert_failed(1, "no test cases");
    let (served, mut report) = (Served::samples(), read_json(BIRD_REPORT));
    report["tests"] = json!([{"input": {"city": "Oslo"}, "expect": {"city": "Oslo"}, "partial": true}]);
    finish(&["test", "-", "--base-url", &served.url], &report.to_string()).assert_failed(1, "Pass --yes");
    assert!(served.emails().is_empty());
    finish(&["test", "-", "--base-url", &served.url, "--yes"], &report.to_string()).json(0);
    assert_eq!(served.emails().len(), 1);
}
