//! The `mcp` binding, against scripted servers of each form.

use planwire_engine::{
    Document,
    check::check,
    host::{HostErrorKind, Request},
    http::Secrets,
    import::Imported,
    limits::MAX_BYTES,
    mcp::{Connection, Server, list_tools},
    run::{Run, RunEvent, RunOptions, review},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    running::{API, Ran, options, run, run_with, workflow},
};

const URL: &str = "https://api.test/mcp";

fn calling(more: Value, steps: Value) -> Document {
    let mut tool = json!({"name": "t", "mcp": {"url": URL, "tool": "do.it"}});
    tool.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    workflow(json!([tool]), steps)
}

fn one_call() -> Document {
    calling(json!({}), json!([{"name": "t"}]))
}

fn method(request: &Request) -> String {
    request.body.as_ref().map_or(request.method.clone(), |_| json_body(request)["method"].as_str().unwrap().into())
}

fn methods(ran: &Ran) -> String {
    ran.host.requests().iter().map(method).collect::<Vec<_>>().join(" ")
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

fn message(request: &Request, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": json_body(request)["id"], "result": result})
}

fn answer(request: &Request, result: Value) -> Reply {
    Reply::json(message(request, result))
}

fn text(said: &str) -> Value {
    json!({"content": [{"type": "text", "text": said}]})
}

fn refuse(status: u16, code: i32, said: &str) -> Reply {
    Reply::json(json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": said}})).status(status)
}

/// Numbers its sessions from `s1`, and leaves all but the handshake to `rest`.
fn with_sessions(mut rest: impl FnMut(&Request) -> Reply) -> impl FnMut(&Request) -> Reply {
    let mut sessions = 0;
    move |request| match method(request).as_str() {
        "server/discover" => refuse(400, -32000, "Server not initialized"),
        "initialize" => {
            sessions += 1;
            let hello = json!({"protocolVersion": "2025-06-18", "serverInfo": {"name": "desk"}});
            answer(request, hello).header("mcp-session-id", &format!("s{sessions}")).after_ms(5)
        }
        "notifications/initialized" | "DELETE" => Reply::chunks([""]).status(202),
        _ => rest(request),
    }
}

fn stateless(mut rest: impl FnMut(&Request) -> Reply) -> impl FnMut(&Request) -> Reply {
    move |request| match method(request).as_str() {
        "server/discover" => answer(request, json!({"supportedVersions": ["2026-07-28"]})),
        _ => rest(request),
    }
}

fn listed(script: impl FnMut(&Request) -> Reply + 'static) -> Result<Imported, String> {
    let host = FakeHost::new(script);
    host.block_on(list_tools(&host, &Server::new(&json!({"url": URL}), None).unwrap(), &Secrets::default()))
}

#[test]
fn calls_that_start_together_share_one_handshake_even_a_failed_one() {
    let document = calling(json!({}), json!([{"id": "a", "name": "t"}, {"id": "b", "name": "t"}]));
    let ran = run(&document, with_sessions(|request| answer(request, text("hi")).after_ms(5)));
    assert_eq!(ran.result(), &json!({"a": "hi", "b": "hi"}));
    assert_eq!(methods(&ran), "server/discover initialize notifications/initialized tools/call tools/call DELETE");
    for request in &ran.host.requests()[2..] {
        assert_eq!(header(request, "mcp-session-id"), Some("s1"));
        assert_eq!(header(request, "mcp-protocol-version"), Some("2025-06-18"));
    }
    let ran = run(&document, |_| refuse(401, -32001, "Who are you?").after_ms(5));
    ran.assert_fails_with("Who are you?");
    assert_eq!(methods(&ran), "server/discover");
}

#[test]
fn the_stateless_form_repeats_the_call_in_headers() {
    let properties = json!({"region": {"x-mcp-header": "Region"}, "id": {"x-mcp-header": "Id"}});
    let args = json!({"region": "é\r\nx: y", "id": 9007199254740993_u64});
    let document = calling(json!({"input_schema": {"properties": properties}}), json!([{"name": "t", "args": args}]));
    let ran = run(&document, stateless(|request| answer(request, json!({"structuredContent": [0], "content": []}))));
    assert_eq!((ran.result(), methods(&ran).as_str()), (&json!({"t": [0]}), "server/discover tools/call"));
    let call = &ran.host.requests()[1];
    let names = ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-param-region", "mcp-param-id"];
    let expected = ["2026-07-28", "tools/call", "do.it", "=?base64?w6kNCng6IHk=?=", "9007199254740993"];
    assert_eq!(names.map(|name| header(call, name).unwrap()), expected);
    let params = &json_body(call)["params"];
    assert_eq!(params["_meta"]["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
    assert_eq!(params["arguments"], args);
}

#[test]
fn an_answer_is_found_in_a_stream_however_it_is_cut() {
    for ending in ["\n", "\r\n", "\r"] {
        let script = stateless(move |request| {
            let ping = json!({"id": json_body(request)["id"], "method": "ping"});
            let result = message(request, text("né")).to_string().replacen(',', ",\ndata: ", 1);
            let stream = format!("\u{feff}data:\n\n: idle\ndata: {ping}\n\nevent: message\ndata: {result}\n\n");
            let bytes = stream.replace('\n', ending).into_bytes();
            Reply::chunks(bytes.chunks(1)).header("content-type", "text/event-stream").then_break()
        });
        assert_eq!(run(&one_call(), script).result()["t"], "né");
    }
}

#[test]
fn a_result_gives_its_structure_or_else_its_text() {
    let image = json!([{"type": "image", "data": "AA==", "mimeType": "image/png"}]);
    for (schema, result, output) in [
        (Value::Null, json!({"structuredContent": {"n": 1}, "content": [{"text": "one"}]}), json!({"n": 1})),
        (Value::Null, json!({"content": [{"text": "a"}, {"resource": {"text": "b"}}]}), json!("a\nb")),
        (Value::Null, text("{\"n\": 1}"), json!("{\"n\": 1}")),
        (json!({"type": "object"}), text("{\"n\": 1}"), json!({"n": 1})),
        (Value::Null, json!({"content": image}), image.clone()),
        (Value::Null, json!({"structuredContent": {}, "content": [{"text": "one"}]}), json!("one")),
        (Value::Null, json!({"structuredContent": {}, "content": [{"text": "{}"}]}), json!({})),
        (Value::Null, json!({"content": "plain"}), json!("plain")),
        (Value::Null, json!({"toolResult": 5}), json!(5)),
    ] {
        let document = calling(json!({"output_schema": schema}), json!([{"name": "t"}]));
        assert_eq!(run(&document, stateless(move |request| answer(request, result.clone()))).result()["t"], output);
    }
}

#[test]
fn no_part_of_a_result_is_lost_in_silence() {
    let list = || json!({"type": "array"});
    let called = |schema: Value, result: Value| {
        let document = calling(json!({"output_schema": schema}), json!([{"name": "t"}]));
        let ran = run(&document, stateless(move |request| answer(request, result.clone())));
        let warning = ran.events.iter().find_map(|event| match event {
            RunEvent::Warning { message, .. } => Some(message.clone()),
            _ => None,
        });
        (ran.result()["t"].clone(), warning)
    };
    for (part, named) in [
        (json!({"type": "image", "data": "AA==", "mimeType": "image/png"}), "the image “image/png”"),
        (json!({"type": "audio", "data": "AA==", "mimeType": "audio/wav"}), "the audio “audio/wav”"),
        (json!({"type": "resource_link", "uri": "report://7"}), "the link “report://7”"),
        (json!({"type": "resource", "resource": {"uri": "file:///a.pdf", "blob": "AA=="}}), "the file “file:///a.pdf”"),
    ] {
        let parts = json!([{"type": "text", "text": "Here"}, part]);
        for (structured, output) in [(Value::Null, json!("Here")), (json!({"n": 1}), json!({"n": 1}))] {
            let result = json!({"content": parts, "structuredContent": structured});
            let (given, warning) = called(Value::Null, result.clone());
            assert_eq!(given, output);
            assert!(warning.unwrap().contains(named));
            assert_eq!(called(list(), result), (parts.clone(), None));
        }
    }
    let beside_nothing = json!({"content": [{"type": "text", "text": "Saved"}], "structuredContent": {}});
    let (given, warning) = called(json!({"type": "object"}), beside_nothing);
    assert!(given == json!({}) && warning.unwrap().contains("the text “Saved”"));
    for (schema, texts, output) in [
        (list(), &["{\"n\": 1}", "{\"n\": 2}"][..], json!([{"n": 1}, {"n": 2}])),
        (list(), &["{\"n\": 1}"], json!([{"n": 1}])),
        (list(), &["[1, 2]"], json!([1, 2])),
        (list(), &[], json!([])),
        (json!({"type": "object"}), &["Found one:", "{\"n\": 1}"], json!({"n": 1})),
    ] {
        let parts = Value::from_iter(texts.iter().map(|text| json!({"type": "text", "text": text})));
        assert_eq!(called(schema, json!({"content": parts})), (output, None));
    }
}

#[test]
fn an_answer_is_read_as_any_other_reply() {
    for (media, before, after) in [("application/json", "\u{feff}", ""), ("text/event-stream", "data: ", "\n\n")] {
        let script = stateless(move |request| {
            let cut = message(request, text("Nice HALF")).to_string().replace("HALF", r"\ud83d");
            Reply::text(media, &format!("{before}{cut}{after}"))
        });
        assert_eq!(run(&one_call(), script).result()["t"], "Nice \u{fffd}");
    }
    let error =
        json!({"code": -32602, "message": "Invalid", "data": {"errors": [{"path": ["q"], "message": "needed"}]}});
    let script = stateless(move |request| Reply::json(json!({"id": json_body(request)["id"], "error": error})));
    run(&one_call(), script).assert_fails_with("“Invalid” (`q`: “needed”)");
}

#[test]
fn an_object_without_properties_holds_anything() {
    let free = json!({"type": "object", "properties": {}});
    let fields = json!({
        "a": free, "b": {"items": {"$ref": "#/$defs/b"}}, "c": {"anyOf": [free, {"type": "null"}]},
        "properties": {"properties": null, "required": null, "default": {"properties": {}}},
    });
    let tools = json!([
        {"name": "t", "inputSchema": {"properties": fields, "$defs": {"b": free}}, "outputSchema": free},
        {"name": "none", "inputSchema": free},
    ]);
    let tools = listed(stateless(move |request| answer(request, json!({"tools": tools})))).unwrap().tools;
    assert_eq!(tools[0]["input_schema"]["properties"]["properties"]["default"], json!({"properties": {}}));
    let has_error = |tools: Value, steps: Value| check(&workflow(tools, steps)).iter().any(|found| found.is_error());
    let args = json!({"a": {"x": 1}, "b": [{"x": 1}], "c": {"x": 1}, "properties": {"x": 1}});
    let steps = json!([{"name": "t", "args": args}, {"name": "set", "args": {"x": "source: t.output.x"}}]);
    assert!(!has_error(json!(tools), steps));
    assert!(has_error(json!(tools), json!([{"name": "none", "args": {"x": 1}}])));
    let stored = json!([{"name": "t", "input_schema": {"properties": {"a": free}}}]);
    assert!(!has_error(stored, json!([{"name": "t", "args": {"a": {"x": 1}}}])));
}

#[test]
fn a_failure_has_its_cause_and_says_whether_the_call_may_have_landed() {
    type Script = fn(&Request) -> Reply;
    let cases: [(Script, &str, bool); 9] = [
        (|request| answer(request, json!({"isError": true, "content": [{"text": "No disk"}]})), "No disk", false),
        (
            |request| answer(request, json!({"isError": true, "content": [{"text": "\u{1b}[1;31mNo\u{1b}[0m disk"}]})),
            "“No disk”",
            false,
        ),
        (|request| answer(request, json!({"resultType": "input_required"})), "more input", false),
        (|_| refuse(200, -32602, "Unknown tool"), "Unknown tool", false),
        (|_| Reply::text("text/html", "<p>"), "not an MCP answer", true),
        (|_| Reply::text("text/event-stream", "data:\n\n"), "no answer", true),
        (|_| Reply::text("text/event-stream", &"x".repeat(MAX_BYTES + 1)), "32 MB", true),
        (|_| Reply::error(HostErrorKind::Interrupted, "It broke."), "It broke.", true),
        (|request| answer(request, text("late")).after_ms(61_000), "Timed out", true),
    ];
    for (script, cause, is_unknown) in cases {
        let ran = run(&one_call(), stateless(script));
        ran.assert_fails_with(cause);
        assert_eq!((ran.failure().outcome_unknown, ran.host.requests().len()), (is_unknown, 2), "{cause}");
    }
    let slow_handshake = run(&one_call(), |_| Reply::chunks([""]).after_ms(61_000));
    assert!(!slow_handshake.failure().outcome_unknown);
}

#[test]
fn an_expired_session_is_renewed_and_no_write_goes_twice() {
    let steps = json!([{"id": "a", "name": "t"}, {"id": "b", "name": "t", "after": ["a"]}]);
    for (status, read_only, probe) in [(404, false, "ping"), (400, false, "ping"), (404, true, "tools/call")] {
        let mut is_spent = false;
        let script = with_sessions(move |request| {
            if header(request, "mcp-session-id") == Some("s1") && std::mem::replace(&mut is_spent, true) {
                return refuse(status, -32000, "No valid session ID");
            }
            answer(request, text("ok"))
        });
        let ran = run(&calling(json!({"read_only": read_only}), steps.clone()), script);
        assert_eq!(ran.result()["b"], "ok");
        let ending = format!("tools/call {probe} initialize notifications/initialized tools/call DELETE");
        assert!(methods(&ran).ends_with(&ending), "{}", methods(&ran));
    }
    let ran = run(&one_call(), with_sessions(|_| refuse(404, -32001, "Gone")));
    ran.assert_fails_with("was not sent again");
    assert_eq!(methods(&ran).matches("tools/call").count(), 1);
}

#[test]
fn a_secret_is_reviewed_sent_without_redirects_and_masked() {
    let binding = json!({"url": URL, "headers": {"Authorization": "Bearer {secret:KEY}"}});
    let document = calling(json!({"mcp": binding, "read_only": true}), json!([{"name": "t"}]));
    let seen = review(&document, None).unwrap();
    assert_eq!((&seen.hosts[0][..], &seen.secrets[0].name[..], seen.writes.len()), (API, "KEY", 1));
    let bound_to = |origin| {
        let mut secrets = Secrets::default();
        secrets.insert("KEY", origin, "hunter2").unwrap();
        RunOptions { secrets, ..options() }
    };
    assert!(Run::prepare(&document, bound_to("https://other.test")).is_err());
    let echo = with_sessions(|request| answer(request, text(header(request, "authorization").unwrap())));
    let ran = run_with(&document, bound_to(API), echo);
    assert_eq!(ran.result()["t"], "Bearer ••••••");
    assert!(!format!("{:?}", ran.events).contains("hunter2"));
    for request in ran.host.requests() {
        assert_eq!((header(&request, "authorization"), request.follow_redirects), (Some("Bearer hunter2"), false));
    }
}

#[test]
fn a_document_cannot_name_a_command() {
    for binding in [json!({"command": "ls"}), json!({"server": "ls -l"}), json!({"url": "stdio:files"})] {
        let found = check(&calling(json!({"mcp": binding}), json!([{"name": "t"}])));
        assert!(found.iter().any(|fault| fault.is_error() && fault.code == "invalid_tool"), "{binding}");
    }
    let named = calling(json!({"mcp": {"server": "files"}}), json!([{"name": "t"}]));
    assert!(review(&named, None).unwrap_err().to_string().contains("--mcp files=COMMAND"));
}

#[test]
fn a_list_is_read_page_by_page_until_a_cursor_repeats() {
    let imported = listed(with_sessions(|request| {
        let page = match json_body(request)["params"]["cursor"].as_str() {
            None => json!({"tools": [{"name": "a", "annotations": {"readOnlyHint": true}}, 7], "nextCursor": ""}),
            Some(_) => json!({"tools": [{"name": "b", "inputSchema": {"type": "object"}}], "nextCursor": "again"}),
        };
        answer(request, page)
    }))
    .unwrap();
    let expected = [
        json!({"name": "a", "mcp": {"url": URL, "tool": "a"}}),
        json!({"name": "b", "input_schema": {"type": "object"}, "mcp": {"url": URL, "tool": "b"}}),
    ];
    assert_eq!(imported.tools, expected);
    assert_eq!((imported.title.as_str(), imported.skipped.len(), imported.notes.len()), ("desk", 1, 1));

    let endless = |request: &Request| json!({"tools": [], "nextCursor": json_body(request)["id"].to_string()});
    assert!(listed(stateless(move |request| answer(request, endless(request)))).unwrap_err().contains("1000 pages"));
}

#[test]
fn a_typed_key_becomes_a_secret() {
    let Connection { server, secrets } = Connection::from_typed(&format!("{URL}?v=1&apiKey=a%2Bb"), "", "").unwrap();
    assert_eq!(
        (server.address(), &secrets[0].value[..]),
        (format!("{URL}?v=1&apiKey={{secret:MCP_URL_APIKEY}}"), "a+b")
    );
    for (name, typed, sent) in [
        ("Authorization", " hunter2\n", "Bearer hunter2"),
        ("Authorization", "Token hunter2", "Token hunter2"),
        ("X-Key:", "hunter2", "hunter2"),
    ] {
        let Connection { server, secrets: lifted } = Connection::from_typed(URL, name, typed).unwrap();
        assert_eq!((&lifted[0].name[..], &lifted[0].value[..]), ("MCP_KEY", "hunter2"));
        let mut secrets = Secrets::default();
        secrets.insert(&lifted[0].name, &lifted[0].origin, &lifted[0].value).unwrap();
        let host = FakeHost::new(stateless(|request| answer(request, json!({"tools": [{"name": "hunter2"}]}))));
        let imported = host.block_on(list_tools(&host, &server, &secrets)).unwrap();
        assert_eq!(header(&host.requests()[0], name.trim_end_matches(':')), Some(sent));
        assert!(!format!("{imported:?}").contains("hunter2"));
    }
}

#[test]
fn a_failure_keeps_what_its_data_says() {
    for (data, words) in [
        (json!([{"path": ["email"], "message": "no"}]), "“Bad” (`email`: “no”)"),
        (json!({"field": "email"}), "“Bad” (`field`: “email”)"),
        (json!("email is taken"), "“Bad” (“email is taken”)"),
    ] {
        let error = json!({"code": -32602, "message": "Bad", "data": data});
        let script = stateless(move |request| Reply::json(json!({"id": json_body(request)["id"], "error": error})));
        run(&one_call(), script).assert_fails_with(words);
        let result = json!({"isError": true, "content": [{"text": "Bad"}], "structuredContent": data});
        run(&one_call(), stateless(move |request| answer(request, result.clone()))).assert_fails_with(words);
    }
}
