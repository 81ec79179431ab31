//! Reading replies as servers really send them: their text, their links and their refusals.

use planwire_engine::{check::check, http::Binary};
use planwire_language::json::{Pieces, read_value};
use serde_json::{Value, json};

use crate::{
    fake_host::Reply,
    running::{API, Ran, run, tool, workflow},
};

fn answered(reply: Reply) -> Ran {
    run(&workflow(json!([tool("t", "GET", json!({}))]), json!([{"name": "t"}])), move |_| reply.clone())
}

#[test]
fn half_an_emoji_costs_only_itself() {
    let text = r#"{"a": "x\ud83d", "\uDE00": "\ud83d\ud83d\ude00\n", "b": "\\ud83d\ud83d\u0041"}"#;
    let value = json!({"a": "x\u{fffd}", "\u{fffd}": "\u{fffd}😀\n", "b": "\\ud83d\u{fffd}A"});
    for media in ["application/json", "text/plain"] {
        assert_eq!(answered(Reply::text(media, text)).result()["t"], value);
    }
    assert_eq!(read_value(text), Ok(value));
    assert_eq!(read_value(r"{'a': 'x\ud83d'}"), Ok(json!({"a": "x\u{fffd}"})));
    assert!(read_value(r#"["\ud83d" 1]"#).unwrap_err().to_string().contains("column 11"));
}

#[test]
fn an_emoji_that_a_stream_cuts_in_two_is_joined() {
    let mut pieces = Pieces::default();
    let read = [r#"["a\ud83d"]"#, r#"[""]"#, r#"["\ude00b\ud83d"]"#, r#"["\ude01"]"#, r#"["\ude01"]"#];
    assert_eq!(read.map(|json| pieces.read(json).unwrap()[0].clone()), ["a", "", "😀b", "😁", "\u{fffd}"]);
}

#[test]
fn a_charset_is_found_however_the_header_is_written() {
    for headers in [
        &["text/plain ; charset = ISO-8859-1;"][..],
        &["Text/Plain;Charset='latin-1'"],
        &["text/plain, text/plain; charset=\"cp1252\""],
        &["text/plain", "text/plain; charset=cp1252"],
    ] {
        let reply = headers.iter().fold(Reply::chunks([b"K\xf6ln"]), |reply, it| reply.header("content-type", it));
        assert_eq!(answered(reply).result()["t"], "Köln", "{headers:?}");
    }
}

#[test]
fn an_empty_body_is_null_whatever_its_type() {
    for (media, body) in [("application/json", ""), ("application/json", "\u{feff}\r\n"), ("image/png", "")] {
        assert_eq!(answered(Reply::text(media, body).status(201)).result()["t"], Value::Null);
    }
}

#[test]
fn an_empty_body_ends_a_paged_list() {
    let paging = json!({"paging": {"by": "page", "arg": "p", "first": 1, "items": "items"}});
    let by_hand = json!({"name": "t", "repeat": {"max": 9, "page": {"arg": "p", "items": "source: t.output.items"}}});
    let page = || json!({"items": [7]});
    for (step, output) in [(json!({"name": "t", "pages": "all"}), page()), (by_hand, json!([page(), null]))] {
        let ran = run(&workflow(json!([tool("t", "GET", paging.clone())]), json!([step])), move |request| {
            if request.url.ends_with("p=1") { Reply::json(page()) } else { Reply::chunks([""]).status(204) }
        });
        assert_eq!(ran.result()["t"], output);
    }
}

#[test]
fn a_download_in_an_unnamed_encoding_is_never_garbled() {
    const BYTES: &[u8] = b"city\nK\xf6ln\n";
    let url = format!("{API}/t");
    let reading = |text: &str| json!({"id": "rows", "name": "parse_csv", "args": {"text": text, "encoding": "cp1252"}});
    for (media, download, text) in [
        ("text/csv", json!({"id": "a", "name": "t"}), "source: a.output"),
        ("application/vnd.ms-excel", json!({"id": "a", "name": "t"}), "source: a.output"),
        ("text/plain", json!({"id": "a", "name": "http_get", "args": {"url": url}}), "source: a.output.body"),
        (
            "text/plain; charset=utf-8",
            json!({"id": "a", "name": "get_url", "args": {"url": url, "encoding": "cp1252"}}),
            "source: a.output",
        ),
    ] {
        let document = workflow(json!([tool("t", "GET", json!({}))]), json!([download, reading(text)]));
        let ran = run(&document, move |_| Reply::chunks([BYTES]).header("content-type", media));
        assert_eq!(ran.result()["rows"], json!([{"city": "Köln"}]), "{media}");
    }
    let as_csv = answered(Reply::chunks([BYTES]).header("content-type", "text/csv"));
    assert_eq!(as_csv.result()["t"], Binary::value("text/csv", BYTES));
    answered(Reply::chunks([BYTES]).header("content-type", "text/plain")).assert_fails_with("name its charset");
    for (name, mut args) in
        [("read_file", json!({})), ("get_url", json!({"url": url})), ("parse_csv", json!({"text": "a"}))]
    {
        args["encoding"] = "ansi".into();
        let found = check(&workflow(json!([]), json!([{"name": name, "args": args}])));
        assert!(
            found.iter().any(|it| it.is_error() && it.message.contains("not among the encodings")),
            "{name}: {found:?}"
        );
    }
}

#[test]
fn a_link_is_read_by_its_grammar_and_from_the_page_that_sent_it() {
    let document =
        workflow(json!([tool("t", "GET", json!({}))]), json!([{"name": "t", "repeat": {"max": 9, "link": true}}]));
    let ran = run(&document, |request| {
        let link = match request.url.strip_prefix(API).unwrap() {
            "/t" => r#"</no>; title="a; rel=next \" <b>"; rel=prev, </scan/a/1>; title="<, ;"; REL="last next""#,
            "/scan/a/1" => "<2?ids=1,2;3>;rel=next,</no>;rel=first",
            "/scan/a/2?ids=1,2;3" => "<../b/1>; rel=next",
            "/scan/b/1" => "<?page=2>; rel=next",
            _ => "</no>; rel=prev; rel=next",
        };
        Reply::json(json!(request.url.strip_prefix(API))).header("link", link)
    });
    assert_eq!(ran.result()["t"], json!(["/t", "/scan/a/1", "/scan/a/2?ids=1,2;3", "/scan/b/1", "/scan/b/1?page=2"]));
}

#[test]
fn a_refusal_shows_the_fields_that_it_names() {
    for (body, said) in [
        (json!({"title": "No", "errors": [{"detail": "too low", "pointer": "#/age"}]}), "“No” (`age`: “too low”)"),
        (json!({"title": "No", "invalid-params": [{"name": "age", "reason": "too low"}]}), "“No” (`age`: “too low”)"),
        (
            json!({"message": "No", "errors": [{"resource": "Issue", "field": "title", "code": "missing_field"}, "Locked"]}),
            "“No” (`title`: “missing_field”; “Locked”)",
        ),
        (
            json!({"detail": [{"type": "missing", "loc": ["body", "tags", 0], "msg": "needed", "input": {}}]}),
            "`body.tags.0`: “needed”",
        ),
        (json!({"error": {"code": "missing", "message": "No", "param": "amount"}}), "“No” (`amount`)"),
        (json!({"error": {"message": "No", "param": null}}), "“No”"),
        (json!({"message": "No", "details": "email exists"}), "“No” (“email exists”)"),
        (
            json!({"message": "No", "errors": {"name": ["taken", "short"], "message": ["rude"]}}),
            "“No” (`name`: “taken”; `name`: “short”; `message`: “rude”)",
        ),
        (
            json!({"errorMessages": [], "errors": {"summary": "needed", "description": "long"}}),
            "`summary`: “needed”; `description`: “long”",
        ),
        (json!({"email": ["taken"], "home": {"zip": ["short"]}}), "`email`: “taken”; `home.zip`: “short”"),
        (json!({"message": {"title": ["blank"]}}), "`title`: “blank”"),
        (
            json!({"error": {"message": "No", "details": [
                {"@type": "Help", "links": [{"url": "https://api.test"}]},
                {"@type": "BadRequest", "fieldViolations": [{"field": "book.isbn", "description": "short"}]},
            ]}}),
            "“No” (`book.isbn`: “short”)",
        ),
        (
            json!({"errors": [{"title": "Bad", "detail": "short", "source": {"pointer": "/data/name"}}]}),
            "`data/name`: “short”",
        ),
        (
            json!({"message": "No", "errors": {"embeds": {"0": {"_errors": [{"code": "X", "message": "empty"}]}}}}),
            "“No” (`embeds.0`: “empty”)",
        ),
        (
            json!({"error": "No", "path": "/t", "errors": [{"field": "age", "defaultMessage": "low"}]}),
            "“No” (`age`: “low”)",
        ),
        (json!({"error": "No", "message": ["age is low"]}), "“No” (“age is low”)"),
        (json!({"error": {"issues": [{"path": ["a", "b"], "message": "needed"}]}}), "`a.b`: “needed”"),
        (json!([{"message": "needed", "fields": ["Name"]}]), "`Name`: “needed”"),
        (json!({"message": "No", "data": [{"field": "a\u{1b}[2Jb", "message": "bad"}]}), "“No” (`ab`: “bad”)"),
        (json!({"errors": [{"message": "No"}]}), "“No”"),
    ] {
        assert_eq!(
            answered(Reply::json(body).status(422)).failure().message,
            format!("The server answered 422: {said}")
        );
    }
    let many = Value::from_iter((0..500).map(|index| (format!("f{index}"), "bad")));
    answered(Reply::json(json!({"errors": many})).status(400)).assert_fails_with("`f9`: “bad”; and 490 more");
}
