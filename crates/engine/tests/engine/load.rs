//! The loader: every accepted shape, files as people save them, and clear refusals.

use planwire_engine::{
    Document,
    document::DocumentError,
    limits::{MAX_BYTES, MAX_STEPS},
    load::{LoadError, load},
};
use serde_json::{Value, json};

use crate::support::bird_report;

const FORMAT_1: &str = include_str!("../fixtures/format-1.json");

fn open(json: &Value, catalog: Option<&Document>) -> Value {
    load(json.to_string().as_bytes(), catalog).unwrap().to_json()
}

fn refusal(text: &str) -> String {
    load(text.as_bytes(), None).unwrap_err().to_string()
}

/// The two fixtures stand for what users have saved and sent. Never change them.
#[test]
fn a_format_1_file_and_link_open_whole() {
    let written = serde_json::from_str::<Value>(FORMAT_1).unwrap().to_string();
    assert!(written.contains("[9007199254740993,18446744073709551615,-9223372036854775808,0.1]"));
    for saved in [FORMAT_1, include_str!("../fixtures/format-1.link")] {
        assert_eq!(load(saved.as_bytes(), None).unwrap().to_compact(), written);
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_document() {
    let link = include_str!("../fixtures/format-1.link").trim();
    let marked = format!("\u{feff}{FORMAT_1}");
    let files: [Vec<u8>; 10] = [
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        FORMAT_1.replace('\n', "\r\n").into(),
        format!("```json\n{FORMAT_1}```").into(),
        format!("Run:\r\n```sh\r\nls\r\n```\r\nThe plan:\r\n  ```\r\n{FORMAT_1}  ```\r\nEnjoy!").into(),
        format!("```json\n{FORMAT_1}").into(),
        format!("[10:32] Ann wrote:\n~~~\n{FORMAT_1}~~~").into(),
        format!("[The workflow]({link})").into(),
        format!("[EXTERNAL] Fwd: plan\r\n\r\n> <{}\r\n> {}>\r\nAnn", &link[..70], &link[70..]).into(),
    ];
    let clean = load(FORMAT_1.as_bytes(), None).unwrap();
    for (index, file) in files.iter().enumerate() {
        assert_eq!(load(file, None).as_ref(), Ok(&clean), "file {index}");
    }
}

#[test]
fn a_version_with_a_decimal_point_is_the_same_version() {
    assert!(load(br#"{"planwire": 1.0, "steps": []}"#, None).is_ok());
    assert!(refusal(r#"{"planwire": 1.5, "steps": []}"#).contains("but it is 1.5"));
}

#[test]
fn a_list_of_steps_is_put_in_order_whether_bare_or_wrapped() {
    let steps = json!([{"name": "send", "args": {}}, {"name": "send", "args": {}}]);
    let expected = json!({"planwire": 1, "steps": [
        {"name": "send", "args": {}},
        {"id": "send_2", "name": "send", "args": {}, "after": ["send"]},
    ]});
    for source in [steps.clone(), json!({"steps": steps}), json!({"workflow": steps})] {
        assert_eq!(open(&source, None), expected);
    }
    assert_eq!(open(&json!({"name": "Twice", "steps": steps}), None)["name"], "Twice");
    assert!(refusal(&json!({"first": steps, "second": steps}).to_string()).contains("`first` and `second`"));
}

#[test]
fn a_list_of_tools_is_a_catalog() {
    let tools = bird_report().to_json()["tools"].take();
    for source in [tools.clone(), json!({"tools": tools})] {
        assert_eq!(open(&source, None), json!({"planwire": 1, "tools": tools, "steps": []}));
    }
}

#[test]
fn a_catalog_supplies_only_what_the_workflow_lacks() {
    let catalog = load(FORMAT_1.as_bytes(), None).unwrap();
    let own = json!({
        "planwire": 1,
        "input_schema": {"type": "object"},
        "definitions": {"Own": true},
        "tools": [{"name": "file", "description": "Mine."}],
        "steps": [],
    });
    let opened = open(&own, Some(&catalog));
    let offered = catalog.to_json();
    assert_eq!(opened["input_schema"], own["input_schema"]);
    assert_eq!(opened["output_schema"], offered["output_schema"]);
    assert_eq!(opened["tools"], json!([own["tools"][0], offered["tools"][0]]));
    assert_eq!(opened["definitions"], json!({"Own": true, "Count": offered["definitions"]["Count"]}));
    assert_eq!((&opened["name"], &opened["steps"]), (&Value::Null, &json!([])));
}

#[test]
fn broken_json_is_told_by_line_column_and_cause() {
    for (text, expected) in [
        ("{\n  \"größe\": 1 \"b\": 2}", "line 2, column 14: expected `,` or `}`"),
        ("[{“name”: 1}]", "line 1, column 3: JSON needs straight double quotes"),
        ("[1, NaN]", "line 1, column 5: JSON has no NaN or Infinity"),
        ("// mine\n[]", "line 1, column 1: JSON has no comments"),
        ("Plan:\n```json\n[1,\n]\n```", "line 4, column 1: the comma before this bracket must go"),
        ("{\"steps\": [", "line 1, column 11: the text ends too early"),
        ("{\"steps\": [1],\n\"steps\": []}", "line 2, column 12: `steps` is given twice"),
    ] {
        assert!(refusal(text).contains(expected), "{text}: {}", refusal(text));
    }
}

#[test]
fn broken_yaml_is_told_by_line_column_and_cause() {
    assert!(refusal("planwire:\u{a0}1\nsteps: []").contains("line 1, column 10: this is a non-breaking space"));
    assert!(
        refusal("Plan:\n```yaml\nsteps:\n  - name: a\n\targs: {}\n```").contains("line 5, column 1: this is a tab")
    );
}

#[test]
fn what_is_no_workflow_is_refused_with_the_reason() {
    for text in ["hello", "[1, 2]", "{}", r#"{"users": [{"name": "A"}]}"#, "<html></html>"] {
        assert_eq!(load(text.as_bytes(), None), Err(LoadError::Unrecognised), "{text}");
    }
    assert!(refusal(r#"{"planwire_library": 1, "workflows": []}"#).contains("a whole library"));
    assert_eq!(load(b" \r\n", None), Err(LoadError::Empty));
    assert_eq!(load(b"[{\"name\": \"V\xf6gel\"}]", None), Err(LoadError::NotText));
    assert_eq!(load(br#"{"planwire": 3, "steps": []}"#, None), Err(DocumentError::TooNew(3).into()));
}

#[test]
fn nesting_is_refused_only_over_the_limit() {
    // Unoptimised, the YAML parser needs the stack of a main thread, and a test's is smaller.
    std::thread::Builder::new().stack_size(8 << 20).spawn(nest_to_the_limit).unwrap().join().unwrap();
}

fn nest_to_the_limit() {
    let lists = |depth: usize| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let json = |depth: usize| format!(r#"{{"planwire":1,"x":{},"steps":[]}}"#, lists(depth - 1));
    let python = |depth: usize| json(depth).replace('"', "'");
    let yaml = |depth: usize| format!("planwire: 1\nx: {}\nsteps: []", lists(depth - 1));
    for write in [&json as &dyn Fn(usize) -> String, &python, &yaml] {
        assert_eq!(load(write(128).as_bytes(), None).unwrap().to_compact(), json(128));
        assert_eq!(load(write(129).as_bytes(), None), Err(LoadError::TooDeep));
    }
    assert_eq!(planwire_engine::load::read_value(&lists(128)).unwrap().to_string(), lists(128));
}

#[test]
fn each_limit_is_named() {
    assert!(refusal(&" ".repeat(MAX_BYTES + 1)).contains("32 MB"));
    assert!(refusal(&"[".repeat(100_000)).contains("128 levels"));
    assert!(refusal(&json!(vec![json!({"name": "a"}); MAX_STEPS + 1]).to_string()).contains("20,000"));
}
