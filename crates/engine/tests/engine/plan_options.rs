//! Planning in calls: certain fixes, refusals, lookups, and prompts that have to fit.

use planwire_engine::{
    Document,
    model::{
        ModelSettings,
        Provider::{Ollama, OpenAi},
    },
    plan::{Event, Lookups, Options, Outcome, PlanError, Syntax, draft, plan_with, revise},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::{says, serving, settings, stream},
    running::tool,
    support::document,
};

const GOOD: &str = "w = get_weather(city=\"Oslo\")\nsend_text(message=w.condition)";

fn catalog_with(more: impl Iterator<Item = Value>) -> Document {
    let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let weather = json!({
        "description": "Get the weather in a city",
        "input_schema": object(json!({"city": {"type": "string", "description": "The town"}, "days": {"type": "integer"}}), &["city"]),
        "output_schema": object(json!({"condition": {"type": "string"}, "wind": {"type": "number"}}), &["condition", "wind"]),
    });
    let text = json!({"description": "Send a text", "input_schema": object(json!({"message": {"type": "string"}}), &["message"])});
    let tools: Value =
        [tool("get_weather", "GET", weather), tool("send_text", "POST", text)].into_iter().chain(more).collect();
    document(json!({"planwire": 1, "tools": tools, "steps": [], "guidance": {"rules": ["Texts are short."]}}))
}

fn catalog() -> Document {
    catalog_with(std::iter::empty())
}

fn crowd() -> Document {
    catalog_with(
        (0..200)
            .map(|n| tool(&format!("ledger_{n}"), "GET", json!({"description": "Balances an account. ".repeat(15)}))),
    )
}

fn planned(host: &FakeHost, options: &Options, catalog: &Document) -> (Outcome, Vec<Event>) {
    let (task, mut events) = ("Get the weather in Oslo and send a text with it.", Vec::new());
    let outcome = host.block_on(plan_with(host, &settings(Ollama), options, task, catalog, |event| events.push(event)));
    (outcome, events)
}

fn replying(texts: &[&str]) -> FakeHost {
    serving(texts.iter().map(|text| says(Ollama, text)))
}

fn args(outcome: &Outcome) -> Value {
    outcome.plan.as_ref().unwrap().document.steps().iter().map(|step| step.args().clone()).collect()
}

fn question(outcome: &Outcome, attempt: usize) -> &str {
    &outcome.attempts[attempt].prompt.last().unwrap().content
}

#[test]
fn calls_and_a_json_list_each_cost_one_call_whichever_was_asked_for() {
    let list = r#"[{"id": "w", "name": "get_weather", "args": {"city": "Oslo"}}, {"name": "send_text", "args": {"message": "source: w.output.condition"}}]"#;
    for syntax in [Syntax::Calls, Syntax::Json] {
        for reply in [GOOD, list, &format!("Here it is:\n```python\n{GOOD}\n```")] {
            let host = replying(&[reply]);
            let (outcome, _) = planned(&host, &Options { syntax, ..Options::default() }, &catalog());
            assert_eq!((&outcome.failure, outcome.attempts.len()), (&None, 1), "{reply}");
            assert_eq!(args(&outcome), json!([{"city": "Oslo"}, {"message": "source: w.output.condition"}]));
            assert_eq!(json_body(&host.requests()[0])["format"].is_object(), syntax == Syntax::Json);
            assert!(question(&outcome, 0).contains("Rule: Texts are short."));
        }
    }
}

#[test]
fn certain_fixes_cost_no_call_and_are_listed() {
    let host = replying(&["w = getWeather(City=\"Oslo\", days=\"3\")\nsend_text(message=w.conditon)"]);
    let (outcome, events) = planned(&host, &Options::default(), &catalog());
    assert_eq!((&outcome.failure, outcome.attempts.len()), (&None, 1));
    assert_eq!(args(&outcome), json!([{"city": "Oslo", "days": 3}, {"message": "source: w.output.condition"}]));
    assert!(events.iter().any(|event| matches!(event, Event::Mended(fixes) if fixes.len() == 4)), "{events:?}");
}

#[test]
fn a_mere_likeness_is_left_to_the_model() {
    for doubtful in ["get_weather_alerts(city=\"Oslo\")", "get_weather(country=\"Norway\")"] {
        let (outcome, events) = planned(&replying(&[doubtful, GOOD]), &Options::default(), &catalog());
        assert_eq!((outcome.failure, outcome.attempts.len()), (None, 2), "{doubtful}");
        assert!(!events.iter().any(|event| matches!(event, Event::Mended(_))));
    }
}

#[test]
fn a_refusal_takes_one_call_and_says_what_is_missing() {
    for reply in [
        "impossible(missing=\"a fax tool\")",
        "w = get_weather(city=\"Oslo\")\nimpossible(missing=\"a fax tool\")",
        r#"{"steps": [{"name": "impossible", "args": {"missing": "a fax tool"}}]}"#,
        "Not possible with these tools: a fax tool",
    ] {
        let (outcome, _) = planned(&replying(&[reply]), &Options::default(), &catalog());
        assert_eq!((outcome.failure, outcome.attempts.len()), (Some(PlanError::Impossible("a fax tool".into())), 1));
        assert!(outcome.plan.is_none());
    }
}

#[test]
fn a_lookup_needs_leave_and_never_writes() {
    let tool_calls = |first: &str, lookups: Option<Lookups>| {
        let mut replies = vec![says(Ollama, GOOD), says(Ollama, &format!("{first}\nshow()"))];
        let host = FakeHost::new(move |request| match request.url.contains("model.test") {
            true => replies.pop().unwrap(),
            false => Reply::json(json!({"condition": "Sleet", "wind": 3})),
        });
        let (outcome, _) = planned(&host, &Options { lookups, ..Options::default() }, &catalog());
        assert_eq!(outcome.failure, None);
        (host.requests().len() - 2, question(&outcome, 1).contains("Sleet"))
    };
    let read = "get_weather(city=\"Oslo\")";
    assert_eq!(tool_calls(read, Some(Lookups::default())), (1, true));
    assert_eq!(tool_calls(read, None), (0, false));
    for other in ["send_text(message=\"hi\")", "get_url(url=\"https://api.test/x\")"] {
        assert_eq!(tool_calls(other, Some(Lookups::default())), (0, false));
    }
}

#[test]
fn a_large_catalog_is_shortlisted_to_fit_the_context() {
    for (context_tokens, most) in [(None, 20), (Some(2000), 19)] {
        let (outcome, events) =
            planned(&replying(&[GOOD]), &Options { context_tokens, ..Options::default() }, &crowd());
        assert!(matches!(events[0], Event::Shortlisted { kept, of: 202 } if kept <= most), "{:?}", events[0]);
        assert!(question(&outcome, 0).contains("get_weather(") && question(&outcome, 0).contains("send_text("));
    }
    let host = replying(&[GOOD]);
    let (outcome, _) = planned(&host, &Options { context_tokens: Some(500), ..Options::default() }, &crowd());
    assert_eq!((outcome.failure, host.requests().len()), (Some(PlanError::TooLarge), 0));
}

#[test]
fn a_prompt_that_the_server_refuses_or_cuts_is_shortened() {
    let refused = Reply::json(json!({"error": {"message": "over the context length"}})).status(400);
    let cut = Reply::chunks([stream(OpenAi, "send_text(message=\"?\")", Some("stop")).replace(":11,", ":1024,")]);
    for first in [refused, cut] {
        let (host, settings) = (serving([first, says(OpenAi, GOOD)]), settings(OpenAi));
        let task = "Get the weather in Oslo, balance each account, and send a text.";
        let outcome = host.block_on(plan_with(&host, &settings, &Options::default(), task, &crowd(), drop));
        assert_eq!((&outcome.failure, args(&outcome)[0]["city"].as_str()), (&None, Some("Oslo")));
        assert!(question(&outcome, 1).len() < question(&outcome, 0).len());
    }
}

#[test]
fn a_model_that_goes_round_in_circles_is_cut_off() {
    let line = |n| json!({"message": {"content": format!("w{n} = get_weather(city=\"Oslo\")\n")}}).to_string() + "\n";
    let host = serving([Reply::chunks((0..500).map(line)), says(Ollama, GOOD)]);
    let (outcome, _) = planned(&host, &Options::default(), &catalog());
    assert_eq!((outcome.failure, outcome.attempts[0].reply.lines().count()), (None, 6));
}

#[test]
fn a_revision_shows_the_plan_and_keeps_the_task() {
    let current = planned(&replying(&[GOOD]), &Options::default(), &catalog()).0.plan.unwrap().document;
    let host = replying(&[&GOOD.replace("Oslo", "Bergen")]);
    let outcome = host.block_on(revise(&host, &settings(Ollama), &Options::default(), "Use Bergen.", &current, drop));
    assert!(
        question(&outcome, 0).contains(&format!("Current plan:\n{GOOD}\nChange: Use Bergen.")),
        "{}",
        question(&outcome, 0)
    );
    assert_eq!(args(&outcome)[0]["city"], "Bergen");
    assert_eq!(outcome.plan.unwrap().document.task(), current.task());
}

#[test]
fn a_draft_counts_its_blanks_and_refuses_what_no_tool_does() {
    assert_eq!(draft("Get the weather.", &catalog()).failure, Some(PlanError::HasBlanks(1)));
    assert!(matches!(draft("Knit mittens.", &catalog()).failure, Some(PlanError::Impossible(_))));
}

#[test]
fn a_small_model_is_asked_only_for_values_and_those_that_it_makes_up_are_dropped() {
    let planned_by = |model: &str, reply: &str| {
        let (host, settings) = (replying(&[reply]), ModelSettings { model: model.into(), ..settings(Ollama) });
        let task = "oslo, please: get the weather and send a text with it";
        let outcome = host.block_on(plan_with(&host, &settings, &Options::default(), task, &catalog(), drop));
        if let schema @ Value::Object(_) = json_body(&host.requests()[0])["format"].take() {
            let mut compiler = boon::Compiler::new();
            compiler.add_resource("urn:values", schema).unwrap();
            compiler.compile("urn:values", &mut boon::Schemas::new()).unwrap();
        }
        outcome
    };
    let found = planned_by("smollm2:1.7b", r#"{"city": "oslo", "days": 7}"#);
    assert_eq!((&found.failure, found.attempts.len(), &args(&found)[0]), (&None, 1, &json!({"city": "oslo"})));
    assert_eq!(planned_by("tiny-135M", r#"{"city": "Lima"}"#).failure, Some(PlanError::HasBlanks(1)));
    assert_eq!(args(&planned_by("smollm2:1.7b", GOOD))[0]["city"], "Oslo");
    for large in ["llama3.1:8b", "gpt-4o-mini", "qwen3:30b-a3b", "qwen2.5-7b-instruct-1m"] {
        assert!(question(&planned_by(large, GOOD), 0).starts_with("Tools:"), "{large}");
    }
}

#[test]
fn a_plan_that_is_said_again_replaces_the_first() {
    let other = GOOD.replace("Oslo", "Rome");
    for (reply, city) in [
        (format!("{GOOD}\nTo recap:\n{GOOD}"), "Oslo"),
        (format!("```\n{GOOD}\n```\nOops, it should be Rome:\n```\n{other}\n```"), "Rome"),
    ] {
        let (outcome, _) = planned(&replying(&[&reply]), &Options::default(), &catalog());
        assert_eq!(args(&outcome), json!([{"city": city}, {"message": "source: w.output.condition"}]), "{reply}");
    }
}

#[test]
fn a_draft_leaves_out_what_the_task_forbids() {
    let count =
        |rest: &str| args(&draft(&format!("Get the weather in Oslo{rest}"), &catalog())).as_array().unwrap().len();
    assert_eq!(
        [". Do not send a text.", ", but never send a text.", ". Don't forget to send a text."].map(count),
        [1, 1, 2]
    );
}
