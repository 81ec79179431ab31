//! Whole plans beside CPython: the same result or a failure in both, and the same writes in the same order.

use std::io::Write;
use std::process::{Command, Stdio};

use planwire_engine::check::check;
use planwire_engine::run::{Decision, Outcome};
use serde_json::{Value, json};

use super::{catalog, generator, over, plan, sent_to, server, text_of};
use crate::running::{Ran, run};
use crate::supervised::supervised;

fn in_cpython(plans: &[String]) -> Option<Vec<Value>> {
    let mut python = Command::new("python3");
    let mut python =
        python.args(["-c", include_str!("oracle.py")]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    python.stdin.take().unwrap().write_all(json!(plans).to_string().as_bytes()).unwrap();
    Some(serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap())
}

fn outcome(ran: &Ran) -> Value {
    match &ran.outcome {
        Outcome::Succeeded { result } => json!({"result": result, "written": sent_to(ran, "put")}),
        _ => json!({"written": sent_to(ran, "put")}),
    }
}

fn plans(count: u64) -> Vec<String> {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = number("PLANWIRE_FUZZ_FROM", 0);
    (first..first + count * number("PLANWIRE_FUZZ", 1)).map(generator::plan).collect()
}

#[test]
fn generated_plans_do_what_cpython_does() {
    let plans = plans(100);
    let Some(expected) = in_cpython(&plans) else {
        return std::io::stderr().write_all(b"SKIPPED programs::differential: python3 is not installed\n").unwrap();
    };
    let mut refused = 0;
    for (text, expected) in plans.iter().zip(expected) {
        if let Err(faults) = planwire_program::read(text, &catalog()) {
            println!("{}", faults[0].message);
            refused += 1;
            continue;
        }
        let document = plan(text);
        assert_eq!(check(&document).into_iter().find(|found| found.is_error()), None, "{text}");
        let ran = run(&document, server);
        assert_eq!(outcome(&ran), expected, "{:?} for\n{text}", ran.outcome);
    }
    println!("{} plans, of which {refused} were refused", plans.len());
    assert!(refused * 10 < plans.len(), "{refused} were refused");
}

#[test]
fn generated_plans_go_to_text_and_back_unchanged() {
    for text in plans(50).iter().filter(|text| planwire_program::read(text, &catalog()).is_ok()) {
        let document = plan(text);
        let written = text_of(&document);
        let back = over(&document, &written);
        back.steps()
            .iter()
            .zip(document.steps())
            .for_each(|(back, step)| assert_eq!(back.json().to_string(), step.json().to_string(), "{written}"));
        assert_eq!(back.to_json(), document.to_json(), "{written}");
        assert_eq!(text_of(&plan(&written)), written);
        assert_eq!(written.matches("# more").count(), text.matches("# more").count(), "{written}");
    }
}

#[test]
fn a_stopped_plan_goes_on_to_the_same_end_and_repeats_no_finished_write() {
    for text in plans(25).iter().filter(|text| planwire_program::read(text, &catalog()).is_ok()) {
        let document = plan(text);
        let whole = outcome(&run(&document, server));
        for stop_ms in [15, 35, 65] {
            let mut journal = Vec::new();
            let first = supervised(&document, &mut journal, stop_ms, server, |_| Decision::Approve);
            if first.outcome != Outcome::Cancelled {
                continue;
            }
            let asked = std::cell::Cell::new(0);
            let second = supervised(&document, &mut journal, u64::MAX, server, |_| {
                (asked.set(asked.get() + 1), Decision::Approve).1
            });
            let [mut before, after] = [&first, &second].map(|ran| sent_to(ran, "put").as_array().unwrap().clone());
            before.truncate(before.len() - asked.get());
            assert_eq!(json!([before, after].concat()), whole["written"], "stopped at {stop_ms}:\n{text}");
            assert_eq!(outcome(&second).get("result"), whole.get("result"), "stopped at {stop_ms}:\n{text}");
        }
    }
}
