use planwire_engine::model::Provider::Ollama;
use planwire_engine::plan::{Options, Outcome, Reviser, Revision, Syntax, plan_with, reuse};
use planwire_engine::{Document, check::check};
use planwire_program::{Detail, write};
use serde_json::json;

use super::{catalog, poll, sending, triggers_of, with};
use crate::fake_host::{FakeHost, ZONE};
use crate::model_server::{says, serving, settings};

const HI: &str = "send_text(message=\"Hi\")";

fn replying(replies: &[&str]) -> FakeHost {
    serving(replies.iter().map(|text| says(Ollama, text)))
}

fn planned(task: &str, catalog: &Document, syntax: Syntax, replies: &[&str]) -> (Document, Outcome) {
    let (host, options) = (replying(replies), Options { syntax, ..Options::default() });
    let outcome = host.block_on(plan_with(&host, &settings(Ollama), &options, task, catalog, drop));
    assert_eq!((&outcome.failure, outcome.attempts.len()), (&None, replies.len()), "{:#?}", outcome.attempts);
    let mut landed = catalog.clone();
    landed.apply(&outcome.plan.as_ref().unwrap().edit_with_tools_for(catalog)).unwrap();
    assert_eq!(check(&landed), []);
    (landed, outcome)
}

fn changed(document: &Document, reply: &str) -> Revision {
    let host = replying(&[reply]);
    let reviser = Reviser { host: &host, settings: &settings(Ollama), options: &Options::default() };
    host.block_on(reviser.change("Change it.", document, &mut drop)).unwrap()
}

fn asked(outcome: &Outcome, attempt: usize) -> String {
    outcome.attempts[attempt].prompt.iter().map(|message| message.content.as_str()).collect()
}

#[test]
fn a_schedule_is_read_in_each_syntax_and_gets_the_users_zone() {
    let list = json!({"steps": [
        {"name": "on_schedule", "args": {"cron": "0 8 * * MON-FRI"}}, {"name": "send_text", "args": {"message": "Hi"}},
    ]});
    for reply in [
        format!("on_schedule(cron=\"0 8 * * MON-FRI\")\n{HI}"),
        format!("Here:\n```python\non_schedule('0 8 * * MON-FRI')\n\n{HI}\n```"),
        format!("1. on_schedule(cron=\"0 8 * * MON-FRI\")\n2. {HI}"),
        list.to_string(),
    ] {
        let (document, _) = planned("Every weekday at 8, text Hi.", &catalog(), Syntax::Calls, &[&reply]);
        assert_eq!(triggers_of(&document), json!([{"type": "schedule", "cron": "0 8 * * MON-FRI", "zone": ZONE}]));
        assert_eq!(document.steps().len(), 1, "{reply}");
        let again = reuse(&document, "Every weekday at 8, text Hi.", &catalog()).unwrap();
        assert_eq!(triggers_of(&again.document), triggers_of(&document));
    }
}

#[test]
fn a_faulty_trigger_goes_back_for_repair_and_stays_in_the_echo() {
    let replies = ["0 25 * * *", "0 8 * * *"].map(|cron| format!("on_schedule(cron=\"{cron}\")\n{HI}"));
    let (_, outcome) = planned("Daily, text Hi.", &catalog(), Syntax::Calls, &[&replies[0], &replies[1]]);
    assert!(asked(&outcome, 1).contains("Line 1: The schedule cannot start. The cron line's hour is `25`"));

    let list = |field: &str| {
        let send = json!({"name": "send_text", "args": {"message": format!("source: input_model.output.{field}")}});
        let fields = json!({"name": "input_fields", "args": {"name": "string"}});
        json!({"steps": [{"name": "on_form", "args": {"path": "a"}}, fields, send]}).to_string()
    };
    let (document, outcome) =
        planned("When a form comes, text.", &catalog(), Syntax::Json, &[&list("who"), &list("name")]);
    assert!(asked(&outcome, 1).contains(r#"{"name":"on_form","args":{"path":"a"}},{"name":"input_fields""#));
    assert_eq!(document.input_schema().unwrap()["properties"], json!({"name": {"type": "string"}}));
}

#[test]
fn a_ready_made_trigger_is_shown_for_a_task_about_its_event_and_filled_in() {
    let reply = "on_webhook(path=\"issues\")\nsend_text(message=input.issue.title)";
    let (document, outcome) = planned("When an issue is opened, text its title.", &catalog(), Syntax::Calls, &[reply]);
    let shown = r#"Issue opened: on_webhook(path="issues") // input is {action, issue: {id: integer, title, labels?: [string]}}"#;
    assert!(asked(&outcome, 0).contains(shown), "{}", asked(&outcome, 0));
    assert_eq!(triggers_of(&document)[0]["verify"], json!({"scheme": "gitea", "secret": "HOOK"}));
    assert_eq!(document.steps()[0].args()["message"], "source: input_model.output.issue.title");
    assert!(!write(&document, Detail::Plan).text.contains("input_fields"));
    assert_eq!(changed(&document, reply).document.input_schema(), document.input_schema());

    let reply = "on_poll(tool=\"list_issues\", args={\"repo\": \"web\"})\nsend_text(message=input.title)";
    let (document, _) = planned("For each new issue of web, text its title.", &catalog(), Syntax::Calls, &[reply]);
    assert_eq!(
        (&triggers_of(&document)[0]["key"], &triggers_of(&document)[0]["every_ms"]),
        (&json!("id"), &json!(30000))
    );

    let (_, outcome) = planned("Text Hi about the issue.", &catalog(), Syntax::Calls, &[HI]);
    assert!(!asked(&outcome, 0).contains("Ready-made"));
}

#[test]
fn a_new_plan_keeps_the_triggers_of_an_empty_workflow_and_not_those_of_another_task() {
    let waiting = with(catalog(), "triggers", json!([poll()]));
    let (document, outcome) = planned("Text its title.", &waiting, Syntax::Calls, &["send_text(message=input.title)"]);
    assert!(asked(&outcome, 0).contains("Input: {id: integer, title: string"));
    assert_eq!((triggers_of(&document), document.steps().len()), (json!([poll()]), 1));
    assert_eq!(triggers_of(&planned("Text Hi.", &document, Syntax::Calls, &[HI]).0), json!([]));
}

#[test]
fn a_change_keeps_edits_or_removes_the_triggers() {
    let verify = json!({"scheme": "token", "secret": "HOOK"});
    let triggers = |cron: &str, path: &str| json!([{"type": "schedule", "cron": cron, "zone": "UTC"}, {"type": "webhook", "path": path, "verify": verify}]);
    let document = sending("Hi", triggers("0 8 * * *", "a"));
    assert_eq!(changed(&document, HI).changes, []);

    let revision = changed(&document, &format!("on_schedule(cron=\"0 9 * * *\")\non_webhook(path=\"b\")\n{HI}"));
    let told = revision.in_words(&document)[0].to_string();
    assert!(told.starts_with("changed trigger\n  Every day at 08:00 → Every day at 09:00\n"), "{told}");
    let mut accepted = document.clone();
    accepted.apply(&revision.edit_for(&document)).unwrap();
    assert_eq!(triggers_of(&accepted), triggers("0 9 * * *", "b"));

    let revision = changed(&document, &format!("no_triggers()\n{HI}"));
    assert_eq!((revision.document.field("triggers"), revision.changes.len()), (None, 2));
}
