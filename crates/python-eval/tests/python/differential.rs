//! The same programs here and in CPython 3.11.

use std::{
    collections::BTreeMap,
    io::Write,
    process::{Command, Stdio},
};

use planwire_python_eval::{Job, Stop};
use planwire_python_syntax::{parse, tree::Form};
use serde_json::{Value, json};

use super::{job, plain, programs::program, run, variables};

/// The `repr` of `result`, or the name of the exception.
type Answer = Result<String, String>;

fn cpython(test: &str, cases: &[(String, Value)]) -> Option<Vec<Answer>> {
    let version = Command::new("python3").arg("--version").output();
    if !version.is_ok_and(|it| it.stdout.starts_with(b"Python 3.11.")) {
        _ = writeln!(std::io::stderr(), "SKIPPED {test}: python3 is not CPython 3.11");
        return None;
    }
    let mut command = Command::new("python3");
    command.args(["-X", "utf8", "-c", include_str!("cpython.py")]).env("TZ", "UTC");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&serde_json::to_vec(cases).unwrap()).unwrap();
    Some(serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap())
}

/// A second job writes `result` out, so that it passes through the exact form.
fn ours(code: &str, input: &Value) -> Result<String, Stop> {
    let record = run(&Job { variables: vec![plain("input", input)], ..job(Form::Lines, code) })?;
    let record = serde_json::from_str(&record.to_string()).unwrap();
    Ok(run(&Job { variables: variables(&record), ..job(Form::Value, "repr(result)") })?.as_str().unwrap().into())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    SameValue,
    SameException,
    Refused,
    /// It stopped with an error that no program can catch.
    Declined,
    Different,
}

fn verdict((code, input): &(String, Value), theirs: &Answer) -> (Verdict, String) {
    let ours = ours(code, input);
    let verdict = match (&ours, theirs) {
        _ if parse(code, &Form::Lines).unwrap().is_err() => Verdict::Refused,
        (Ok(ours), Ok(theirs)) if ours == theirs => Verdict::SameValue,
        (Err(Stop::Raised { kind, .. }), Err(theirs)) if kind == theirs => Verdict::SameException,
        (Err(Stop::Raised { kind, .. }), _) if kind == "NotImplementedError" => Verdict::Declined,
        (Err(Stop::OverLimit(_)), _) => Verdict::Declined,
        _ => Verdict::Different,
    };
    (verdict, format!("{verdict:?}:\n{code}\n   ours: {ours:?}\nCPython: {theirs:?}\n"))
}

#[test]
fn chosen_programs_mean_what_they_mean_in_cpython() {
    let cases = |text: &'static str, between| {
        text.split(between).filter(|it: &&str| !it.trim().is_empty() && !it.starts_with('#'))
    };
    // An expression that fails is compared by its message, unless it is marked.
    let expressions = cases(include_str!("expressions.txt"), "\n").map(|line| match line.strip_prefix("! ") {
        Some(failing) => format!("result = {failing}"),
        None => format!("try:\n    result = ({line})\nexcept Exception as e:\n    result = [type(e).__name__, str(e)]"),
    });
    let all = expressions.chain(cases(include_str!("statements.txt"), "\n\n").map(str::to_owned));
    let all: Vec<_> =
        all.map(|code| (code, json!({"id": u64::MAX, "items": [2.0, 2, null], "user": {"name": "Zoë"}}))).collect();
    let Some(answers) = cpython("chosen_programs_mean_what_they_mean_in_cpython", &all) else { return };
    let verdicts = all.iter().zip(&answers).map(|(case, theirs)| verdict(case, theirs));
    let faults: Vec<_> =
        verdicts.filter(|(verdict, _)| *verdict > Verdict::SameException).map(|(_, told)| told).collect();
    assert!(faults.is_empty(), "{} of {} differ:\n{}", faults.len(), all.len(), faults.join("\n"));
    println!("{} programs", all.len());
}

#[test]
fn generated_programs_mean_what_they_mean_in_cpython() {
    const BATCH: u64 = 1000;
    let number = |name, usual| std::env::var(name).map_or(usual, |text: String| text.parse::<u64>().unwrap());
    let (first, batches) = (number("PLANWIRE_FUZZ_FROM", 0), number("PLANWIRE_FUZZ", 1));
    let (mut counts, mut faults) = (BTreeMap::<_, u64>::new(), Vec::new());
    for start in (0..batches).map(|batch| first + batch * BATCH) {
        let cases: Vec<_> = (start..start + BATCH).map(program).collect();
        let Some(answers) = cpython("generated_programs_mean_what_they_mean_in_cpython", &cases) else { return };
        for (seed, (case, theirs)) in (start..).zip(cases.iter().zip(&answers)) {
            let (verdict, told) = verdict(case, theirs);
            *counts.entry(verdict).or_default() += 1;
            faults.extend((verdict == Verdict::Different).then(|| format!("seed {seed}, {told}  input: {}\n", case.1)));
        }
        assert!(faults.len() < 10, "{counts:?}, and the rest were not tried:\n{}", faults[..10].join("\n"));
    }
    assert!(faults.is_empty(), "{counts:?}\n{}", faults.join("\n"));
    assert!(counts[&Verdict::SameValue] * 3 > batches * BATCH * 2, "too few programs give a value: {counts:?}");
    println!("{counts:?}");
}
