//! Values that pass from one job to another.

use planwire_python_eval::{Datum, EXACT, Job, Outcome, Stop};
use planwire_python_syntax::tree::Form;
use serde_json::{Map, Value, json};

use super::{job, plain, run, variables};

fn record(code: &str) -> Value {
    serde_json::from_str(&run(&job(Form::Lines, code)).unwrap().to_string()).unwrap()
}

fn later(record: &Value, code: &str) -> Outcome {
    run(&Job { variables: variables(record), ..job(Form::Value, code) })
}

#[test]
fn json_needs_no_exact_form_even_if_it_looks_like_one() {
    let looks_tagged = json!({"$": ["tuple", 1], "$python": [2.0, u64::MAX]});
    let record =
        run(&Job { variables: vec![plain("given", &looks_tagged)], ..job(Form::Lines, "result = given") }).unwrap();
    assert_eq!(record, json!({"result": looks_tagged}));
}

#[test]
fn the_stored_form_stays_as_documented() {
    let expected = json!({
        "result": {"a": [[1], {"2": "2024-01-02"}]},
        EXACT: {"result": {"a": [{"$": ["set", 1]}, {"$": ["dict", 2, {"$": ["datetime.date", 2024, 1, 2]}]}]}},
    });
    assert_eq!(record("result = {'a': [{1}, {2: date(2024, 1, 2)}]}"), expected);
}

#[test]
fn a_value_comes_back_as_it_was() {
    let values = [
        "({'$': ['tuple', 1]}, {3, 1, 2}, frozenset('a'), {1: 2, '1': 3, (1,): 4}, b'\\xff', -2**70, -0.0, math.nan, -math.inf)",
        "[range(1, 9, 2), Counter('abb'), OrderedDict(a=()), defaultdict(set, a={1}), defaultdict(None), KeyError('a', (1,)), int]",
        "[datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo('Europe/Berlin'), fold=1), datetime.max.time(), timedelta(-1, 2, 3)]",
        "[timezone(timedelta(hours=1), 'X'), timezone.utc, date(2024, 1, 1).isocalendar(), re.search('(b)(c)?', 'éb')]",
    ];
    for value in values {
        assert_eq!(
            later(&record(&format!("result = {value}")), "repr(result)"),
            run(&job(Form::Value, &format!("repr({value})")))
        );
    }
}

#[test]
fn what_has_behaviour_keeps_it() {
    let cases = [
        ("result = defaultdict(lambda: defaultdict(list))", "result['a']['b']", json!([])),
        ("result = re.compile('(?P<x>a)', re.I)", "result.search('bA')['x']", json!("A")),
        ("result = re.search('(b)(c)?', 'éb')", "[result.groups(), result.span(1)]", json!([["b", null], [1, 2]])),
        ("import datetime as dt\nresult = dt", "result.date(2024, 1, 2)", json!("2024-01-02")),
        (
            "result = [date.fromisoformat, str.upper, 'a'.join]",
            "[result[0]('20240102'), result[1]('a'), result[2]('xy')]",
            json!(["2024-01-02", "A", "xay"]),
        ),
        ("result = io.StringIO('é\\nb')\nresult.readline()", "result.read()", json!("b")),
        (
            "result = (zip('a', [iter([()])]), csv.DictReader(['a', '1']), {'k': 1}.keys())",
            "repr(result)",
            json!("([('a', [()])], [{'a': '1'}], ['k'])"),
        ),
    ];
    for (first, second, expected) in cases {
        assert_eq!(later(&record(first), second), Ok(expected), "{first}");
    }
}

#[test]
fn a_function_keeps_its_defaults_and_reads_the_callers_globals() {
    let mut record = record(
        "rate = 2\nif rate:\n    def result(n, by=(rate,)):\n        # Scaled.\n        return rate / n * by[0]",
    );
    record["rate"] = json!(10);
    assert_eq!(later(&record, "result(4)"), Ok(json!(5.0)));
    assert!(matches!(later(&record, "[1,\n result(0)]"), Err(Stop::Raised { line: 2, .. })));

    let outcome = run(&job(Form::Lines, "result = [lambda: n for n in range(2)]"));
    assert!(outcome.unwrap_err().to_string().contains("`result` cannot be kept"));
}

#[test]
fn a_failed_call_is_an_exception_with_a_status() {
    let mut record = Map::new();
    Datum::exception("Not found.", Some(404)).put(&mut record, "e");
    Datum::exception("Timed out.", None).put(&mut record, "f");
    assert_eq!(record["e"], "Not found.");
    let code = "[str(e), f'{f}', e.status, f.status, isinstance(e, Exception), e]";
    assert_eq!(later(&record.into(), code), Ok(json!(["Not found.", "Timed out.", 404, null, true, "Not found."])));
}

#[test]
fn putting_a_variable_replaces_both_of_its_forms() {
    let mut record = record("result = (1,)").as_object().unwrap().clone();
    plain("", &json!(2)).1.put(&mut record, "result");
    assert_eq!(Value::Object(record), json!({"result": 2}));
}

#[test]
fn lists_join_whether_or_not_they_have_exact_forms() {
    let joined = |values: &[&str]| {
        let records: Vec<_> = values.iter().map(|value| record(&format!("result = {value}"))).collect();
        Datum::join_lists(records.iter().map(|record| Datum::of(record, "result").unwrap()))
    };
    let mut record = Map::new();
    joined(&["[{'$': ['set']}]", "[(1,)]", "[[{'$': 2}], 3]"]).unwrap().put(&mut record, "all");
    assert_eq!(later(&record.into(), "repr(all)"), Ok(json!("[{'$': ['set']}, (1,), [{'$': 2}], 3]")));
    assert_eq!(joined(&["[1]", "[2]"]), Some(plain("", &json!([1, 2])).1));
    assert_eq!(joined(&["[1]", "(2,)"]), None);
    assert_eq!(joined(&["'a'"]), None);
}

#[test]
fn a_damaged_form_is_an_error() {
    let forms = [
        json!(1),
        json!([]),
        json!(["int", "z"]),
        json!(["function", "1 +"]),
        json!(["re.Match", 1]),
        json!(["import", "os"]),
        json!(["datetime.datetime"]),
    ];
    for form in forms {
        let record = json!({"x": 0, EXACT: {"x": {"$": form}}});
        assert!(matches!(later(&record, "x"), Err(Stop::Raised { .. })), "{form}");
    }
}
