//! The planner: its prompt and schema, its reading of replies, and the repair loop.

use futures::future::{Either, select};
use planwire_engine::{
    Document, Edit,
    diagnostic::error_count,
    host::{Host, HostErrorKind},
    model::{Provider::Ollama, Usage},
    plan::{Event, Outcome, PlanError, Unreadable, plan},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::{PROVIDERS, says, serving, settings, stream},
    support::{bird_report, document, shared_data},
};

const STEPS: &str = r#"[{"name": "get_weather", "args": {"city": "Berlin"}}]"#;
const ONE_FAULT: &str = r#"[{"name": "get_weather", "args": {}}]"#;
const TWO_FAULTS: &str = r#"[{"name": "get_weather", "args": {}}, {"name": "query_database", "args": {}}]"#;

/// The sample tools, with no input or output schema.
fn tools() -> Document {
    document(json!({"planwire": 1, "tools": bird_report().to_json()["tools"], "steps": []}))
}

fn replying(texts: &[&str]) -> FakeHost {
    serving(texts.iter().map(|text| says(Ollama, text)))
}

fn planned(host: &FakeHost, catalog: &Document) -> Outcome {
    host.block_on(plan(host, &settings(Ollama), "Get the weather.", catalog, |_| {}))
}

fn steps(outcome: &Outcome) -> Value {
    outcome.plan.as_ref().map(|plan| plan.document.to_json()["steps"].take()).unwrap_or_default()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn one_tool(input_schema: Value) -> Document {
    document(json!({"planwire": 1, "tools": [{"name": "get_weather", "input_schema": input_schema}], "steps": []}))
}

fn first_request(catalog: &Document) -> Value {
    let host = replying(&[STEPS]);
    planned(&host, catalog);
    json_body(&host.requests()[0])
}

#[test]
fn a_good_reply_costs_one_call() {
    for provider in PROVIDERS {
        let (host, mut events) = (serving([says(provider, STEPS)]), Vec::new());
        let outcome = host.block_on(plan(&host, &settings(provider), " Ask. ", &tools(), |event| events.push(event)));
        assert_eq!((&outcome.failure, host.requests().len(), steps(&outcome)), (&None, 1, parsed(STEPS)));
        let attempt = &outcome.attempts[0];
        assert_eq!((attempt.reply.as_str(), attempt.usage), (STEPS, Some(Usage { input: 11, output: 7 })));
        assert_eq!(json!(attempt.prompt), json_body(&host.requests()[0])["messages"]);
        assert!(
            matches!(&events[..], [Event::Started(_), Event::Progress(_), .., Event::Finished(last)] if last == attempt)
        );
        let document = outcome.plan.unwrap().document;
        assert_eq!((document.task(), document.name()), (Some("Ask."), Some("Ask")));
    }
}

#[test]
fn wrapped_and_loosely_written_replies_are_read() {
    for reply in [
        format!("```json\n{STEPS}\n```"),
        format!("Sure [1], {{see}} below:\n```\n{{\"steps\": {STEPS}}}\n```\nIt sends {{\"city\": \"Berlin\"}}."),
        format!("<think>Perhaps [{{\"name\": \"x\"</think>\n{STEPS}"),
        format!("First {ONE_FAULT}, but better:\n{STEPS}"),
        format!(r#"{{"workflow": {{"name": "Mine", "plan": {STEPS}}}}}"#),
        STEPS.replace("args", "arguments").replace("name", "tool"),
        r#"{"id": null, "name": "get_weather", "arguments": "{\"city\": \"Berlin\"}"}"#.to_owned(),
    ] {
        let outcome = planned(&replying(&[&reply]), &tools());
        assert_eq!((steps(&outcome), outcome.attempts.len()), (parsed(STEPS), 1), "{reply}");
    }
}

#[test]
fn no_part_of_a_broken_reply_passes_for_a_plan() {
    let unclosed = format!(r#"{}, {{"name": "send", "args": {{"to": {STEPS}"#, STEPS.trim_end_matches(']'));
    let (deep, empty) = (r#"[{"name":"#.repeat(5000), r#"{"steps": []}"#);
    for reply in
        [&unclosed, &deep, empty, "I like birds.", "", &format!("<think>{STEPS}"), &STEPS.replace("}]", "}, 3]")]
    {
        let outcome = planned(&replying(&[reply]), &tools());
        assert!(matches!(outcome, Outcome { plan: None, failure: Some(PlanError::NoPlan(_)), .. }), "{reply}");
        assert_eq!(outcome.attempts.len(), 6);
    }
}

#[test]
fn a_reply_cut_at_the_limit_is_asked_for_again_with_more_room() {
    let cut = |text: &str| Reply::chunks([stream(Ollama, text, Some("length"))]);
    let host = serving([cut(&STEPS[..30])]);
    assert_eq!(planned(&host, &tools()).failure, Some(PlanError::NoPlan(Unreadable::TooLong)));
    let limits: Value = host.requests().iter().map(|sent| json_body(sent)["options"]["num_predict"].take()).collect();
    assert_eq!(limits, json!([4096, 8192, 16_384, 16_384, 16_384, 16_384]));
    assert_eq!(steps(&planned(&serving([cut(&format!("{STEPS}  \n "))]), &tools())), parsed(STEPS));
}

#[test]
fn the_faulty_example_plans_are_repaired() {
    let Some(path) = shared_data("examples/plans.json") else { return };
    let plans = parsed(&std::fs::read_to_string(path).unwrap());
    let named =
        |words: &str| plans.as_object().unwrap().iter().find(|(name, _)| name.contains(words)).unwrap().1.to_string();
    for (faulty, named_faults) in
        [("three faults", &["query_database_data", "WfInputs", "output_model"][..]), ("one fault", &["`city`"])]
    {
        let outcome = planned(&replying(&[&named(faulty), &named("with an output mapping")]), &bird_report());
        assert_eq!((&outcome.failure, outcome.attempts.len()), (&None, 2));
        let [.., echo, feedback] = &outcome.attempts[1].prompt[..] else { panic!("no repair was asked for") };
        assert_eq!(parsed(&echo.content)["steps"], parsed(&named(faulty)));
        let messages = outcome.attempts[0].diagnostics.iter().map(|diagnostic| diagnostic.message.as_str());
        for words in messages.chain(named_faults.iter().copied()) {
            assert!(feedback.content.contains(words), "{words} is not in {}", feedback.content);
        }
        assert_eq!(outcome.plan.unwrap().document.name(), Some("Bird report"));
    }
}

#[test]
fn a_plan_that_stays_broken_comes_back_as_its_best_draft() {
    let host = replying(&[TWO_FAULTS, ONE_FAULT, TWO_FAULTS, "Sorry."]);
    let outcome = planned(&host, &tools());
    assert_eq!((&outcome.failure, host.requests().len()), (&Some(PlanError::StillBroken), 6));
    assert_eq!(steps(&outcome), parsed(ONE_FAULT));
    assert_eq!(error_count(&outcome.plan.unwrap().diagnostics), 1);
    assert_eq!(outcome.attempts[5].prompt.len(), 4, "only the latest exchange goes back");
}

#[test]
fn a_server_that_fails_during_repair_leaves_the_draft() {
    let host = serving([says(Ollama, ONE_FAULT), Reply::error(HostErrorKind::Unreachable, "Down.")]);
    let outcome = planned(&host, &tools());
    assert!(matches!(outcome.failure, Some(PlanError::Model(_))));
    assert_eq!((steps(&outcome), outcome.attempts.len()), (parsed(ONE_FAULT), 2));
}

#[test]
fn errors_that_no_plan_could_fix_cost_no_repair() {
    let mut catalog = tools();
    catalog.apply(&Edit::PutTools { tools: vec![json!({"name": "get_weather", "http": {"method": "GET"}})] }).unwrap();
    let outcome = planned(&replying(&[STEPS]), &catalog);
    assert_eq!((outcome.failure, outcome.attempts.len()), (Some(PlanError::BrokenCatalog), 1));
}

#[test]
fn nothing_is_sent_without_a_task_or_tools() {
    let host = replying(&[STEPS]);
    assert_eq!(planned(&host, &Document::default()).failure, Some(PlanError::NoTools));
    assert_eq!(host.block_on(plan(&host, &settings(Ollama), " ", &tools(), |_| {})).failure, Some(PlanError::NoTask));
    assert!(host.requests().is_empty());
}

#[test]
fn dropping_the_future_aborts_the_request() {
    let (host, settings, catalog) =
        (serving([says(Ollama, STEPS).each_chunk_after_ms(5000)]), settings(Ollama), tools());
    let race = select(
        Box::pin(plan(&host, &settings, "Ask.", &catalog, |_| {})),
        host.sleep(std::time::Duration::from_secs(1)),
    );
    assert!(matches!(host.block_on(race), Either::Right(_)));
    assert_eq!(host.aborted(), ["http://model.test/api/chat"]);
}

#[test]
fn the_prompt_gives_signatures_even_of_recursive_schemas() {
    let prompt = |catalog: &Document| first_request(catalog)["messages"][1]["content"].as_str().unwrap().to_owned();
    let sample = prompt(&bird_report());
    assert!(sample.contains("get_weather(city: string /* The city to look up */) -> {condition: string"), "{sample}");
    assert!(sample.contains("information: [{title?: string") && sample.contains("\nInput: {city: string"));
    let branches: serde_json::Map<_, _> = (0..50).map(|n| (format!("f{n}"), json!({"$ref": "#"}))).collect();
    assert!(prompt(&one_tool(json!({"properties": branches}))).len() < 50_000);
}

#[test]
fn the_reply_schema_takes_references_anywhere_and_no_risky_keyword() {
    let properties = json!({
        "code": {"type": "string", "pattern": "^(?!x)\\d+$"}, "count": {"type": "integer", "maximum": 3},
        "none": {"enum": []}, "list": {"type": "array", "items": false}, "free": true,
    });
    let schema = first_request(&one_tool(json!({"properties": properties, "required": ["count"]})))["format"].take();
    for risky in ["pattern", "maximum", "\"enum\":[]", "true", "\"items\":false", "{}"] {
        assert!(!schema.to_string().contains(risky), "{risky} is in {schema}");
    }
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:reply", schema).unwrap();
    let compiled = compiler.compile("urn:reply", &mut schemas).unwrap();
    let fits =
        |name: &str, args: Value| schemas.validate(&json!({"steps": [{"name": name, "args": args}]}), compiled).is_ok();
    assert!(fits("get_weather", json!({"count": "source: a.output.n", "list": "source: a.output.l", "free": [1]})));
    assert!(fits("get_weather", json!({"count": 2})));
    assert!(!fits("get_weather", json!({})) && !fits("get_weather", json!({"count": 2, "other": 1})));
    assert!(!fits("get_wether", json!({"count": 2})));
}

#[test]
fn a_large_catalog_constrains_names_only() {
    let properties: serde_json::Map<_, _> = (0..8).map(|n| (format!("field_{n}"), json!({"type": "string"}))).collect();
    let tools: Value =
        (0..20).map(|n| json!({"name": format!("t{n}"), "input_schema": {"properties": properties}})).collect();
    let request = first_request(&document(json!({"planwire": 1, "tools": tools, "steps": []})));
    let step = &request["format"]["properties"]["steps"]["items"]["properties"];
    assert_eq!(
        (step["name"]["enum"].as_array().unwrap().len(), &step["args"]),
        (
            20 + planwire_engine::builtin::tools().len() + 1 + planwire_program::Declaration::all().count(),
            &json!({"type": "object"})
        )
    );
}

#[test]
fn a_field_that_an_optional_body_needs_is_not_shown_as_optional() {
    let text = json!({"type": "string"});
    let schema = json!({"properties": {"city": text, "unit": text}, "dependentRequired": {"unit": ["city"]}});
    assert!(first_request(&one_tool(schema)).to_string().contains("get_weather(city: string, unit?: string)"));
}
