use planwire_engine::Document;
use planwire_run::Again;
use serde_json::{Value, json};

use super::{Desk, NONE, calls};
use crate::programs::plan;
use crate::supervised::flow;

fn each(list: Value, prefix: &str) -> Document {
    flow(json!([
        {"name": "set", "args": {"all": list}},
        {"name": "write", "for_each": "source: set.output.all", "on_error": "continue", "concurrency": 1,
         "args": {"row": format!("{prefix}{{source: item.output}}")}},
        {"name": "save_file", "args": {"file_name": "rows.txt", "file_contents": "Got {source: write.output}"}},
    ]))
}

fn without_b() -> Desk {
    let desk = Desk::refusing(&["write -B"]);
    let document = each(json!(["A", "B", "C"]), "-");
    assert_eq!(desk.run(&document).result()["write"][1], Value::Null);
    assert_eq!(desk.saved().failed_items(&document), 1);
    desk.recover();
    desk
}

#[test]
fn only_the_failed_item_is_sent_and_what_reads_the_loop_is_made_anew() {
    let (desk, document) = (without_b(), each(json!(["A", "B", "C"]), "-"));
    assert_eq!(calls(&desk.edited(&document)), NONE);
    let ran = desk.retry(&document);
    assert_eq!((calls(&ran), desk.named()), (vec!["write -B".into()], vec![]));
    assert_eq!(ran.result()["write"], json!([{"row": "-A"}, {"row": "-B"}, {"row": "-C"}]));
    assert_eq!((desk.saved().failed_items(&document), calls(&desk.retry(&document))), (0, vec![]));
}

#[test]
fn items_are_known_wherever_they_stand_in_the_list() {
    let desk = without_b();
    let ran = desk.retry(&each(json!(["D", "C", "B2", "A"]), "-"));
    assert_eq!((calls(&ran), desk.named()), (vec!["write -D".into(), "write -B2".into()], vec![]));
}

#[test]
fn mended_arguments_can_be_sent_for_the_failed_items_alone() {
    let desk = Desk { again: Again::Keep, ..without_b() };
    let ran = desk.retry(&each(json!(["B", "D", "C", "A"]), "+"));
    assert_eq!(
        (calls(&ran), desk.named()),
        (vec!["write +B".into(), "write +D".into()], vec!["write #3, write #1".into()])
    );
    assert_eq!(ran.result()["write"], json!([{"row": "+B"}, {"row": "+D"}, {"row": "-C"}, {"row": "-A"}]));
}

const COUNTED: &str = "
sent = 0
for k in [1, 2, 3]:
    try:
        got = put(n=k)
        sent += got.n
        mail(to=str(k))
    except Exception:
        pass
mail(to='all', text=str(sent))
get(n=9)";

#[test]
fn a_plans_loop_retries_its_item_reads_anew_and_names_only_the_summary() {
    let desk = Desk::refusing(&["put 2"]);
    desk.run(&plan(COUNTED));
    assert_eq!(desk.saved().failed_items(&plan(COUNTED)), 1);
    desk.recover();
    assert_eq!(calls(&desk.retry(&plan(COUNTED))), ["put 2", "mail 2", "mail all 6", "get 9"]);
    assert_eq!(desk.named(), ["mail_2?"]);
}

#[test]
fn an_item_that_fails_again_repeats_nothing() {
    let desk = Desk::refusing(&["put 2"]);
    desk.run(&plan(COUNTED));
    assert_eq!(calls(&desk.retry(&plan(COUNTED))), ["put 2", "get 9"]);
    assert_eq!(desk.saved().failed_items(&plan(COUNTED)), 1);
}

#[test]
fn an_item_goes_on_after_its_own_writes_and_a_handled_failure_outside_loops_stands() {
    let document = plan(
        "try:\n    get(n=1)\nexcept Exception:\n    put(n=1)\nfor k in [2, 3]:\n    try:\n        get(n=k)\n        put(n=k)\n        mail(to=str(k))\n    except Exception:\n        pass",
    );
    let desk = Desk::refusing(&["get 1", "mail 3"]);
    desk.run(&document);
    desk.recover();
    assert_eq!(calls(&desk.retry(&document)), ["mail 3"]);
}

#[test]
fn an_item_whose_code_failed_on_a_reply_reads_again() {
    let document = plan(
        "for k in [0, 1]:\n    try:\n        got = get(n=k)\n        put(n=1 // got.n)\n    except Exception:\n        pass",
    );
    let desk = Desk::refusing(&[]);
    desk.run(&document);
    assert_eq!(desk.saved().failed_items(&document), 1);
    assert_eq!(calls(&desk.retry(&document)), ["get 0"]);
}

#[test]
fn a_skipped_item_stays_skipped() {
    let listed = flow(json!([
        {"name": "set", "args": {"all": [1, 2, 3]}},
        {"name": "write", "for_each": "source: set.output.all", "approve": true, "on_error": "continue",
         "args": {"n": "source: item.output"}},
    ]));
    let planned = plan(
        "for k in [1, 2, 3]:\n    try:\n        get(n=k)\n        put(n=k, _step={'approve': True})\n    except Exception:\n        pass",
    );
    for (document, failing) in [(listed, "write 2"), (planned, "put 2")] {
        let desk = Desk::refusing(&[failing]);
        desk.run(&document).result();
        assert_eq!(desk.saved().failed_items(&document), 1);
        for _ in 0..2 {
            assert_eq!((calls(&desk.retry(&document)), desk.asked.borrow().len()), (vec![failing.into()], 1));
        }
    }
}

#[test]
fn a_retry_does_not_read_anew_the_list_whose_items_it_has_half_done() {
    let document = plan(
        "for k in [1]:\n    try:\n        put(n=k)\n    except Exception:\n        pass\ntodo = get(n=5)\n\
         for k in [todo.n]:\n    try:\n        put(n=k)\n        mail(to=str(k))\n    except Exception:\n        pass",
    );
    let desk = Desk::refusing(&["put 1", "mail 5"]);
    desk.run(&document);
    desk.refused.borrow_mut().remove("put 1");
    assert_eq!(calls(&desk.retry(&document)), ["put 1", "mail 5"]);
    assert_eq!((calls(&desk.retry(&document)), desk.named()), (vec!["mail 5".into()], vec![]));
}
