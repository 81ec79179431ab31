//! Which values of a cURL command become secrets, and under which names.

use planwire_document::catalog::name_apart;
use planwire_import::{HeldSecret, Marks, Options, WithValues, import_commands};
use serde_json::json;

use crate::curl::{imported, sent, summary};

fn reviewed(command: &str, marks: &Marks, held: &[HeldSecret]) -> WithValues {
    import_commands(command, &Options::default(), marks, held).unwrap().unwrap()
}

const COMMAND: &str = r#"curl 'https://ann:sesame@a.test/maps/north?units=metric&flag' -H 'X-Team: blue' -b sid=oat --json '{"to":{"city":"Rome"},"tags":["red"]}'"#;

#[test]
fn every_value_is_listed() {
    let (_, values) = reviewed(COMMAND, &Marks::default(), &[]);
    let listed =
        values.iter().map(|it| format!("{}={}{}", it.spot.label(), it.spot.value, "!".repeat(it.secrets.len())));
    assert_eq!(
        Vec::from_iter(listed).join(" "),
        "path.1=maps path.2=north query.units=metric query=flag header.X-Team=blue cookie.sid=oat \
         header.Accept=application/json login.user=ann login.password=sesame! \
         body.to.city=Rome body.tags=red"
    );
}

#[test]
fn any_value_can_be_marked_or_unmarked_and_the_request_stays_the_same() {
    let (guessed, values) = reviewed(COMMAND, &Marks::default(), &[]);
    let request = sent(&guessed, &json!({}));
    for value in values.iter().filter(|value| !value.spot.label().starts_with("cookie")) {
        let is_secret = value.secrets.is_empty();
        let (marked, _) =
            reviewed(COMMAND, &Marks { spots: vec![(value.spot.clone(), is_secret)], ..Marks::default() }, &[]);
        assert_eq!(json!(marked.tools).to_string().contains(&value.spot.value), !is_secret, "{:?}", marked.tools);
        let again = sent(&marked, &json!({}));
        assert_eq!((summary(&again), &again.headers), (summary(&request), &request.headers));
    }
}

#[test]
fn a_text_can_be_marked_inside_a_longer_value() {
    let marks = Marks { texts: vec!["secret".into()], ..Marks::default() };
    let (marked, values) =
        reviewed("curl a.test -H 'Content-Type: text/xml' -d '<a>secret</a>\n<token>t1</token>'", &marks, &[]);
    assert_eq!(marked.tools[0]["http"]["fixed"]["body"], "<a>{secret:KEY}</a>\n<token>{secret:TOKEN}</token>");
    assert!(values.last().unwrap().is_partly_saved);
    assert_eq!(summary(&sent(&marked, &json!({}))), "POST http://a.test/ <a>secret</a>\n<token>t1</token>");
}

#[test]
fn likely_keys_are_marked_and_ids_are_not() {
    for (rest, key) in [
        ("?authkey=@@", "sesame"),
        ("?accesskey=@@", "sesame"),
        ("?key=@@", "ab12"),
        ("?code=@@", "x7k2pq"),
        ("?k=@@", "q7Zp2LmX9vKt4RbN8wYc"),
        ("?@@", "q7Zp2LmX9vKt4RbN8wYc"),
        ("v6/@@/latest/USD", "4f1c9a7be2d04c58a1b3e6f0"),
        ("key/@@/rates", "abc123"),
        (" -d password_confirmation=@@", "sesame"),
        (" -d new_password1=@@", "sesame"),
        (" -d min_io_secret=@@", "sesame"),
        (" -d secret_value=@@", "sesame"),
        (" -d api_key_v2=@@", "sesame"),
        (r#" --json '{"tokens":["@@"]}'"#, "sesame"),
        (r#" --json '{"dsn":"postgres://u:@@@db/x"}'"#, "sesame"),
        (r#" --json '{"to":"https://b.test/services/T0/@@"}'"#, "q7Zp2LmX9vKt4RbN8wYc"),
        ("?app_id=@@", "9f86d081884c7d659a2feaa0c55ad015"),
        (" --json '{\"with\":{\"value\":\"@@\"}}'", "q7Zp2LmX9vKt4RbN8wYc"),
    ] {
        let found = imported(&format!("curl a.test/{}", rest.replace("@@", key)));
        assert!(!format!("{found:?}").contains(key) && summary(&sent(&found, &json!({}))).contains(key), "{rest}");
    }
    for rest in [
        "users/507f1f77bcf86cd799439011",
        "blog/ten-things-to-do-in-2024-and-after",
        "?code=DE&country_code=US&issue_key=WEB-12&sortkey=a1b2",
        "?file_id=q7Zp2LmX9vKt4RbN8wYc&cursor=q7Zp2LmX9vKt4RbN8wYc",
        "?max_tokens=9&tokens=12&token_type=bearer&page_tokens=ab&next_token_2=ab&secret_name=db",
        "tokens/abc123",
        "?image=iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ",
        "?to=https://b.test:8/users/507f1f77bcf86cd799439011/4f1c9a7be2d04c58a1b3e6f0.png",
        "?method=getCustomerOrderHistory&from=2024-01-01T00:00:00Z",
    ] {
        assert_eq!(imported(&format!("curl 'a.test/{rest}'")).secrets, [], "{rest}");
    }
}

#[test]
fn a_key_never_takes_the_name_of_another() {
    let name = |origin: &str, value: Option<&str>| {
        let held = HeldSecret { name: "TOKEN".into(), origin: Some(origin.into()), value: value.map(Into::into) };
        reviewed("curl a.test --oauth2-bearer two", &Marks::default(), &[held]).0.secrets.remove(0).name
    };
    assert_eq!(name("http://a.test", Some("one")), "TOKEN_2");
    assert_eq!(name("http://a.test", None), "TOKEN_2");
    assert_eq!(name("http://a.test", Some("two")), "TOKEN");
    assert_eq!(name("http://b.test", Some("one")), "TOKEN");
    // The binary reads each from the variable of its name.
    let both = imported("curl a.test?token=one\ncurl b.test?token=two");
    assert_eq!(format!("{:?}", both.secrets), "[TOKEN@http://a.test, TOKEN_2@http://b.test]");
}

#[test]
fn a_tool_keeps_its_name_only_for_the_same_request() {
    let earlier = imported("curl a.test/users").tools.remove(0);
    let mut tools = imported("curl a.test/users/42\ncurl a.test/users\ncurl a.test/users?role=admin").tools;
    name_apart(&mut tools, &[("get_users", &earlier)]);
    assert_eq!(Vec::from_iter(tools.iter().map(|tool| &tool["name"])), ["get_users_2", "get_users", "get_users_3"]);
}

#[test]
fn a_key_in_a_header_is_not_saved() {
    for header in ["Authorization: q7Zp2LmX9vKt4RbN8wYc x", "X-Api-Key-V2: q7Zp"] {
        let found = imported(&format!("curl a.test -H '{header}'"));
        assert!(!json!(found.tools).to_string().contains("q7Zp"), "{header}");
    }
}
