//! Changing a workflow with a model, and reusing a saved one with none.

mod order;

use planwire_engine::{
    Document, Edit,
    cases::Setting,
    model::Provider,
    plan::{Examiner, Learnt, MAX_TEST_REPAIRS, Options, ReviseError, Reviser, Revision, plan_with, reuse},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::{says, settings},
    support::document,
};

fn workflow(steps: Value) -> Value {
    let tool = |name: &str, method: &str| {
        let input = json!({"type": "object", "properties": {"city": {}, "text": {}}});
        json!({"name": name, "input_schema": input, "http": {"method": method, "url": format!("http://api.test/{name}")}})
    };
    let tools = [tool("weather", "GET"), tool("report", "GET"), tool("mail", "POST"), tool("sms", "POST")];
    json!({"planwire": 1, "task": "Mail the weather", "tools": tools, "steps": steps})
}

fn two_mails() -> Value {
    json!([
        {"id": "a", "name": "weather", "args": {"city": "Oslo", "text": 2}, "retry": {"attempts": 3}, "pin": {"t": "pinned"}},
        {"id": "b", "name": "weather", "args": {"city": "Rome"}},
        {"id": "mail_a", "name": "mail", "args": {"text": "{source: a.output.t}"}, "approve": true},
        {"id": "mail_b", "name": "mail", "args": {"text": "source: b.output.t"}, "when": "source: b.output.ok"},
    ])
}

/// A model that gives these plans in turn and then the last for ever, and tools that answer with their own names.
fn host(plans: Vec<Value>) -> FakeHost {
    let mut asked = 0;
    FakeHost::new(move |request| match request.url.to_string().strip_prefix("http://api.test/") {
        Some(tool) => Reply::json(json!({"t": tool.split('?').next()})),
        None => {
            asked += 1;
            let plan = &plans[asked.min(plans.len()) - 1];
            says(Provider::Ollama, &plan.as_str().map_or_else(|| plan.to_string(), str::to_owned))
        }
    })
}

fn sent_to(host: &FakeHost, part: &str) -> usize {
    host.requests().iter().filter(|request| request.url.to_string().contains(part)).count()
}

fn change(before: &Document, plan: Value) -> Revision {
    let host = host(vec![plan]);
    let reviser = Reviser { host: &host, settings: &settings(Provider::Ollama), options: &Options::default() };
    let revision = host.block_on(reviser.change("Change it", before, &mut drop)).unwrap();
    assert!(!json_body(&host.requests().pop().unwrap()).to_string().contains("pinned"));
    revision
}

fn told(revision: &Revision) -> Vec<String> {
    revision.changes.iter().map(ToString::to_string).collect()
}

#[test]
fn renaming_moving_reads_and_forgetting_options_changes_nothing() {
    let before = document(workflow(two_mails()));
    let revision = change(
        &before,
        json!([
            {"id": "a", "name": "weather", "args": {"city": "Rome"}},
            {"id": "b", "name": "weather", "args": {"text": 2.0, "city": "Oslo"}},
            {"id": "y", "name": "mail", "args": {"text": "source: b.output.t"}},
            {"id": "x", "name": "mail", "args": {"text": "source: a.output.t"}, "when": "source: a.output.ok"},
        ]),
    );
    assert_eq!(told(&revision), [""; 0]);
    assert_eq!(revision.document.to_compact(), before.to_compact());
    let notes = [
        "The model left out `approve` of `mail_a`. It is kept.",
        "`mail_b` does not wait for `mail_a`. If it should, add `mail_a` to its `after`.",
    ];
    assert_eq!(revision.notes, notes);
}

#[test]
fn only_what_differs_changes_and_the_rest_keeps_its_place() {
    let mut json = workflow(two_mails());
    json["layout"] = json!({"a": [1, 2], "b": [3, 4], "mail_a": [5, 6]});
    let mut before = document(json);
    let mut revision = change(
        &before,
        json!(
            "one = weather(city='Oslo', text=2)
             b = report(city='Paris')
             mail_a = sms(text=one.t) with approve=false
             z = mail(text=b.t) with when=null
             a = sms(text=b.t)"
        ),
    );
    let expected = [
        "changed b\n  tool: \"weather\" → \"report\"\n  city: \"Rome\" → \"Paris\"",
        "changed mail_a\n  tool: \"mail\" → \"sms\"\n  approve: true → false\n  after: nothing → [\"b\"]",
        "changed mail_b\n  when: \"source: b.output.ok\" → nothing\n  after: nothing → [\"mail_a\"]",
        "added a_2\n  tool: \"sms\"\n  after: [\"mail_b\"]\n  text: \"source: b.output.t\"",
    ];
    assert_eq!(told(&revision), expected);
    assert_eq!(revision.notes, ["`mail_a` asks for approval now. With this change, that approval is gone."]);
    revision.add_to_task("and text me");
    before.apply(&revision.edit_for(&before)).unwrap();
    assert_eq!(before.steps()[0].json().to_string(), two_mails()[0].to_string());
    assert_eq!((before.position("b"), before.task()), (Some([3.0, 4.0]), Some("Mail the weather\nand text me")));
}

#[test]
fn a_chain_of_writes_holds_when_a_link_comes_or_goes_and_takes_an_order_that_was_written() {
    let write = |id: &str| json!({"id": id, "name": "mail", "args": {"text": id}});
    let after = |id: &str, other: &str| json!({"id": id, "name": "mail", "args": {"text": id}, "after": [other]});
    let mut chain = json!([write("load"), after("drive", "load"), after("unload", "drive")]);
    chain[1]["approve"] = true.into();
    let before = document(workflow(chain));
    let longer = change(&before, json!(["load", "weigh", "drive", "unload"].map(write)));
    let waits = |revision: &Revision| -> Vec<Value> {
        revision.document.steps().iter().map(|step| step.json()["after"].clone()).collect()
    };
    assert_eq!(json!(waits(&longer)), json!([null, ["load"], ["load", "weigh"], ["drive"]]));
    let shorter = change(&before, json!(["load", "unload"].map(write)));
    assert_eq!(json!(waits(&shorter)), json!([null, ["load"]]));
    assert!(shorter.notes[0].starts_with("`drive` asks for approval now"));
    let apart = document(workflow(json!(["x", "y"].map(write))));
    assert_eq!(told(&change(&apart, json!([write("x"), after("y", "x")]))), ["changed y\n  after: nothing → [\"x\"]"]);
}

fn in_words(before: &Document, plan: &str) -> Vec<String> {
    change(before, plan.into()).in_words(before).iter().map(ToString::to_string).collect()
}

fn planned(lines: &str) -> Document {
    let (host, catalog) = (host(vec![lines.into()]), document(workflow(json!([]))));
    let (settings, options) = (settings(Provider::Ollama), Options::default());
    let outcome = host.block_on(plan_with(&host, &settings, &options, "Mail the weather", &catalog, drop));
    assert_eq!(outcome.failure, None, "{lines}");
    outcome.plan.unwrap().document
}

#[test]
fn a_condition_or_loop_that_the_reply_leaves_out_is_removed_and_told_in_words() {
    let plain = "w = weather()\nm = mail(text=w.t)";
    for (clause, told) in [
        ("if w.sky == 'Rainy'", "Now runs always. Before, it ran only when w.output.sky is \"Rainy\"."),
        ("unless w.dry", "Now runs always. Before, it ran except when w.output.dry is true."),
        ("for item in w.days", "Now runs once. Before, it ran for each item of w.output.days."),
        (
            "with repeat={'max': 3, 'until': m.ok}",
            "Now runs once. Before, it ran again and again until m.output.ok is true, up to 3 times.",
        ),
    ] {
        assert_eq!(in_words(&planned(&format!("{plain} {clause}")), plain), [format!("changed m\n  {told}")]);
    }
    let stricter = in_words(&planned(&format!("{plain} if w.n > 1")), &format!("{plain} if w.n >= 5"));
    let told = "Now runs only when w.output.n is at least 5. Before, it ran only when w.output.n is more than 1.";
    assert_eq!(stricter, [format!("changed m\n  {told}")]);
}

#[test]
fn every_key_of_a_step_is_told_in_words() {
    let with = |key: &str, value: Value| {
        let mut step = json!({"id": "m", "name": "mail"});
        step[key] = value;
        document(workflow(json!([{"id": "w", "name": "weather"}, step])))
    };
    let before = with("id", "m".into());
    let cursor = json!({"max": 9, "delay_ms": 250, "cursor": {"arg": "text", "from": "source: m.output.next"}});
    for (key, value, told) in [
        (
            "retry",
            json!({"attempts": 3}),
            "Now runs with up to 3 tries, the second after 500 ms. Before, it ran with no",
        ),
        ("timeout_ms", json!(5000), "Now runs with a time limit of 5 s."),
        ("on_error", json!("continue"), "Now runs with the run going on if it fails."),
        ("concurrency", json!(1), "Now runs with one call at a time."),
        ("pin", json!({"ok": true}), "Now runs with {ok: true} pinned in place of its call."),
        ("repeat", cursor, "Now runs for each page, taking text from m.output.next, up to 9 times, 250 ms apart."),
        ("approve", json!(false), "Written another way, with the same effect."),
        ("args", json!({"text": [{"sky": "source: w.output.sky"}]}), "text: nothing → [{sky: w.output.sky}]"),
        ("when", json!(7), "when: nothing → 7"),
    ] {
        let changes = planwire_plan::Revision::between(&before, with(key, value), Vec::new()).in_words(&before);
        assert!(matches!(&changes[0].details[..], [only] if only.starts_with(told)), "{key}: {changes:?}");
    }
}

#[test]
fn swapped_lines_are_a_change_of_order() {
    let before = planned("paris = mail(city='Paris')\nrome = mail(city='Rome')");
    let told = in_words(&before, "mail(city='Rome')\nmail(city='Paris')");
    assert_eq!(told, ["changed rome\n  No longer waits for paris.", "changed paris\n  Now runs after rome."]);
}

#[test]
fn an_approval_stays_with_its_branch_and_a_call_that_gets_round_it_is_named() {
    let before = planned("w = weather()\nwet = mail() if w.rain with approve=true\ndry = mail() unless w.rain");
    let revision =
        change(&before, "w = weather()\nx = mail() unless w.rain\ny = mail() if w.rain\nmail(text='hi')".into());
    let wet = revision.document.step("wet").unwrap().json();
    assert_eq!((&wet["approve"], &wet["when"]), (&json!(true), &json!("source: w.output.rain")));
    assert_eq!(revision.notes[1], "`mail` calls `mail` with no approval, though `wet` asks for one now.");
}

#[test]
fn a_call_pages_as_it_did_unless_the_model_changes_that_and_a_new_one_reads_all() {
    let pages_after = |old: Value, reply: &str| {
        let mut json = workflow(json!([old]));
        json["tools"][0]["paging"] = json!({"by": "page", "arg": "page", "size": "text"});
        json["tools"][0]["input_schema"]["properties"]["page"] = json!({"type": "integer"});
        let revision = change(&document(json), reply.into());
        Value::from_iter(revision.document.steps().iter().map(|step| step.json()["pages"].clone()))
    };
    let reading = |pages: Value| json!({"id": "w", "name": "weather", "pages": pages});
    let stored = json!({"id": "w", "name": "weather"});
    for (old, reply, expected) in [
        (stored.clone(), "w = weather(city='Oslo')\nweather(city='Rome')", json!([null, "all"])),
        (reading("one".into()), "w = weather(text='4')", json!(["one"])),
        (stored, "w = weather() with pages='all'", json!(["all"])),
        (reading(json!({"max": 5})), "w = weather(city='Oslo')", json!([{"max": 5}])),
        (reading("one".into()), "w = weather(city='Oslo') with pages='one'", json!(["one"])),
        (reading("one".into()), "w = weather(city='Oslo')", json!(["all"])),
        (reading("all".into()), "w = weather(page=2)", json!([null])),
        (reading("all".into()), "w = report()", json!([null])),
        (json!({"id": "w", "name": "weather", "args": {"page": 2}}), "w = weather()", json!(["all"])),
    ] {
        assert_eq!(pages_after(old, reply), expected, "{reply}");
    }
}

#[test]
fn what_the_model_writes_beside_a_change_is_told() {
    let revision = change(&planned("w = weather()"), "w = weather()\nmail(text=w.t)\nNo tool can send a fax.".into());
    assert!(revision.notes.iter().any(|note| note.contains("No tool can send a fax.")), "{:?}", revision.notes);
}

struct Consenting(bool);

impl Examiner for Consenting {
    async fn permit(&mut self, _: &Document) -> Result<Setting, String> {
        Ok(Setting { has_consent: self.0, ..Setting::default() })
    }
}

fn reading(tool: &str, city: &str) -> Value {
    json!([{"id": "w", "name": tool, "args": {"city": city}}, {"name": "output_model", "args": {"t": "source: w.output.t"}}])
}

fn learn(steps: Value, expected: &str, plans: Vec<Value>, has_consent: bool) -> (Learnt, FakeHost) {
    let (mut json, host) = (workflow(steps), host(plans));
    json["tests"] = json!([{"expect": {"t": expected}}]);
    let reviser = Reviser { host: &host, settings: &settings(Provider::Ollama), options: &Options::default() };
    let before = document(json);
    let learnt = host.block_on(reviser.until_tests_pass(None, &before, &mut Consenting(has_consent), &mut drop));
    assert_eq!(learnt.revision.document.field("tests"), before.field("tests"));
    (learnt, host)
}

#[test]
fn a_task_with_cases_is_planned_and_repaired_by_its_differences() {
    let (learnt, host) = learn(json!([]), "report", vec![reading("weather", "x"), reading("report", "x")], false);
    assert_eq!((learnt.failure, learnt.passed, learnt.revision.document.steps()[0].name()), (None, 1, "report"));
    let chats: Vec<_> = host.requests().into_iter().filter(|sent| sent.url.to_string().contains("api/chat")).collect();
    assert_eq!(chats.len(), 2);
    assert!(json_body(&chats[1]).to_string().contains(r#"t: expected \"report\", got \"weather\" (from w)"#));
}

#[test]
fn repairs_are_bounded_and_send_no_write_unasked() {
    let first = || reading("weather", "x");
    let (learnt, host) = learn(first(), "never", (0..9).map(|n| reading("weather", &n.to_string())).collect(), false);
    assert_eq!((learnt.failure, sent_to(&host, "api/chat")), (Some(ReviseError::StillFailing), MAX_TEST_REPAIRS));
    assert!(learnt.revision.changes.is_empty());
    assert_eq!(learn(first(), "never", vec![first()], false).0.failure, Some(ReviseError::Stuck));
    assert_eq!(sent_to(&learn(first(), "weather", vec![first()], false).1, "api/chat"), 0);
    for has_consent in [false, true] {
        let (learnt, host) = learn(first(), "mail", vec![reading("mail", "x")], has_consent);
        assert_eq!((learnt.failure.is_none(), sent_to(&host, "/mail")), (has_consent, has_consent.into()));
    }
}

#[test]
fn a_saved_plan_answers_only_the_same_task_schemas_and_tools() {
    let (saved, catalog) = (document(workflow(two_mails())).for_sharing(), document(workflow(json!([]))));
    let plan = reuse(&saved, " Mail  the weather\n", &catalog).unwrap();
    assert_eq!((plan.document.steps().len(), plan.document.steps()[0].json().get("pin")), (4, None));
    assert!(reuse(&saved, "Mail the news", &catalog).is_none());
    let edited = |document: &Document, edit: &Edit| {
        let mut edited = document.clone();
        edited.apply(edit).unwrap();
        edited
    };
    let set = |key: &str| Edit::SetField { key: key.into(), value: Some(json!({"type": "object"})) };
    let moved = json!({"name": "mail", "http": {"method": "POST", "url": "http://other.test"}});
    for edit in [set("input_schema"), Edit::PutTools { tools: vec![moved] }, Edit::RemoveTool { name: "mail".into() }] {
        assert!(reuse(&saved, "Mail the weather", &edited(&catalog, &edit)).is_none(), "{edit:?}");
    }
    for edit in [set("draft"), Edit::RemoveSteps { steps: vec!["b".into()] }] {
        assert!(reuse(&edited(&saved, &edit), "Mail the weather", &catalog).is_none(), "{edit:?}");
    }
}

#[test]
fn a_plan_is_reused_only_while_it_is_as_it_was_planned() {
    let (saved, catalog) =
        (planned("w = weather(city='Paris', text=2)\nm = mail(text=w.t)"), document(workflow(json!([]))));
    let is_reused = |edit: fn(&mut Value)| {
        let mut json = saved.for_sharing().to_json();
        edit(&mut json);
        let file = document(json);
        let plan = reuse(&file, file.task().unwrap(), &catalog);
        assert_eq!(plan.is_some(), file.is_as_planned());
        plan.is_some_and(|plan| plan.document.is_as_planned())
    };
    assert!(is_reused(|json| json["layout"] = json!({"w": [10, 20]})));
    assert!(is_reused(|json| json["name"] = "Mine".into()));
    assert!(is_reused(|json| json["steps"][0]["pin"] = json!({"t": 1})));
    assert!(is_reused(|json| json["steps"][0]["args"] = json!({"text": 2.0, "city": "Paris"})));
    assert!(!is_reused(|json| json["steps"][0]["args"]["city"] = "Tokyo".into()));
    assert!(!is_reused(|json| json["steps"][0]["args"] = json!({"text": "Paris", "city": 2})));
    assert!(!is_reused(|json| json["steps"][1]["when"] = "source: w.output.ok".into()));
    assert!(!is_reused(|json| _ = json["steps"].as_array_mut().unwrap().pop()));
    assert!(!is_reused(|json| json["task"] = "Mail the news".into()));
}

#[test]
fn added_steps_get_all_pages_and_old_ones_keep_their_paging() {
    let call = |id: &str| json!({"id": id, "name": "weather", "args": {"city": id}});
    let mut before = workflow(json!([call("a"), call("b"), call("c"), call("d")]));
    before["tools"][0]["paging"] = json!({"by": "page", "arg": "text"});
    for (index, pages) in [(1, "one"), (2, "all"), (3, "all")] {
        before["steps"][index]["pages"] = pages.into();
    }
    let second_page = json!({"id": "d", "name": "weather", "args": {"city": "d", "text": 2}});
    let one_page = before["steps"][1].clone();
    let revision = change(&document(before), json!([call("a"), one_page, call("c"), second_page, call("e")]));
    let pages: Value = revision.document.steps().iter().map(|step| step.json()["pages"].clone()).collect();
    assert_eq!(pages, json!([null, "one", "all", null, "all"]));
}
