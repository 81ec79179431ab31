//! `planwire import` of cURL commands, and what their tools put on the wire.

use axum::{Router, http::HeaderMap, routing::post};
use serde_json::json;

use crate::support::{finish, mock, scratch};

#[test]
fn it_lists_the_values_and_takes_marks() {
    let command = "curl 'https://a.test/maps/north?authkey=sesame&units=metric' -b sid=oat";
    let guessed = finish(&["import", "-"], command);
    for line in ["path.2: saved as \"north\"", "query.authkey: secret AUTHKEY", "cookie.sid: left out"] {
        assert!(guessed.stderr.contains(line), "{guessed:#?}");
    }
    assert!(["sesame", "oat"].iter().all(|key| !format!("{guessed:?}").contains(key)));

    let marked = finish(&["import", "-", "--mark", "path.2", "--unmark", "query.authkey"], command);
    assert!(!format!("{marked:?}").contains("north"));
    assert_eq!(marked.json(0)["tools"][0]["http"]["defaults"], json!({"authkey": "sesame", "units": "metric"}));
    finish(&["import", "-", "--mark", "query.nothing"], command).assert_failed(2, "`query.nothing`");
    finish(&["import", "-", "--mark", "path.1"], r#"{"planwire": 1, "steps": []}"#).assert_failed(2, "this is none");
}

#[test]
fn a_command_takes_neither_the_name_nor_the_key_of_an_earlier_tool() {
    let earlier = scratch("curl-earlier").join("tools.json");
    std::fs::write(&earlier, finish(&["import", "-"], "curl https://a.test/users?token=one").stdout).unwrap();
    let both = finish(&["import", "-", "--tools", earlier.to_str().unwrap()], "curl https://a.test/users/42?token=two")
        .json(0);
    let described = |tool: &serde_json::Value| json!([tool["name"], tool["http"]["url"]]);
    assert_eq!(
        Vec::from_iter(both["tools"].as_array().unwrap().iter().map(described)),
        [
            json!(["get_users_2", "https://a.test/users/42?token={secret:TOKEN_2}"]),
            json!(["get_users", "https://a.test/users?token={secret:TOKEN}"])
        ]
    );
}

#[test]
fn a_header_with_an_accent_is_sent_as_utf_8() {
    let echo = async |headers: HeaderMap| String::from_utf8(headers["title"].as_bytes().to_vec()).unwrap();
    let origin = mock(Router::new().route("/topic", post(echo)));
    let mut document = finish(&["import", "-"], &format!("curl {origin}/topic -H 'Title: Grüße €' -d x")).json(0);
    document["steps"] = json!([{"name": "post_topic"}]);
    assert_eq!(finish(&["run", "-"], &document.to_string()).json(0)["post_topic"], "Grüße €");
}
