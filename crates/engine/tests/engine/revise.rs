//! Changing a workflow with a model, and reusing a saved one with none.

use planwire_engine::{
    Document, Edit,
    cases::Setting,
    model::Provider,
    plan::{Examiner, Learnt, MAX_TEST_REPAIRS, Options, ReviseError, Reviser, Revision, reuse},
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
fn renaming_reordering_and_forgetting_keys_changes_nothing() {
    let before = document(workflow(two_mails()));
    let revision = change(
        &before,
        json!([
            {"id": "a", "name": "weather", "args": {"city": "Rome"}},
            {"id": "x", "name": "mail", "args": {"text": "source: a.output.t"}},
            {"id": "b", "name": "weather", "args": {"text": 2.0, "city": "Oslo"}},
            {"id": "y", "name": "mail", "args": {"text": "source: b.output.t"}},
        ]),
    );
    assert_eq!(told(&revision), [""; 0]);
    assert_eq!(revision.document.to_compact(), before.to_compact());
    assert!(revision.notes.contains(&"The model left out `approve` of `mail_a`. It is kept.".to_owned()));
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
        "changed mail_a\n  tool: \"mail\" → \"sms\"\n  approve: true → false",
        "changed mail_b\n  when: \"source: b.output.ok\" → nothing",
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
