use planwire_document::trigger::place;
use planwire_engine::{Edit, check::check};
use planwire_import::load::load;
use planwire_program::merge::{Side, merge_plan};
use planwire_program::{Detail, read, write};
use serde_json::json;

use super::{catalog, object, poll, sending, triggers_of, with};
use crate::programs::{over, text_of};
use crate::running::tool;

const ORDER: &str = r#"# Orders come from the shop.
on_form(path="order", title="Order a cake")  # On the flyer
on_webhook(path="order", verify={"scheme": "token", "secret": "SHOP"})
input_fields({"name": str, "count?": int, "size": ["S", "L"], "tags": [str], "to": {"zip": str}, "photo?": bytes})

# Tell the baker.
send_text(message=input.name)
"#;

#[test]
fn triggers_and_fields_are_read_and_written_back_with_their_comments() {
    let document = load(ORDER.as_bytes(), Some(&catalog())).unwrap();
    assert_eq!(check(&document), []);
    assert_eq!(triggers_of(&document)[0], json!({"type": "form", "path": "order", "title": "Order a cake"}));
    let input = document.input_schema().unwrap();
    assert_eq!(input["required"], json!(["name", "size", "tags", "to"]));
    assert_eq!(input["properties"]["size"], json!({"type": "string", "enum": ["S", "L"]}));
    assert_eq!(document.steps()[0].args()["message"], "source: input_model.output.name");
    let unbroken = |text: &str| text.replace([' ', '\n'], "").replace(",})", "})");
    assert_eq!(unbroken(&text_of(&document)), unbroken(ORDER));
    assert_eq!(over(&document, &text_of(&document)), document);

    let mut without_form = document.clone();
    without_form.apply(&place::removing(&document, &|index| index == 0)).unwrap();
    assert!(text_of(&without_form).starts_with("on_webhook("));
}

#[test]
fn any_triggers_go_to_text_and_back_unchanged() {
    let triggers = json!([
        {"cron": "0 8 * * *", "type": "schedule", "zone": null, "input": {"a": "source: b.output", "n": [1.5, -2, true]}},
        poll(),
        {"type": "failure"},
        {"type": "webhook", "path": 7, "x-by": "me", "from": "\"\n", "_step": 1},
        {"type": "cron"},
        {"path": "untyped"},
        "daily",
        null,
    ]);
    let document = sending("Hi", triggers.clone());
    assert_eq!(triggers_of(&over(&catalog(), &text_of(&document))), triggers);
    assert_eq!(over(&document, &text_of(&document)).field("triggers"), Some(&triggers));
    let unlisted = sending("Hi", json!("daily"));
    assert_eq!(over(&unlisted, &text_of(&unlisted)).field("triggers"), Some(&json!("daily")));
}

#[test]
fn a_tool_or_a_step_with_a_triggers_name_stays_what_it_is() {
    let mut document = sending("Hi", json!([{"type": "form", "path": "a"}]));
    let steps = vec![json!({"name": "on_form", "args": {}}), json!({"name": "on_poll", "args": {}})];
    let edits = vec![Edit::PutTools { tools: vec![tool("on_form", "GET", json!({}))] }, Edit::ReplaceSteps { steps }];
    document.apply(&Edit::Batch { edits }).unwrap();
    let back = over(&document, &text_of(&document));
    assert_eq!((back.steps(), triggers_of(&back)), (document.steps(), triggers_of(&document)));
}

#[test]
fn a_poll_may_name_its_tool_or_call_it() {
    for line in [
        r#"on_poll(list_issues(repo="web"), key="id")"#,
        r#"on_poll(tool=list_issues, args={"repo": "web"}, key="id")"#,
    ] {
        assert_eq!(triggers_of(&over(&catalog(), line)), json!([poll()]));
    }
}

#[test]
fn an_edit_of_the_fields_keeps_what_their_text_does_not_show() {
    let mail = json!({"type": "string", "format": "email", "description": "Where we answer"});
    let schema =
        object(json!({"mail": mail, "why?": {"type": "string"}, "n": {"type": "string", "title": "Count"}}), &["why?"]);
    let document = with(sending("Hi", json!([{"type": "form", "path": "a"}])), "input_schema", schema.clone());
    let edited = over(&document, &text_of(&document).replace(r#""n?": str"#, r#""n": int"#));
    let fields = json!({"mail": mail, "why?": {"type": "string"}, "n": {"type": "integer", "title": "Count"}});
    assert_eq!(edited.input_schema(), Some(&object(fields, &["why?", "n"])));
    let by_hand = over(&document, "send_text(message='Hi')");
    assert_eq!((by_hand.field("triggers"), by_hand.input_schema()), (None, Some(&schema)));
}

#[test]
fn faults_stand_on_their_lines() {
    for (text, line, words) in [
        ("x = 1\non_schedule(cron=f'0 {x} * * *')", 2, "written out"),
        ("if True:\n    on_form(path='a')", 2, "outside any block"),
        ("\nissue = on_poll(tool='list_issues', key='id')", 2, "The event is `input`"),
        ("on_form('a', 'b')", 1, "Name this argument"),
        ("on_form('a', path='b')", 1, "given twice"),
        ("on_form('a'); x = 1", 1, "line of its own"),
        ("on_form('a')\ninput_fields({\n  'a': text})", 3, "A field's type is"),
    ] {
        let faults = read(text, &catalog()).unwrap_err();
        assert!(faults[0].line == line && faults[0].message.contains(words), "{text}: {faults:?}");
    }
    let text = "on_form('a')\n\n# Daily\non_schedule(\n  '0 25 * * *')\nsend_text(message=1 + None)\n";
    let (lines, document) = (read(text, &catalog()).unwrap().lines, over(&catalog(), text));
    assert_eq!(Vec::from_iter(check(&document).iter().map(|it| it.line(&document, &lines))), [Some(4), Some(6)]);
    assert_eq!(check(&document)[0].line(&document, &write(&document, Detail::Exact).lines), Some(3));
}

#[test]
fn a_typed_change_of_a_trigger_merges_with_one_made_elsewhere() {
    let schedule = |cron: &str, zone: &str| json!([{"type": "schedule", "cron": cron, "zone": zone}]);
    let base = text_of(&sending("Hi", schedule("0 8 * * *", "UTC")));
    let current = sending("Hello", schedule("0 8 * * *", "Asia/Tokyo"));
    let merged = merge_plan(&base, &base.replace("0 8", "0 9"), &current).unwrap();
    assert_eq!(merged.text(Side::Typed), text_of(&sending("Hello", schedule("0 9 * * *", "Asia/Tokyo"))));
}
