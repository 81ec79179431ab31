//! What the page makes triggers from: starting values, simple schedules, and events to build against.

use planwire_document::trigger::{self, Kind, Trigger, event, starter};
use planwire_document::{Document, cases};
use planwire_schedule::{Pace, Simple, Timetable};
use planwire_value::example::example_of;
use serde_json::{Value, json};

fn workflow(mut fields: Value) -> Document {
    (fields["planwire"], fields["steps"]) = (2.into(), json!([]));
    Document::from_json(fields).unwrap()
}

#[test]
fn a_new_trigger_has_no_errors_and_a_path_of_its_own() {
    for (name, path) in [("New lead: to the CRM!", "new-lead-to-the-crm"), ("注文", "workflow"), ("", "workflow")] {
        let mut document = workflow(json!({"name": name}));
        for kind in [Kind::Webhook, Kind::Webhook, Kind::Form, Kind::Schedule] {
            let entry = starter::entry(&document, kind, "Asia/Calcutta");
            document.apply(&trigger::adding(&document, entry, None)).unwrap();
        }
        let routes = Vec::from_iter(document.triggers().iter().filter_map(Trigger::route));
        assert_eq!(routes, [format!("/hooks/{path}"), format!("/hooks/{path}-2"), format!("/forms/{path}")]);
        assert!(!planwire_check::has_errors(&planwire_check::check(&document)));
    }
}

#[test]
fn a_poll_of_another_tool_drops_the_old_arguments_and_guesses_its_key() {
    let text = json!({"type": "string"});
    let item = json!({"properties": {"title": text, "owner_id": text, "id": text, "by": {"properties": {"id": text}}}});
    let output = json!({"properties": {"notes": {"type": "array", "items": item}}});
    let document = workflow(json!({"tools": [{"name": "list", "read_only": true, "output_schema": output}]}));
    let old = json!({"type": "poll", "every_ms": 5000, "tool": "other", "args": {"a": 1}, "key": "sku"});
    let new = starter::polling(&document, &old, &document.tools()[0]);
    assert_eq!(new, json!({"type": "poll", "tool": "list", "key": "id", "every_ms": 5000}));
    assert_eq!(starter::keys(starter::item_schema(&document, &new)), ["id", "owner_id", "title", "by.id"]);
    assert_eq!(starter::lists(document.schema(Some(&output))), ["notes"]);
}

#[test]
fn simple_choices_and_their_cron_line_say_the_same() {
    let chosen = Simple { interval: 10, minute: 30, hour: 17, weekday: 0, day: 31, ..Simple::default() };
    for pace in [Pace::Minutes, Pace::Hourly, Pace::Daily, Pace::Weekdays, Pace::Weekly, Pace::Monthly] {
        let cron = Simple { pace, ..chosen }.cron();
        let read = Simple::of(&cron).unwrap();
        assert_eq!((read.pace, read.cron()), (pace, cron.clone()));
        assert!(Timetable::new(&cron, None).is_ok(), "{cron}");
    }
    assert_eq!(Simple::of(" 05 8 * * 7").unwrap().cron(), "5 8 * * SUN");
    for other in
        ["", "*/7 * * * *", "0 8 1 * MON", "0 8,9 * * *", "0 24 * * *", "0 0 8 * * *", "0 8 * 1 *", "+1 8 * * *"]
    {
        assert_eq!(Simple::of(other), None, "{other}");
    }
}

#[test]
fn a_sample_fits_the_input_and_passes_the_webhooks_filter() {
    let schema = json!({"type": "object", "required": ["count"], "properties": {
        "action": {"type": "string"},
        "count": {"type": "integer", "exclusiveMinimum": 4},
        "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        "code": {"type": ["null", "string"], "minLength": 20, "maxLength": 20},
        "size": {"enum": ["S", "M"]},
        "pair": {"type": "array", "minItems": 2, "items": {"type": "boolean"}},
        "file": planwire_value::binary::Binary::named_schema(),
        "next": {"$ref": "#"},
    }});
    let triggers = json!([{"type": "webhook", "path": "a", "only": {"action": "opened"}}]);
    let document = workflow(json!({"input_schema": schema, "triggers": triggers}));
    let sample = event::sample(&document, document.triggers().first());
    assert_eq!(document.violations(&schema, &sample), []);
    assert_eq!((&sample["action"], &sample["count"]), (&json!("opened"), &json!(5)));

    let endless = json!({"type": "array", "minItems": u64::MAX, "items": {"$ref": "#"}});
    assert!(example_of(document.schema(Some(&endless))).to_string().len() < 100_000);
}

#[test]
fn an_event_types_the_input_and_is_kept_once_as_a_case() {
    let (mut document, caught) = (workflow(json!({})), json!({"lead": {"name": "Ada", "phone": "1"}, "source": "ad"}));
    assert_eq!(event::typing(&json!({})), None);
    document.apply(&event::typing(&caught).unwrap()).unwrap();
    let faults = |input: Value| {
        Vec::from_iter(planwire_run::input_violations(&document, &input).iter().map(|it| it.at.to_string()))
    };
    assert_eq!(faults(json!({"lead": {"name": null}, "source": "ad"})), [""; 0]);
    assert_eq!(faults(json!({"lead": {"name": 7}})).len(), 2);

    for (event, result) in [(&caught, None), (&json!({"source": "fair"}), None), (&caught, Some(&json!("sent")))] {
        document.apply(&event::keeping(&document, event, "Event", result).0).unwrap();
    }
    let kept = Vec::from_iter(cases::all(&document).iter().map(|case| (case.name(), case.expect().cloned())));
    assert_eq!(kept, [("Event".to_owned(), Some(json!("sent"))), ("Event 2".to_owned(), None)]);
}
