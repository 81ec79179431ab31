//! A plan in Python, as a FILE.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::support::{Ended, finish, planwire, scratch, start};

const TOTAL: &str = "# Amounts\namounts = [float(a.strip('$').replace(',', '')) for a in input.amounts]\nreturn f'{sum(amounts):,.2f} €'\n";

#[test]
fn a_plan_runs_however_an_editor_has_saved_it() {
    let (file, marked) = (scratch("saved-plans").join("plan.py"), format!("\u{feff}{}", TOTAL.replace('\n', "\r\n")));
    let indented = TOTAL.replace('\n', "\n    ").replacen('#', "    #", 1);
    let saved: [Vec<u8>; 5] = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into(),
        TOTAL.trim_end().into(),
        format!("Here it is:\n```python\n{TOTAL}```\n").into(),
        indented.into(),
    ];
    for bytes in saved {
        fs::write(&file, bytes).unwrap();
        let ended = finish(&["run", file.to_str().unwrap(), "--input", r#"{"amounts": ["$1,299.00", "$0.5"]}"#], "");
        assert_eq!(ended.json(0), json!("1,299.50 €"));
    }
}

#[test]
fn faults_and_refusals_name_their_lines() {
    let found = finish(&["check", "-", "--json"], "n = 1\n\nreturn 'No. ' + n").json(1);
    assert_eq!(
        (&found["diagnostics"][0]["code"], &found["diagnostics"][0]["line"]),
        (&json!("type_mismatch"), &json!(3))
    );
    finish(&["run", "-"], "n = 1\nclass A:\n    pass").assert_failed(2, "At line 2,");
}

#[test]
fn a_saved_workflow_of_format_2_opens_whole_and_runs() {
    let saved = include_str!("../fixtures/format-2.json");
    assert_eq!(finish(&["import", "-"], saved).stdout, saved);
    assert_eq!(finish(&["run", "-"], saved).json(0), json!({"odd": [1, 3], "seen": [0, 2], "failed": true}));
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_an_endless_loop() {
    let mut child = start(&mut planwire(&["run", "-"]), "wait(ms=1)\nwhile True:\n    pass");
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    progress.find(|line| line.starts_with("wait: done")).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(progress.any(|line| line.contains("The run was cancelled.")));
    assert_eq!(Ended::of(child).status, Some(1));
}
