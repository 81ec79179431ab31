//! The forms of a job, and the departures from Python.

use planwire_python_eval::{Job, Outcome, Stop};
use planwire_python_syntax::tree::Form;
use serde_json::json;

use super::{job, plain, run};

fn raised(outcome: Outcome) -> String {
    let Err(Stop::Raised { kind, message, line, .. }) = outcome else { panic!("{outcome:?}") };
    format!("{line}: {kind}: {message}")
}

fn of_issue(form: Form, code: &str) -> Outcome {
    let issue = json!({"id": 7, "items": [1], "user": {"name": "Ann"}});
    run(&Job {
        variables: vec![plain("issue", &issue)],
        optional: vec!["due".into(), "values".into()],
        ..job(form, code)
    })
}

#[test]
fn a_value_is_what_a_tool_can_take() {
    let code =
        "[2.0, 2, 2**64 - 1, (1,), {3, 1, 2}, {1: 0, None: 0, False: 0}, date(2024, 1, 2), datetime(2024, 1, 2, 3),
        timedelta(hours=-25), range(2), (n for n in [1]), {'a': 1}.items()]";
    let expected = r#"[2.0,2,18446744073709551615,[1],[3,1,2],{"1":0,"null":0,"false":0},"2024-01-02","2024-01-02T03:00:00","-P1DT3600S",[0,1],[1],[["a",1]]]"#;
    assert_eq!(run(&job(Form::Value, code)).unwrap().to_string(), expected);
    for unfit in ["math.nan", "[2**64]", "{'f': len}", "b''", "{(1, 2): 3}", "re.compile('')"] {
        assert!(matches!(run(&job(Form::Value, unfit)), Err(Stop::Raised { .. })), "{unfit}");
    }
}

#[test]
fn a_test_gives_its_truth_and_a_loop_a_record_for_each_item() {
    assert_eq!(of_issue(Form::Test, "issue.items"), Ok(json!(true)));
    assert_eq!(of_issue(Form::Test, "issue.due"), Ok(json!(false)));
    let second = json!({"n": 1, "item": [2], "$python": {"item": {"$": ["tuple", 2]}}});
    assert_eq!(
        of_issue(Form::Loop, "n, item in enumerate([issue.id, (2,)])"),
        Ok(json!([{"n": 0, "item": 7}, second]))
    );
}

#[test]
fn lines_give_what_is_wanted_and_other_data_that_is_small() {
    let code = "small = [1]\nlarge = [0] * 3000\nresult = large\nlazy = iter(small)\ndef f(): pass\nif not small:\n    sum = 1";
    let (given, wanted) = (json!(5), ["result", "given", "sum"].map(String::from).into());
    let record = run(&Job {
        variables: vec![plain("given", &given), plain("unread", &given)],
        wanted,
        ..job(Form::Lines, code)
    });
    assert_eq!(record, Ok(json!({"small": [1], "result": vec![0; 3000], "given": 5})));
}

#[test]
fn a_dot_reads_a_key_and_a_call_is_always_the_method() {
    let code = "[issue.items, len(issue.items()), issue.user.name, issue.due, issue['due'], issue.values, {**issue}.due, 'due' in issue]";
    assert_eq!(of_issue(Form::Value, code), Ok(json!([[1], 3, "Ann", null, null, null, null, false])));
    assert_eq!(raised(of_issue(Form::Value, "{'id': 1}.due")), "1: KeyError: 'due'. The keys are 'id'.");
    assert_eq!(
        raised(of_issue(Form::Value, "[1,\n issue['titel']]")),
        "2: KeyError: 'titel'. The keys are 'id', 'items', 'user'."
    );
    for class in ["KeyError", "AttributeError"] {
        let code = format!("try:\n    issue.titel\nexcept {class} as e:\n    result = str(e)");
        assert_eq!(of_issue(Form::Lines, &code), Ok(json!({"result": "'titel'"})));
    }
}

#[test]
fn a_fault_has_the_line_that_raised_it() {
    let code = "def share(n):\n    print(n)\n    return 1 / n\nresult = [share(n) for n in (1, 0)]";
    assert_eq!(raised(run(&job(Form::Lines, code))), "3: ZeroDivisionError: division by zero");
}

#[test]
fn the_clock_is_the_jobs_own() {
    let code = "[datetime.now(), datetime.datetime.now(ZoneInfo('Asia/Tokyo')), datetime.date.today(), datetime.now(datetime.UTC).hour]";
    let times = json!(["2023-11-14T22:13:20.123000", "2023-11-15T07:13:20.123000+09:00", "2023-11-14", 22]);
    assert_eq!(run(&Job { now_ms: Some(1_700_000_000_123), ..job(Form::Value, code) }), Ok(times));
    assert_eq!(run(&job(Form::Lines, "try:\n    date.today()\nexcept:\n    pass")), Err(Stop::NeedsClock));
}

#[test]
fn what_cannot_be_matched_stops_the_job_whatever_catches_it() {
    let cases = [
        "(-8) ** 0.5",
        "chr(0xd800)",
        "sorted([1, math.nan])",
        "str(len)",
        "'a'.isidentifier()",
        "re.compile('(a*)*')",
        "int('1000') is int('1000')",
    ];
    for case in cases {
        let outcome = run(&job(Form::Lines, &format!("try:\n    {case}\nexcept:\n    pass")));
        assert!(
            matches!(&outcome, Err(Stop::Raised { kind, line: 2, .. }) if kind == "NotImplementedError"),
            "{case}: {outcome:?}"
        );
    }
}

#[test]
fn a_kept_variable_costs_no_steps_until_a_job_changes_it() {
    use planwire_python_eval::{forget, has_kept, keep};

    let rows: serde_json::Value = (0..5000).map(|id| json!({"id": id, "tags": []})).collect();
    let with_rows = |form, code| run(&Job { kept: vec![("rows".into(), 1)], most_steps: 4000, ..job(form, code) });
    assert_eq!(keep(&1, &plain("rows", &rows).1), Ok(true));
    for _ in 0..2 {
        assert_eq!(with_rows(Form::Value, "[len(rows), rows[-1].id] + [[].append(1)]"), Ok(json!([5000, 4999, null])));
    }
    assert!(with_rows(Form::Lines, "rows[7].tags.append(1)").is_ok());
    assert_eq!(has_kept(&[1]), Ok(false));

    assert_eq!(keep(&2, &plain("rows", &rows).1), Ok(true));
    forget(&[2]).unwrap();
    assert_eq!(has_kept(&[2]), Ok(false));
}
