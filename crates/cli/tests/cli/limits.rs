//! Each way in, with more than it may take, under the system's caps on memory and processor time.
//!
//! The caps are far above what a refusal needs. They end a program that would otherwise grow or spin without bound.

use std::{
    convert::Infallible,
    process::{Command, Stdio},
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    routing::post,
};
use futures::stream;
use serde_json::{Value, json};

use crate::support::{BIRD_REPORT, Ended, mock, of_steps, start};

const TOO_LARGE: &str = "limit of 32 MB";
const OVER_THE_LIMIT: &str = "head -c 40000000 /dev/zero";

/// Runs `script`, in which `planwire` is the program, with 2 GB of address space and a minute of processor time.
fn capped(script: &str, stdin: &str) -> Ended {
    let mut bash = Command::new("bash");
    let script = format!("ulimit -v 2000000 -t 60; planwire() {{ \"$0\" \"$@\"; }}; {script}");
    bash.args(["-c", &script, env!("CARGO_BIN_EXE_planwire")])
        .env("NO_PROXY", "127.0.0.1")
        .env_remove("OPENAI_API_KEY");
    Ended::of(start(bash.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), stdin))
}

#[track_caller]
fn assert_refused(script: &str, stdin: &str, limit: &str) {
    let Ended { status, stdout, stderr } = capped(script, stdin);
    let said: String = stderr.chars().take(1000).collect();
    assert!(matches!(status, Some(1 | 2)) && (stdout + &stderr).contains(limit), "{script}: {status:?}, {said}");
}

fn numbered(count: usize, entry: impl Fn(usize) -> Value) -> Value {
    (0..count).map(entry).collect()
}

fn steps(count: usize, name: &str) -> Value {
    numbered(count, |index| json!({"id": format!("s{index}"), "name": name}))
}

fn workflow(tools: Value, steps: Value) -> String {
    json!({"planwire": 1, "tools": tools, "steps": steps}).to_string()
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// `piece`, again and again for as long as anyone reads.
fn endless(piece: String) -> Body {
    Body::from_stream(stream::repeat(Ok::<_, Infallible>(Bytes::from(piece))))
}

#[test]
fn files_and_links() {
    for command in ["check", "run", "import", "link --base https://app.test/"] {
        assert_refused(&format!("yes | planwire {command} -"), "", TOO_LARGE);
    }
    // A gzip file less its header of ten bytes is what zlib has behind its two.
    let packed = format!("{{ printf '\\x78\\x9c'; {OVER_THE_LIMIT} | gzip | tail -c +11; }} | base64 | tr +/ -_");
    assert_refused(&format!("{{ echo 'https://app.test/#w1.'; {packed}; }} | planwire check -"), "", TOO_LARGE);

    let aliases: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let doubling = |level| json!({"allOf": vec![json!({"$ref": format!("#/$defs/d{}", level + 1)}); 2]});
    let mut definitions: Value = (0..60).map(|level| (format!("d{level}"), doubling(level))).collect();
    definitions["d60"] = json!({"type": "object"});
    let references = json!([{"name": "t", "input_schema": {"$ref": "#/$defs/d0", "$defs": definitions}}]);
    let nodes = numbered(7000, |index| json!({"id": index, "tool": "t"}));
    for (file, limit) in [
        (of_steps(steps(20_001, "set")), "20,000"),
        (steps(20_001, "set").to_string(), "20,000"),
        (nested(1_000_000), "128"),
        (format!("steps: {}", nested(100_000)), "128"),
        (format!("steps: []\na0: &a0 [1]\n{aliases}"), "limit of 1,000,000"),
        (format!("type: workflow\nconfig:\n  nodes: []\na0: &a0 [1]\n{aliases}"), "limit of 1,000,000"),
        (workflow(references, steps(1, "t")), "limit of 100,000"),
        // Each of these nodes and tasks becomes three steps.
        (json!({"type": "workflow", "config": {"nodes": nodes}}).to_string(), "20,000"),
        (
            json!({"tasks": vec![json!({"action": "Go", "settings": {"function_call": "get_url"}}); 7000]}).to_string(),
            "20,000",
        ),
    ] {
        assert_refused("planwire check -", &file, limit);
    }
}

#[test]
fn what_tools_hide() {
    let body = |level, steps: Value| json!({"name": format!("w{level}"), "workflow": {"steps": steps}});
    let wide = numbered(3, |level| body(level, steps(7000, &format!("w{}", level + 1))));
    assert_refused("planwire check -", &workflow(wide, steps(1, "w0")), "the limit is 20,000");

    let next = |level| if level < 14 { format!("w{}", level + 1) } else { "set".to_owned() };
    let multiplying = numbered(15, |level| body(level, steps(9, &next(level))));
    assert_refused("planwire run -", &workflow(multiplying, steps(1, "w0")), "limit of 1,000,000 steps");

    let member =
        |index| json!({"name": format!("a{index}"), "agent": {"handoff": [format!("a{}", (index + 1) % 2000)]}});
    let ring = numbered(2000, member);
    capped("planwire check --json -", &workflow(ring.clone(), steps(2000, "a0"))).json(0);
    let each_member = numbered(2000, |index| json!({"name": format!("a{index}")}));
    assert_refused("planwire check -", &workflow(ring, each_member), "limit of 100,000 handoffs");
}

#[test]
fn what_a_run_builds() {
    let text = json!({"id": "a", "name": "set", "args": {"text": "a".repeat(1 << 20)}});
    let copies = |count, source: &str| json!({"copies": vec![format!("source: {source}.output.text"); count]});
    let multiplied = json!([text, {"name": "set", "args": copies(10_000, "a")}]);
    assert_refused("planwire run -", &of_steps(multiplied), "limit of 256 MB");

    let copier =
        json!({"name": "w", "workflow": {"steps": [{"name": "output_model", "args": copies(100, "input_model")}]}});
    let list = json!({"id": "b", "name": "set", "args": {"list": vec![0; 1000]}});
    let each = json!({"name": "w", "for_each": "source: b.output.list", "concurrency": 1, "args": {"text": "source: a.output.text"}});
    assert_refused("planwire run -", &workflow(json!([copier]), json!([text, list, each])), "limit of 1 GB");
}

#[test]
fn responses() {
    let packed = Command::new("bash").args(["-c", &format!("{OVER_THE_LIMIT} | gzip")]).output().unwrap().stdout;
    let events = async || ([("content-type", "text/event-stream")], endless(format!(": {}\n\n", "a".repeat(9000))));
    let router = Router::new()
        .route("/endless", post(async || endless("a".repeat(1 << 16))))
        .route("/packed", post(async move || ([("content-encoding", "gzip")], packed)))
        .route("/deep", post(async || ([("content-type", "application/json")], nested(1_000_000))))
        .route("/events", post(events));
    let url = mock(router);
    for (binding, path, limit) in [
        ("http", "endless", TOO_LARGE),
        ("http", "packed", TOO_LARGE),
        ("http", "deep", "128 levels"),
        ("mcp", "endless", TOO_LARGE),
        ("mcp", "packed", TOO_LARGE),
        ("mcp", "events", TOO_LARGE),
        ("mcp", "deep", "128 levels"),
    ] {
        let (key, value) = if binding == "http" { ("method", "POST") } else { ("tool", "t") };
        let tool = json!({"name": "t", binding: {"url": format!("{url}/{path}"), key: value}});
        assert_refused("planwire run - --yes", &workflow(json!([tool]), steps(1, "t")), limit);
    }
    let program = workflow(json!([{"name": "t", "mcp": {"server": "s", "tool": "t"}}]), steps(1, "t"));
    assert_refused("planwire run - --yes --mcp 's=cat /dev/zero'", &program, TOO_LARGE);
}

#[test]
fn a_models_replies() {
    let padding = "a".repeat(1 << 16);
    let piece = json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": padding}}]}}]});
    let flood = post(async || endless("a".repeat(1 << 16)));
    let router = Router::new()
        .route("/api/chat", post(async move || endless(format!("{}\n", json!({"message": {"content": padding}})))))
        .route("/v1/chat/completions", post(async move || endless(format!("data: {piece}\n\n"))))
        .route("/api/embed", flood.clone())
        .route("/v1/images/generations", flood);
    let url = mock(router);
    let (ollama, openai) = (format!("--url {url} --model m"), format!("--provider openai --url {url}/v1 --model m"));
    assert_refused(&format!("planwire plan Count --tools '{BIRD_REPORT}' {ollama}"), "", TOO_LARGE);
    let asking = |name| of_steps(json!([{"name": name, "args": {"prompt": "A bird"}}]));
    assert_refused(&format!("planwire run - {ollama}"), &asking("llm"), TOO_LARGE);
    assert_refused(&format!("planwire run - --yes {openai}"), &asking("create_image"), TOO_LARGE);
    let agent = workflow(json!([{"name": "a", "agent": {"tools": ["count"]}}]), steps(1, "a"));
    assert_refused(&format!("planwire run - {openai}"), &agent, TOO_LARGE);

    // A search goes on by keywords when it gets no vectors, and says why.
    let search = of_steps(json!([{"name": "search_knowledge", "args": {"query": "bird"}}]));
    let folder = crate::support::scratch("limits-knowledge");
    let script =
        format!("cd '{}'; planwire run - --knowledge notes.txt {ollama} --embedding-model e", folder.display());
    std::fs::write(folder.join("notes.txt"), "A bird.").unwrap();
    let ended = capped(&script, &search);
    assert!(ended.stderr.contains(TOO_LARGE), "{ended:?}");
    std::fs::File::create(folder.join("notes.txt")).unwrap().set_len(8 << 30).unwrap();
    assert_refused(&script, &search, TOO_LARGE);
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_models_plans() {
    for (plan, limit) in [
        ("a = count(list=[])\n".repeat(20_001), "20,000"),
        (steps(20_001, "count").to_string(), "20,000"),
        (format!("a = count(list={})", nested(100_000)), "100 levels"),
        (format!("[{{\"name\": \"count\", \"args\": {{\"list\": {}}}}}]", nested(100_000)), "128"),
    ] {
        let reply = json!({"message": {"content": plan}, "done": true});
        let router = Router::new().route("/api/chat", post(async move || Json(reply)));
        assert_refused(
            &format!("planwire plan Count --tools '{BIRD_REPORT}' --url {} --model m", mock(router)),
            "",
            limit,
        );
    }
}

/// Rows of short fields, which take ten times their text in memory.
fn rows(count: usize) -> Value {
    numbered(count, |id| json!({"id": id, "name": format!("Row {id}"), "city": "Oslo", "paid": true, "sum": 1}))
}

#[test]
fn copies_of_rows_are_counted_by_their_memory() {
    let args = json!({"all": "source: a.output.rows", "n": "source: item.output.id"});
    let steps = json!([{"id": "a", "name": "set", "args": {"rows": rows(3000)}}, {"name": "set", "for_each": "source: a.output.rows", "args": args}]);
    assert_refused("planwire run -", &of_steps(steps), "limit of 1 GB");
}

/// With a copy for each item, this would take many times the cap on processor time.
#[test]
fn no_item_of_a_loop_copies_a_list() {
    let first = json!([{"name": "output_model", "args": {"id": "source: input_model.output.all[0].id"}}]);
    let schema = json!({"properties": {"all": {"type": "array", "items": {"type": "object"}}}});
    let tools = json!([{"name": "first", "input_schema": schema, "workflow": {"steps": first}}]);
    let each = json!({"name": "first", "for_each": "source: a.output.rows", "args": {"all": "source: a.output.rows"}});
    let count = json!({"name": "output_model", "args": {"last": "source: first.output[14999].id"}});
    let steps = json!([{"id": "a", "name": "set", "args": {"rows": rows(15_000)}}, each, count]);
    assert_eq!(capped("planwire run - 2>/dev/null", &workflow(tools, steps)).json(0), json!({"last": 0}));
}
