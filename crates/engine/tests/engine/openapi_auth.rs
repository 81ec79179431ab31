//! Choosing among a description's ways to authenticate.

use planwire_engine::import::{Options, import, import_as};
use serde_json::{Value, json};

const API: &str = r#"openapi: 3.0.0
servers: [{url: "https://a.test"}]
security: [{cookie: []}, {basic: []}, {token: []}, {actAs: []}, {id: [], key: []}]
components:
  securitySchemes:
    cookie: {type: apiKey, in: cookie, name: session}
    basic: {type: http, scheme: basic}
    token: {type: apiKey, in: header, name: Authorization, description: Put "token " in front.}
    actAs: {type: apiKey, in: header, name: Act-As}
    id: {type: apiKey, in: query, name: id}
    key: {type: apiKey, in: query, name: key}
paths:
  /usual: {get: {}}
  /optional: {get: {security: [{}, {token: []}]}}
  /strict: {get: {security: [{basic: []}]}}
  /open: {get: {security: []}}
"#;

/// For each operation, the names of the secrets that it sends.
fn secrets(auth: Option<&str>) -> Value {
    let (imported, _) = import_as(API, &Options::default(), auth).unwrap();
    let names = |tool: &Value| -> Value {
        tool["http"].to_string().split("{secret:").skip(1).filter_map(|rest| rest.split('}').next()).collect()
    };
    imported.tools.iter().map(names).collect()
}

#[test]
fn the_choice_holds_wherever_an_operation_offers_it() {
    assert_eq!(secrets(None), json!([["BASIC"], [], ["BASIC"], []]));
    assert_eq!(secrets(Some("token")), json!([["TOKEN"], ["TOKEN"], ["BASIC"], []]));
    assert_eq!(secrets(Some("token+actAs")), json!([["TOKEN", "ACT_AS"], ["TOKEN"], ["BASIC"], []]));
    assert_eq!(secrets(Some("key"))[0], json!(["ID", "KEY"]));
    assert_eq!(import(API, &Options::default()).unwrap(), import_as(API, &Options::default(), None).unwrap().0);
}

#[test]
fn the_ways_come_with_the_apis_own_words() {
    let (_, ways) = import_as(API, &Options::default(), Some("token")).unwrap();
    let uses = Vec::from_iter(ways.iter().map(|way| (way.name.as_str(), way.uses)));
    assert_eq!(uses, [("basic", 1), ("token", 2), ("actAs", 0), ("id+key", 0), ("none", 0)]);
    assert_eq!(
        ways[1].instructions(),
        "The whole value of the header `Authorization`. The API says: Put \"token \" in front."
    );
}

#[test]
fn a_choice_that_cannot_be_sent_is_refused() {
    let refusal = |auth| import_as(API, &Options::default(), Some(auth)).unwrap_err().to_string();
    for unknown in ["tokn", "cookie", ""] {
        assert!(["basic: ", "token: ", "in front"].iter().all(|part| refusal(unknown).contains(part)), "{unknown}");
    }
    assert!(refusal("basic+token").contains("same header"));
}
