//! Forms, as a browser sends them. tests/forms.spec.ts has a real one.

use planwire_value::binary::Binary;
use serde_json::{Value, json};

use super::harness::Server;
use super::sending::{Answer, FORM, MULTIPART, echoing, multipart, post, send};

fn with_form(name: &str, fields: Value, required: &[&str]) -> Server {
    let server = Server::new(name, &[]);
    let schema = json!({"type": "object", "properties": fields, "required": required});
    server.publish("order", echoing(json!({"type": "form", "path": "order"}), schema));
    server
}

fn submit(server: &Server, body: &str) -> Answer {
    post(server, "/forms/order", &[FORM], body)
}

#[track_caller]
fn last_input(server: &Server) -> Value {
    let run = server.runs().pop().unwrap();
    server.run_when(run["id"].as_str().unwrap(), "succeeded")["input"].take()
}

#[test]
fn each_control_gives_its_type_and_what_is_left_empty_is_left_out() {
    let text = |format: &str| json!({"type": "string", "format": format});
    let part = json!({
        "type": "object",
        "properties": {"name": {"type": "string"}, "count": {"type": "integer", "default": 1}},
        "required": ["name"],
    });
    let fields = json!({
        "zip": {"type": "string"}, "note": text("textarea"), "day": text("date"), "at": text("date-time"),
        "price": {"type": "number"}, "gift": {"type": "boolean", "default": true}, "size": {"enum": [1, 2]},
        "extras": {"type": "array", "items": {"enum": ["a", "b"]}}, "ids": {"type": "array", "items": {"type": "integer"}},
        "spare": part, "parts": {"type": "array", "items": part}, "more": {"type": "object"}, "a[\"b\"]": {"type": "string"},
    });
    let server = with_form("controls", fields, &[]);
    let all = "zip=+01234+&note=a%0D%0Ab&day=2030-01-31&at=2030-01-31T09:30&price=2.5&gift=true&size=2&extras=a&extras=b\
        &ids=1%0D%0A%0D%0A2&spare[name]=bolt&spare[count]=3&parts[0][name]=&parts[0][count]=1&parts[1][name]=nut\
        &more={\"x\":1}&a%255B%2522b%2522%255D=odd&undeclared=1";
    submit(&server, all).assert_says(200, "Thank you");
    let input = json!({
        "zip": "01234", "note": "a\nb", "day": "2030-01-31", "at": "2030-01-31T09:30:00Z", "price": 2.5, "gift": true, "size": 2,
        "extras": ["a", "b"], "ids": [1, 2], "spare": {"name": "bolt", "count": 3}, "parts": [{"name": "nut"}], "more": {"x": 1},
        "a[\"b\"]": "odd",
    });
    assert_eq!(last_input(&server), input);
    submit(&server, "zip=&price=&size=&spare[name]=&spare[count]=1&parts[0][count]=1").assert_says(200, "Thank you");
    assert_eq!(last_input(&server), json!({"gift": false}));

    for (body, fault) in [
        ("day=2030-02-30", "Enter a date"),
        ("price=1,5", "Enter a number"),
        ("ids=1%0Ax", "“x” does not fit"),
        ("size=3", "This should be one of 1, 2"),
        ("more={", "The JSON is broken"),
        ("zip=1&zip=2", "one answer"),
        // The row that is left out does not shift the fault to itself.
        ("parts[0][count]=1&parts[1][count]=2", "href=\"#field-parts[1][name]\""),
    ] {
        submit(&server, body).assert_says(422, fault);
    }
    assert_eq!(server.runs().len(), 2);
}

#[test]
fn text_stays_text_and_a_fault_keeps_what_was_typed() {
    let markup = "<script>\"x\"</script>";
    let fields = json!({
        "name": {"type": "string", "title": markup, "description": markup, "default": markup},
        "kind": {"enum": [markup]},
        "age": {"type": "integer", "minimum": 18},
    });
    let server = with_form("form-text", fields, &["age"]);
    let fresh = send(&server, "GET", "/forms/order", &[], "");
    assert!(
        fresh.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'; style-src 'sha256-")
    );
    let refused = submit(&server, "name=%22%3E%3Cb%3E&age=3");
    refused.assert_says(422, "value=\"&quot;&gt;&lt;b&gt;\"");
    refused.assert_says(422, "This should be at least 18, but is 3.");
    server.publish(
        "order",
        echoing(
            json!({"type": "form", "path": "order", "title": markup, "reply": "result"}),
            json!({"properties": {"name": {}}}),
        ),
    );
    let result = submit(&server, "name=%3Cb%3E");
    result.assert_says(200, "&lt;b&gt;");
    for page in [fresh, refused, result] {
        assert!(!page.text.contains("<script") && !page.text.contains("<b>"), "{}", page.text);
    }
}

#[test]
fn one_filling_in_starts_one_run_unless_it_is_changed() {
    let server = with_form("form-once", json!({"name": {"type": "string"}}), &[]);
    for (body, runs) in
        [("%25once=1&name=a", 1), ("%25once=1&name=a", 1), ("%25once=1&name=b", 2), ("%25once=2&name=a", 3)]
    {
        let answer = submit(&server, body);
        assert!(answer.status == 303 && answer.headers["location"] == "?sent", "{answer:?}");
        assert_eq!(server.runs().len(), runs, "{body}");
    }
    server.ok("PUT", "workflows/order/standing", json!("paused"));
    submit(&server, "name=kept").assert_says(503, "value=\"kept\"");
    send(&server, "GET", "/forms/order", &[], "").assert_says(503, "closed for now");
    send(&server, "GET", "/forms/other", &[], "").assert_says(404, "no form at this address");
}

#[test]
fn a_file_is_taken_and_asked_for_again_after_a_fault() {
    let server = with_form("form-file", json!({"name": {"type": "string"}, "cv": Binary::schema()}), &["name"]);
    let upload = |name| {
        post(&server, "/forms/order", &[MULTIPART], multipart(&[("name", None, name), ("cv", Some("cv.txt"), "Hi")]))
    };
    upload("").assert_says(422, "choose cv.txt again");
    upload("Ada").assert_says(200, "Thank you");
    assert_eq!(last_input(&server), json!({"name": "Ada", "cv": Binary::named("cv.txt", b"Hi")}));
}

#[test]
fn a_schema_that_holds_itself_makes_a_form_that_ends() {
    let fields =
        json!({"name": {"type": "string"}, "boss": {"$ref": "#"}, "team": {"type": "array", "items": {"$ref": "#"}}});
    let page = send(&with_form("form-circle", fields, &[]), "GET", "/forms/order", &[], "");
    assert_eq!(page.text.matches("As JSON.").count(), 2, "{page:?}");
}

#[test]
fn a_result_is_shown_only_at_its_senders_address() {
    let server = Server::new("form-receipt", &[]);
    let trigger = json!({"type": "form", "path": "order", "reply": "result"});
    server.publish("order", echoing(trigger, json!({"properties": {"name": {"type": "string"}}})));
    let [first, second] = ["%25once=1&name=Ada", "%25once=2&name=Ben"]
        .map(|body| submit(&server, body).headers["location"].to_str().unwrap().to_owned());
    let open = |query: &str| send(&server, "GET", &format!("/forms/order{query}"), &[], "");
    open(&first).assert_says(200, ">Ada<");
    open(&second).assert_says(200, ">Ben<");
    let (first_run, second_proof) = (first.split_once('-').unwrap().0, second.split_once('-').unwrap().1);
    for query in [first_run.to_owned(), format!("{first_run}-{second_proof}")] {
        open(&query).assert_says(200, "<form");
    }
}
