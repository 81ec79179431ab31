//! `ask` and `read_file`, with a terminal and without.

use serde_json::{Value, json};

use crate::support::{finish, of_steps, scratch};

fn asking() -> String {
    of_steps(json!([
        {"id": "code", "name": "ask", "args": {"question": "Postcode?"}},
        {"id": "n", "name": "ask", "after": ["code"], "args": {"question": "How many?", "schema": {"type": "integer"}}},
        {"id": "ok", "name": "ask", "after": ["n"], "args": {"question": "Sure?", "schema": {"type": "boolean"}, "default": true}},
        {"id": "list", "name": "read_file", "after": ["ok"], "args": {"question": "The list?"}},
    ]))
}

fn answered() -> Value {
    json!({"code": "10115", "n": 3, "ok": true, "list": {"name": "my list.csv", "text": "é\n"}})
}

#[test]
fn without_a_terminal_every_question_needs_an_option() {
    let path = scratch("asking").join("my list.csv");
    std::fs::write(&path, "\u{feff}é\n").unwrap();
    let file = format!("list={}", path.display());
    let with = |more: &[&str]| finish(&[&["run", "-", "--answer", "code=10115"], more].concat(), &asking());
    with(&["--yes"]).assert_failed(1, "--answer n=VALUE");
    with(&["--answer", "n=3"]).assert_failed(1, "--answer ok=VALUE");
    with(&["--answer", "n=3", "--yes"]).assert_failed(1, "--file list=PATH");
    with(&["--answer", "n=three"]).assert_failed(2, "--answer n:");
    with(&["--answer", "m=3"]).assert_failed(2, "This workflow has code, n, ok");
    with(&["--file", "list=absent.csv"]).assert_failed(2, "Cannot read absent.csv");
    assert_eq!(with(&["--answer", "n=3", "--yes", "--file", &file]).json(0), answered());
    assert_eq!(with(&["--answer", "n=3", "--yes", "--answer", "ok=no", "--file", &file]).json(0)["ok"], false);
}

#[test]
fn a_body_is_answered_and_reported_by_its_path() {
    let body = json!({"steps": [{"name": "ask", "args": {"question": "Name?"}}]});
    let steps = json!([
        {"name": "set", "args": {"all": [1, 2]}},
        {"name": "each", "for_each": "source: set.output.all"},
    ]);
    let workflow = json!({"planwire": 1, "tools": [{"name": "each", "workflow": body}], "steps": steps}).to_string();
    finish(&["run", "-"], &workflow).assert_failed(1, "--answer each/ask=VALUE");
    let run = ["run", "-", "--answer", "each/ask=Ada", "--answer", "each #2/ask=Bo"];
    let ended = finish(&run, &workflow);
    assert_eq!(ended.json(0)["each"], json!([{"ask": "Ada"}, {"ask": "Bo"}]));
    assert!(ended.stderr.contains("each #2/ask: done"), "{ended:#?}");

    let printed = finish(&[run.as_slice(), &["--events"]].concat(), &workflow).stdout;
    let mut events = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert!(
        events.any(|event| event["event"] == "inside" && event["step"] == "each" && event["item"] == 1),
        "{printed}"
    );
}

/// util-linux's `script` lends the program a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_until_the_answer_fits() {
    use std::process::{Command, Stdio};

    let folder = scratch("terminal");
    std::fs::write(folder.join("asking.json"), asking()).unwrap();
    std::fs::write(folder.join("my list.csv"), "é\n").unwrap();
    let mut script = Command::new("script");
    script.args(["-qec", r#""$PLANWIRE" run asking.json >result.json"#, "/dev/null"]).current_dir(&folder);
    script.env("PLANWIRE", env!("CARGO_BIN_EXE_planwire")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let ended =
        crate::support::Ended::of(crate::support::start(&mut script, "10115\nthree\n3\n\nabsent\n'my list.csv'\n"));
    assert_eq!(ended.stdout.matches("n asks: How many?").count(), 2, "{ended:#?}");
    assert!(ended.stdout.contains("Enter for true") && ended.stdout.contains("Cannot read absent"), "{ended:#?}");
    assert_eq!(crate::support::read_json(folder.join("result.json")), answered());
}

#[cfg(target_os = "linux")]
#[test]
fn an_item_is_skipped_at_the_terminal_and_stays_skipped() {
    use std::process::{Command, Stdio};

    let steps = of_steps(json!([
        {"name": "set", "args": {"all": ["a", "b", "c"]}},
        {"id": "each", "name": "set", "for_each": "source: set.output.all", "args": {"x": "source: item.output"},
         "approve": true, "paired": true, "concurrency": 1},
    ]));
    let folder = scratch("skipping");
    std::fs::write(folder.join("each.json"), steps).unwrap();
    let typing = |options: &str, keys: &str| {
        let (mut script, line) =
            (Command::new("script"), format!(r#""$PLANWIRE" run each.json {options} >result.json"#));
        script.args(["-qec", &line, "/dev/null"]).current_dir(&folder);
        script.env("PLANWIRE", env!("CARGO_BIN_EXE_planwire")).stdin(Stdio::piped()).stdout(Stdio::piped());
        crate::support::Ended::of(crate::support::start(&mut script, keys)).stdout
    };
    let first = typing("--state run.state", "y\ns\nn\n");
    assert!(first.contains(r#"The item, each #2: "b""#) && first.contains("each #2: skipped"), "{first}");
    let second = typing("--state run.state --resume", "y\n");
    assert!(second.matches("needs approval").count() == 1 && second.contains("1 item skipped."), "{second}");
    let pairs = &crate::support::read_json(folder.join("result.json"))["each"];
    assert_eq!([0, 1, 2].map(|item| pairs[item]["skipped"] == true), [false, true, false]);
}
