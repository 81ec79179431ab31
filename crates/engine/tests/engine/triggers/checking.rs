use planwire_engine::{Document, check::check};
use serde_json::{Value, json};

use super::{object, poll, sending, with};

fn polling(change: Value) -> Value {
    let mut entry = poll();
    entry.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
    entry
}

/// It is the one finding, and with `is_mended` its first fix leaves none.
#[track_caller]
fn finds(mut document: Document, at: &str, words: &str, is_mended: bool) {
    let found = check(&document);
    let [only] = &found[..] else { panic!("{words}: {found:#?}") };
    assert_eq!(only.at.as_ref().unwrap().to_string(), at, "{only:?}");
    assert!(only.message.contains(words), "{words:?} is not in {:?}", only.message);
    if is_mended {
        document.apply(&only.fixes.first().expect(words).edit).unwrap();
        assert_eq!(check(&document), [], "{words}");
    }
}

#[test]
fn sound_triggers_of_every_kind_pass() {
    let triggers = json!([
        {"type": "schedule", "cron": "*/5 * * * * *", "zone": "Europe/Berlin", "x-note": "Often"},
        {"type": "webhook", "path": "crm/lead.v2", "reply": "result", "only": {"kind": "lead"}},
        {"type": "form", "path": "crm/lead.v2"},
    ]);
    let mixed = json!([{"type": "schedule", "cron": "0 8 * * *", "input": {"city": "Oslo"}}, triggers[2], poll()]);
    for triggers in [triggers, mixed, json!([poll()]), json!([{"type": "failure"}])] {
        assert_eq!(check(&sending("Hi", triggers)), []);
    }
}

#[test]
fn a_faulty_trigger_gets_one_error_that_names_the_cause() {
    let daily = "0 8 * * *";
    for (entry, at, words, is_mended) in [
        (json!("daily"), "", "should be an object with a `type`", false),
        (json!({"type": "shedule", "cron": daily}), ".type", "should be `schedule`, `webhook`", true),
        (json!({"type": "schedule"}), ".cron", "`cron` should be text, but is missing", false),
        (json!({"type": "schedule", "corn": daily}), ".corn", "Did you mean `cron`?", true),
        (json!({"type": "schedule", "cron": daily, "timezone": "UTC"}), ".timezone", "Did you mean `zone`?", true),
        (json!({"type": "schedule", "cron": "0 25 * * *"}), ".cron", "hour is `25`", false),
        (json!({"type": "schedule", "cron": "*/90 * * * *"}), ".cron", "minute is `*/90`", false),
        (json!({"type": "schedule", "cron": daily, "zone": "Berlin"}), ".zone", "`Europe/Berlin`", true),
        (json!({"type": "webhook", "path": "/hooks/new lead/"}), ".path", "cannot follow `/hooks/`", true),
        (json!({"type": "form", "path": "a/../b"}), ".path", "cannot follow `/forms/`", false),
        (json!({"type": "form", "path": ""}), ".path", "cannot follow", false),
        (json!({"type": "webhook", "path": "a", "reply": "Result"}), ".reply", "`accepted` or `result`", true),
        (json!({"type": "webhook", "path": "a", "verify": {"scheme": "token"}}), ".verify.secret", "missing", false),
        (json!({"type": "failure", "workflows": "Report"}), ".workflows", "should be a list", true),
        (json!({"type": "failure", "workflows": []}), ".workflows", "would never start", true),
        (polling(json!({"tool": "list_isues"})), ".tool", "Did you mean `list_issues`?", true),
        (polling(json!({"tool": "send_text"})), ".tool", "may change something", false),
        (polling(json!({"tool": "get_weather", "args": {"city": "Oslo"}})), ".items", "needs a list", false),
        (polling(json!({"items": "rows"})), ".items", "has no list there", true),
        (polling(json!({"key": "ID"})), ".key", "Did you mean `id`?", true),
        (polling(json!({"every_ms": 60})), ".every_ms", "is in milliseconds", true),
        (polling(json!({"args": {}})), ".args.repo", "lacks `repo` in its `args`", false),
        (polling(json!({"args": {"rpeo": "web"}})), ".args.rpeo", "Did you mean `repo`?", true),
        (polling(json!({"args": {"repo": "web", "most": "5"}})), ".args.most", "should be an integer", true),
        (polling(json!({"since": "after"})), ".since", "no such argument", false),
    ] {
        finds(sending("Hi", json!([entry])), &format!("triggers[0]{at}"), words, is_mended);
    }
    finds(sending("Hi", poll()), "triggers", "should be a list", true);
}

#[test]
fn the_later_of_two_with_one_address_is_at_fault() {
    let twice = sending("Hi", json!([{"type": "form", "path": "a"}, {"type": "form", "path": "a"}]));
    assert_eq!(check(&twice)[0].trigger(), Some(1));
    finds(twice, "triggers[1].path", "The form (trigger 2) has the address `/forms/a`", false);
}

#[test]
fn what_a_trigger_gives_has_to_fit_the_input() {
    let fields = json!({"city": {"type": "string"}, "size": {"enum": ["S", "L"], "default": "S"}});
    let typed =
        |entry: Value| with(sending("Hi", json!([entry])), "input_schema", object(fields.clone(), &["city", "size"]));
    let schedule = |input: Value| typed(json!({"type": "schedule", "cron": "0 8 * * *", "input": input}));
    let webhook = |only: Value| typed(json!({"type": "webhook", "path": "a", "only": only}));
    finds(schedule(Value::Null), "triggers[0].input.city", "lacks `city`", false);
    finds(schedule(json!({"citty": "Oslo"})), "triggers[0].input.citty", "Did you mean `city`?", true);
    finds(schedule(json!({"city": 7})), "triggers[0].input.city", "should be text", true);
    finds(typed(poll()), "triggers[0]", "`city` is absent", false);
    finds(typed(json!({"type": "failure"})), "triggers[0]", "`city` is absent", false);
    finds(webhook(json!({"size": "M"})), "triggers[0].only.size", "would start no run", false);
    finds(webhook(json!({"city.name": "Oslo"})), r#"triggers[0].only["city.name"]"#, "cannot have", false);
    finds(webhook(json!({"citty": "Oslo"})), "triggers[0].only.citty", "Did you mean `city`?", true);
    assert_eq!(check(&webhook(json!({"action": "opened"}))), []);
    let form = sending("Hi", json!([{"type": "form", "path": "a"}]));
    finds(with(form, "input_schema", json!({"type": "array"})), "triggers[0]", "but that is a list", false);
    let fieldless = sending("source: input_model.output.city", json!([{"type": "form", "path": "a"}]));
    finds(fieldless, "triggers[0]", "has no fields", false);
    let unfed = sending("source: input_model.output.city", json!([{"type": "schedule", "cron": "0 8 * * *"}]));
    finds(unfed, "triggers[0].input", "`send_text` reads the run's input", false);
}
