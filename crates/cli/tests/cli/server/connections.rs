//! The server's own sign-ins and mail accounts. tests/publish.spec.ts has the page's side, and a real provider.

use std::fs;

use serde_json::{Value, json};
use url::Url;

use super::harness::{Backing, Server, on_both_back_ends};
use crate::provider::{Form, Provider};
use crate::support::{finish, scratch};

on_both_back_ends! { TemporalInPostgres:
    a_run_that_waits_for_a_sign_in_goes_on_after_it,
    a_stored_client_secret_is_kept_and_goes_to_no_other_provider,
    a_mail_account_keeps_its_password_only_for_the_same_server_and_user,
}

const SIGN_INS: &str = "connections/sign-ins";
const REDIRECT: &str = "http://127.0.0.1:1/callback.html";
const PLAIN_VAULT: &str = include_str!("../../fixtures/connections-1.json");

fn beginning(origin: &str, flow: &str, client_secret: &str) -> Value {
    let sign_in = json!({
        "authorize_url": format!("{origin}/authorize"), "device_url": format!("{origin}/device"),
        "token_url": format!("{origin}/token"), "scopes": ["may:write"],
    });
    json!({
        "name": "SHOP", "origins": [origin], "sign_in": sign_in, "flow": flow, "client_id": "app",
        "client_secret": client_secret, "redirect_url": REDIRECT,
    })
}

/// The route to go on at, and the query of the address to visit.
fn visit(server: &Server, beginning: Value) -> (String, Form) {
    let step = &server.ok("POST", SIGN_INS, beginning)["visit"];
    let query = Url::parse(step["url"].as_str().unwrap()).unwrap().query_pairs().into_owned().collect();
    (format!("{SIGN_INS}/{}", step["id"].as_str().unwrap()), query)
}

fn coming_back(answer: &str, state: &str) -> Value {
    json!({"callback_url": format!("{REDIRECT}?{answer}&state={state}")})
}

fn sign_in(server: &Server, beginning: Value) {
    let (route, query) = visit(server, beginning);
    assert_eq!(server.ok("POST", &route, coming_back("code=granted", &query["state"])), "signed_in");
}

fn writer(origin: &str) -> Value {
    let http = json!({"method": "POST", "url": format!("{origin}/write"), "headers": {"Authorization": "Bearer {secret:SHOP}"}});
    let triggers = json!([{"type": "webhook", "path": "go"}]);
    json!({"planwire": 2, "triggers": triggers, "tools": [{"name": "write", "http": http}], "steps": [{"name": "write"}]})
}

#[track_caller]
fn assert_refused((status, reply): (u16, Value), wanted: u16, saying: &str) {
    let error = reply["error"].as_str().unwrap_or_default();
    assert!(status == wanted && error.contains(saying) && !error.contains("made-up-"), "{status} {reply}");
}

#[test]
fn the_server_makes_the_exchange_and_gives_no_token_away() {
    let ((provider, origin), server) = (Provider::start(), Server::new("sign-in-code", &[]));
    let (route, query) = visit(&server, beginning(&origin, "code", "made-up-secret"));
    assert_eq!((&*query["code_challenge_method"], &*query["redirect_uri"]), ("S256", REDIRECT));
    assert_refused(server.call("POST", &route, coming_back("code=granted", "another")), 422, "another sign-in");
    assert_refused(server.call("POST", &format!("{SIGN_INS}/unknown"), json!({})), 410, "Start again");
    for _ in 0..2 {
        assert_eq!(server.ok("POST", &route, coming_back("code=granted", &query["state"])), "signed_in");
    }
    let asked = provider.lock().unwrap().asked.clone();
    assert!(asked.len() == 1 && asked[0].contains_key("code_verifier"));

    let listed = server.get("connections");
    assert_eq!(listed[0]["account"]["client"]["scopes"], json!(["may:write"]));
    let on_disk = fs::read_to_string(server.folder.join("data/connections.json")).unwrap();
    assert!(!format!("{listed}{on_disk}{}", server.log()).contains("made-up-"));
    assert_eq!(finish(&["connect", "--data", &server.data()], "").json(0)[0]["status"], "signed_in");

    let (route, query) = visit(&server, beginning(&origin, "code", ""));
    assert_refused(
        server.call("POST", &route, coming_back("error=access_denied", &query["state"])),
        422,
        "not granted",
    );
    assert_eq!(server.get("connections"), listed);
}

fn a_run_that_waits_for_a_sign_in_goes_on_after_it(backing: Backing) {
    let ((provider, origin), server) = (Provider::start(), Server::on(backing, "sign-in-again", &[]));
    sign_in(&server, beginning(&origin, "code", ""));
    server.publish("shop", writer(&origin));
    provider.lock().unwrap().is_revoked = true;
    let run = server.start("go", json!({}));
    server.run_when(&run, "waiting");
    sign_in(&server, beginning(&origin, "code", ""));
    server.run_when(&run, "succeeded");
    assert_eq!(provider.lock().unwrap().writes, 1);
}

fn a_stored_client_secret_is_kept_and_goes_to_no_other_provider(backing: Backing) {
    let ((provider, origin), server) = (Provider::start(), Server::on(backing, "sign-in-client", &[]));
    let as_client = |secret| server.call("POST", SIGN_INS, beginning(&origin, "client_credentials", secret));
    assert_refused(as_client(""), 422, "takes its client secret");
    assert_refused(as_client("made-up-wrong"), 422, "invalid_client");
    assert_eq!(as_client("made-up-secret").1, "signed_in");

    let (stranger, elsewhere) = Provider::start();
    let mut diverted = beginning(&origin, "client_credentials", "");
    diverted["sign_in"]["token_url"] = format!("{elsewhere}/token").into();
    assert_eq!(server.ok("POST", SIGN_INS, diverted), "signed_in");
    assert_eq!((provider.lock().unwrap().issued, stranger.lock().unwrap().asked.len()), (2, 0));
}

#[test]
fn the_device_flow_gives_its_code_and_a_sign_in_can_replace_a_key() {
    let ((provider, origin), server) = (Provider::start(), Server::new("sign-in-device", &[]));
    let mut publish = json!({"id": "shop", "name": "Shop", "document": writer(&origin)});
    publish["secrets"] = json!({"keys": [{"name": "SHOP", "origin": origin, "value": "made-up-stale-key"}]});
    server.ok("POST", "workflows", publish.clone());

    let step = &server.ok("POST", SIGN_INS, beginning(&origin, "device", ""))["enter"];
    assert_eq!((&step["code"], &step["url"]), (&json!("WXYZ"), &json!(format!("{origin}/enter"))));
    assert_eq!(server.ok("POST", &format!("{SIGN_INS}/{}", step["id"].as_str().unwrap()), json!({})), "signed_in");
    (publish["secrets"], publish["dropped_keys"]) = (json!({}), json!([{"name": "SHOP", "origin": origin}]));
    assert_eq!(server.ok("POST", "workflows", publish)["workflow"]["keys"], json!([]));
    server.run_when(&server.start("go", json!({})), "succeeded");
    assert_eq!(provider.lock().unwrap().writes, 1);
}

#[test]
fn what_only_a_poll_sends_may_be_a_key_or_a_connection() {
    let ((provider, origin), server) = (Provider::start(), Server::new("sign-in-poll", &[]));
    let http =
        json!({"method": "GET", "url": format!("{origin}/list"), "headers": {"Authorization": "Bearer {secret:SHOP}"}});
    let document = json!({
        "planwire": 2, "triggers": [{"type": "poll", "tool": "list", "key": "id"}],
        "tools": [{"name": "list", "http": http}], "steps": [{"name": "wait", "args": {"ms": 1}}],
    });
    let mut publish = json!({"id": "shop", "name": "Shop", "document": document});
    assert_refused(server.call("POST", "workflows", publish.clone()), 422, "SHOP");
    sign_in(&server, beginning(&origin, "code", ""));
    server.ok("POST", "workflows", publish.clone());

    let value = format!("made-up-access-{}", provider.lock().unwrap().issued);
    server.ok("DELETE", &format!("connections/SHOP@{}", origin.replace('/', "%2F")), Value::Null);
    publish["secrets"] = json!({"keys": [{"name": "SHOP", "origin": origin, "value": value}]});
    assert_eq!(
        server.ok("POST", "workflows", publish)["workflow"]["keys"],
        json!([{"name": "SHOP", "origin": origin}])
    );
}

fn a_mail_account_keeps_its_password_only_for_the_same_server_and_user(backing: Backing) {
    let server = Server::on(backing, "mail-account", &[]);
    let store = |at: &str, from: &str, password: &str| {
        let account = json!({"server": at, "from": from, "user": "reports", "password": password});
        server.call("PUT", "connections/mail/our%20team", account)
    };
    assert_refused(store("https://example.com", "me@example.com", "made-up-password"), 422, "smtp://HOST:PORT");
    assert_refused(store("127.0.0.1:1", "nobody", "made-up-password"), 422, "nobody");
    assert_eq!(store("127.0.0.1:1", "me@example.com", "made-up-password").0, 200);
    assert_eq!(store("smtp://127.0.0.1:1", "us@example.com", "").0, 200);
    assert_refused(store("smtp://127.0.0.1:2", "us@example.com", ""), 422, "needs a password");
    let account = json!({"kind": "mail", "server": "smtp://127.0.0.1:1", "from": "us@example.com", "user": "reports", "password": ""});
    assert_eq!(server.get("connections"), json!([{"name": "our team", "title": null, "account": account}]));

    server.ok("DELETE", "connections/our%20team%40mail", Value::Null);
    assert_refused(server.call("DELETE", "connections/our%20team%40mail", Value::Null), 404, "no such connection");
    assert_eq!(server.get("connections"), json!([]));
}

#[test]
fn only_the_owner_reaches_connections() {
    let server = Server::new("connections-closed", &[]);
    for (method, route) in
        [("GET", ""), ("DELETE", "/a"), ("PUT", "/mail/a"), ("POST", "/sign-ins"), ("POST", "/sign-ins/a")]
    {
        assert_eq!(server.request(method, &format!("/api/connections{route}"), &[], Vec::new()).0, 401, "{route}");
    }
}

#[test]
fn starting_encrypts_a_plain_vault_and_forgetting_secrets_sets_an_unopened_one_aside() {
    let folder = scratch("server-plain-vault");
    let path = folder.join("data/connections.json");
    fs::create_dir(folder.join("data")).and_then(|()| fs::write(&path, PLAIN_VAULT)).unwrap();
    let mut server = Server::in_folder(folder.clone(), &[], |_| {});
    let (listed, sealed) = (server.get("connections"), fs::read_to_string(&path).unwrap());
    assert!(listed.as_array().unwrap().len() == 3 && !format!("{listed}{sealed}").contains("made-up-"));
    server.kill();

    let other_key =
        |command: &mut std::process::Command| _ = command.env("PLANWIRE_KEY", format!("{}=", "A".repeat(43)));
    let server = Server::in_folder(folder.clone(), &["--forget-secrets"], other_key);
    assert_eq!(server.get("connections"), json!([]));
    assert_eq!(fs::read_to_string(folder.join("data/connections.unopened-1.json")).unwrap(), sealed);
}
