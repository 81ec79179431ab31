//! `planwire connect` and `--data`, against a provider that the test plays. tests/connect-gitea.spec.ts has a real one.

use std::{
    io::{BufRead, BufReader},
    path::PathBuf,
    process::Command,
    sync::{Arc, Mutex},
};

use serde_json::json;
use url::Url;

use crate::provider::{Form, Provider};
use crate::support::{Ended, block_on, client, planwire, scratch, start};

const FIXTURE: &str = include_str!("../fixtures/connections-1.json");

/// The same connections, under the tests' key.
const SEALED_FIXTURE: &str = include_str!("../fixtures/connections-2.json");

/// A folder to work in, whose `data` does not exist yet, and a provider that is its own API.
struct Desk {
    folder: PathBuf,
    origin: String,
    provider: Arc<Mutex<Provider>>,
}

impl Desk {
    fn new(name: &str) -> Self {
        let (provider, origin) = Provider::start();
        Self { folder: scratch(name), origin, provider }
    }

    /// `@` in a word stands for the provider's origin.
    fn command(&self, words: &str) -> Command {
        let mut command = planwire(&[]);
        command.args(words.split(' ').map(|word| word.replace('@', &self.origin))).args(["--data", "data"]);
        command.current_dir(&self.folder).env_remove("CLIENT_SECRET");
        command
    }

    fn finish(&self, words: &str) -> Ended {
        discreet(Ended::of(start(&mut self.command(words), "")))
    }

    /// Plays the browser, which comes back with `answer`. Gives the query of the address that it was sent to.
    fn sign_in(&self, words: &str, answer: &str) -> (Form, Ended) {
        let mut child = start(&mut self.command(words), "");
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let address = said.find(|line| line.starts_with("http")).unwrap();
        let query: Form = Url::parse(&address).unwrap().query_pairs().into_owned().collect();
        let visit = |state: &str| {
            let address = format!("{}?{answer}&state={state}", query["redirect_uri"]);
            block_on(async { client().build().unwrap().get(address).send().await.unwrap().text().await.unwrap() })
        };
        assert!(visit("another").contains("not the sign-in"));
        assert!(!visit(&query["state"]).contains("<script"));
        let stderr = said.collect();
        (query, discreet(Ended { stderr, ..Ended::of(child) }))
    }

    /// A workflow whose steps call those tools one after another.
    fn write_workflow(&self, called: &[&str]) {
        let tool = |name: &str| {
            let http = json!({"method": if name == "read" { "GET" } else { "POST" }, "url": format!("{}/{name}", self.origin),
                "headers": {"Authorization": "Bearer {secret:SHOP}"}});
            let sign_in =
                json!({"authorize_url": "/authorize", "token_url": "/token", "scopes": [format!("may:{name}")]});
            json!({"name": name, "http": http, "sign_in": {"SHOP": sign_in}})
        };
        let step = |(index, name)| json!({"name": name, "after": called[..index]});
        let steps = Vec::from_iter(called.iter().enumerate().map(step));
        let tests = json!([{"name": "once", "input": {}, "expect": {}}]);
        let workflow =
            json!({"planwire": 1, "tools": (["read", "write", "revoke"].map(tool)), "steps": steps, "tests": tests});
        std::fs::write(self.folder.join("flow.json"), workflow.to_string()).unwrap();
    }

    fn write_vault(&self, text: &str) -> PathBuf {
        let path = self.folder.join("data/connections.json");
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(&path, text)).unwrap();
        path
    }
}

fn discreet(ended: Ended) -> Ended {
    assert!(!format!("{ended:?}").contains("made-up-"), "{ended:#?}");
    ended
}

#[test]
fn client_credentials_take_their_secret_from_the_environment_and_only_the_owner_reads_it() {
    let desk = Desk::new("connect-client");
    desk.write_workflow(&["read"]);
    let words = "connect SHOP --origin @ --flow client-credentials --token-url @/token --client-id app";
    let with_secret = |secret| discreet(Ended::of(start(desk.command(words).env("CLIENT_SECRET", secret), "")));
    desk.finish(words).assert_failed(2, "CLIENT_SECRET");
    with_secret("made-up-wrong").assert_failed(1, "invalid_client");
    assert_eq!(desk.finish("connect").json(0), json!([]));
    assert_eq!(with_secret("made-up-secret").json(0)["status"], "signed_in");

    desk.provider.lock().unwrap().is_expired = true;
    assert_eq!(desk.finish("run flow.json").json(0)["read"]["saw"], "Bearer ••••••");
    desk.finish("connect SHOP").json(0);
    desk.finish("connect SHOP --token-url @/elsewhere --origin @").assert_failed(2, "--client-id");
    assert_eq!(std::fs::read_dir(desk.folder.join("data/paused")).unwrap().count(), 0);
    #[cfg(unix)]
    for (path, mode) in [("", 0o700), ("connections.json", 0o600), ("locks", 0o700), ("paused", 0o700)] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(desk.folder.join("data").join(path).metadata().unwrap().mode() & 0o777, mode, "{path}");
    }
}

#[test]
fn the_device_flow_shows_its_code_and_processes_share_one_renewal() {
    let desk = Desk::new("connect-device");
    desk.write_workflow(&["read"]);
    let ended =
        desk.finish("connect SHOP --origin @ --flow device --device-url @/device --token-url @/token --client-id app");
    assert!(ended.status == Some(0) && ended.stderr.contains("/enter and enter the code WXYZ"), "{ended:#?}");

    desk.provider.lock().unwrap().is_expired = true;
    let runs = [(); 4].map(|()| start(&mut desk.command("run flow.json"), ""));
    runs.into_iter().for_each(|run| _ = discreet(Ended::of(run)).json(0));
    assert_eq!(desk.provider.lock().unwrap().asked.iter().filter(|form| form.contains_key("refresh_token")).count(), 1);
    desk.finish("connect SHOP --test").assert_failed(0, "renewed");
}

#[test]
fn a_workflow_gives_the_addresses_and_only_the_scopes_that_it_calls_for() {
    let desk = Desk::new("connect-scopes");
    desk.write_workflow(&["read"]);
    desk.finish("run flow.json").assert_failed(2, "planwire connect SHOP --tools FILE --client-id ID --data data");
    let (first, ended) = desk.sign_in("connect SHOP --tools flow.json --client-id app", "code=granted");
    assert_eq!((&*first["scope"], &*first["code_challenge_method"]), ("may:read", "S256"));
    assert_eq!(ended.json(0)["origins"], json!([desk.origin]));

    desk.write_workflow(&["write"]);
    let before = desk.finish("connect").json(0);
    let (wider, ended) = desk.sign_in("connect SHOP --tools flow.json", "error=<script>");
    assert_eq!((&*wider["scope"], &*wider["client_id"]), ("may:read may:write", "app"));
    ended.assert_failed(1, "refused the sign-in");
    assert_eq!(desk.finish("connect").json(0), before);
}

#[test]
fn a_description_gives_its_oauth_scheme_even_where_a_key_comes_first() {
    let desk = Desk::new("connect-openapi");
    let flows = json!({"authorizationCode": {"authorizationUrl": "/authorize", "tokenUrl": "/token", "scopes": {"a": "", "b": ""}}});
    let description = json!({
        "openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "servers": [{"url": desk.origin}],
        "paths": {"/read": {"get": {"operationId": "read", "security": [{"key": []}, {"oauth": ["a"]}], "responses": {}}}},
        "components": {"securitySchemes": {
            "key": {"type": "apiKey", "in": "header", "name": "Key"}, "oauth": {"type": "oauth2", "flows": flows},
        }},
    });
    std::fs::write(desk.folder.join("api.json"), description.to_string()).unwrap();
    let (query, ended) = desk.sign_in("connect SHOP --tools api.json --client-id app", "code=granted");
    assert_eq!((&*query["scope"], &ended.json(0)["token_url"]), ("a", &json!(format!("{}/token", desk.origin))));
}

#[test]
fn a_revoked_grant_loses_nothing_of_a_run_that_had_no_state_file() {
    let desk = Desk::new("connect-revoked");
    desk.write_workflow(&["revoke", "write"]);
    desk.sign_in("connect SHOP --tools flow.json --client-id app", "code=granted").1.json(0);
    let paused = desk.finish("run flow.json");
    paused.assert_failed(1, "paused at the step `write`. To sign in again, run: planwire connect SHOP --data data\n");
    let resuming = format!("run flow.json {}", paused.stderr.rsplit(" with ").next().unwrap().trim());
    for words in [&resuming, "test flow.json --yes", "mcp flow.json"] {
        desk.finish(words).assert_failed(2, "To sign in again, run: planwire connect SHOP --data data");
    }
    desk.sign_in("connect SHOP", "code=granted").1.json(0);
    desk.finish(&resuming).json(0);
    assert_eq!(desk.provider.lock().unwrap().writes, 2);
}

#[test]
fn an_mcp_server_is_signed_in_to_by_its_address_alone() {
    let desk = Desk::new("connect-mcp");
    desk.finish("mcp @/mcp").assert_failed(1, "planwire connect NAME --mcp");
    let (query, _) = desk.sign_in("connect DOCS --mcp @/mcp", "code=granted");
    assert_eq!((&*query["client_id"], &query["resource"]), ("registered", &format!("{}/mcp", desk.origin)));
    let tool = &desk.finish("mcp @/mcp").json(0)["tools"][0];
    assert_eq!(
        (&tool["name"], &tool["mcp"]["headers"]["Authorization"]),
        (&json!("find"), &json!("Bearer {secret:DOCS}"))
    );
}

#[test]
fn a_vault_of_version_1_is_listed_without_its_secrets_and_changed_one_connection_at_a_time() {
    let desk = Desk::new("connect-fixture");
    let path = desk.write_vault(FIXTURE);
    let listed = desk.finish("connect").json(0);
    assert_eq!((&listed[0]["status"], &listed[1]["status"]), (&json!("signed_in"), &json!("signed_out")));
    assert_eq!(listed[2]["from"], "Reports <reports@example.com>");
    for words in ["connect SHOP --remove", "connect SHOP"] {
        desk.finish(words).assert_failed(2, "Choose one with --origin");
    }
    desk.finish("connect OTHER --remove").assert_failed(2, "holds no connection `OTHER`");
    desk.finish("connect SHOP --remove --origin https://staging.example.com").assert_failed(0, "Removed");
    assert_eq!(desk.finish("connect").json(0), json!([listed[0], listed[2]]));
    let written = std::fs::read_to_string(path).unwrap();
    assert!(written.contains("\"version\": 2") && !written.contains("made-up-") && !written.contains("example.com"));
}

#[test]
fn a_vault_of_version_2_opens_only_with_its_key_and_loses_nothing_to_another() {
    let desk = Desk::new("connect-sealed");
    desk.write_workflow(&["read"]);
    desk.write_vault(FIXTURE);
    let listed = desk.finish("connect").json(0);
    let path = desk.write_vault(SEALED_FIXTURE);
    let other = format!("{}=", "A".repeat(43));
    for (key, saying) in [(&*other, "encrypted with another key"), ("short", "PLANWIRE_KEY should hold 32 bytes")] {
        for words in ["connect", "run flow.json", "connect work --remove", "serve --port 0"] {
            Ended::of(start(desk.command(words).env("PLANWIRE_KEY", key), "")).assert_failed(2, saying);
        }
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), SEALED_FIXTURE);
    assert_eq!(desk.finish("connect").json(0), listed);
}

#[test]
fn the_key_file_is_made_outside_the_data_when_something_is_first_stored() {
    let desk = Desk::new("connect-key-file");
    let with_file = |words: &str, file: &str| {
        Ended::of(start(desk.command(words).env_remove("PLANWIRE_KEY").env("PLANWIRE_KEY_FILE", file), ""))
    };
    with_file("connect", "key").json(0);
    assert!(!desk.folder.join("key").exists());
    desk.write_vault(FIXTURE);
    with_file("connect work --remove", "data/key").assert_failed(2, "would lie within --data");
    with_file("connect work --remove", "key").assert_failed(0, "Removed");
    assert_eq!(with_file("connect", "key").json(0).as_array().unwrap().len(), 2);
    with_file("connect", "another-key").assert_failed(2, "encrypted with another key");
}

#[test]
fn a_damaged_or_newer_vault_is_named_and_left_as_it_is() {
    let desk = Desk::new("connect-damaged");
    desk.write_workflow(&["read"]);
    for (text, saying) in [
        (FIXTURE[..900].to_owned(), "connections.json is damaged"),
        (String::new(), "connections.json is damaged"),
        (FIXTURE.replace("1798761600000", "\"made-up-token\""), "connections.json is damaged"),
        (FIXTURE.replace("\"version\": 1", "\"version\": 3"), "connections.json is of version 3"),
        (SEALED_FIXTURE.replace("\"sealed\": \"", "\"sealed\": \"!"), "connections.json is damaged"),
        (SEALED_FIXTURE.replace("\"sealed\": \"", "\"sealed\": \"AAAA"), "or has been changed"),
    ] {
        let path = desk.write_vault(&text);
        for words in ["connect", "run flow.json", "connect SHOP --tools flow.json --client-id app", "serve --port 0"] {
            desk.finish(words).assert_failed(2, saying);
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    }
}
