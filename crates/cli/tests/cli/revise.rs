//! `revise` and `plan --reuse`, against a scripted model server and the sample API.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    plan::model_server,
    support::{BIRD_REPORT, PUBLIC, Served, finish, read_json},
};

#[test]
fn an_instruction_prints_the_document_and_tells_the_differences() {
    let before = read_json(BIRD_REPORT);
    let mut steps = before["steps"].clone();
    steps[0]["args"]["topic"] = "trees".into();
    let (origin, _) = model_server(vec![steps.clone(), before["steps"].clone()]);
    let ended = finish(&["revise", BIRD_REPORT, "trees, not birds", "--url", &origin], "");
    assert_eq!(ended.json(0)["steps"], steps);
    assert!(ended.stderr.contains("changed query_database\n  topic: \"birds\" → \"trees\""), "{ended:#?}");
    let ended = finish(&["revise", BIRD_REPORT, "be quicker", "--url", &origin], "");
    assert!(ended.json(0) == before && ended.stderr.contains("Nothing changed."), "{ended:#?}");
}

#[test]
fn a_task_is_planned_until_its_tests_pass_and_writes_need_yes() {
    let (served, mut file) = (Served::samples(), read_json(BIRD_REPORT));
    let mut wrong = file["steps"].clone();
    wrong[3]["args"]["city"] = "Rome".into();
    let (origin, _) = model_server(vec![wrong.clone(), wrong, file["steps"].clone()]);
    file["steps"] = json!([]);
    file["tests"] = json!([{"input": {"city": "Oslo"}, "expect": {"city": "Oslo"}, "partial": true}]);
    let command = ["revise", "-", "--until-tests-pass", "--url", &origin, "--base-url", &served.url, "--yes"];
    let refused = finish(&command[..7], &file.to_string());
    assert!(refused.json(1)["steps"][3]["args"]["city"] == "Rome" && refused.stderr.contains("Pass --yes"));
    assert!(served.emails().is_empty());
    let mended = finish(&command, &file.to_string()).json(0);
    assert_eq!(mended["steps"][3]["args"]["city"], "source: input_model.output.city");
    assert_eq!((&mended["tests"], served.emails().len()), (&file["tests"], 2));
}

#[test]
fn a_saved_plan_is_reused_with_no_model_call() {
    let (saved, folder) = (read_json(BIRD_REPORT), format!("{PUBLIC}/examples"));
    let (origin, chats) = model_server(vec![saved["steps"].clone()]);
    let plan = |task, reuse| finish(&["plan", task, "--tools", BIRD_REPORT, "--reuse", reuse, "--url", &origin], "");
    for place in [BIRD_REPORT, &folder] {
        let ended = plan(saved["task"].as_str().unwrap(), place);
        assert!(ended.json(0)["steps"] == saved["steps"] && ended.stderr.contains("bird-report.json"), "{ended:#?}");
    }
    assert!(chats.lock().unwrap().is_empty());
    plan("Something else", &folder).json(0);
    assert_eq!(chats.lock().unwrap().len(), 1);
    plan("Something else", "no-such-folder").assert_failed(2, "no-such-folder");
}

#[test]
fn a_plan_that_was_edited_in_its_file_is_planned_afresh() {
    let steps = json!([{"name": "get_weather", "args": {"city": "Paris"}}]);
    let (origin, chats) = model_server(vec![steps.clone()]);
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reuse-tools.json");
    fs::write(&tools, json!({"planwire": 1, "tools": read_json(BIRD_REPORT)["tools"], "steps": []}).to_string())
        .unwrap();
    let command = ["plan", "Weather in Paris", "--tools", tools.to_str().unwrap(), "--url", &origin, "--reuse", "-"];
    let saved = finish(&command[..6], "").json(0).to_string();
    let reused = finish(&command, &saved);
    assert!(reused.stderr.contains("Reused") && !reused.stderr.contains("no record"), "{reused:#?}");
    assert_eq!(chats.lock().unwrap().len(), 1);
    let edited = saved.replace(r#""city":"Paris""#, r#""city":"Tokyo""#);
    assert_eq!((&finish(&command, &edited).json(0)["steps"], chats.lock().unwrap().len()), (&steps, 2));
}
