//! A large store of state: what it costs, and what it keeps through kills, other runs and edits.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout},
};

use serde_json::{Map, Value, json};

use crate::support::{Ended, of_steps, planwire, read_json, scratch, start};

const STORE: &str = "store.json";

fn keys(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix} {number}")).collect()
}

/// With the workflows `get` and `set`, which loop over the input's `keys`, and a store of `count` keys.
fn folder(name: &str, count: usize) -> PathBuf {
    let (folder, key) = (scratch(name), "source: item.output");
    for (name, args) in
        [("get", json!({"key": key})), ("set", json!({"key": key, "value": "source: input_model.output.value"}))]
    {
        let step = json!({"id": "all", "name": format!("{name}_state"), "for_each": "source: input_model.output.keys", "args": args});
        fs::write(folder.join(format!("{name}.json")), of_steps(json!([step]))).unwrap();
    }
    let values = Map::from_iter(keys("old", count).into_iter().map(|key| (key, Value::from(0))));
    fs::write(folder.join(STORE), format!("{:#}\n", Value::from(values))).unwrap();
    folder
}

fn run(folder: &Path, workflow: &str, input: Value) -> Child {
    start(planwire(&["run", workflow, "--store", STORE, "--input", &input.to_string()]).current_dir(folder), "")
}

fn get(folder: &Path, keys: &[&str]) -> Value {
    Ended::of(run(folder, "get.json", json!({"keys": keys}))).json(0)["all"].take()
}

/// `planwire mcp`, which stays up between the steps of a test.
struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start(folder: &Path) -> Self {
        let mut command = planwire(&["mcp", "get.json", "set.json", "--store", STORE]);
        let mut child = command.current_dir(folder).stderr(std::process::Stdio::null()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(child, replies);
        let client = json!({"name": "test", "version": "1"});
        server.send(json!({"id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}}));
        server.reply();
        server.send(json!({"method": "notifications/initialized"}));
        server
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn ask(&mut self, id: usize, name: &str, arguments: Value) {
        self.send(json!({"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask(1, name, arguments);
        let mut reply = self.reply();
        assert_ne!(reply["isError"], true, "{reply}");
        reply["structuredContent"]["all"].take()
    }
}

/// A kill, which leaves no time to tidy the store.
impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn loops_and_bursts_of_calls_move_bytes_in_step_with_the_keys() {
    let moved = |count: usize| {
        let mut server = Server::start(&folder(&format!("store-cost-{count}"), count));
        for prefix in ["old", "new"] {
            server.call("set", json!({"keys": keys(prefix, count), "value": 1}));
            assert_eq!(server.call("get", json!({"keys": keys(prefix, count)})), json!(vec![1; count]));
        }
        let burst = keys("burst", count / 10);
        for (id, key) in burst.iter().enumerate() {
            server.ask(id + 2, "set", json!({"keys": [key], "value": 2}));
        }
        assert!(burst.iter().all(|_| server.reply()["structuredContent"]["all"] == json!([2])));
        let counts = fs::read_to_string(format!("/proc/{}/io", server.0.id())).unwrap();
        let bytes = counts.lines().filter_map(|line| line.strip_prefix("rchar: ").or(line.strip_prefix("wchar: ")));
        bytes.map(|count| count.parse::<usize>().unwrap()).sum::<usize>()
    };
    let (few, many) = (moved(300), moved(1500));
    assert!(many < 7 * few, "{few} and {many}");
}

#[test]
fn what_was_stored_survives_a_kill_at_any_byte_of_the_next_change() {
    let folder = folder("store-kill", 400);
    let (path, mut server) = (folder.join(STORE), Server::start(&folder));
    server.call("set", json!({"keys": ["old 0", "old 1", "new"], "value": 1}));
    let before = fs::read(&path).unwrap();
    let value = json!({"é\n": [-1.5e30, true]});
    server.call("set", json!({"keys": ["old 1"], "value": value}));
    drop(server);
    let after = fs::read(&path).unwrap();
    assert!(after.starts_with(&before[..before.len() - 2]) && read_json(&path)["old 1"] == value);
    assert_eq!(get(&folder, &["old 0", "old 1", "old 2", "new"]), json!([1, value, 0, 1]));

    let mut reader = Server::start(&folder);
    for written in before.len() - 1..after.len() - 1 {
        fs::remove_file(&path).unwrap();
        fs::write(&path, [&after[..written], before.get(written..).unwrap_or_default()].concat()).unwrap();
        assert_eq!(reader.call("get", json!({"keys": ["old 1", "new"]})), json!([1, 1]), "at {written}");
    }
    Ended::of(run(&folder, "set.json", json!({"keys": ["later"], "value": 3}))).json(0);
    assert_eq!(read_json(&path).as_object().unwrap().len(), 402);
}

#[test]
fn runs_that_share_a_store_keep_each_others_keys_and_leave_plain_json() {
    let folder = folder("store-shared", 400);
    let runs = ["a", "b", "old"].map(|name| run(&folder, "set.json", json!({"keys": keys(name, 200), "value": name})));
    for run in runs {
        Ended::of(run).json(0);
    }
    let stored = read_json(folder.join(STORE));
    assert_eq!(stored.as_object().unwrap().len(), 800);
    assert!(["a", "b", "old"].iter().all(|name| keys(name, 200).iter().all(|key| stored[key] == *name)));
    assert_eq!(fs::read_to_string(folder.join(STORE)).unwrap(), format!("{stored:#}\n"));
}

#[test]
fn a_server_sees_edits_and_leaves_a_broken_store_alone() {
    let folder = folder("store-edited", 400);
    let (path, mut server) = (folder.join(STORE), Server::start(&folder));
    server.call("set", json!({"keys": ["a", "b"], "value": 1}));
    assert_eq!(server.call("get", json!({"keys": ["old 0"]})), json!([0]));
    let edited = fs::read_to_string(&path).unwrap().replace("\"old 0\": 0", "\"old 0\": 12345");
    for text in [edited.clone(), edited.replace('\n', "\r\n")] {
        fs::write(&path, text).unwrap();
        assert_eq!(server.call("get", json!({"keys": ["old 0", "b"]})), json!([12345, 1]));
    }

    let broken = edited.replace("1\n}", "oops}");
    fs::write(&path, &broken).unwrap();
    server.ask(1, "set", json!({"keys": ["c"], "value": 1}));
    assert_eq!(server.reply()["isError"], true);
    assert_eq!(fs::read_to_string(&path).unwrap(), broken);

    fs::remove_file(&path).unwrap();
    server.call("set", json!({"keys": ["c"], "value": 1}));
    assert_eq!(read_json(&path), json!({"c": 1}));
}
