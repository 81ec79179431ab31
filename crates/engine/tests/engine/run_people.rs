//! The steps that ask a person for something.

use planwire_engine::run::{Decision, QuestionKind};
use serde_json::json;

use crate::supervised::{bodies, echo, flow, supervised};

#[test]
fn an_answer_must_fit_its_schema_and_is_not_asked_for_again_after_a_restart() {
    let document = flow(json!([
        {"name": "ask", "args": {"question": "How many?", "schema": {"type": "integer"}}},
        {"name": "write", "approve": true, "args": {"n": "source: ask.output"}},
    ]));
    let mut journal = Vec::new();
    supervised(&document, &mut journal, 250, echo, |question| {
        assert_eq!((question.kind, &question.args["question"]), (QuestionKind::Answer, &json!("How many?")));
        Decision::Edit(if question.problem.is_some() { json!(3) } else { json!("three") })
    });
    let resumed = supervised(&document, &mut journal, 999, echo, |question| {
        assert_eq!(question.kind, QuestionKind::Approval);
        Decision::Approve
    });
    assert_eq!(bodies(&resumed), json!([{"n": 3}]));
}

#[test]
fn approval_alone_answers_only_a_question_with_a_default() {
    let ask = |args| {
        supervised(&flow(json!([{"name": "ask", "args": args}])), &mut Vec::new(), 999, echo, |_| Decision::Approve)
    };
    assert_eq!(ask(json!({"question": "Who?", "default": "me"})).result()["ask"], "me");
    ask(json!({"question": "Who?"})).assert_fails_with("not answered");
}
