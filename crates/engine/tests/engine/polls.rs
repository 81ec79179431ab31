//! A poll's call of its tool, and the items that it finds in the reply. The server's tests have what starts a run.

use planwire_document::trigger::{ItemsError, Poll, Trigger};
use serde_json::{Value, json};

use crate::fake_host::Reply;
use crate::running::{run, tool, workflow};

fn poll(more: Value) -> Poll {
    let mut entry = json!({"type": "poll", "tool": "list", "key": "id"});
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let (Some(Trigger::Poll(poll)), faults) = Trigger::parse(&entry) else { panic!("{entry}") };
    assert_eq!(faults, []);
    poll
}

fn keys(poll: &Poll, output: Value) -> Result<Vec<String>, ItemsError> {
    Ok(poll.items_in(&output)?.into_iter().map(|(key, _)| key).collect())
}

#[test]
fn a_poll_reads_all_pages_unless_it_names_one_or_lacks_its_time() {
    let paging = json!({"by": "page", "arg": "page", "first": 1});
    let document = workflow(json!([tool("list", "GET", json!({"paging": paging}))]), json!([]));
    let read = |more: Value| {
        let page = |number: u8, url: &str| url.contains(&format!("page={number}"));
        let ran = run(&poll(more).as_workflow(&document), move |request| {
            Reply::json(if page(3, &request.url) {
                json!([])
            } else {
                json!([{"id": 1 + u8::from(page(2, &request.url))}])
            })
        });
        ran.result().clone()
    };
    assert_eq!(read(json!({})), json!([{"id": 1}, {"id": 2}]));
    assert_eq!(read(json!({"args": {"page": 1}})), json!([{"id": 1}]));
    assert_eq!(read(json!({"since": "from"})), json!([{"id": 1}]));
    assert_eq!(read(json!({"since": "from", "args": {"from": 5}})), json!([{"id": 1}, {"id": 2}]));
}

#[test]
fn a_polls_arguments_are_never_references() {
    let document = workflow(json!([tool("list", "GET", json!({}))]), json!([]));
    let look = poll(json!({"args": {"q": "source: a.output"}})).as_workflow(&document);
    let ran = run(&look, |request| Reply::json(json!([request.url])));
    assert!(ran.result()[0].as_str().unwrap().ends_with("a.output"), "{}", ran.result());
}

#[test]
fn items_and_keys_are_found_by_their_paths() {
    assert_eq!(keys(&poll(json!({})), json!([{"id": 7}, {"id": "a"}])).unwrap(), ["7", "a"]);
    assert_eq!(
        keys(&poll(json!({})), json!({"total": 1, "body": {"cats": [{"id": 0}]}, "errors": []})).unwrap(),
        ["0"]
    );
    let nested = poll(json!({"items": "b.list", "key": "user.id"}));
    let output = json!({"a": [], "b": {"list": [{"user": {"id": 1}}, {"user.id": 2}]}});
    assert_eq!(keys(&nested, output).unwrap(), ["1", "2"]);
}

#[test]
fn a_reply_without_a_plain_list_or_an_item_without_its_key_is_a_fault() {
    let fault = |output: Value| keys(&poll(json!({})), output).unwrap_err();
    assert!(matches!(fault(json!({"errors": [{"id": "busy"}]})), ItemsError::NoList { .. }));
    assert!(matches!(fault(json!({"cats": [], "dogs": []})), ItemsError::SeveralLists { .. }));
    for lacking in [json!({}), json!({"id": null}), json!({"id": ""}), json!(3)] {
        assert!(matches!(fault(json!([{"id": 1}, lacking])), ItemsError::NoKey { number: 2, .. }));
    }
}

#[test]
fn only_a_list_that_the_schema_calls_optional_may_be_absent() {
    for (required, may_omit) in [(json!([]), true), (json!(["mails"]), false)] {
        let output = json!({"type": "object", "properties": {"mails": {"type": "array"}}, "required": required});
        let document = workflow(json!([tool("list", "GET", json!({"output_schema": output}))]), json!([]));
        assert_eq!(poll(json!({})).may_omit_list(&document), may_omit);
        assert_eq!(poll(json!({"items": "mails"})).may_omit_list(&document), may_omit);
        assert!(!poll(json!({"items": "males"})).may_omit_list(&document));
    }
}
