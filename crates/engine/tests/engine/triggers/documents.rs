use planwire_check::review::{review, review_of_run, unused_hosts};
use planwire_document::rename::{self, Holder, Side};
use planwire_document::trigger::adding;
use planwire_engine::{Document, Edit, Path, check::check, run::RunOptions};
use serde_json::json;

use super::{catalog, object, poll, sending, triggers_of, with};
use crate::fake_host::{Reply, json_body};
use crate::running::{options, run_with, tool};

fn after(mut document: Document, edit: &Edit) -> Document {
    document.apply(edit).unwrap();
    assert_eq!(check(&document), []);
    document
}

#[test]
fn a_workflow_is_format_2_for_as_long_as_it_has_a_trigger() {
    let started = sending("Hi", json!([{"type": "webhook", "path": "lead"}]));
    assert_eq!(started.to_json()["planwire"], 2);
    let reopened = Document::from_json(started.to_json()).unwrap();
    assert_eq!(with(reopened, "triggers", json!([])).to_json()["planwire"], 1);
}

#[test]
fn a_run_by_hand_gets_the_input_of_the_only_schedule() {
    let schedule = json!({"type": "schedule", "cron": "0 8 * * *", "input": {"city": "Oslo"}});
    let document = sending("source: input_model.output.city", json!([schedule]));
    let ran = run_with(&document, RunOptions { input: json!({}), ..options() }, |_| Reply::json(json!({})));
    assert_eq!(json_body(&ran.host.requests()[0]), json!({"message": "Oslo"}));
    let beside_a_webhook = with(document, "triggers", json!([schedule, {"type": "webhook", "path": "a"}]));
    assert_eq!((beside_a_webhook.input_schema(), check(&beside_a_webhook)), (None, vec![]));
}

#[test]
fn a_polls_item_types_the_input_and_may_stray_from_that() {
    assert_eq!(check(&sending("source: input_model.output.titel", json!([poll()])))[0].code, "unknown_field");
    let input = json!({"id": 1, "title": "Bug", "labels": null, "more": true});
    let document = sending("source: input_model.output.title", json!([poll()]));
    let ran = run_with(&document, RunOptions { input, ..options() }, |_| Reply::json(json!({})));
    assert_eq!(json_body(&ran.host.requests()[0]), json!({"message": "Bug"}));
}

#[test]
fn adding_a_trigger_keeps_the_fields_that_the_input_has() {
    let declared = with(sending("Hi", json!([])), "input_schema", object(json!({"a": {"type": "string"}}), &["a"]));
    let event = object(json!({"a": {"type": "integer"}, "b": {"type": "integer"}}), &["a", "b"]);
    let added = after(declared.clone(), &adding(&declared, json!({"type": "webhook", "path": "a"}), Some(event)));
    assert_eq!(added.input_schema(), Some(&object(json!({"a": {"type": "string"}, "b": {"type": "integer"}}), &["a"])));
}

#[test]
fn a_polls_tool_is_shared_and_reviewed_but_no_run_needs_its_secret() {
    let http = json!({"method": "GET", "url": "https://issues.test/all", "headers": {"Key": "{secret:KEY}"}});
    let tools = vec![tool("list_issues", "GET", json!({"http": http}))];
    let document = after(sending("Hi", json!([poll()])), &Edit::PutTools { tools }).for_sharing();
    assert_eq!(Vec::from_iter(document.tools().iter().map(|tool| tool.name())), ["list_issues", "send_text"]);
    let reviewed = review(&document, None).unwrap();
    assert_eq!((reviewed.hosts[1].as_str(), reviewed.secrets[0].name.as_str()), ("https://issues.test", "KEY"));
    assert_eq!(unused_hosts(&document, None), [""; 0]);
    assert_eq!(review_of_run(&document, None).unwrap().secrets, []);
}

#[test]
fn renames_follow_into_a_poll_and_on_to_the_steps_that_read_its_item() {
    let mut entry = poll();
    (entry["items"], entry["key"]) = (json!("issues"), json!("title"));
    let document = sending("source: input_model.output.title", json!([entry]));
    let mut document = after(document, &Edit::RenameTool { name: "list_issues".into(), to: "all".into() });
    for (side, owner, old, new) in [
        (Side::Input, Path::default(), "repo", "project"),
        (Side::Output, Path::key("issues").join(0), "title", "subject"),
        (Side::Output, Path::default(), "issues", "rows"),
    ] {
        let edit = rename::field(&document, &Holder::Tool("all".into(), side), &owner, old, new).unwrap();
        document = after(document, &edit);
    }
    let renamed = json!({"type": "poll", "tool": "all", "args": {"project": "web"}, "key": "subject", "items": "rows"});
    assert_eq!(triggers_of(&document), json!([renamed]));
    assert_eq!(document.steps()[0].args()["message"], "source: input_model.output.subject");
}

#[test]
fn an_input_fields_rename_follows_into_a_schedule_and_a_webhook() {
    let triggers = |name: &str| {
        json!([
            {"type": "schedule", "cron": "0 8 * * *", "input": {name: "Oslo"}},
            {"type": "webhook", "path": "a", "only": {name: "Rome"}},
        ])
    };
    let document = sending("source: input_model.output.city", triggers("city"));
    let document = with(document, "input_schema", object(json!({"city": {"type": "string"}}), &["city"]));
    let edit = rename::field(&document, &Holder::Workflow(Side::Input), &Path::default(), "city", "town").unwrap();
    assert_eq!(triggers_of(&after(document, &edit)), triggers("town"));
}

#[test]
fn a_body_has_no_triggers_and_takes_none() {
    let mut document = with(catalog(), "triggers", json!([poll()]));
    document.apply(&Edit::PutTools { tools: vec![json!({"name": "each", "workflow": {"steps": []}})] }).unwrap();
    let body = document.body_of(document.tool("each").unwrap()).unwrap();
    assert_eq!((body.trigger_entries(), body.input_schema()), (&[][..], None));
    assert!(document.apply(&Edit::Inside { tool: "each".into(), edit: adding(&body, poll(), None).into() }).is_err());
}
