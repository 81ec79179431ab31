//! Where each secret is sent, and which one a server has refused.

use planwire_document::http::Endpoint;
use planwire_run::debug::{Scope, Trace, refused_secrets};
use planwire_run::{Run, RunOptions};
use serde_json::{Value, json};

use crate::fake_host::{FakeHost, Reply};
use crate::running::{API, workflow};

fn places(tool: &Value) -> Vec<String> {
    let places = Endpoint::of_tool(tool, None).unwrap().secret_places();
    places.iter().map(|(secret, place)| format!("{} {place}", secret.name)).collect()
}

#[test]
fn each_place_of_a_secret_is_named() {
    let http = json!({
        "method": "POST",
        "url": format!("{API}/bot{{secret:A}}/{{id}}?q={{q}}&key={{secret:B}}"),
        "headers": {"X-Key": "{secret:C}", "X-Token": "Bearer {secret:D}", "Cookie": "a=1; b={secret:E}"},
        "basic_auth": "{secret:F}:{secret:G}",
        "fixed": {"client": {"secret": "{secret:H}"}},
    });
    let named = [
        "A in the URL",
        "B in the query parameter `key`",
        "C in the header `X-Key`",
        "D in the header `X-Token` after `Bearer`",
        "E in the header `Cookie`",
        "F as the login of basic authentication",
        "G as the password of basic authentication",
        "H in the parameter `client.secret`",
    ];
    assert_eq!(places(&json!({"http": http})), named);
    let mcp = json!({"mcp": {"url": API, "headers": {"X-Key": "{secret:K}"}}});
    assert_eq!(places(&mcp), ["K in the header `X-Key`"]);
}

#[test]
fn a_refusal_is_laid_to_the_secret_of_its_own_tool_also_in_a_body() {
    let tool = |name: &str, path: &str| {
        let headers = json!({"X-Key": format!("{{secret:{name}}}")});
        json!({"name": name, "http": {"method": "GET", "url": format!("{API}{path}"), "headers": headers}})
    };
    let body = json!({"name": "body", "workflow": {"steps": [{"name": "orders", "args": {"id": 7}}]}});
    let tools = json!([tool("user", "/users/{id}"), tool("orders", "/users/{id}/orders"), body]);
    let document = workflow(tools, json!([{"name": "user", "args": {"id": 7}}, {"name": "body", "after": ["user"]}]));
    for (status, expected) in [(401, &["orders"][..]), (403, &["orders"]), (404, &[])] {
        let mut options = RunOptions::default();
        for name in ["user", "orders"] {
            options.secrets.bind(name, API, "a-long-value").unwrap();
        }
        let host = FakeHost::new(move |request| {
            Reply::json(json!({})).status(if request.url.ends_with("orders") { status } else { 200 })
        });
        let mut trace = Trace::new(&document, Scope::default(), 0);
        let report = |event| _ = trace.take_in(&document, event);
        host.block_on(Run::prepare(&document, options).unwrap().execute(&host, std::future::pending(), report));
        let refused = Vec::from_iter(refused_secrets(&trace, &document, None).into_iter().map(|secret| secret.name));
        assert_eq!(refused, expected, "{status}");
    }
}
