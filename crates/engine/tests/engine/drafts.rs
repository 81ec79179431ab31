//! A draft says what it does not use of its task, and is then unfinished.

use planwire_engine::{
    Document, Edit,
    load::load,
    matcher::Label,
    model::{ModelSettings, Provider::Ollama},
    plan::{Options, Outcome, PlanError, draft, plan_with},
};
use serde_json::{Value, json};

use crate::{
    model_server::{says, serving, settings},
    support::{bird_report, document},
};

const LIBRARY: &str = r##"openapi: 3.0.0
servers: [{url: "https://library.test"}]
components:
  schemas:
    Loan: {type: object, required: [loanId], properties: {loanId: {type: integer}, readerId: {type: integer}, title: {type: string}, fee: {type: number}}}
  parameters:
    Id: {name: loanId, in: path, schema: {type: integer}}
  responses:
    One: {content: {application/json: {schema: {$ref: "#/components/schemas/Loan"}}}}
    Many: {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Loan"}}}}}
paths:
  /loans:
    get:
      operationId: listLoans
      summary: List loans
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, returned]}}
        - {name: endDate, in: query, schema: {type: string, format: date}}
        - {name: page, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer}}
      responses: {200: {$ref: "#/components/responses/Many"}}
  /loans/{loanId}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get: {operationId: getLoan, summary: Get a loan, responses: {200: {$ref: "#/components/responses/One"}}}
    delete: {operationId: deleteLoan, summary: Delete a loan}
  /notices:
    delete:
      operationId: deleteNotices
      summary: Delete notices. Without ids, all are deleted.
      parameters: [{name: ids, in: query, schema: {type: array, items: {type: string}}}]
  /shelves/{shelfId}:
    delete: {operationId: deleteShelf, summary: Delete a shelf}
  /branches/blocked:
    get: {operationId: branchListBlocks, summary: List readers blocked by the branch}
"##;

fn library() -> Document {
    load(LIBRARY.as_bytes(), None).unwrap()
}

fn samples() -> Document {
    let tools = Vec::from_iter(bird_report().tools().iter().map(|tool| tool.json().clone()));
    document(json!({"planwire": 1, "tools": tools, "steps": []}))
}

fn label(outcome: &Outcome) -> Label {
    Label::of(&outcome.plan.as_ref().unwrap().document).unwrap()
}

fn steps(outcome: &Outcome) -> Vec<Value> {
    outcome.plan.as_ref().unwrap().document.steps().iter().map(|step| step.json().clone()).collect()
}

fn assert_held_back(outcome: &Outcome, task: &str) {
    assert!(outcome.failure.is_some() && label(outcome).is_unfinished(), "{task}: {:?}", steps(outcome));
    let document = &outcome.plan.as_ref().unwrap().document;
    for step in document.steps().iter().filter(|step| !step.is_output()) {
        let writes = !document.tool(step.name()).unwrap().is_read_only();
        assert_eq!(step.json()["approve"] == true, writes, "{task}");
    }
}

#[test]
fn a_draft_that_does_the_whole_task_is_finished_and_asks_for_no_approval() {
    for (catalog, task) in [
        (bird_report(), "Look up birds in the database, get the weather for the city, and email both there."),
        (samples(), "Query the database for birds and get the weather for Berlin, then send an email there"),
        (samples(), "Get the weather in Paris, Rome and Berlin"),
        (samples(), "What is the temperature in Oslo?"),
        (library(), "Please list all open loans"),
        (library(), "List the loans before 2027-01-05"),
        (library(), "Get loan 5 and delete it"),
        (library(), "Delete all notices"),
        (library(), "Could you please delete loan 5?"),
        (library(), "I would like to delete loan 5"),
        (library(), "List page 2 of the loans"),
        (library(), "Delete loans 7 and 8"),
    ] {
        let outcome = draft(task, &catalog);
        assert_eq!((&outcome.failure, label(&outcome)), (&None, Label::default()), "{task}");
        assert!(steps(&outcome).iter().all(|step| step.get("approve").is_none()), "{task}");
    }
}

#[test]
fn what_no_step_accounts_for_is_named() {
    for (catalog, task, unused) in [
        (samples(), "Get the weather in Rome and email a report only if it is raining", "only if it is raining"),
        (samples(), "Delete the birds entry", "Delete"),
        (samples(), "Get the weather in Oslo tomorrow", "tomorrow"),
        (samples(), "Get the weather in Oslo, not Rome", "not Rome"),
        (samples(), "Get the weather in Oslo or Rome", "or Rome"),
        (samples(), "Get the weather in Oslo and email it to bob@example.com", "bob@example.com"),
        (samples(), "Get the weather in Oslo, but do not email it if it snows", "do not email it if it snows"),
        (samples(), "Look up the oldest birds in the database", "oldest birds"),
        (library(), "List the loans and delete the ones that are over", "ones that are over"),
        (library(), "List the loans that are not returned", "not returned"),
        (library(), "List the loans with no title", "no title"),
        (library(), "List the loans by fee", "fee"),
        (library(), "List the loans with a fee > 5", "fee > 5"),
        (library(), "Delete loans 7 to 9", "9"),
        (library(), "Get the reader with id 5 of the loan", "reader"),
        (library(), "Delete every loan", "every loan"),
        (library(), "Delete the title of loan 7", "title"),
        (library(), "Delete the unread notices", "unread"),
    ] {
        let outcome = draft(task, &catalog);
        assert_held_back(&outcome, task);
        assert!(label(&outcome).unmatched.iter().any(|part| part.contains(unused)), "{task}: {:?}", label(&outcome));
    }
    let failure = draft("Get the weather in Oslo tomorrow", &samples()).failure;
    assert_eq!(failure, Some(PlanError::HasBlanks(0)));
}

#[test]
fn what_no_words_account_for_is_doubted() {
    for (task, doubt) in [
        ("List the loans and delete them", "only the first item"),
        ("Delete 3 loans", "is a guess"),
        ("List the loans for 2027-01-05", "is a guess"),
        ("Delete the notices", "not told what to act on"),
        ("Delete the shelf 'Sea Stories'", "is a guess"),
        ("How can I delete loan 5?", "may not ask for"),
        ("What does delete loan 5 do", "may not ask for"),
        ("Can I get loan 5 and delete it", "may not ask for"),
        ("Delete loan 5?", "may not ask for"),
        ("List the branches", "may not ask for"),
    ] {
        let outcome = draft(task, &library());
        assert_held_back(&outcome, task);
        assert!(label(&outcome).doubts.concat().contains(doubt), "{task}: {:?}", label(&outcome));
    }
}

#[test]
fn a_question_is_not_answered_with_another_field() {
    let mut catalog = library();
    let schema = json!({"type": "object", "properties": {"answer": {"type": "integer"}}, "required": ["answer"]});
    catalog.apply(&Edit::SetField { key: "output_schema".into(), value: Some(schema) }).unwrap();
    for task in ["How many open loans are there? List the loans.", "What is the fee of loan 7?"] {
        assert_held_back(&draft(task, &catalog), task);
    }
}

#[test]
fn a_forbidden_action_is_no_step() {
    for negation in ["no email", "without sending an email", "don't email it", "skip the email", "never send a report"]
    {
        let outcome = draft(&format!("Get the weather in Rome, {negation}"), &samples());
        assert_eq!(Vec::from_iter(steps(&outcome).iter().map(|step| step["name"].clone())), ["get_weather"]);
        assert_eq!((&outcome.failure, label(&outcome).obeyed), (&None, vec![negation.to_owned()]));
    }
}

#[test]
fn a_small_models_values_are_held_against_the_task_too() {
    let planned = |task: &str, reply: &str| {
        let host = serving([says(Ollama, reply)]);
        let settings = ModelSettings { model: "llama3.2:3b".into(), ..settings(Ollama) };
        host.block_on(plan_with(&host, &settings, &Options::default(), task, &samples(), drop))
    };
    let whole = planned("get the weather in rome", r#"{"city": "rome"}"#);
    assert!(whole.failure.is_none() && label(&whole).values_by_model, "{:?}", label(&whole));
    for (task, reply) in [
        ("Get the weather in Rome and email a report only if it is raining", r#"{"city": "Rome", "city_2": "Rome"}"#),
        ("get the weather in rome if it is warm", r#"{"city": "rome if it is warm"}"#),
        ("get the weather in paris, rome and berlin", r#"{"city": "paris, rome and berlin"}"#),
        ("Delete the birds entry", r#"{"topic": "birds entry", "uid": "Delete"}"#),
    ] {
        assert_held_back(&planned(task, reply), task);
    }
}

#[test]
fn a_list_is_read_whole_unless_the_task_says_how_much_of_it() {
    let first_step = |task| steps(&draft(task, &library())).remove(0);
    assert_eq!(first_step("List the loans")["pages"], "all");
    let some = first_step("List the first 3 loans");
    assert_eq!((&some["pages"], &some["args"]), (&json!("one"), &json!({"limit": 3})));
}

#[test]
fn a_task_is_not_called_impossible_while_a_tool_has_its_words() {
    assert_eq!(draft("Do not get the weather in Rome", &samples()).failure, Some(PlanError::HasBlanks(0)));
    assert!(matches!(draft("Knit mittens", &samples()).failure, Some(PlanError::Impossible(_))));
}
