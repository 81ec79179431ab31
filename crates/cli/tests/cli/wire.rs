//! What the binary's own HTTP client sends and reads.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    http::{HeaderMap, Method, StatusCode, Uri},
    routing::any,
};
use serde_json::{Value, json};

use crate::support::{Ended, finish, mock};

fn call(http: Value, args: Value) -> Ended {
    let workflow =
        json!({"planwire": 1, "tools": [{"name": "call", "http": http}], "steps": [{"name": "call", "args": args}]});
    finish(&["run", "-"], &workflow.to_string())
}

#[test]
fn a_write_with_no_body_states_its_length() {
    let length = async |headers: HeaderMap| {
        Json(Vec::from_iter(headers.get_all("content-length").iter().map(|it| it.to_str().unwrap().to_owned())))
    };
    let origin = mock(Router::new().route("/", any(length)));
    for (method, stated) in [("POST", json!(["0"])), ("PUT", json!(["0"])), ("GET", json!([]))] {
        assert_eq!(call(json!({"method": method, "url": origin, "body": "none"}), json!({})).json(0)["call"], stated);
    }
}

#[test]
fn each_coding_that_a_browser_reads_is_read() {
    const TEXT: &[u8] = br#"{"n": 1}"#;
    // Each holds the text as one block that is not compressed.
    let codings = [
        ("deflate", [&[0x78, 0x01, 0x01, 8, 0, 0xf7, 0xff], TEXT, &[0x0a, 0x33, 0x02, 0x36]].concat()),
        ("br", [&[0x70, 0, 0x10], TEXT, &[0x03]].concat()),
        ("zstd", [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 8, 0x41, 0, 0], TEXT].concat()),
    ];
    let get = |coding: &'static str, bytes: Vec<u8>| {
        let origin = mock(Router::new().route("/", any(async move || ([("content-encoding", coding)], bytes))));
        call(json!({"method": "GET", "url": origin}), json!({}))
    };
    for (coding, bytes) in codings {
        assert_eq!(get(coding, bytes).json(0)["call"], json!({"n": 1}), "{coding}");
    }
    for coding in ["gzip", "gzip, br"] {
        get(coding, b"this is not packed at all".into()).assert_failed(1, "`Content-Encoding`");
    }
}

#[test]
fn redirects_of_a_write() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let answer = async move |method: Method, uri: Uri, body: String| {
        log.lock().unwrap().push(format!("{method} {} {body}", uri.path()));
        let status = uri.path()[1..].parse().map_or(StatusCode::OK, |status| StatusCode::from_u16(status).unwrap());
        (status, [("location", "/end")], "{}")
    };
    let origin = mock(Router::new().fallback(answer));
    let then = [(307, 0, Some(r#"POST /end {"n":1}"#)), (303, 0, Some("GET /end ")), (301, 1, None), (302, 1, None)];
    for (status, exit, second) in then {
        let ended = call(json!({"method": "POST", "url": format!("{origin}/{status}")}), json!({"n": 1}));
        assert_eq!((ended.status, ended.stderr.contains("Outcome unknown")), (Some(exit), status == 302), "{ended:?}");
        assert_eq!(std::mem::take(&mut *seen.lock().unwrap()).get(1).map(String::as_str), second);
    }
}
