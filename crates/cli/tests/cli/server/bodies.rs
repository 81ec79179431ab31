//! What a webhook makes of a body.

use planwire_value::binary::Binary;
use serde_json::{Value, json};

use super::harness::Server;
use super::sending::{FORM, JSON, MULTIPART, multipart, post, publish_echo};

#[test]
fn json_is_read_as_people_send_it() {
    let server = Server::new("json", &[]);
    publish_echo(&server, "any", Value::Null);
    let text = r#"{"name": "Zoë & co", "sum": "1+1=2"}"#;
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = text.chars().map(|sign| sign as u8).collect();
    for (media, body) in [
        ("application/json", text.into()),
        ("Application/JSON; charset=UTF-8;", format!("\u{feff}{text}\r\n").into()),
        ("application/cloudevents+json", text.into()),
        ("application/json; charset=\"iso-8859-1\"", latin.clone()),
        ("application/json", utf16),
        (FORM.1, text.into()),
        ("text/plain;charset=UTF-8", text.into()),
        ("", text.into()),
        (FORM.1, "payload=%7B%22name%22%3A%22Zo%C3%AB+%26+co%22%2C%22sum%22%3A%221%2B1%3D2%22%7D".into()),
    ] {
        let input = post(&server, "/hooks/any", &[("content-type", media)], body).input();
        assert_eq!(input, json!({"name": "Zoë & co", "sum": "1+1=2"}), "{media}");
    }
    assert_eq!(post(&server, "/hooks/any/", &[JSON], "").input(), json!({}));
    assert_eq!(post(&server, "/hooks/any", &[JSON], "[1, 2]").input(), json!([1, 2]));

    post(&server, "/hooks/any", &[JSON], "{\n\"a\": }").assert_says(400, "line 2 column 6");
    post(&server, "/hooks/any", &[FORM], "{name: Ada}").assert_says(400, "The JSON is broken");
    post(&server, "/hooks/any", &[JSON], "[".repeat(100_000)).assert_says(400, "The JSON is broken");
    post(&server, "/hooks/any", &[JSON], latin).assert_says(400, "not UTF-8");
    post(&server, "/hooks/any", &[JSON, ("content-encoding", "gzip")], "x").assert_says(415, "uncompressed");
}

#[test]
fn a_forms_text_gets_the_types_of_the_schema() {
    let server = Server::new("form-types", &[]);
    let of = |kind: &str| json!({"type": kind});
    let row = json!({"type": "object", "properties": {"count": of("integer")}});
    let fields = json!({
        "zip": of("string"), "age": of("integer"), "price": of("number"), "agreed": of("boolean"), "size": {"enum": [1, 2]},
        "ids": {"type": "array", "items": of("integer")}, "one": row, "rows": {"type": "array", "items": row},
    });
    publish_echo(&server, "typed", json!({"type": "object", "properties": fields}));
    for (body, input) in [
        ("zip=01234&age=+7&price=1.50&size=2", json!({"zip": "01234", "age": 7, "price": 1.5, "size": 2})),
        ("agreed=0&agreed=on&age=&zip=", json!({"agreed": true, "zip": ""})),
        ("ids=3", json!({"ids": [3]})),
        ("ids[]=3&ids[]=4\n", json!({"ids": [3, 4]})),
        ("ids=[3,4]&one={\"count\":1}", json!({"ids": [3, 4], "one": {"count": 1}})),
        (
            "one.count=1&rows[1][count]=3&rows[0][count]=2",
            json!({"one": {"count": 1}, "rows": [{"count": 2}, {"count": 3}]}),
        ),
        ("other=1&other=2&a.b=x&c[d]=y", json!({"other": ["1", "2"], "a.b": "x", "c": {"d": "y"}})),
    ] {
        assert_eq!(post(&server, "/hooks/typed", &[FORM], body).input(), input, "{body}");
    }
    for (body, status, field) in [
        ("age=seven", 422, "age"),
        ("price=1,5", 422, "price"),
        ("price=NaN", 422, "price"),
        ("age=1&age=2", 422, "age"),
        ("rows[0][count]=x", 422, "rows[0].count"),
        ("zip=K%F6ln", 400, "zip"),
        ("one=1&one[count]=2", 400, "one[count]"),
    ] {
        assert_eq!(post(&server, "/hooks/typed", &[FORM], body).json(status)["fields"], json!([field]), "{body}");
    }
    assert_eq!(post(&server, "/hooks/typed", &[JSON], r#"{"age": "7"}"#).json(422)["fields"], json!(["age"]));
}

#[test]
fn files_and_text_find_their_field() {
    let server = Server::new("files", &[]);
    publish_echo(&server, "any", Value::Null);
    let fields = json!({"sheet": Binary::named_schema(), "copies": {"type": "integer"}});
    publish_echo(&server, "file", json!({"type": "object", "properties": fields, "required": ["sheet"]}));
    publish_echo(&server, "text", json!({"type": "object", "properties": {"note": {"type": "string"}}}));
    publish_echo(&server, "none", json!({"type": "object", "properties": {"count": {"type": "integer"}}}));
    let sheet = |name: &str| Binary::named(name, b"a,b\n1,2");

    for name in ["sheet", "upload"] {
        let body =
            multipart(&[("copies", None, "2"), (name, Some("../Größe.csv"), "a,b\n1,2"), ("more", Some(""), "")]);
        assert_eq!(
            post(&server, "/hooks/file", &[MULTIPART], body).input(),
            json!({"copies": 2, "sheet": sheet("Größe.csv")})
        );
    }
    let csv = ("content-type", "text/csv");
    assert_eq!(post(&server, "/hooks/file", &[csv], "a,b\n1,2").input(), json!({"sheet": sheet("upload.csv")}));
    let named = ("content-disposition", "attachment; filename=\"my list.csv\"");
    assert_eq!(
        post(&server, "/hooks/file", &[FORM, named], "a,b\n1,2").input(),
        json!({"sheet": sheet("my list.csv")})
    );
    assert_eq!(post(&server, "/hooks/text", &[("content-type", "text/plain")], "Hi").input(), json!({"note": "Hi"}));
    assert_eq!(post(&server, "/hooks/any", &[("content-type", "text/xml")], "<a/>").input(), json!({"text": "<a/>"}));
    let png = post(&server, "/hooks/any", &[("content-type", "image/png")], [137, 0, 255]).input();
    assert_eq!(png, json!({"file": Binary::named("upload.png", &[137, 0, 255])}));

    post(&server, "/hooks/none", &[csv], "a,b").assert_says(415, "JSON or a form");
    assert_eq!(
        post(&server, "/hooks/file", &[MULTIPART], multipart(&[("copies", None, "2")])).json(422)["fields"][0],
        "sheet"
    );
    let cut_off = multipart(&[("sheet", Some("a.csv"), "a,b")]).replace("--cut--\r\n", "");
    post(&server, "/hooks/file", &[MULTIPART], cut_off).assert_says(400, "multipart body is broken");
}

#[test]
fn too_much_is_refused_and_the_sender_hears_so() {
    let server = Server::new("too-much", &[]);
    publish_echo(&server, "any", Value::Null);
    post(&server, "/hooks/any", &[JSON], vec![b' '; (16 << 20) + 1]).assert_says(413, "16 MB");
    post(&server, "/hooks/any", &[JSON], format!("[{}0]", "0,".repeat(500_001))).assert_says(413, "500,000 values");
    post(&server, "/hooks/any", &[FORM], "a=&".repeat(10_001)).assert_says(413, "10,000 fields");
    post(&server, "/hooks/any", &[FORM], format!("a{}=1", "[a]".repeat(100_000))).assert_says(400, "levels deep");
    assert_eq!(server.runs(), [Value::Null; 0]);
    // Together these are more than there is room for, so each must give its room back.
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| post(&server, "/hooks/any", &[JSON], vec![b'x'; 15 << 20]).assert_says(400, "JSON"));
        }
    });
}
