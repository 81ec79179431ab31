//! What each built-in step gives, and how it fails.

use planwire_engine::{builtin, load};
use serde_json::{Value, json};

use crate::running::{run, workflow};

fn call(name: &str, args: Value) -> Value {
    builtin::call(name, &args).unwrap()
}

#[track_caller]
fn fails(name: &str, args: Value, words: &str) {
    let message = builtin::call(name, &args).unwrap_err();
    assert!(message.contains(words), "{words:?} is not in {message:?}");
}

fn sales() -> Value {
    json!([
        {"id": 1, "team": "b", "net": 0.1, "by": {"name": "Zoe"}, "tags": ["x"], "note": null},
        {"id": 2, "team": "a", "net": 5, "by": {"name": "ann"}, "tags": []},
        {"id": 3, "team": "b", "net": 0.2, "by": {"name": "Bob"}, "tags": ["y", "x"], "note": "late"},
    ])
}

fn on_sales(mut args: Value) -> Value {
    args["list"] = sales();
    args
}

fn ids(name: &str, args: Value) -> Value {
    call("pick", json!({"list": call(name, on_sales(args)), "field": "id"}))
}

#[test]
fn lists_are_filtered_sorted_and_reshaped() {
    assert_eq!(ids("filter", json!({"field": "team", "value": "b"})), json!([1, 3]));
    assert_eq!(ids("filter", json!({"field": "net", "value": 5.0})), json!([2]));
    assert_eq!(ids("filter", json!({"field": "net", "op": ">=", "value": 0.2})), json!([2, 3]));
    assert_eq!(ids("filter", json!({"field": "tags", "op": "contains", "value": "y"})), json!([3]));
    assert_eq!(ids("filter", json!({"field": "note", "op": "exists"})), json!([3]));
    assert_eq!(ids("filter", json!({"field": "note", "op": "missing"})), json!([1, 2]));
    assert_eq!(ids("sort", json!({"field": "by.name"})), json!([2, 3, 1]));
    assert_eq!(ids("sort", json!({"field": "team", "descending": true})), json!([1, 3, 2]));
    assert_eq!(ids("unique", json!({"field": "team"})), json!([1, 2]));
    let (big, bigger) = (u64::MAX - 1, u64::MAX);
    assert_eq!(call("sort", json!({"list": [null, bigger, big, 1.5]})), json!([1.5, big, bigger, null]));
    let repeats = json!([1, 1.0, {"a": 1, "b": 2}, {"b": 2, "a": 1}]);
    assert_eq!(call("unique", json!({"list": repeats})), json!([1, {"a": 1, "b": 2}]));
    assert_eq!(call("flatten", on_sales(json!({"field": "tags"}))), json!(["x", "y", "x"]));
    assert_eq!(call("pick", on_sales(json!({"fields": ["id", "by.name"]})))[0], json!({"id": 1, "by.name": "Zoe"}));
    assert_eq!(call("list_to_text", on_sales(json!({"field": "id"}))), "1, 2, 3");
    assert_eq!(call("count", on_sales(json!({}))), 3);
    let groups = call("group", on_sales(json!({"field": "team", "sum": "net"})));
    assert_eq!(groups[0], json!({"key": "b", "count": 2, "sum": 0.3, "items": [sales()[0], sales()[2]]}));
}

#[test]
fn join_pairs_equal_keys() {
    let right = json!([{"k": 1.0, "n": 1}, {"k": 1, "n": 2}, {"k": null}]);
    let mut args = json!({"left": [{"id": 1}, {"id": null}], "right": right, "field": "id", "right_field": "k"});
    let pairs = json!([{"left": {"id": 1}, "right": right[0]}, {"left": {"id": 1}, "right": right[1]}]);
    assert_eq!(call("join", args.clone()), pairs);
    args["keep_unmatched"] = true.into();
    assert_eq!(call("join", args)[2], json!({"left": {"id": null}, "right": null}));
    let same = vec![json!({"id": 1, "text": "x".repeat(100_000)}); 20];
    fails("join", json!({"left": same, "right": same, "field": "id"}), "32 MB");
}

#[test]
fn a_missing_field_or_a_wrong_type_is_never_an_empty_result() {
    for name in ["filter", "pick", "sort", "unique", "flatten", "group", "sum", "list_to_text"] {
        fails(name, on_sales(json!({"field": "note", "value": null})), "`list[1]` has no field `note`. It has `id`");
        fails(name, json!({"list": {}, "field": "a", "value": 1}), "`list` should be a list");
    }
    fails("filter", on_sales(json!({"field": "id", "value": "1"})), "`list[0].id` should be of a type that suits");
    fails("filter", on_sales(json!({"field": "id"})), "`value` is missing");
    fails("sort", json!({"list": [1, "2"]}), "different types");
    fails("join", json!({"left": [{"id": 7}], "right": [{"id": "7"}], "field": "id"}), "different types");
    fails("sum", json!({"list": [1, "2"]}), "`list[1]` should be a number");
    fails("flatten", json!({"list": [[1], 2]}), "`list[1]` should be a list");
    fails("list_to_text", json!({"list": [null]}), "is null");
    fails("to_csv", on_sales(json!({"columns": ["nett"]})), "no field `nett`");
}

#[test]
fn arithmetic_is_exact_or_fails() {
    let of = |left: Value, op: &str, right: Value| json!({"left": left, "op": op, "right": right});
    assert_eq!(call("calculate", of(json!(9_007_199_254_740_992_u64), "+", json!(1))), 9_007_199_254_740_993_u64);
    assert_eq!(call("calculate", of(json!(100.1), "-", json!(100))), 0.1);
    assert_eq!(call("calculate", of(json!(7), "/", json!(2))), 3.5);
    assert_eq!(call("calculate", of(json!(1e-7), "*", json!(1e10))).to_string(), "1000");
    assert_eq!(call("calculate", json!({"left": 1.005, "op": "*", "right": 1, "decimals": 2})), 1.01);
    assert_eq!(call("sum", json!({"list": []})), 0);
    fails("calculate", of(json!(u64::MAX), "+", json!(1)), "too large");
    fails("calculate", of(json!(u64::MAX), "*", json!(u64::MAX)), "too large");
    fails("calculate", of(json!(1e300), "+", json!(1)), "out of range");
    fails("calculate", of(json!(1e-300), "+", json!(1)), "out of range");
    fails("calculate", of(json!(1), "%", json!(0.0)), "zero");
    fails("sum", json!({"list": [i64::MIN, -1]}), "too large");
}

#[test]
fn text_becomes_a_number_only_when_it_has_one_reading() {
    for (text, number) in [(" 007\n", json!(7)), ("−3.5", json!(-3.5)), ("1e3", json!(1000))] {
        assert_eq!(call("to_number", json!({"text": text})), number);
    }
    for (text, mark, number) in [("1,234", ".", 1234.0), ("1,234", ",", 1.234), ("-1.234,5", ",", -1234.5)] {
        assert_eq!(call("to_number", json!({"text": text, "decimal_mark": mark})), number);
    }
    fails("to_number", json!({"text": "1,234"}), "a comma can mark decimals or group thousands");
    for text in ["", "NaN", "inf", "12 kg", "1e999", "--1"] {
        fails("to_number", json!({"text": text}), "is not a number");
    }
    fails("to_number", json!({"text": "1.5", "decimal_mark": ","}), "is not a number");
    fails("to_number", json!({"text": "18446744073709551616"}), "too large");
    fails("to_number", json!({"text": "1.5", "whole": true}), "not an integer");
}

#[test]
fn csv_and_json_are_read_as_people_save_them() {
    let rows = json!([{"zip": "007", "net": "1,5"}]);
    for text in ["zip,net\n007,\"1,5\"", "\u{feff}zip;net\r\n007;1,5\r\n;\r\n\r\n", "zip\t net\n007\t1,5\n"] {
        assert_eq!(call("parse_csv", json!({"text": text})), rows);
    }
    for text in ["sep=|\r\nzip|net\r\n007|1,5", "zip; net\n007; 1,5", "zip;net;\n007;1,5;\n"] {
        assert_eq!(call("parse_csv", json!({"text": text})), rows, "{text}");
    }
    assert_eq!(call("parse_csv", json!({"text": "Sales;\n\nzip;net\n007;1,5", "header_line": 3})), rows);
    fails("parse_csv", json!({"text": "a,b\n1,\"x\n2,y\n"}), "row 2 is never closed");
    fails("parse_date", json!({"text": "03/04/26", "format": "%d/%m/%Y"}), "`%y`");
    let typed = json!({"text": "zip;net\n007;1,5", "numbers": ["net"], "decimal_mark": ","});
    assert_eq!(call("parse_csv", typed), json!([{"zip": "007", "net": 1.5}]));
    fails("parse_csv", json!({"text": "a,b\n1,2\n3"}), "row 3 has 1");
    fails("parse_csv", json!({"text": "a,a\n1,2"}), "two columns named `a`");
    fails("parse_csv", json!({"text": "a\nx", "numbers": ["a"]}), "row 2, column `a`");
    fails("parse_csv", json!({"text": ""}), "empty");
    assert_eq!(call("parse_json", json!({"text": "\u{feff}[18446744073709551615]"})), json!([u64::MAX]));
    for text in ["{'a': 1}", "Here:\r\n```json\r\n{\"a\": 1}\r\n```\r\nDone."] {
        assert_eq!(call("parse_json", json!({"text": text})), json!({"a": 1}));
    }
    assert_eq!(call("parse_json", json!({"text": {"a": [1]}})), json!({"a": [1]}));
    fails("parse_json", json!({"text": "Here:\n```\n{“a”: 1}\n```"}), "line 3, column 2");
}

#[test]
fn csv_holds_no_formula() {
    let list = json!([{"=h": "=1+1", "n": -5}, {"=h": " @x", "n": null}, {"=h": "a,\"b\""}]);
    assert_eq!(call("to_csv", json!({"list": list})), "'=h,n\n'=1+1,-5\n' @x,\n\"a,\"\"b\"\"\",\n");
    assert_eq!(call("to_csv", json!({"list": [], "columns": ["a", "b"], "delimiter": ";"})), "a;b\n");
}

#[test]
fn a_run_needs_no_declaration_and_no_request() {
    let steps = json!([
        {"name": "parse_csv", "args": {"text": "n\n1\n2"}},
        {"name": "to_number", "for_each": "source: parse_csv.output", "args": {"text": "source: item.output.n"}},
        {"name": "sum", "args": {"list": "source: to_number.output"}},
        {"name": "set", "args": {"total": "source: sum.output"}},
    ]);
    let ran = run(&workflow(json!([]), steps), |request| panic!("{} was called", request.url));
    assert_eq!(ran.result()["set"], json!({"total": 3}));
}

#[test]
fn a_supplied_tool_wins_over_a_built_in_of_its_name() {
    let catalog = workflow(json!([{"name": "sort", "description": "Sorts mail."}]), json!([]));
    let loaded = load::load(br#"[{"name": "sort", "args": {}}]"#, Some(&catalog)).unwrap();
    assert_eq!(loaded.tool("sort").unwrap().description(), "Sorts mail.");
    let merged = planwire_engine::catalog::merge(&Default::default(), &catalog, [catalog.tools()[0].as_ref()]);
    assert_eq!(merged.names["sort"], "sort");
}

#[test]
fn a_pause_keeps_its_place_in_a_bare_list() {
    let loaded = load::load(br#"[{"name": "wait", "args": {"ms": 5}}, {"name": "set", "args": {}}]"#, None).unwrap();
    assert_eq!(Vec::from_iter(loaded.step("set").unwrap().after()), ["wait"]);
}

#[test]
fn text_is_cut_by_characters_and_any_value_can_be_written_as_text() {
    let call = |name: &str, args: Value| planwire_engine::builtin::call(name, &args).unwrap();
    for (length, ending, cut) in [(4, "…", "wrén"), (3, "…", "wr…"), (3, "", "wré"), (2, "...", ".."), (0, "", "")]
    {
        assert_eq!(call("cut_text", json!({"text": "wrén", "length": length, "ending": ending})), cut);
    }
    assert_eq!(call("to_text", json!({"value": {"é": [true, null]}})), r#"{"é":[true,null]}"#);
    assert_eq!(call("to_text", json!({"value": "as it is", "style": "python_json"})), "as it is");
}

#[test]
fn text_is_encoded_as_base64_of_its_utf8() {
    for (text, encoded) in [("", ""), ("fo", "Zm8="), ("é?>~", "w6k/Pn4=")] {
        assert_eq!(call("to_base64", json!({"text": text})), encoded);
    }
}
