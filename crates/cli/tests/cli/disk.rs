//! What `run` writes to the disk: saved files and stored state.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Ended, of_steps, planwire, read_json, scratch, start};

fn run_in(folder: &Path, steps: Value, options: &[&str]) -> Ended {
    fs::write(folder.join("flow.json"), of_steps(steps)).unwrap();
    Ended::of(start(planwire(&["run", "flow.json"]).args(options).current_dir(folder), ""))
}

fn saving(name: &str) -> Value {
    json!([{"name": "save_file", "args": {"file_name": name, "file_contents": "new"}}])
}

#[test]
fn files_are_saved_in_the_output_folder_only() {
    let folder = scratch("saving");
    run_in(&folder, saving("a.txt"), &[]).json(0);
    run_in(&folder, saving("a.txt"), &[]).json(0);
    run_in(&folder, saving("b.txt"), &["--output-dir", "x/y"]).json(0);
    for path in ["output/a.txt", "x/y/b.txt"] {
        assert_eq!(fs::read_to_string(folder.join(path)).unwrap(), "new");
    }
    let outside = folder.join("outside.txt");
    for name in ["../outside.txt", outside.to_str().unwrap(), "..", "."] {
        assert_eq!(run_in(&folder, saving(name), &[]).status, Some(1), "{name}");
    }
    assert!(!outside.exists());
    assert_eq!(fs::read_dir(folder.join("output")).unwrap().count(), 1);

    let twice = json!([saving("c.txt")[0], {"id": "again", "name": "save_file", "args": saving("c.txt")[0]["args"]}]);
    run_in(&folder, twice.clone(), &["--state", "journal"]).assert_failed(1, "already saved");
    run_in(&folder, twice, &["--state", "journal", "--resume"]).assert_failed(1, "already saved");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    let folder = scratch("links");
    fs::create_dir(folder.join("other")).unwrap();
    fs::write(folder.join("kept.txt"), "old").unwrap();
    std::os::unix::fs::symlink("other", folder.join("output")).unwrap();
    std::os::unix::fs::symlink("../kept.txt", folder.join("other/link.txt")).unwrap();
    run_in(&folder, saving("a.txt"), &[]).assert_failed(1, "is a link");
    run_in(&folder, saving("link.txt"), &["--output-dir", "other"]).assert_failed(1, "is a link");
    assert_eq!(fs::read_to_string(folder.join("kept.txt")).unwrap(), "old");
}

#[test]
fn state_lasts_between_runs_and_a_broken_store_is_left_alone() {
    let folder = scratch("store");
    let put = |key: &str| json!([{"name": "set_state", "args": {"key": key, "value": [key]}}]);
    let get = json!([{"id": "got", "name": "get_state", "args": {"key": "a", "default": []}}]);
    run_in(&folder, put("a"), &[]).json(0);
    run_in(&folder, put("b"), &[]).json(0);
    run_in(&folder, put("c"), &["--dry-run"]).json(0);
    assert_eq!(read_json(folder.join("flow.store.json")), json!({"a": ["a"], "b": ["b"]}));
    assert_eq!(run_in(&folder, get.clone(), &[]).json(0)["got"], json!(["a"]));
    assert_eq!(run_in(&folder, get, &["--store", "other.json"]).json(0)["got"], json!([]));

    fs::write(folder.join("other.json"), "{broken").unwrap();
    run_in(&folder, put("a"), &["--store", "other.json"]).assert_failed(1, "Cannot keep state in other.json");
    assert_eq!(fs::read_to_string(folder.join("other.json")).unwrap(), "{broken");
}

#[test]
fn a_test_case_starts_with_no_state_and_leaves_nothing_behind() {
    let folder = scratch("isolated");
    let steps = json!([
        {"name": "get_state", "args": {"key": "a", "default": 0}},
        {"name": "set_state", "after": ["get_state"], "args": {"key": "a", "value": 1}},
        saving("a.txt")[0],
    ]);
    let case = json!({"expect": {"get_state": 0}, "partial": true});
    let workflow = json!({"planwire": 1, "steps": steps, "tests": [case, case]}).to_string();
    assert_eq!(Ended::of(start(planwire(&["test", "-"]).current_dir(&folder), &workflow)).json(0)["passed"], 2);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
