//! A run's input, store and state as shells and editors hand them over.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::support::{Ended, of_steps, planwire, read_json, scratch, start};

struct Folder(PathBuf);

impl Folder {
    fn with(name: &str, workflow: &str) -> Self {
        let folder = Self(scratch(name));
        folder.write("flow.json", workflow);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn run(&self, options: &[&str], stdin: &str) -> Ended {
        Ended::of(start(planwire(&["run", "flow.json"]).args(options).current_dir(&self.0), stdin))
    }
}

fn as_windows_saves(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into(), text.trim_end().into()]
}

#[test]
fn the_input_is_read_as_shells_pass_it_or_the_cause_is_named() {
    let workflow = json!({
        "planwire": 1,
        "input_schema": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
        "steps": [{"name": "set", "args": {"city": "source: input_model.output.city"}}],
    });
    let folder = Folder::with("input", &workflow.to_string());
    let result = json!({"set": {"city": "Köln"}});
    assert_eq!(folder.run(&["--input", "{'city': 'Köln'}"], "").json(0), result);
    assert_eq!(folder.run(&["--input-file", "-"], r#"{"city": "Köln"}"#).json(0), result);
    for bytes in as_windows_saves("{\n\"city\": \"Köln\"}\n") {
        folder.write("in.json", bytes);
        assert_eq!(folder.run(&["--input-file", "in.json"], "").json(0), result);
    }
    for (input, cause) in [
        ("{city: Bonn}", "PowerShell and cmd.exe remove them"),
        ("'{city:Bonn}'", "single quotes around it"),
        (r#"{\"city\": \"Bonn\"}"#, "backslashes"),
        ("System.Collections.Hashtable", "ConvertTo-Json"),
        ("in.json", "pass --input-file"),
        (r#"{"city" 1}"#, "line 1, column 9"),
    ] {
        folder.run(&["--input", input], "").assert_failed(2, cause);
    }
}

#[test]
fn an_answer_may_be_a_python_list() {
    let ask = json!([{"name": "ask", "args": {"question": "Which?", "schema": {"type": "array"}}}]);
    let folder = Folder::with("python-answer", &of_steps(ask));
    assert_eq!(folder.run(&["--answer", "ask=['a', None]"], "").json(0)["ask"], json!(["a", null]));
    folder.run(&["--answer", "ask=['a' 1]"], "").assert_failed(2, "line 1, column 6");
}

#[test]
fn a_store_saved_on_windows_keeps_its_values() {
    let folder =
        Folder::with("resaved-store", &of_steps(json!([{"name": "set_state", "args": {"key": "b", "value": 2}}])));
    for bytes in as_windows_saves("{\n\"a\": \"é\"}\n") {
        folder.write("flow.store.json", bytes);
        folder.run(&[], "").json(0);
        assert_eq!(read_json(folder.0.join("flow.store.json")), json!({"a": "é", "b": 2}));
    }
}

#[test]
fn a_state_saved_on_windows_resumes_and_a_newer_one_is_left_alone() {
    let folder = Folder::with("resaved-state", &of_steps(json!([{"name": "now", "args": {}}])));
    let resume = || folder.run(&["--state", "run.jsonl", "--resume"], "");
    let result: Value = folder.run(&["--state", "run.jsonl"], "").json(0);
    let journal = folder.read("run.jsonl");
    for bytes in as_windows_saves(&journal) {
        folder.write("run.jsonl", bytes);
        assert_eq!(resume().json(0), result);
        assert_eq!(folder.read("run.jsonl").replace('\r', ""), journal);
    }
    let newer = format!("\u{feff}{journal}{}", json!({"entry": "paused"}));
    folder.write("run.jsonl", &newer);
    resume().assert_failed(2, "from a newer Planwire");
    assert_eq!(folder.read("run.jsonl"), newer);
}

#[test]
fn a_newer_workflow_is_refused_and_nothing_is_written() {
    let newer = r#"{"planwire": 3, "steps": {"of": "another shape"}}"#;
    let folder = Folder::with("newer", newer);
    folder.run(&["--state", "run.jsonl"], "").assert_failed(2, "from a newer Planwire");
    assert_eq!((folder.read("flow.json").as_str(), fs::read_dir(&folder.0).unwrap().count()), (newer, 1));
}

#[test]
fn a_file_in_another_encoding_is_read_once_that_is_named() {
    let reading = |args: Value| of_steps(json!([{"name": "read_file", "args": args}]));
    let folder = Folder::with("encodings", &reading(json!({})));
    folder.write("a.csv", b"K\xf6ln \x80");
    let read = |options: &[&str]| folder.run(&[&["--file", "read_file=a.csv"], options].concat(), "");
    read(&[]).assert_failed(2, "not UTF-8 text. Name its encoding with --file-encoding");
    read(&["--file-encoding", "ansi"]).assert_failed(2, "`ansi` is not among the encodings");
    assert_eq!(read(&["--file-encoding", "cp1252"]).json(0)["read_file"]["text"], "Köln €");
    folder.write("flow.json", reading(json!({"encoding": "windows-1252"})));
    assert_eq!(read(&[]).json(0)["read_file"]["text"], "Köln €");
    assert_eq!(read(&["--file-encoding", "windows-1251"]).json(0)["read_file"]["text"], "Kцln Ђ");

    let steps = json!([{"name": "read_file", "args": {"encoding": "source: input_model.output[\"für\"]"}}]);
    let schema = json!({"properties": {"für": {"type": "string"}}, "required": ["für"]});
    folder.write("flow.json", json!({"planwire": 1, "input_schema": schema, "steps": steps}).to_string());
    folder.write("in.json", b"{\"f\xfcr\": \"latin1\", \"x\": 1}");
    read(&["--input-file", "in.json"]).assert_failed(2, "--input-encoding");
    let ended = read(&["--input-file", "in.json", "--input-encoding", "latin1"]);
    assert_eq!(ended.json(0)["read_file"]["text"], "Köln €");
    assert!(ended.stderr.contains("warning: The input has `x`"), "{ended:#?}");
    read(&["--input", r#"{"für": "utf-8"}"#]).assert_failed(1, "not UTF-8 text");
}

#[test]
fn a_saved_file_has_a_byte_order_mark_only_if_asked() {
    for (contents, is_asked, saved) in [("é", false, "é"), ("é", true, "\u{feff}é"), ("\u{feff}é", true, "\u{feff}é")]
    {
        let mut args = json!({"file_name": "a.csv", "file_contents": contents});
        if is_asked {
            args["byte_order_mark"] = true.into();
        }
        let folder = Folder::with("marked", &of_steps(json!([{"name": "save_file", "args": args}])));
        folder.run(&[], "").json(0);
        assert_eq!(folder.read("output/a.csv"), saved);
    }
}
