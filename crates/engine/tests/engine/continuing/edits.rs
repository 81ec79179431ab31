use planwire_connect::provider::Provider::Ollama;
use planwire_engine::run::{Decision, Entry, Outcome, QuestionKind, Refusal, RunEvent};
use planwire_run::{Again, Line, Pass, debug::up_to};
use serde_json::{Value, json};

use super::{Desk, NONE, calls};
use crate::fake_host::Reply;
use crate::model_server::says;
use crate::programs::plan;
use crate::running::{tool, workflow};
use crate::supervised::flow;
use crate::thinking;

fn chain(order: u32, ship: u32) -> planwire_engine::Document {
    flow(json!([
        {"id": "order", "name": "write", "args": {"n": order}},
        {"id": "ship", "name": "write", "args": {"of": "source: order.output.n", "n": ship}},
        {"id": "notify", "name": "write", "args": {"told": "source: ship.output.n"}},
    ]))
}

fn failed_at_ship() -> Desk {
    let desk = Desk::refusing(&["write 1 2"]);
    desk.run(&chain(1, 2)).assert_fails_with("503");
    desk
}

#[test]
fn a_mended_step_is_sent_and_what_had_finished_is_not() {
    let desk = failed_at_ship();
    assert!(matches!(desk.prepare(&chain(1, 3), None), Err(Refusal::Journal(_))));
    let ran = desk.edited(&chain(1, 3));
    assert_eq!((calls(&ran), desk.named()), (vec!["write 1 3".into(), "write 3".into()], vec![]));
    assert_eq!(ran.result()["order"], json!({"n": 1}));
    assert_eq!(calls(&desk.run(&chain(1, 3))), NONE);
}

#[test]
fn a_changed_write_is_named_and_is_sent_or_kept_as_chosen() {
    let desk = failed_at_ship();
    assert_eq!(calls(&desk.edited(&chain(5, 2))), ["write 5", "write 5 2", "write 2"]);
    assert_eq!(desk.named(), ["order"]);

    let desk = Desk { again: Again::Keep, ..failed_at_ship() };
    assert_eq!(calls(&desk.edited(&chain(5, 3))), ["write 1 3", "write 3"]);
    // The choice lasts: the kept result now belongs to the new arguments.
    assert_eq!((calls(&desk.edited(&chain(5, 3))), desk.named()), (vec![], vec![]));
}

#[test]
fn a_changed_write_that_nobody_has_decided_on_needs_an_approval() {
    let desk = Desk { again: Again::Ask, decision: Decision::Reject, ..failed_at_ship() };
    let ran = desk.edited(&chain(5, 2));
    assert_eq!(calls(&ran), NONE);
    assert!(desk.asked.borrow()[0].problem.as_ref().unwrap().contains("`order` again"));
    assert_eq!(calls(&desk.edited(&chain(1, 3))), ["write 1 3", "write 3"]);
}

#[test]
fn a_pass_that_fails_early_forgets_no_write_of_the_one_before() {
    let desk = Desk::refusing(&["put 2", "put 9"]);
    desk.run(&plan("put(n=1)\nput(n=2)")).assert_fails_with("503");
    // The new line shifts the ids of the others.
    let longer = plan("put(n=9)\nput(n=1)\nput(n=2)");
    assert_eq!((calls(&desk.edited(&longer)), desk.named()), (vec!["put 9".into()], vec![]));
    desk.recover();
    assert_eq!(calls(&desk.run(&longer)), ["put 9", "put 2"]);
    assert!(desk.asked.borrow().is_empty());
}

#[test]
fn a_call_is_known_whatever_its_step_and_tool_are_called_but_not_at_another_address() {
    let renamed = |url: &str, n: u32| {
        let tool = json!({"name": "post", "description": "New.", "http": {"method": "POST", "url": url}});
        workflow(json!([tool]), json!([{"id": "first", "name": "post", "args": {"n": n}}]))
    };
    let desk = failed_at_ship();
    assert_eq!((calls(&desk.edited(&renamed("https://api.test/write", 1))), desk.named()), (vec![], vec![]));
    assert_eq!(calls(&desk.edited(&renamed("https://api.test/other", 1))), ["other 1"]);
    assert_eq!(desk.named(), ["first"]);

    let desk = failed_at_ship();
    desk.edited(&flow(json!([{"id": "first", "name": "write", "args": {"n": 4}}])));
    assert_eq!(desk.named(), ["order"]);
}

#[test]
fn a_write_that_depends_on_a_changed_read_is_named_and_is_kept_if_it_comes_out_the_same() {
    let text = |n: u32| plan(&format!("got = get(n={n})\nput(n=got.n % 10)\nput(n=2)"));
    let desk = Desk::refusing(&["put 2"]);
    desk.run(&text(1));
    desk.recover();
    assert_eq!(calls(&desk.edited(&text(11))), ["get 11", "put 2"]);
    assert_eq!(desk.named(), ["put?"]);
}

#[test]
fn a_read_is_made_again_after_a_new_write_unless_the_run_has_acted_on_it() {
    let desk = Desk::refusing(&["put 2"]);
    desk.run(&plan("a = get(n=5)\nput(n=1)\nb = get(n=6)\nput(n=2)"));
    let ran = desk.edited(&plan("put(n=9)\na = get(n=5)\nput(n=1)\nb = get(n=6)\nput(n=2)"));
    assert_eq!(calls(&ran), ["put 9", "get 6", "put 2"]);
    let is_warning = |event: &RunEvent| matches!(event, RunEvent::Warning { step, .. } if step == "a");
    assert!(ran.events.iter().any(is_warning));
    // Under another name it is not known to be the read that was acted on.
    assert_eq!(calls(&desk.edited(&plan("put(n=9)\nput(n=1)\nc = get(n=5)\nput(n=2)"))), ["get 5", "put 2"]);
}

#[test]
fn a_loops_writes_are_known_though_its_step_its_variable_and_its_form_change() {
    let first = "for s in [1, 2, 3]:\n    o = mail(to=str(s))";
    let listed = "all = [1, 2, 3]\nmade = [put(n=s) for s in all]";
    for (before, refused, after, left) in [
        (first, "mail 3", "for k in [3, 2, 1]:\n    placed = mail(to=str(k), text='x')", "mail 3 x"),
        (listed, "put 3", "for k in [1, 2, 3]:\n    get(n=0)\n    placed = put(n=k + 10)", "put 13"),
    ] {
        let desk = Desk { again: Again::Keep, ..Desk::refusing(&[refused]) };
        desk.run(&plan(before));
        let writes = calls(&desk.edited(&plan(after))).into_iter().filter(|call| call != "get 0");
        assert_eq!((Vec::from_iter(writes), desk.named().len()), (vec![left.to_owned()], 1), "{after}");
        assert!(desk.asked.borrow().is_empty());
    }
}

#[test]
fn an_item_that_may_be_an_earlier_one_changed_never_gets_that_ones_result() {
    let each = |list: &str| plan(&format!("for s in {list}:\n    put(n=s)"));
    for (again, asked) in [(Again::Keep, 1), (Again::Send, 0)] {
        let desk = Desk { again, ..Desk::refusing(&["put 3"]) };
        desk.run(&each("[1, 2, 3]"));
        desk.recover();
        assert_eq!(
            (calls(&desk.edited(&each("[3, 4]"))), desk.asked.borrow().len()),
            (vec!["put 3".into(), "put 4".into()], asked)
        );
        assert!(desk.repeats.borrow()[0].has_other_items);
    }
}

#[test]
fn the_time_that_a_run_has_read_stays_as_it_was() {
    let text = |n: u32| plan(&format!("get(n=1)\nat = datetime.now().isoformat()\nmail(to=at)\nput(n={n})"));
    let desk = Desk::refusing(&["put 2"]);
    desk.run(&text(2));
    assert_eq!((calls(&desk.edited(&text(3))), desk.named()), (vec!["put 3".into()], vec![]));
}

#[test]
fn a_write_in_doubt_is_asked_about_also_after_an_edit() {
    let mut desk = Desk { stop_ms: 15, ..Desk::refusing(&[]) };
    assert_eq!(desk.run(&chain(1, 2)).outcome, Outcome::Cancelled);
    (desk.stop_ms, desk.decision) = (u64::MAX, Decision::Reject);
    let mut steps = chain(1, 2).to_json();
    steps["steps"][2]["args"]["more"] = 1.into();
    let more = flow(steps["steps"].take());
    for _ in 0..2 {
        assert_eq!(calls(&desk.edited(&more)), NONE);
        assert_eq!(desk.asked.borrow()[0].kind, QuestionKind::OutcomeUnknown);
    }
    desk.edited(&chain(1, 3));
    assert!(desk.repeats.borrow()[0].is_in_doubt);
}

#[test]
fn answers_and_approvals_are_not_asked_for_again() {
    let document = |n: u32| {
        let body = json!({"steps": [{"name": "write", "args": {"n": "source: input_model.output.n"}}]});
        let tools = json!([tool("write", "POST", json!({})), {"name": "body", "workflow": body}]);
        workflow(
            tools,
            json!([
                {"name": "ask", "args": {"question": "Who?", "default": "Ada"}},
                {"name": "body", "approve": true, "args": {"n": "source: ask.output"}},
                {"name": "write", "after": ["body"], "args": {"n": n}},
            ]),
        )
    };
    let desk = Desk::refusing(&["write 2", "write 3"]);
    assert_eq!(calls(&desk.run(&document(2))), ["write Ada", "write 2"]);
    assert_eq!((calls(&desk.edited(&document(3))), desk.asked.borrow().len()), (vec!["write 3".into()], 0));

    let mut pass = Pass::default();
    pass.asks_anew.push("ask".into());
    assert_eq!((calls(&desk.go(&document(4), Some(pass))), desk.asked.borrow().len()), (vec!["write 4".into()], 1));
}

#[test]
fn two_steps_or_items_that_send_the_same_do_not_get_each_others_result() {
    let carts = |n: u32| {
        flow(json!([
            {"name": "read", "args": {"n": n}},
            {"id": "early", "name": "write", "after": ["read"], "args": {"n": 0}},
            {"id": "late", "name": "write", "after": if n == 1 { json!([]) } else { json!(["early"]) }, "args": {"n": 0}},
        ]))
    };
    let desk = Desk::refusing(&["read 1"]);
    desk.run(&carts(1));
    assert_eq!(desk.edited(&carts(2)).sent(), [("read", 0), ("early", 10)]);

    let each =
        plan("for k in [1, 2]:\n    try:\n        get(n=k)\n        put(n=0)\n    except Exception:\n        pass");
    let desk = Desk::refusing(&["get 1"]);
    desk.run(&each);
    desk.recover();
    assert_eq!(calls(&desk.retry(&each)), ["get 1", "put 0"]);
    let first_item = |line: &Line| matches!(&line.entry, Entry::Done { call, .. } if call.step.ends_with("#1/put"));
    let line = json!(desk.lines.borrow().iter().rfind(|line| first_item(line)));
    assert_eq!(line["stamp"]["follows"], Value::Null, "{line}");
}

#[test]
fn a_part_that_was_run_aside_counts_as_done() {
    let desk = failed_at_ship();
    let part = up_to(&chain(1, 3), "ship").unwrap();
    let run = desk.prepare(&part, Some(Pass::aside())).unwrap().given([("order".into(), json!({"n": 1}).into())]);
    let host = crate::fake_host::FakeHost::new(crate::supervised::echo);
    host.block_on(run.execute_with(&host, &desk, std::future::pending(), drop));
    assert!(!desk.saved().is_run_of(&part));
    assert_eq!(calls(&desk.edited(&chain(1, 3))), ["write 3"]);
}

#[test]
fn an_agent_keeps_its_turns_and_writes_while_it_is_told_the_same() {
    let document = |instructions: &str, n: u32| {
        let agent = json!({"name": "a", "agent": {"instructions": instructions, "tools": ["write"]}});
        let steps = json!([{"name": "a"}, {"name": "write", "after": ["a"], "args": {"n": n}}]);
        workflow(json!([agent, tool("write", "POST", json!({}))]), steps)
    };
    let turns =
        || -> Vec<Reply> { vec![thinking::calls(Ollama, &[("write", json!({"n": 1}))]), says(Ollama, "Done.")] };
    let desk = Desk::refusing(&["write 2", "write 3"]);
    desk.replies.replace(turns());
    desk.run(&document("Write.", 2));
    assert_eq!((calls(&desk.edited(&document("Write.", 3))), desk.named()), (vec!["write 3".into()], vec![]));

    desk.replies.replace(turns());
    let ran = desk.edited(&document("Write now.", 4));
    assert_eq!((ran.chats().len(), calls(&ran)), (2, vec!["write 4".into()]));
    assert_eq!(desk.named(), ["a/write_2?"]);
}

#[test]
fn a_journal_without_stamps_resumes_only_as_it_was() {
    let desk = failed_at_ship();
    desk.lines.replace_with(|lines| lines.iter().map(|line| line.entry.clone().into()).collect());
    let refusal = desk.prepare(&chain(1, 3), Some(Pass::default())).err().unwrap();
    assert!(refusal.to_string().contains("only be resumed as it was"), "{refusal}");
    desk.recover();
    assert_eq!(calls(&desk.run(&chain(1, 2))), ["write 1 2", "write 2"]);
}

#[test]
fn an_agent_whose_call_was_edited_is_not_asked_again() {
    let document = |n: u32| {
        let agent = json!({"name": "a", "agent": {"tools": [{"name": "write", "approve": true}]}});
        let steps = json!([{"name": "a"}, {"name": "write", "after": ["a"], "args": {"n": n}}]);
        workflow(json!([agent, tool("write", "POST", json!({}))]), steps)
    };
    let desk = Desk { decision: Decision::Edit(json!({"n": 9})), ..Desk::refusing(&["write 2", "write 3"]) };
    desk.replies.replace(vec![thinking::calls(Ollama, &[("write", json!({"n": 1}))]), says(Ollama, "Done.")]);
    assert_eq!(calls(&desk.run(&document(2))), ["write 9", "write 2"]);
    for n in [3, 4] {
        assert_eq!(calls(&desk.edited(&document(n))), [format!("write {n}")]);
    }
}

#[test]
fn a_repeat_that_has_failed_is_named_again() {
    let desk = Desk::refusing(&["write 1 2", "write 5"]);
    desk.run(&chain(1, 2));
    desk.edited(&chain(5, 3)).assert_fails_with("503");
    let desk = Desk { again: Again::Keep, ..desk };
    assert_eq!(
        (calls(&desk.edited(&chain(5, 3))), desk.named()),
        (vec!["write 1 3".into(), "write 3".into()], vec!["order".into()])
    );
}

#[test]
fn a_write_that_is_rewritten_to_the_same_effect_makes_no_other_look_like_its_repeat() {
    let desk = Desk::refusing(&["put 3"]);
    desk.run(&plan("late = put(n=2)\nput(n=3)"));
    let ran = desk.edited(&plan("early = put(n=1)\nlate = put(n=1 + 1)"));
    assert_eq!((calls(&ran), desk.named(), desk.asked.borrow().len()), (vec!["put 1".into()], vec![], 0));
}
