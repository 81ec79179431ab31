//! `planwire eval` on a data set of its own.

use serde_json::json;

use crate::support::{finish, read_json, scratch};

#[test]
fn a_part_is_scored_and_bad_data_is_named() {
    let folder = scratch("eval");
    let (data, details) = (folder.to_str().unwrap(), folder.join("details.out"));
    finish(&["eval", data], "").assert_failed(2, "neither");

    let sample = |city: &str| {
        let parameters = json!({"city": {"type": "str", "description": "the city"}});
        let api = json!({"api_name": "get_weather", "parameters": parameters, "required": ["city"], "responses": {}});
        let call = json!({"api_name": "get_weather", "parameters": {"city": city}, "responses": []});
        json!({"task": "Get the weather in the city of Oslo.", "api": [api], "call": [call]})
    };
    let lines = format!("{}\n{}\n", sample("Oslo"), sample("Bergen"));
    std::fs::write(folder.join("samples.jsonl"), &lines).unwrap();
    let tuning = finish(&["eval", data, "--provider", "none", "--part", "tune"], "").json(0);
    assert_eq!([&tuning["tasks"], &tuning["wholly_right"]["count"], &tuning["model_calls"]], [1, 1, 0]);
    let report = finish(&["eval", data, "--provider", "none", "--details", details.to_str().unwrap()], "").json(0);
    assert_eq!([&report["right_graph"]["count"], &report["wholly_right"]["count"]], [1, 0]);
    assert_eq!(read_json(details)["index"], 1);
    assert_eq!(
        finish(&["eval", data, "--shortlist", "1", "--part", "all"], "").json(0)["all_tools_listed"]["count"],
        2
    );

    std::fs::write(folder.join("samples.jsonl"), lines + "{}").unwrap();
    finish(&["eval", data], "").assert_failed(2, "line 3");
}
