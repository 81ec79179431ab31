//! Stdio MCP servers. The tests with the reference server need the browser tests' packages.

use std::path::Path;

use serde_json::json;

use crate::support::{BIRD_REPORT, Ended, finish, mock, of_steps, planwire, scratch, skip, start};

const EVERYTHING: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
);

#[test]
fn lists_and_calls_the_tools_of_the_reference_server() {
    if !Path::new(EVERYTHING).exists() {
        return skip("The reference MCP server is absent. `npm ci` in tests/ installs it.");
    }
    let server = format!("demo=node '{EVERYTHING}' stdio");
    let listed = finish(&["mcp", "--mcp", &server, "--only", "echo,get-structured-content"], "");
    let mut document = listed.json(0);
    assert_eq!(document["tools"].as_array().unwrap().len(), 2);
    assert_eq!(document["tools"][0]["mcp"], json!({"server": "demo", "tool": "echo"}));
    assert!(!listed.stdout.contains("index.js"));

    document["steps"] = json!([
        {"id": "w", "name": "get-structured-content", "args": {"location": "Chicago"}},
        {"name": "echo", "args": {"message": "\"é\"\n{source: w.output.humidity}"}},
    ]);
    let ran = finish(&["run", "-", "--mcp", &server], &document.to_string());
    let result = ran.json(0);
    assert_eq!(result["echo"], format!("Echo: \"é\"\n{}", result["w"]["humidity"].as_u64().unwrap()));
    assert_eq!(ran.stderr.matches("[demo] Starting").count(), 1, "{ran:#?}");
    finish(&["run", "-"], &document.to_string()).assert_failed(2, "--mcp demo=COMMAND");
}

#[cfg(unix)]
#[test]
fn a_program_that_cannot_serve_is_named_and_gets_no_secret() {
    finish(&["mcp", "--mcp", "a=no-such-program"], "").assert_failed(1, "`a` could not be started");
    finish(&["mcp", "--mcp", "node server.js"], "").assert_failed(2, "NAME=COMMAND");
    let server = r#"a=sh -c 'echo "key:$KEY other:$OTHER" >&2; echo chatter; read line'"#;
    let mut command = planwire(&["mcp", "--mcp", server, "--secret", "KEY@https://api.test"]);
    let ended = Ended::of(start(command.env("KEY", "hunter2").env("OTHER", "kept"), ""));
    ended.assert_failed(1, "`a` exited before it answered");
    assert!(ended.stderr.contains("[a] key: other:kept"), "{ended:#?}");
}

#[test]
fn what_could_never_run_is_not_served() {
    let folder = scratch("mcp-refusals");
    let file = |name: &str, text: String| {
        std::fs::write(folder.join(name), text).unwrap();
        folder.join(name).display().to_string()
    };
    let broken = file("broken.json", of_steps(json!([{"name": "no_such_tool"}])));
    finish(&["mcp", &broken], "").assert_failed(1, "broken.json cannot be served. The workflow has 1 error.");
    finish(&["mcp", &file("empty.json", of_steps(json!([])))], "").assert_failed(2, "no steps");
    finish(&["mcp", BIRD_REPORT], "").assert_failed(2, "--base-url");
    let origin = mock(axum::Router::new());
    let keyed = json!({
        "planwire": 1,
        "input_schema": {"type": "object", "required": ["id"]},
        "tools": [{"name": "get", "http": {"method": "GET", "url": format!("{origin}/?key={{secret:KEY}}")}}],
        "steps": [{"name": "get"}],
    });
    finish(&["mcp", &file("keyed.json", keyed.to_string())], "").assert_failed(2, &format!("--secret KEY@{origin}"));
    finish(&["mcp", "-"], "").assert_failed(2, "carries the protocol");
}

#[test]
fn serving_and_listing_do_not_mix() {
    let url = &mock(axum::Router::new());
    finish(&["mcp", url, BIRD_REPORT], "").assert_failed(2, "either the files");
    finish(&["mcp", url, "--yes"], "").assert_failed(2, "--yes is for serving");
    finish(&["mcp", "--mcp", "a=b", "--model", "m"], "").assert_failed(2, "--model is for serving");
    finish(&["mcp", url, "--mcp", "a=b"], "").assert_failed(2, "one server");
    finish(&["mcp", BIRD_REPORT, "--only", "a"], "").assert_failed(2, "for listing");
}

#[test]
fn a_served_workflow_is_a_tool_for_another_and_the_server_ends_with_its_input() {
    let inner = scratch("mcp-served").join("double.json");
    let twice = json!({"twice": "{source: input_model.output.word}{source: input_model.output.word}"});
    std::fs::write(&inner, of_steps(json!([{"name": "output_model", "args": twice}]))).unwrap();
    let unused = finish(&["mcp", inner.to_str().unwrap()], "");
    assert!(unused.status == Some(0) && unused.stdout.is_empty(), "{unused:#?}");

    let server = format!("flows='{}' mcp '{}'", env!("CARGO_BIN_EXE_planwire"), inner.display());
    let mut outer = finish(&["mcp", "--mcp", &server], "").json(0);
    outer["tools"][0]["input_schema"] = json!({"type": "object"});
    outer["steps"] = json!([{"name": "double", "args": {"word": "é"}}]);
    let result = finish(&["run", "-", "--mcp", &server], &outer.to_string()).json(0);
    assert_eq!(result, json!({"double": {"twice": "éé"}}));
}
