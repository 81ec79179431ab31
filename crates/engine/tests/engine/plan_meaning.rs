//! Reading and repairing a reply never changes what it means, and a model's reasoning does not get in the way.

use planwire_engine::{
    Document,
    calls::write,
    check::check,
    model::Provider::{self, Ollama, OpenAi},
    plan::{Options, Outcome, plan_with},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::{says, serving, settings, stream},
    running::tool,
    support::document,
};

const GOOD: &str = "w = weather(city=\"Rome\")\nmail(text=w.sky)";

fn catalog() -> Document {
    let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let text = json!({"type": "string"});
    let town = object(json!({"city": text, "size": {"type": "integer"}}), &["city", "size"]);
    let tools = [
        tool("cities", "GET", json!({"output_schema": {"type": "array", "items": town}})),
        tool(
            "weather",
            "GET",
            json!({"input_schema": object(json!({"city": text}), &["city"]), "output_schema": object(json!({"sky": text, "heat": {"type": "number"}}), &["sky", "heat"])}),
        ),
        tool("mail", "POST", json!({"input_schema": object(json!({"text": text}), &["text"])})),
        tool("drafts", "GET", json!({"paging": {"by": "page", "arg": "page", "size": "limit"}})),
        tool("delete_drafts", "DELETE", json!({})),
    ];
    document(json!({"planwire": 1, "tools": tools, "steps": []}))
}

fn planned_by(host: &FakeHost, provider: Provider) -> Outcome {
    host.block_on(plan_with(host, &settings(provider), &Options::default(), "Mail the weather.", &catalog(), drop))
}

fn planned(replies: &[&str]) -> Outcome {
    planned_by(&serving(replies.iter().map(|reply| says(Ollama, reply))), Ollama)
}

/// What the model is told of a reply that has to go back to it.
fn complaint(reply: &str) -> String {
    let outcome = planned(&[reply, GOOD]);
    assert_eq!(outcome.attempts.len(), 2, "{reply} was accepted");
    outcome.attempts[1].prompt.last().unwrap().content.clone()
}

fn text(outcome: &Outcome) -> String {
    assert_eq!((&outcome.failure, outcome.attempts.len()), (&None, 1), "{:?}", outcome.attempts[0].diagnostics);
    write(&outcome.plan.as_ref().unwrap().document)
}

#[test]
fn a_fix_that_would_choose_for_the_model_is_not_applied() {
    for reply in [
        "all = cities()\nw = weather(city=item.city) for item in all\nmail(text=\"Rain\") if w.sky == \"Rainy\"",
        "all = cities()\nweather(city=all.city)",
        "towns = cities()\nweather(city=town.city)",
        "all = cities()\nweather()",
        "w = weather(city=\"Rome\")\nmail(text=w)",
        "delete_draft()",
        "delete_crafts()",
        "parse_csv(text=\"a\", numbers=false)",
    ] {
        assert!(!complaint(reply).contains("Likely fix: Read `w[0]"), "{reply}");
    }
}

#[test]
fn the_first_element_is_still_offered_to_a_person() {
    let outcome = planned(&["all = cities()\nweather(city=all.city)"]);
    let plan = outcome.plan.unwrap();
    assert!(outcome.failure.is_some() && !write(&plan.document).contains("[0]"));
    assert!(plan.diagnostics.iter().flat_map(|found| &found.fixes).any(|fix| fix.label.contains("[0]")));
}

#[test]
fn problems_are_told_in_the_syntax_that_was_taught() {
    for (reply, advice) in [
        ("w = weather(city=\"Rome\")\nmail(text=\"x\") if w.rain == 1", "`if` of `mail` reads `w.rain`"),
        ("all = cities()\nweather(city=c.city) for c in all if c.size > c.size", "`filter("),
        ("mail(text=\"x\") for n in 3", "After `for x in`"),
        ("w = weather(city=\"Rome\")\nmail(text=x) for x in w.sky", "`for` of `mail`"),
        ("w = weather(city=\"Rome\")\nreturn(a=w.wind)", "of `return` reads `w.wind`"),
    ] {
        let said = complaint(reply);
        assert!(said.contains(advice), "{said}");
        for foreign in ["for_each", "when.", "source:", ".output", "output_model", "Remove"] {
            assert!(!said.contains(foreign), "{said}");
        }
    }
}

#[test]
fn a_loop_may_have_a_written_list_or_a_comparison_on_its_element() {
    let written = text(&planned(&["w = weather(city=c) for c in [\"Rome\", \"Oslo\"]"]));
    assert_eq!(written, "w_list = set(items=[\"Rome\", \"Oslo\"])\nw = weather(city=item) for item in w_list.items\n");
    let compared =
        text(&planned(&["towns = cities()\nw = weather(city=town.city) for town in towns if town.size > 5"]));
    let kept = "w_kept = filter(list=towns, field=\"size\", op=\">\", value=5)";
    assert_eq!(compared, format!("towns = cities()\n{kept}\nw = weather(city=item.city) for item in w_kept\n"));
}

#[test]
fn a_line_of_code_that_is_no_call_goes_back_to_the_model() {
    for line in [
        "if w.sky == \"Rainy\"",
        "  unless w.heat > 3",
        "If w.heat > 3 then",
        "for c in w.list",
        "else",
        "Only if w.sky == \"Rainy\":",
        "If it is raining:",
        "when w.heat > 3",
        "For each town:",
    ] {
        for fence in ["", "```\n"] {
            let said = complaint(&format!("{fence}w = weather(city=\"Rome\")\n{line}\nmail(text=w.sky)\n{fence}"));
            assert!(said.contains(line.trim()), "{said}");
        }
    }
    assert!(complaint("```\nw = weather(city=\"Rome\")\n```\nmail(text=w.sky)").contains("outside the code block"));
}

#[test]
fn what_the_model_says_beside_its_plan_is_shown() {
    let (note, list) = ("No tool sends texts, so I left that out.", r#"[{"name": "cities", "args": {}}]"#);
    for reply in [
        format!("{GOOD}\n{note}"),
        format!("Here is the plan:\n```\n{GOOD}\n```\n{note}"),
        format!("{GOOD}  # {note}"),
        format!("```\n# {note}\n{GOOD}\n```"),
        format!("{list}\n{note}"),
    ] {
        assert_eq!(planned(&[&reply]).remarks(), [format!("The model wrote beside its plan: “{note}”")], "{reply}");
    }
    assert!(planned(&[&format!("weather()\n{note}"), GOOD]).remarks()[0].contains(note), "it outlasts a repair");
    assert_eq!(planned(&["<think>Hm.</think>Plan:\n```\nmail(text=\"Item # 4 // 5\")\n```"]).remarks(), [""; 0]);
}

#[test]
fn a_call_that_a_later_version_replaces_is_named() {
    let oslo = GOOD.replace("Rome", "Oslo");
    let [first, second] = ["cities", "drafts"].map(|name| json!([{"name": name, "args": {}}]));
    for (reply, dropped) in [
        (format!("```\n{GOOD}\n```\nAnd Oslo:\n```\n{oslo}\n```"), "city=\"Rome\""),
        (format!("{GOOD}\nAnd Oslo\n{oslo}"), "city=\"Rome\""),
        (format!("{first} and then {second}"), "cities"),
    ] {
        let remarks = planned(&[&reply]).remarks();
        assert!(remarks[0].contains("Not used") && remarks[0].contains(dropped), "{remarks:?}");
    }
    assert!(complaint("```\ncities()\n```\nThen run `mail(text=\"Hi\")`:").contains("outside the code block"));
}

#[test]
fn a_call_that_is_written_as_its_signature_is_told_so() {
    assert!(complaint("weather(city=\"Rome\") -> {sky: string}").contains("Leave out `->` and the type."));
}

#[test]
fn a_plan_that_needs_a_model_to_run_says_so() {
    let remarks = planned(&["poem = llm(prompt=\"Rhyme.\")\nmail(text=poem.text)"]).remarks();
    assert!(remarks[0].starts_with("This plan needs a model whenever it runs, for `poem`,"), "{remarks:?}");
}

#[test]
fn a_size_that_may_be_meant_as_a_limit_is_put_to_the_model_once_and_then_to_the_user() {
    let codes = |outcome: &Outcome| Vec::from_iter(outcome.plan.as_ref().unwrap().diagnostics.iter().map(|it| it.code));
    let sized = "last = drafts(limit=5)\nmail(text=draft) for draft in last";
    let answered = planned(&[sized, &sized.replacen(')', ") with pages=\"one\"", 1)]);
    assert!(answered.attempts[1].prompt[3].content.contains("`last` gives every item"));
    assert_eq!((codes(&answered), answered.failure), (vec![], None));
    let insisted = planned(&[sized]);
    assert_eq!((codes(&insisted), insisted.attempts.len(), insisted.failure), (vec!["size_is_no_limit"], 2, None));
    assert_eq!(planned(&["last = drafts(limit=5)"]).attempts.len(), 1, "it only reads, and the task has no 5");
}

#[test]
fn a_write_to_the_first_item_of_a_list_is_pointed_out_unless_the_plan_chose_it() {
    let first = planned(&["all = cities()\nmail(text=all[0].city)"]).remarks();
    assert_eq!(first, ["`mail` acts on only the first item that `all` gives."]);
    let chosen = planned(&["all = cities()\nranked = sort(list=all, field=\"size\")\nmail(text=ranked[0].city)"]);
    assert_eq!(chosen.remarks(), [""; 0]);
}

#[test]
fn a_field_that_is_read_from_a_list_is_offered_a_loop() {
    let mut plan = planned(&["all = cities()\nmail(text=f\"Hello {all.city}\")"]).plan.unwrap();
    plan.document.apply(&plan.diagnostics[0].fixes[1].edit).unwrap();
    let mail = plan.document.steps()[1].json();
    assert_eq!((&mail["for_each"], check(&plan.document)), (&json!("source: all.output"), vec![]));
    assert_eq!(mail["args"]["text"], "Hello source: item.output.city");
}

/// Reasons for 5,000 tokens, in the way given, and without end at a low temperature. It cannot be told not to.
fn reasoner(provider: Provider, key: &'static str) -> FakeHost {
    FakeHost::new(move |request| {
        let body = json_body(request);
        let (limit, temperature) = match provider {
            Ollama => (&body["options"]["num_predict"], &body["options"]["temperature"]),
            OpenAi => (&body["max_tokens"], &body["temperature"]),
        };
        let finishes = limit.as_u64().unwrap() > 5100 && temperature.as_f64().unwrap() > 0.5;
        let frame = |text: &str| match provider {
            Ollama => format!("{}\n", json!({"message": {key: text}, "done": false})),
            OpenAi => format!("data: {}\n\n", json!({"choices": [{"delta": {key: text}}]})),
        };
        let (open, close) = if key == "content" { ("<think>", "</think>") } else { ("", "") };
        let mut chunks = vec![frame(open)];
        chunks.extend((0..500).map(|_| frame("Perhaps weather(city=\"Rome\") is what is wanted\n")));
        chunks.push(match finishes {
            true => frame(close) + &stream(provider, GOOD, Some("stop")),
            false => stream(provider, "", Some("length")),
        });
        Reply::chunks(chunks)
    })
}

#[test]
fn a_model_that_reasons_gets_room_and_warmth_for_it_at_the_cost_of_no_repair() {
    for (provider, key) in
        [(Ollama, "thinking"), (OpenAi, "reasoning_content"), (OpenAi, "content"), (OpenAi, "unshown")]
    {
        let host = reasoner(provider, key);
        let outcome = planned_by(&host, provider);
        assert_eq!((text(&outcome).lines().count(), host.requests().len()), (2, 2), "{key}");
        assert!(outcome.attempts[0].retries[0].contains("reasons"));
        assert_eq!(json_body(&host.requests()[0])["think"] == false, provider == Ollama);
    }
}

#[test]
fn brief_reasoning_costs_no_second_request() {
    let host = serving([says(OpenAi, &format!("<think>Rome, then.</think>\n{GOOD}"))]);
    assert_eq!((planned_by(&host, OpenAi).failure, host.requests().len()), (None, 1));
}
