//! A changed plan runs in the order of a fresh one: generated plans and edits, and workflows built by hand.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use planwire_engine::{
    Document, Step,
    check::check,
    diagnostic::has_errors,
    model::Provider,
    plan::{Options, Reviser, Revision, revise},
};
use serde_json::{Value, json};

use super::{change, host, in_words, planned, told, workflow};
use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::{says, settings},
    running::run,
    support::document,
};

/// A call that is told from the others by its number, which is in its arguments.
#[derive(Clone, PartialEq)]
struct Line {
    number: usize,
    tool: &'static str,
    reads: Option<usize>,
    guard: Option<usize>,
}

const TOOLS: [&str; 9] = ["weather", "weather", "report", "mail", "mail", "sms", "end", "ask", "wait"];

fn random_line(random: &mut Rng, number: usize) -> Line {
    let source = |random: &mut Rng| (random.u8(..3) == 0).then(|| random.usize(..8));
    Line { number, tool: TOOLS[random.usize(..TOOLS.len())], reads: source(random), guard: source(random) }
}

/// A line reads only an earlier call of an API, and is named `{prefix}{number}`.
fn text(lines: &[Line], prefix: &str) -> String {
    let write = |(place, Line { number, tool, reads, guard }): (usize, &Line)| {
        let is_source = |number: &usize| {
            lines[..place].iter().any(|line| line.number == *number && !["end", "ask", "wait"].contains(&line.tool))
        };
        let read = reads.filter(is_source).map(|source| format!(", text={prefix}{source}.t")).unwrap_or_default();
        let guard = guard.filter(is_source).map(|source| format!(" if {prefix}{source}.ok")).unwrap_or_default();
        let args = match *tool {
            "wait" => format!("ms={number}"),
            "ask" => format!("question='{number}'"),
            _ => format!("city='{number}'{read}"),
        };
        format!("{prefix}{number} = {tool}({args}){guard}\n")
    };
    lines.iter().enumerate().map(write).collect()
}

fn label(step: &Step) -> String {
    let number = ["city", "question", "ms"].into_iter().find_map(|key| step.args().get(key));
    format!("{} {}", step.name(), number.unwrap_or(&Value::Null))
}

/// For each step, whether it has a condition, and all that end before it starts.
fn behaviour(document: &Document) -> BTreeMap<String, (bool, BTreeSet<String>)> {
    let awaited = |step: &Step| {
        let (mut found, mut open) = (BTreeSet::new(), Vec::from_iter(step.dependencies()));
        while let Some(source) = open.pop().map(|id| document.step(id).unwrap()) {
            if found.insert(label(source)) {
                open.extend(source.dependencies());
            }
        }
        found
    };
    document.steps().iter().map(|step| (label(step), (!step.json()["when"].is_null(), awaited(step)))).collect()
}

#[test]
fn any_chain_of_edits_gives_the_order_and_conditions_of_a_fresh_plan() {
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let mut lines = Vec::from_iter((0..random.usize(1..8)).map(|number| random_line(random, number)));
        let mut current = planned(&text(&lines, "s"));
        for round in 1..=3 {
            for edit in 0..random.usize(..3) {
                let (one, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
                match random.u8(..5) {
                    0 => lines.swap(one, other),
                    1 => lines.insert(random.usize(..=lines.len()), random_line(random, 10 * round + edit)),
                    2 if lines.len() > 1 => _ = lines.remove(one),
                    3 => lines[one].guard = None,
                    _ => lines[one] = random_line(random, lines[one].number),
                }
            }
            let reply = text(&lines, if random.bool() { "s" } else { "renamed" });
            let (revision, afresh) = (change(&current, reply.as_str().into()), behaviour(&planned(&reply)));
            assert_eq!(behaviour(&revision.document), afresh, "seed {seed}:\n{reply}");
            assert!(!has_errors(&check(&revision.document)), "seed {seed}");
            assert!(!revision.changes.is_empty() || behaviour(&current) == afresh, "seed {seed}");
            current.apply(&revision.edit_for(&current)).unwrap();
            assert_eq!(told(&echoed(&current, "")), [""; 0], "seed {seed}");
        }
    }
}

/// The revision by a model that copies the plan that it is shown, and adds `more`.
fn echoed(before: &Document, more: &'static str) -> Revision {
    let host = FakeHost::new(move |request| {
        let body = json_body(request);
        let shown = body["messages"][1]["content"].as_str().unwrap().split_once("Current plan:\n").unwrap().1;
        says(Provider::Ollama, &format!("{}\n{more}", shown.split_once("\nChange:").unwrap().0))
    });
    let reviser = Reviser { host: &host, settings: &settings(Provider::Ollama), options: &Options::default() };
    host.block_on(reviser.change("Change it", before, &mut drop)).unwrap()
}

#[test]
fn a_workflow_built_by_hand_survives_an_echo_and_keeps_its_waits_through_a_change() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let step = |number: usize| {
            let tool = ["weather", "report", "mail"][random.usize(..3)];
            let after = Vec::from_iter((0..number).filter(|_| random.u8(..4) == 0).map(|other| format!("s{other}")));
            json!({"id": format!("s{number}"), "name": tool, "args": {"city": number.to_string()}, "after": after})
        };
        let mut steps = Vec::from_iter((0..7).map(step));
        random.shuffle(&mut steps);
        let before = document(workflow(steps.into()));
        assert_eq!(echoed(&before, "").document.to_compact(), before.to_compact(), "seed {seed}");
        let after = behaviour(&echoed(&before, "sms(city='last')").document);
        for (step, (_, awaited)) in behaviour(&before) {
            assert!(after[&step].1.is_superset(&awaited), "seed {seed}: {step}");
        }
        assert_eq!(after["sms \"last\""].1.len(), 7, "seed {seed}");
    }
}

#[test]
fn a_step_that_is_named_after_its_tool_is_not_mistaken_for_a_later_call() {
    let before = document(workflow(json!([
        {"name": "weather", "args": {"city": "Paris"}},
        {"id": "weather_2", "name": "weather", "args": {"city": "Rome"}},
        {"name": "mail", "args": {"text": "source: weather.output.t"}},
    ])));
    assert_eq!(told(&echoed(&before, "")), [""; 0]);
}

#[test]
fn a_wait_that_was_made_by_hand_goes_only_where_the_lines_turn_it_round_and_then_it_is_told() {
    let before =
        document(workflow(json!([{"id": "a", "name": "weather"}, {"id": "b", "name": "report", "after": ["a"]}])));
    assert_eq!(in_words(&before, "b = report()\na = weather()"), ["changed b\n  No longer waits for a."]);
}

#[test]
fn a_line_that_reads_a_later_one_makes_no_circle() {
    let revision = change(&planned("m = mail(text='hi')"), "m = mail(text=w.t)\nw = weather()".into());
    assert!(!has_errors(&check(&revision.document)));
}

#[test]
fn an_end_that_is_put_before_a_write_prevents_it() {
    let reply = "w = weather()\nend(why='rain') if w.sky == 'Rainy'\nmail(text='hi')";
    let (before, host) = (planned("mail(text='hi')"), host(vec![reply.into()]));
    let changed = change(&before, reply.into()).document;
    let outcome = host.block_on(revise(&host, &settings(Provider::Ollama), &Options::default(), "Stop", &before, drop));
    assert_eq!(outcome.plan.unwrap().document.steps(), changed.steps());
    for (sky, requests) in [("Rainy", 1), ("Sunny", 2)] {
        assert_eq!(run(&changed, move |_| Reply::json(json!({"sky": sky})).after_ms(50)).sent().len(), requests);
    }
}
