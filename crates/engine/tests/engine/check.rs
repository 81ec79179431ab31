//! The checker's rules: a faulty workflow in, its diagnostics out, and none left after the first fix.

use planwire_engine::{
    Diagnostic, Document, Edit, Path, Reference,
    check::{Checker, check},
};
use serde_json::{Value, json};

use crate::support::document;

fn workflow(steps: Value) -> Document {
    let object =
        |properties: Value, required: Value| json!({"type": "object", "properties": properties, "required": required});
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let mut input = object(json!({"city": text, "days": integer}), json!(["city", "days"]));
    input["title"] = "Trip".into();
    let weather_in =
        json!({"city": text, "days": {"type": "integer", "minimum": 1}, "unit": {"enum": ["celsius", "kelvin"]}});
    let hours = json!({"type": "array", "items": object(json!({"wind": integer}), json!(["wind"]))});
    let points = json!({"type": "array", "items": object(json!({"title": text, "rank": integer}), json!(["title"]))});
    document(json!({"planwire": 1, "input_schema": input, "steps": steps, "tools": [
        {"name": "get_weather", "http": {"method": "GET", "url": "weather/{city}"},
         "input_schema": object(weather_in, json!(["city"])),
         "output_schema": object(json!({"sky": text, "note": text, "hours": hours}), json!(["sky", "hours"]))},
        {"name": "send", "input_schema": object(json!({"sky": text, "count": integer, "points": points}), json!(["sky"]))},
        {"name": "ask", "mcp": {"server": "desk"}},
    ]}))
}

/// The weather for the input's city, then `send` with these arguments.
fn sending(args: Value) -> Document {
    workflow(json!([weather(json!({"city": "source: input_model.output.city"})), {"name": "send", "args": args}]))
}

fn weather(args: Value) -> Value {
    json!({"id": "w", "name": "get_weather", "args": args})
}

fn only_weather(key: &str, value: Value) -> Document {
    let mut step = weather(json!({"city": "Oslo"}));
    step[key] = value;
    workflow(json!([step]))
}

fn edited(mut document: Document, edit: &Edit) -> Document {
    document.apply(edit).unwrap();
    document
}

fn with_field(document: Document, key: &str, value: Value) -> Document {
    edited(document, &Edit::SetField { key: key.into(), value: Some(value) })
}

#[track_caller]
fn assert_clean(document: &Document) {
    assert_eq!(check(document), []);
}

#[track_caller]
fn sole(document: &Document, code: &str, words: &str) -> Diagnostic {
    let mut found = check(document);
    assert!(found.len() == 1 && found[0].code == code && found[0].message.contains(words), "{found:#?}");
    found.remove(0)
}

/// The document after the first fix of its one diagnostic, which must leave it clean.
#[track_caller]
fn mended(document: Document, code: &str, words: &str) -> Document {
    let found = sole(&document, code, words);
    let mended = edited(document, &found.fixes.first().expect("a fix").edit);
    assert_clean(&mended);
    mended
}

fn args_of(document: &Document, key: &str) -> Value {
    document.step(key).unwrap().args().clone()
}

const SKY: &str = "source: w.output.sky";

#[test]
fn sound_workflows_are_clean() {
    assert_clean(&Document::default());
    assert_clean(&crate::support::bird_report());
    assert_clean(&sending(
        json!({"sky": SKY, "count": "source: w.status", "points": [{"title": "source: w.output.sky ok"}]}),
    ));
    for sky in [
        "source: w.headers.etag",
        "source: w.output.hours[0].wind",
        "{source: w.output.note ?? \"none\"}",
        "All: source: w.output",
    ] {
        assert_clean(&sending(json!({"sky": sky})));
    }
}

#[test]
fn an_unknown_tool_is_one_fault() {
    let call = |id: &str| json!({"id": id, "name": "getWeather", "args": {"city": "Oslo"}});
    let send = json!({"name": "send", "args": {"sky": "source: a.output.sky source: b.output.sky"}});
    mended(workflow(json!([call("a"), call("b"), send])), "unknown_tool", "Did you mean `get_weather`?");
    assert_eq!(sole(&workflow(json!([{"name": "launch"}])), "unknown_tool", "The tools are").fixes, []);
    let reader = json!({"name": "send", "args": {"sky": "source: get_weather.output.sky"}});
    mended(workflow(json!([{"name": "get_wether", "args": {"city": "Oslo"}}, reader])), "unknown_tool", "`get_wether`");
    mended(workflow(json!([{"args": {}}])), "unknown_tool", "needs a `name`");
}

#[test]
fn an_unknown_step_is_one_fault() {
    let twice =
        json!({"city": "source: Trip.output.city, source: Trip.output.city", "days": "source: Trip.output.days"});
    mended(workflow(json!([weather(twice)])), "unknown_step", "Did you mean `input_model`?");
    let by_tool = mended(sending(json!({"sky": "source: get_weather.output.sky"})), "unknown_step", "`sky` of `send`");
    assert_eq!(args_of(&by_tool, "send")["sky"], SKY);
    mended(only_weather("after", json!(["gone"])), "unknown_step", "waits for `gone`");
    sole(&only_weather("args", json!({"city": "source: item.output"})), "item_outside_loop", "`for_each`");
    sole(&only_weather("args", json!({"city": "source: output_model.output.x"})), "reads_output", "result");
}

#[test]
fn an_unknown_field_marks_its_wire() {
    let found =
        sole(&sending(json!({"sky": "source: w.output.rain"})), "unknown_field", "It has `sky`, `note`, `hours`");
    let wire = Reference::output("w", Path::key("rain"));
    assert_eq!((found.step.as_deref(), found.at, found.wire), (Some("send"), Some(Path::arg("sky")), Some(wire)));
    for (written, meant) in [
        ("Sky", "sky"),
        ("hours.wind", "hours[0].wind"),
        ("hours.0.wind", "hours[0].wind"),
        ("sky.text", "sky"),
        ("sky[0]", "sky"),
    ] {
        let fixed = mended(sending(json!({"sky": format!("It is source: w.output.{written}.")})), "unknown_field", "");
        assert_eq!(args_of(&fixed, "send")["sky"], format!("It is source: w.output.{meant}."));
    }
}

#[test]
fn a_misspelt_argument_is_not_also_missing() {
    mended(only_weather("args", json!({"citty": "Oslo"})), "unknown_argument", "Did you mean `city`?");
    mended(sending(json!({"sky": SKY, "points": [{"titel": "a"}]})), "unknown_argument", "`points[0]` of `send`");
    mended(sending(json!({"sky": SKY, "colour": 1})), "unknown_argument", "It takes `sky`");
}

#[test]
fn a_missing_argument_offers_the_source_of_its_name() {
    assert_eq!(args_of(&mended(sending(json!({})), "missing_argument", "`sky` of `send`"), "send")["sky"], SKY);
    sole(&sending(json!({"sky": SKY, "points": [{"rank": 1}]})), "missing_argument", "`points[0].title`");
}

#[test]
fn literals_are_validated_around_wires() {
    for (name, written, meant) in
        [("days", json!("3"), json!(3)), ("unit", json!("Celsius"), json!("celsius")), ("city", json!(7), json!("7"))]
    {
        let mut args = json!({"city": "source: input_model.output.city"});
        args[name] = written;
        assert_eq!(args_of(&mended(only_weather("args", args), "invalid_value", name), "w")[name], meant);
    }
    sole(
        &only_weather("args", json!({"city": "a", "days": 0})),
        "invalid_value",
        "`days` of `w` should be at least 1, but is 0.",
    );
    mended(sending(json!({"sky": SKY, "points": {"title": "a"}})), "invalid_value", "should be a list");
}

#[test]
fn wires_must_fit() {
    let words = "`w.output.sky` is text, but `count` of `send` takes an integer.";
    sole(&sending(json!({"sky": "a", "count": SKY})), "type_mismatch", words);
    mended(sending(json!({"sky": "source: w.output"})), "type_mismatch", "an object");
    mended(sending(json!({"sky": SKY, "count": "source: w.status times"})), "type_mismatch", "text around it");
    sole(&sending(json!({"sky": SKY, "count": "{source: w.status ?? \"none\"}"})), "type_mismatch", "fallback");
    sole(&sending(json!({"sky": "source: w.output.sky ?? \"none\""})), "broken_fallback", "braces");
}

#[test]
fn optional_into_required_is_a_warning() {
    for sky in ["source: w.output.note", "So: source: w.output.note"] {
        assert!(!sole(&sending(json!({"sky": sky})), "optional_into_required", "`w.output.note`").is_error());
    }
    assert_clean(&sending(json!({"sky": "{source: w.output.note ?? source: w.output.sky}"})));
    let defaulted = json!({"properties": {"city": {"type": "string", "default": "Oslo"}}});
    assert_clean(&with_field(sending(json!({"sky": SKY})), "input_schema", defaulted));
}

#[test]
fn channels_must_exist() {
    sole(&only_weather("args", json!({"city": "source: input_model.status"})), "unknown_channel", "only `output`");
    sole(
        &workflow(json!([{"name": "ask"}, weather(json!({"city": "source: ask.status"}))])),
        "unknown_channel",
        "HTTP",
    );
    sole(&sending(json!({"sky": "source: w.error"})), "error_never_read", "fails");
}

#[test]
fn botched_references_are_rewritten() {
    let written = [
        "${w.sky}",
        "{{ w.output.sky }}",
        "${{ steps.w.outputs.sky }}",
        "w.output.sky",
        "source: w.sky",
        "Source: w.output.sky",
        "$w.sky$",
        "{w.sky}",
    ];
    for sky in written {
        assert_eq!(args_of(&mended(sending(json!({"sky": sky})), "botched_reference", sky), "send")["sky"], SKY);
    }
    for city in ["input.city", "{{city}}", "Near ${Trip.city}!"] {
        mended(only_weather("args", json!({"city": city})), "botched_reference", "source: input_model.output.city");
    }
    assert!(!sole(&only_weather("args", json!({"city": "${a.b}"})), "botched_reference", "${a.b}").is_error());
    assert!(
        sole(&only_weather("args", json!({"city": "a", "days": "input.days"})), "botched_reference", "").is_error()
    );
    for city in [
        "input.csv",
        "$5.50",
        "${HOME}",
        "w.example.org",
        "me@w.de",
        "Source: Reuters",
        "\\source: w.output.sky",
        "é{é.é}",
        "w",
    ] {
        assert_clean(&only_weather("args", json!({"city": city})));
    }
    sole(&only_weather("args", json!({"city": "a {secret:KEY}"})), "secret_outside_binding", "`{secret:KEY}`");
}

#[test]
fn ids_are_unique_valid_and_free() {
    mended(workflow(json!([{"name": "ask"}, {"name": "ask"}])), "duplicate_id", "`ask`");
    mended(only_weather("id", json!("my step")), "invalid_id", "`my step`");
    for id in ["item", "input_model", "output_model"] {
        mended(only_weather("id", json!(id)), "reserved_id", id);
    }
    mended(workflow(json!([{"name": "input_model", "args": {"city": "a"}}])), "reserved_id", "not a step");
    mended(workflow(json!([{"id": "out", "name": "output_model", "args": {"a": 1}}])), "invalid_id", "`out`");
}

#[test]
fn step_keys_are_known_and_well_formed() {
    mended(workflow(json!([{"name": "get_weather", "args": {}, "city": "Oslo"}])), "stray_key", "inside `args`");
    mended(workflow(json!([{"name": "get_weather", "arguments": {"city": "Oslo"}}])), "stray_key", "`args`?");
    mended(only_weather("reason", json!("why not")), "stray_key", "`reason`");
    mended(only_weather("args", json!("{\"city\": \"Oslo\"}")), "malformed_step", "an object");
    for (key, value) in
        [("after", json!([1])), ("timeout_ms", json!(0)), ("timeout_ms", json!("500")), ("id", json!(1))]
    {
        mended(only_weather(key, value), "malformed_step", key);
    }
    for key in ["for_each", "concurrency", "retry", "on_error", "repeat"] {
        mended(only_weather(key, json!("soon")), "malformed_step", key);
    }
    for guard in ["when", "unless", "approve"] {
        assert_eq!(sole(&only_weather(guard, json!("soon")), "malformed_step", guard).fixes, []);
    }
}

#[test]
fn a_knot_is_one_cycle() {
    let ask = |id: &str, after: &[&str]| json!({"id": id, "name": "ask", "after": after});
    let steps = json!([ask("a", &["c"]), ask("b", &["a"]), ask("c", &["b", "a"]), ask("d", &["c"])]);
    mended(workflow(steps), "cycle", "`a` → `c` → `a`");
    sole(&only_weather("args", json!({"city": "source: w.output.sky"})), "cycle", "itself");
}

#[test]
fn a_promised_result_is_mapped() {
    let schema = json!({"type": "object", "properties": {"sky": {"type": "string"}}, "required": ["sky"]});
    let promising = |steps: Value| with_field(workflow(steps), "output_schema", schema.clone());
    let mapping =
        |args: Value| promising(json!([weather(json!({"city": "a"})), {"name": "output_model", "args": args}]));
    assert_clean(&promising(json!([])));
    mended(promising(json!([weather(json!({"city": "a"}))])), "missing_output", "`sky`");
    mended(mapping(json!({})), "empty_output", "`sky`");
    sole(&mapping(json!({"sky": "source: w.output.hours"})), "type_mismatch", "`sky` of `output_model`");
}

#[test]
fn an_unused_read_is_a_warning_only_where_it_is_lost() {
    assert_clean(&only_weather("timeout_ms", json!(500)));
    mended(sending(json!({"sky": "blue"})), "unused_result", "`w`");
    mended(
        workflow(json!([weather(json!({"city": "a"})), {"name": "output_model", "args": {"a": 1}}])),
        "unused_result",
        "`w`",
    );
}

#[test]
fn a_faulty_tool_is_reported_once_and_blocks_only_its_callers() {
    let get = |url: &str| json!({"method": "GET", "url": url});
    let declared = |tools: Value, steps: Value| document(json!({"planwire": 1, "tools": tools, "steps": steps}));
    let calls = json!([{"name": "t"}, {"id": "again", "name": "t"}]);
    for (tool, code, words) in [
        (json!({"name": "t", "http": get("a"), "mcp": {}}), "invalid_tool", "more than one binding"),
        (json!({"name": "t", "http": {"method": "FETCH", "url": "a"}}), "invalid_tool", "`http.method`"),
        (json!({"name": "t", "http": "a"}), "invalid_tool", "`http.url`"),
        (json!({"name": "t", "http": get("ftp://a.example")}), "invalid_tool", "https://"),
        (json!({"name": "t", "http": get("a/{id}"), "input_schema": {"properties": {}}}), "invalid_tool", "`{id}`"),
        (json!({"name": "t", "input_schema": {"type": "text"}}), "invalid_schema", "/type"),
        (json!({"name": "t", "input_schema": {"$ref": "#/$defs/Gone"}}), "invalid_schema", "#/$defs/Gone"),
    ] {
        assert!(sole(&declared(json!([tool]), calls.clone()), code, words).is_error());
    }
    assert!(
        !sole(&declared(json!([{"name": "t"}, {"name": "t"}, {"name": "t"}]), json!([])), "duplicate_tool", "`t`")
            .is_error()
    );
    assert_clean(&declared(json!([{"name": "t", "http": get("https://{host}:{port}/a?key={secret:KEY}")}]), calls));
}

#[test]
fn a_kept_checker_agrees_with_a_fresh_one() {
    let (mut checker, mut document) =
        (Checker::default(), sending(json!({"sky": SKY, "points": [{"title": "x.output.y z"}]})));
    let number = json!({"properties": {"city": {"type": "array"}}});
    for edit in [
        Edit::SetValue { step: "w".into(), at: Path::key("name"), value: Some("send".into()) },
        Edit::SetTool { step: "w".into(), tool: "get_weather".into() },
        Edit::AddSteps { steps: vec![json!({"id": "x", "name": "ask"})] },
        Edit::RemoveSteps { steps: vec!["x".into()] },
        Edit::SetField { key: "input_schema".into(), value: Some(number) },
        Edit::PutTools { tools: vec![json!({"name": "get_weather", "output_schema": {"properties": {}}})] },
    ] {
        let before = checker.check(&document);
        document.apply(&edit).unwrap();
        assert_ne!(checker.check(&document), before, "{edit:?}");
        assert_eq!(checker.check(&document), check(&document), "{edit:?}");
    }
}

#[test]
fn the_largest_workflow_is_checked_to_its_end() {
    let tools: Vec<Value> = (0..2000).map(|index| json!({"name": format!("tool_{index}")})).collect();
    let step = |index: usize| {
        let args = json!({"a": format!("source: s{}.output", (index + 1) % 20_000), "b": format!("source: gone{index}.output")});
        json!({"id": format!("s{index}"), "name": format!("tol_{index}"), "args": args})
    };
    let found =
        check(&document(json!({"planwire": 1, "tools": tools, "steps": Vec::from_iter((0..20_000).map(step))})));
    let count = |code| found.iter().filter(|one| one.code == code).count();
    assert_eq!(
        [count("cycle"), count("unknown_tool"), count("unknown_step"), found.len()],
        [1, 20_000, 20_000, 40_001]
    );
}
