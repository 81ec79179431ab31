//! OpenAPI documents as FILE and as `--tools`.

use serde_json::json;

use crate::support::{Served, finish, scratch};

#[test]
fn the_sample_api_can_be_run_from_its_own_description() {
    let served = Served::samples();
    let description = scratch("openapi").join("openapi.json");
    std::fs::write(&description, served.get("samples/openapi.json", &[]).1).unwrap();
    let description = description.to_str().unwrap();
    let imported = finish(&["import", description, "--base-url", &served.url], "").json(0);
    assert_eq!(imported["tools"][0]["http"]["url"], format!("{}samples/weather", served.url));

    let workflow = r#"
steps:
  - {id: w, name: get_weather, args: {city: Berlin}}
  - {id: d, name: query_database, args: {topic: birds}}
  - name: send_email
    args: {city: Berlin, information: [{content: "source: w.output.condition\n\"today\""}]}
  - name: list_emails
  - {name: list_tickets, args: {cursor: from-111}}
  - {name: label_ticket, args: {id: "source: list_tickets.output.tickets[0].id", label: seen}}
  - name: list_labels
  - {name: list_orders, args: {source: web}}
  - {name: find_orders, args: {customer: Ben}}
  - {name: refund_order, args: {customer: ben, order_id: "source: find_orders.output.orders[0].order_id", reason: rust}}
  - {name: list_refunds, after: [refund_order]}
"#;
    let ended = finish(&["run", "-", "--tools", description, "--base-url", &served.url], workflow);
    assert_eq!(ended.json(0)["list_emails"]["emails"][0]["information"], json!([{"content": "Sunny\n\"today\""}]));
    assert_eq!(ended.json(0)["list_labels"]["labels"], json!([{"ticket": 111, "label": "seen"}]));
    assert_eq!(ended.json(0)["list_refunds"]["refunds"][0]["order_id"], 1003);
    assert!(!ended.stderr.contains("departs") && !ended.stderr.contains(": warning:"), "{}", ended.stderr);
}

#[test]
fn what_is_skipped_goes_to_standard_error_with_the_reason() {
    let description = "openapi: 3.0.0\npaths:\n  /a:\n    get: {}\n    trace: {}\n";
    let ended = finish(&["import", "-"], description);
    assert_eq!(ended.json(0)["tools"][0]["name"], "get_a");
    assert!(ended.stderr.contains("skipped TRACE /a: A browser") && ended.stderr.contains("--base-url"), "{ended:?}");
    finish(&["import", "-"], "swagger: '1.2'\n").assert_failed(2, "Planwire imports 2.0, 3.0 and 3.1");
}

#[test]
fn auth_chooses_among_the_ways_that_import_lists() {
    let api = "swagger: '2.0'
host: a.test
security: [{Basic: []}, {Key: []}]
securityDefinitions: {Basic: {type: basic}, Key: {type: apiKey, in: header, name: X-Key, description: Ask Ann for one.}}
paths: {/a: {get: {}}}";
    let usual = finish(&["import", "-"], api);
    assert_eq!(usual.json(0)["tools"][0]["http"]["basic_auth"], "{secret:BASIC}");
    assert!(usual.stderr.contains("Basic (in use)") && usual.stderr.contains("Ask Ann for one."), "{usual:?}");
    let chosen = finish(&["import", "-", "--auth", "Key"], api).json(0);
    assert_eq!(chosen["tools"][0]["http"]["headers"]["X-Key"], "{secret:KEY}");
    finish(&["import", "-", "--auth", "Kay"], api).assert_failed(2, "Key: ");
    finish(&["import", "-", "--auth", "Key"], "curl https://a.test").assert_failed(2, "has none");
}
