//! Bodies that may be left out, and the parts of a multipart one, judged by the requests.

use planwire_engine::import::{Options, import};
use planwire_engine::{check::check, host::Request, trial};
use serde_json::{Value, json};

use crate::{fake_host::Reply, running::run};

/// The request that the description's one operation sends, or the checker's faults.
fn call(mut description: Value, operation: Value, args: Value) -> Result<Request, String> {
    description["paths"] = json!({"/p": {"post": operation}});
    let api = import(&description.to_string(), &Options { base_url: Some("https://a.test".into()), source_url: None })
        .unwrap();
    let document = trial::document(&api.tools[0], Some(&api.definitions.into()), &args).unwrap();
    match check(&document).as_slice() {
        [] => Ok(run(&document, |_| Reply::json(json!({}))).host.requests()[0].clone()),
        faults => Err(format!("{faults:?}")),
    }
}

fn in_3(media: &str, content: Value, required: Value, args: Value) -> Result<Request, String> {
    let parameters = json!([{"name": "dry", "in": "query", "schema": {"type": "boolean"}}]);
    let body = json!({"required": required, "content": {media: content}});
    call(json!({"openapi": "3.1.0"}), json!({"parameters": parameters, "requestBody": body}), args)
}

fn text(request: Result<Request, String>) -> String {
    String::from_utf8(request.unwrap().body.unwrap()).unwrap()
}

fn schema() -> Value {
    let text = json!({"type": "string"});
    json!({"properties": {"reason": text, "by": text, "note": text}, "required": ["reason", "by"]})
}

fn assert_optional(call: impl Fn(Value) -> Result<Request, String>) {
    let bare = call(json!({"dry": true})).unwrap();
    assert_eq!((bare.url.as_str(), bare.body, bare.headers), ("https://a.test/p?dry=true", None, Vec::new()));
    assert!(text(call(json!({"reason": "late", "by": "ann"}))).contains("late"));
    for (args, missing) in [(json!({"note": "x"}), "reason"), (json!({"reason": "x"}), "by")] {
        let faults = call(args).unwrap_err();
        assert!(faults.contains(&format!("`{missing}`")) && faults.contains("is required along with"), "{faults}");
    }
}

#[test]
fn an_optional_body_is_given_whole_or_not_at_all() {
    for media in
        ["application/json", "application/merge-patch+json", "application/x-www-form-urlencoded", "multipart/form-data"]
    {
        for required in [json!(false), Value::Null] {
            assert_optional(|args| in_3(media, json!({"schema": schema()}), required.clone(), args));
        }
        assert!(in_3(media, json!({"schema": schema()}), json!(true), json!({})).unwrap_err().contains("is required"));
    }
    let parameters =
        json!([{"name": "dry", "in": "query", "type": "boolean"}, {"name": "b", "in": "body", "schema": schema()}]);
    assert_optional(|args| call(json!({"swagger": "2.0"}), json!({"parameters": parameters}), args));
}

#[test]
fn a_body_with_no_required_field_is_empty_unless_it_is_said_to_be_optional() {
    let body = |required| {
        in_3("application/json", json!({"schema": {"properties": {"a": {}}}}), required, json!({})).unwrap().body
    };
    assert_eq!([json!(true), Value::Null, json!(false)].map(body), [Some(b"{}".to_vec()), Some(b"{}".to_vec()), None]);
    for kind in ["string", "file"] {
        let operation = json!({"parameters": [{"name": "a", "in": "formData", "type": kind}]});
        assert_eq!(call(json!({"swagger": "2.0"}), operation, json!({})).unwrap().body.unwrap_or_default(), b"");
    }
}

#[test]
fn a_part_has_the_type_and_the_name_of_its_encoding() {
    let (string, bytes) = (json!({"type": "string"}), json!({"type": "string", "format": "binary"}));
    let named =
        json!({"Content-Disposition": {"schema": {"const": "form-data; name=\"rows\"; filename=\"rows.csv\""}}});
    let properties = json!({"photo": bytes, "own": bytes, "rows": string, "meta": {"type": "object"}, "scan": {}});
    let encoding = json!({
        "photo": {"contentType": "image/*, image/png, image/jpeg"}, "own": {"contentType": "image/png"},
        "rows": {"contentType": "text/csv", "headers": named}, "meta": {"contentType": "application/ld+json"},
        "scan": {"contentType": "application/pdf"},
    });
    let expected = [
        "\"photo\"; filename=\"photo\"\r\nContent-Type: image/png\r\n\r\np\r\n",
        "\"rows\"; filename=\"rows.csv\"\r\nContent-Type: text/csv\r\n\r\na,b\r\n",
        "\"meta\"\r\nContent-Type: application/ld+json\r\n\r\n{\"a\":1}\r\n",
        "\"scan\"; filename=\"s.pdf\"\r\nContent-Type: application/pdf\r\n\r\nhi\r\n",
        "\"own\"; filename=\"own\"\r\nContent-Type: image/gif\r\n\r\ng\r\n",
    ];
    let mut args =
        json!({"photo": "p", "rows": "a,b", "meta": {"a": 1}, "scan": {"base64": "aGk=", "filename": "s.pdf"}});
    let sent = |schema, args| {
        text(in_3("multipart/form-data", json!({"schema": schema, "encoding": encoding}), json!(true), args))
    };
    let whole = sent(json!({"properties": properties, "additionalProperties": true}), json!({"body": args}));
    assert!(expected[..4].iter().all(|part| whole.contains(part)), "{whole}");
    args["own"] = json!({"text": "g", "content_type": "image/gif"});
    let by_field = sent(json!({"properties": properties}), args);
    assert!(expected.iter().all(|part| by_field.contains(part)), "{by_field}");
}
