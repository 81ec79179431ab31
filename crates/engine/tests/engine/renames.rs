//! What follows a rename that the checker would not miss: options, test cases, pins, and what is kept outside.

use planwire_document::chat::chat_field;
use planwire_document::rename::{self, Holder, Refusal, Renamed, Side};
use planwire_engine::{Document, Edit, Path, check::check, edit::EditError, history::History};
use planwire_program::unfinished_renaming;
use serde_json::{Value, json};

use crate::programs::{over, plan, text_of};
use crate::support::{document, help_desk};

const INPUT: Holder = Holder::Workflow(Side::Input);

#[track_caller]
fn after(before: &Document, edit: Edit) -> Document {
    let mut history = History::new(before.clone());
    history.apply(&edit, None).unwrap();
    assert_eq!(check(history.document()).len(), check(before).len(), "{:#?}", check(history.document()));
    history.document().clone()
}

fn field(before: &Document, holder: &Holder, old: &str, new: &str) -> Document {
    after(before, rename::field(before, holder, &Path::default(), old, new).unwrap())
}

fn option(before: &Document, holder: &Holder, at: Path, old: &str, new: &str) -> Document {
    after(before, rename::option(before, holder, &at, &old.into(), &new.into()).unwrap())
}

fn step_rename(old: &str, new: &str) -> Edit {
    Edit::RenameStep { step: old.into(), id: new.into() }
}

fn at(document: &Document, pointer: &str) -> Value {
    document.to_json().pointer(pointer).unwrap().clone()
}

#[test]
fn the_help_desk_is_sound() {
    assert_eq!(check(&help_desk()), []);
}

#[test]
fn an_option_follows_into_conditions_pins_cases_and_the_schemas_that_share_it() {
    let reply = Holder::Step { body: None, id: "sort_out".into() };
    let renamed = option(&help_desk(), &reply, Path::key("kind"), "refund", "money back");
    assert!(!renamed.to_compact().contains("\"refund\""), "{}", renamed.to_compact());
    // From the result, the same is reached the other way.
    assert_eq!(
        option(&help_desk(), &Holder::Workflow(Side::Output), Path::key("kind"), "refund", "money back"),
        renamed
    );
    let fallback = option(&help_desk(), &reply, Path::key("kind"), "question", "other");
    assert_eq!(at(&fallback, "/steps/9/args/kind"), "{source: sort_out.output.kind ?? \"other\"}");

    let answer = Holder::Step { body: Some("confirm".into()), id: "sure".into() };
    let renamed =
        option(&option(&help_desk(), &answer, Path::default(), "no", "nein"), &answer, Path::default(), "yes", "ja");
    assert_eq!(at(&renamed, "/steps/7/unless/right"), "nein");
    assert_eq!(at(&renamed, "/tools/4/workflow/steps/0/args/default"), "nein");
    assert_eq!(at(&renamed, "/tests/0/answers"), json!({"asked/sure": "ja"}));

    let state = Path::key("rows").join(0).join("state");
    let renamed = option(&help_desk(), &Holder::Tool("orders".into(), Side::Output), state, "open", "new");
    assert_eq!(at(&renamed, "/steps/3/args/value"), "new");
}

#[test]
fn an_argument_follows_into_fixed_arguments_the_binding_and_a_team() {
    let renamed = field(&help_desk(), &Holder::Tool("orders".into(), Side::Input), "customer", "client");
    assert_eq!(at(&renamed, "/tools/0/http/url"), "https://api.test/orders/{client}");
    assert_eq!(at(&renamed, "/tools/3/agent/tools/1/fixed"), json!({"client": "source: input_model.output.customer"}));
    let renamed = field(&help_desk(), &Holder::Tool("orders".into(), Side::Input), "page", "p");
    assert_eq!(
        [at(&renamed, "/tools/0/paging/arg"), at(&renamed, "/tools/0/http/defaults")],
        [json!("p"), json!({"p": 1})]
    );
    let renamed = field(&help_desk(), &Holder::Tool("front".into(), Side::Input), "customer", "who");
    assert_eq!(at(&renamed, "/tools/3/agent/tools/1/fixed"), json!({"customer": "source: input_model.output.who"}));
    assert_eq!(renamed.field("input_schema"), help_desk().field("input_schema"));
}

#[test]
fn a_case_follows_its_steps_inputs_and_outputs() {
    let inner = Edit::Inside { tool: "confirm".into(), edit: Box::new(step_rename("sure", "certain")) };
    let renamed = after(&after(&help_desk(), inner), step_rename("asked", "checked"));
    assert_eq!(at(&renamed, "/steps/7/unless/left"), "source: checked.output.certain");
    let renamed = field(&field(&renamed, &INPUT, "customer", "user"), &Holder::Workflow(Side::Output), "count", "n");
    assert_eq!(
        at(&renamed, "/tests/0"),
        json!({"name": "A refund", "input": {"message": "Broken", "user": "ben", "tone": "brief"},
            "answers": {"checked/certain": "yes"}, "expect": {"kind": "refund", "n": 1}})
    );
    // With no mapping the result is by step, and a text renames as well as the inspector does.
    let mut unmapped = plan("size = ask(question='Size?')\n").to_json();
    unmapped["tests"] = json!([{"answers": {"size": "S"}, "expect": {"size": "S"}}]);
    let unmapped = document(unmapped);
    let typed = planwire_program::read("fit = ask(question='Size?')\n", &unmapped).unwrap().edit_for(&unmapped);
    assert_eq!(at(&after(&unmapped, typed), "/tests/0"), json!({"answers": {"fit": "S"}, "expect": {"fit": "S"}}));
}

#[test]
fn code_follows_only_where_it_reads_the_renamed_thing() {
    let text = "URGENT = ['brief']\nrates = {'warm': 1, 'brief': 2}\nfound = orders(customer=input.customer)\n\
        other = {'tone': 'brief'}\nif input.tone in URGENT or other['tone'] == 'brief':\n    \
        mail(to=input.get('tone').upper(), order=rates[input.tone] + len(found.rows))\nreturn {\"kind\": \"refund\"}\n";
    let mut catalog = help_desk();
    catalog.apply(&Edit::ReplaceSteps { steps: Vec::new() }).unwrap();
    let before = over(&catalog, text);
    let renamed = field(&option(&before, &INPUT, Path::key("tone"), "brief", "curt"), &INPUT, "tone", "the tone");
    let expected = text.replacen("'brief'", "'curt'", 2).replace("input.tone", "input['the tone']");
    assert_eq!(text_of(&renamed), expected.replace("get('tone')", "get('the tone')"));
}

#[test]
fn a_taken_name_is_refused() {
    let (desk, root) = (help_desk(), Path::default());
    assert_eq!(rename::field(&desk, &INPUT, &root, "tone", "message"), Err(Refusal::FieldTaken("message".into())));
    let taken = rename::option(&desk, &INPUT, &Path::key("tone"), &"warm".into(), &"brief".into());
    assert_eq!(taken, Err(Refusal::OptionTaken("brief".into())));
    for name in ["back", "filter", "ask"] {
        let edit = Edit::RenameTool { name: "front".into(), to: name.into() };
        assert_eq!(desk.clone().apply(&edit), Err(EditError::ToolTaken(name.into())));
    }
}

#[test]
fn a_server_still_knows_its_renamed_tool() {
    let before = document(json!({"planwire": 1, "tools": [{"name": "echo", "mcp": {"server": "desk"}}], "steps": []}));
    let renamed = after(&before, Edit::RenameTool { name: "echo".into(), to: "say".into() });
    assert_eq!(at(&renamed, "/tools/0/mcp/tool"), "echo");
}

#[test]
fn what_is_kept_outside_follows_both_ways() {
    let before = help_desk();
    let renamed = after(&before, Edit::RenameTool { name: "back".into(), to: "refunds".into() });
    let renamed = field(&after(&renamed, step_rename("desk", "counter")), &INPUT, "message", "words");
    assert_eq!(chat_field(&renamed).as_deref(), Some("words"));
    let call = |to: &str| json!({"role": "assistant", "tool_calls": [{"name": "handoff", "arguments": {"to": to}}]});
    let memory = |agent: &str| json!({"agent": agent, "state": {"back": 1}, "messages": [call(agent)]});
    let (mut remembered, mut input) = (memory("back"), json!({"message": "Hi", "customer": "ben"}));
    for (from, to, agent, [old_step, step], message) in [
        (&before, &renamed, "refunds", ["desk", "counter"], "words"),
        (&renamed, &before, "back", ["counter", "desk"], "message"),
    ] {
        let renames = Renamed::between(from, to).unwrap();
        planwire_run::memory::follow(&mut remembered, &renames);
        renames.follow_in_input(&mut input);
        assert_eq!((&remembered, &input), (&memory(agent), &json!({message: "Hi", "customer": "ben"})));
        assert_eq!(renames.step_path(old_step), step);
    }
    let mut other_tool = before.to_json();
    other_tool["steps"][0] = json!({"id": "counter", "name": "back"});
    assert!(Renamed::between(&before, &document(other_tool)).is_none());
}

#[test]
fn a_text_offers_to_rename_the_readers() {
    let text = "a = get(n=1)\nb = get(n=1)\nput(n=a.n + b.n, _step={\"after\": [\"a\"]})\nxs = [a for a in [1]]\nif a.n:\n    put(n=2)\n";
    let before = plan(text);
    let offer = unfinished_renaming(&text.replacen("a =", "first =", 1), &before).unwrap();
    assert_eq!((offer.old.as_str(), offer.new.as_str()), ("a", "first"));
    assert_eq!(offer.text, text.replacen("a =", "first =", 1).replace("a.n", "first.n").replace("\"a\"", "\"first\""));
    let text = "put(n=1)\nget(n=2, _step={\"after\": [\"put\"]})\nmail(to=wire.raw(\"source: put.output.n\"))\n";
    let offer = unfinished_renaming(&format!("sent = {text}"), &plan(text)).unwrap();
    assert_eq!(offer.text, format!("sent = {}", text.replace("\"put\"", "\"sent\"").replace(" put.", " sent.")));
    let offer = unfinished_renaming("one = get(n=1)\nget(n=get.n)\n", &plan("get = get(n=1)\nget(n=get.n)\n")).unwrap();
    assert_eq!(offer.text, "one = get(n=1)\nget(n=one.n)\n");
    // A line that is gone has not been renamed to its neighbour.
    assert_eq!(unfinished_renaming("b = get(n=1)\nput(n=a.n + b.n)\n", &before), None);
}

#[test]
fn text_that_still_spells_an_old_name_is_found() {
    let found = |code: &str, old: &str, new: &str| {
        let steps = json!([{"id": "code", "name": "python:lines", "code": code}]);
        let tools = json!([{"name": "inner", "workflow": {"steps": steps}}]);
        let mut json = plan("x = 1\nput(n=x)\n").to_json();
        (json["steps"], json["tools"]) = (steps, tools);
        Vec::from_iter(rename::leftovers(&document(json), old, new).into_iter().map(|it| (it.body, it.step)))
    };
    for (code, old, new) in [
        (r#"x = {k: v for k, v in r.items() if k != "pw"}"#, "pw", "password"),
        ("for k in [\"pw\", \"user\"]:\n    x = k", "pw", "password"),
        (r#"x = "In {state}".format(**row)"#, "state", "region"),
        ("def f():\n    col = 'state'\n    return col", "state", "region"),
        (r#"x = level.lower() != "high""#, "High", "Urgent"),
        (r#"x = level.startswith("high")"#, "high", "very high"),
        (r#"x = f"{level}" == "high""#, "high", "High"),
        (r#"x = key == f"{n}:high""#, "high", "hi"),
    ] {
        assert_eq!(found(code, old, new), [(None, "code".into()), (Some("inner".into()), "code".into())], "{code}");
    }
    for code in [r#"x = "very high""#, r#"x = "highway" + "sky_high""#, "high = 1  # high", r#"x = f"How high? {n}""#] {
        assert_eq!(found(code, "high", "very high"), [], "{code}");
    }
    let expression = plan("a = get(n=1)\nsent = put(n=len(str(a.n).strip(\"pw\")))\n");
    assert_eq!(rename::leftovers(&expression, "pw", "key"), [rename::Leftover { body: None, step: "sent".into() }]);
}

#[test]
fn a_step_that_is_grouped_takes_its_path_along_and_back() {
    let ask = |id: &str| json!({"id": id, "name": "ask", "args": {"question": "Well?"}});
    let case = json!({"name": "One", "input": {}, "expect": {}, "answers": {"q": "a", "other": "b"}});
    let flat = document(json!({"planwire": 1, "steps": [ask("q"), ask("other")], "tests": [case]}));
    let group = |from: &Document| planwire_engine::edit::group(from, ["q"]).unwrap().edit;
    let apply = |before: &Document, edit: Edit| {
        let mut history = History::new(before.clone());
        history.apply(&edit, None).unwrap();
        history.document().clone()
    };
    let once = apply(&flat, group(&flat));
    assert_eq!(at(&once, "/tests/0/answers"), json!({"grouped/q": "a", "other": "b"}));
    let body = once.body_of(once.tool("grouped").unwrap()).unwrap();
    let twice = apply(&once, Edit::Inside { tool: "grouped".into(), edit: Box::new(group(&body)) });
    for (outer, inner, short, long) in
        [(&flat, &once, "q #2/call", "grouped/q #2/call"), (&once, &twice, "grouped/q", "grouped/grouped_2/q")]
    {
        let [inward, outward] = [(outer, inner), (inner, outer)].map(|(from, to)| Renamed::between(from, to).unwrap());
        assert_eq!([inward.step_path(short), outward.step_path(long)], [long, short]);
        assert_eq!([inward.step_path("other"), outward.step_path("other")], ["other"; 2]);
    }
    assert_eq!(Renamed::between(&flat, &once).unwrap().body(None, "q"), Some("grouped"));
    assert_eq!(Renamed::between(&once, &flat).unwrap().body(Some("grouped"), "q"), None);
}
