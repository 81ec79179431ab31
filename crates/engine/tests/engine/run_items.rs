//! The items of a loop one by one: paired with their results, skipped, and noted.

use std::{cell::RefCell, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_engine::{
    Document,
    check::check,
    host::{Host, HostErrorKind, Request},
    run::{CallId, Decision, Entry, Question, Run, RunOptions, Supervisor},
};
use planwire_program::{Detail, write};
use planwire_run::{ItemDecision, LoopItem, Note, Ruling, debug::Notes};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    programs::{catalog, plan, server},
    running::{Ran, options, run},
    supervised::bodies,
    support::document,
};

/// Answers by the argument `n` of the call that is shown, and goes on from its own journal.
struct Desk {
    answer: fn(i64) -> ItemDecision,
    server: fn(&Request) -> Reply,
    journal: RefCell<Vec<Entry>>,
    /// The item of each question that was put.
    asked: RefCell<Vec<String>>,
    notes: RefCell<Notes>,
}

struct Seated<'a>(&'a Desk, &'a FakeHost, futures::lock::Mutex<()>);

impl Supervisor for Seated<'_> {
    fn decide(&self, _: Question) -> LocalBoxFuture<'_, Decision> {
        async { Decision::Reject }.boxed_local()
    }

    fn settle_item(&self, question: Question, item: LoopItem) -> LocalBoxFuture<'_, Option<ItemDecision>> {
        Box::pin(async move {
            let _turn = self.2.lock().await;
            self.0.asked.borrow_mut().push(item.call.to_string());
            self.1.sleep(Duration::from_millis(100)).await;
            Some((self.0.answer)(question.args["n"].as_i64().unwrap()))
        })
    }

    fn save<'a>(&'a self, entries: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        self.0.journal.borrow_mut().extend(serde_json::from_str::<Vec<Entry>>(&json!(entries).to_string()).unwrap());
        async { Ok(()) }.boxed_local()
    }

    fn noted(&self, call: &CallId, note: Note) {
        self.0.notes.borrow_mut().take_in(call, note);
    }
}

impl Desk {
    fn new(answer: fn(i64) -> ItemDecision) -> Self {
        let (journal, asked, notes) = Default::default();
        Self { answer, server, journal, asked, notes }
    }

    fn skipping_two() -> Self {
        Self::new(|n| if n == 2 { ItemDecision::Skip } else { ItemDecision::Call(Decision::Approve) })
    }

    fn run(&self, document: &Document) -> Ran {
        (_, _) = (self.asked.take(), self.notes.take());
        let (host, mut events) = (FakeHost::new(self.server), Vec::new());
        let run = Run::prepare(document, RunOptions { journal: self.journal.borrow().clone(), ..options() }).unwrap();
        let seated = Seated(self, &host, futures::lock::Mutex::new(()));
        let outcome = host.block_on(run.execute_with(&host, &seated, std::future::pending(), |it| events.push(it)));
        Ran { outcome, events, host }
    }

    /// Runs, and then resumes, which must ask and send nothing, and come to the same.
    fn run_twice(&self, document: &Document, skipped: usize) -> (Ran, Vec<String>) {
        let (ran, asked) = (self.run(document), self.asked.take());
        assert_eq!(self.notes.borrow().count_within("", &Ruling::Skipped), skipped);
        let again = self.run(document);
        assert_eq!((&again.outcome, bodies(&again), self.asked.take()), (&ran.outcome, json!([]), Vec::new()));
        assert_eq!(self.notes.borrow().count_within("", &Ruling::Skipped), skipped);
        assert_eq!(self.journal.borrow().iter().filter(|entry| entry.is_skipped_item()).count(), skipped);
        (ran, asked)
    }
}

/// The step `all` gives `numbers`, and `each` is a workflow tool of these steps.
fn looping(numbers: Value, body: Value, steps: Value) -> Document {
    let mut tools = Vec::from_iter(catalog().tools().iter().map(|tool| tool.json().clone()));
    tools.push(json!({"name": "each", "workflow": {"steps": body}}));
    let steps =
        [&[json!({"id": "all", "name": "set", "args": {"n": numbers}})], &steps.as_array().unwrap()[..]].concat();
    document(json!({"planwire": 1, "tools": tools, "steps": steps}))
}

fn each_of_all(name: &str, more: Value) -> Value {
    let mut step = json!({"name": name, "for_each": "source: all.output.n", "args": {"n": "source: item.output"}});
    step.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    step
}

fn csv_of(list: Value, more: Value) -> String {
    let mut args = more;
    args["list"] = list;
    planwire_builtin::compute("to_csv", &args).unwrap().as_str().unwrap().to_owned()
}

#[test]
fn a_paired_loop_gives_each_item_what_became_of_it_also_after_a_resume() {
    let desk = Desk::new(|n| match n {
        2 => ItemDecision::Skip,
        3 => ItemDecision::Call(Decision::Reject),
        4 => ItemDecision::Call(Decision::Edit(json!({"n": 40}))),
        _ => ItemDecision::Call(Decision::Approve),
    });
    let put = each_of_all("put", json!({"paired": true, "approve": true, "on_error": "continue"}));
    let (ran, _) = desk.run_twice(&looping(json!([1, 2, 3, 4, 7]), json!([]), json!([put])), 1);
    let pairs = &ran.result()["put"];
    assert_eq!(pairs[0], json!({"item": 1, "output": {"n": 1}, "error": null, "skipped": false}));
    assert_eq!(pairs[1], json!({"item": 2, "output": null, "error": null, "skipped": true}));
    assert!(pairs[2]["error"].as_str().unwrap().contains("rejected"));
    assert_eq!((&pairs[3]["item"], &pairs[3]["output"]), (&json!(4), &json!({"n": 40})));
    assert!(pairs[4]["error"].as_str().unwrap().contains("422") && pairs[4]["skipped"] == false);

    let notes = desk.notes.borrow();
    assert_eq!([3, 5].map(|item| notes.ruling(&format!("put #{item}"))), [Some(&Ruling::Rejected), None]);
    assert_eq!((notes.item("put #4"), notes.sent("put #4", &json!({"n": 4}))), (Some(&json!(4)), json!({"n": 40})));
}

#[test]
fn a_skip_needs_no_on_error_and_its_null_is_explained_where_it_does_harm() {
    let table = json!({"name": "to_csv", "args": {"list": "source: put.output"}});
    let steps = json!([each_of_all("put", json!({"approve": true})), table]);
    let ran = Desk::skipping_two().run(&looping(json!([1, 2, 3]), json!([]), steps));
    assert_eq!(bodies(&ran), json!([{"n": 1}, {"n": 3}]));
    ran.assert_fails_with("`put` gave `null` for an item that failed or was skipped. With `paired`");
}

#[test]
fn a_skip_in_a_body_ends_its_item_and_takes_back_its_other_questions() {
    let put =
        |id: &str| json!({"id": id, "name": "put", "approve": true, "args": {"n": "source: input_model.output.n"}});
    let last = json!({"name": "get", "after": ["a", "b"], "args": {"n": "source: input_model.output.n"}});
    let steps = json!([each_of_all("each", json!({"concurrency": 1}))]);
    let document = looping(json!([1, 2, 3]), json!([put("a"), put("b"), last]), steps);
    let (ran, asked) = Desk::skipping_two().run_twice(&document, 1);
    assert_eq!(asked, ["each #1", "each #1", "each #2", "each #3", "each #3"]);
    assert_eq!(bodies(&ran), json!([1, 1, 1, 3, 3, 3].map(|n| json!({"n": n}))));
    assert!(ran.result()["each"][1].is_null() && ran.result()["each"][2].is_object());
}

#[test]
fn an_item_with_a_write_in_doubt_is_not_skipped() {
    let body = json!([{"name": "mail", "args": {"to": "a"}}, {"name": "put", "approve": true, "args": {"n": 2}}]);
    let lost = |_: &Request| Reply::error(HostErrorKind::Interrupted, "Lost.").after_ms(500);
    let desk = Desk { server: lost, ..Desk::skipping_two() };
    let ran = desk.run(&looping(json!([1]), body, json!([each_of_all("each", json!({}))])));
    assert!(ran.failure().outcome_unknown && !desk.journal.borrow().iter().any(Entry::is_skipped_item));
}

#[test]
fn a_skipped_item_of_a_plan_leaves_its_variables_alone_and_is_not_caught() {
    let text = "
total, done = 0, []
for row in [[1, 2], [2, 3]]:
    for n in row:
        total += n
        try:
            done.append(put(n=n, _step={'approve': True}).n)
        except Exception:
            done.append(0)
return {'total': total, 'done': done}";
    let (ran, asked) = Desk::skipping_two().run_twice(&plan(text), 2);
    assert_eq!((ran.result(), asked.len()), (&json!({"total": 4, "done": [1, 3]}), 4));
}

#[test]
fn pairs_are_typed_and_written_as_python() {
    let text = "people = users()
sent = [put(n=item.id, _step={\"on_error\": \"continue\", \"paired\": True}) for item in people]
return {\"names\": [pair.item.name for pair in sent if pair.error is None]}
";
    let document = plan(text);
    assert_eq!(write(&document, Detail::Exact).text, text);
    let ran = run(&document, |request| match request.url.ends_with("put") && json_body(request)["n"] == 1 {
        true => Reply::json(json!({})).status(404),
        false => server(request),
    });
    assert_eq!(ran.result()["names"], json!(["Bo"]));
    let codes = |text: &str| Vec::from_iter(check(&plan(text)).into_iter().map(|found| found.code));
    assert!(codes(text).is_empty() && !codes(&text.replace("item.name", "item.nome")).is_empty());
    assert!(codes(&text.replace("n=item.id", "n=item.id + 1")).contains(&"stray_key"));
}

#[test]
fn the_checker_leads_from_nulls_to_pairs() {
    let table = json!({"name": "to_csv", "args": {"list": "source: get.output"}});
    let result = json!({"name": "output_model", "args": {"table": "source: to_csv.output"}});
    let steps = json!([each_of_all("get", json!({"on_error": "continue"})), table, result]);
    let mut document = looping(json!([1, 7]), json!([]), steps);
    run(&document, server).assert_fails_with("With `paired`");
    let found = check(&document).into_iter().find(|found| found.code == "null_items").unwrap();
    document.apply(&found.fixes[0].edit).unwrap();
    assert!(check(&document).is_empty());
    assert!(run(&document, server).result()["table"].as_str().unwrap().starts_with("item,n,error\n1,2,\n7,,"));
}

#[test]
fn pairs_are_written_as_the_columns_of_both_and_lose_none() {
    let pair = |item, output, error: Value| json!({"item": item, "output": output, "error": error, "skipped": false});
    let failed = pair(json!({"sku": "B", "error": "old"}), Value::Null, json!("=No"));
    let fine = pair(json!({"sku": "A", "error": ""}), json!({"sku": "a", "at": {"x": 1}}), Value::Null);
    let skipped = json!({"item": {"sku": "C"}, "output": null, "error": null, "skipped": true});
    assert_eq!(
        csv_of(json!([failed, fine]), json!({})),
        "sku,item.error,output.sku,at,error\nB,old,,,'=No\nA,,a,\"{\"\"x\"\":1}\",\n"
    );
    assert_eq!(csv_of(json!([skipped]), json!({})), "sku,error,skipped\nC,,true\n");
    let columns = json!({"columns": ["item.sku", "output.at", "error"]});
    assert_eq!(csv_of(json!([failed]), columns), "item.sku,output.at,error\nB,,'=No\n");
    assert_eq!(csv_of(json!([{"item": {"a": 1}, "output": 2}]), json!({})), "item,output\n\"{\"\"a\"\":1}\",2\n");
}
