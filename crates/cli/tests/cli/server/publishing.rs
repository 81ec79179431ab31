//! Versions, standings, secrets, and the files of the command line.

use std::fs;

use serde_json::{Value, json};

use super::harness::{Api, Backing, Server, on_both_back_ends};
use crate::support::{Ended, scratch, start};

on_both_back_ends! { TemporalInPostgres:
    a_workflow_is_rolled_back_paused_and_unpublished_and_stays_so,
}

fn saying(api: &Api, word: &str) -> Value {
    api.workflow("go", &["say"], json!([{"name": "say", "args": {"word": word}}]))
}

fn said(server: &Server, api: &Api) -> Value {
    server.run_when(&server.start("go", json!({})), "succeeded");
    api.received("say").pop().unwrap()["word"].take()
}

fn a_workflow_is_rolled_back_paused_and_unpublished_and_stays_so(backing: Backing) {
    let (api, mut server) = (Api::start(), Server::on(backing, "versions", &[]));
    let versions =
        ["one", "two", "two"].map(|word| server.publish("w", saying(&api, word))["workflow"]["version"].take());
    assert_eq!((versions, said(&server, &api)), ([1, 2, 2].map(Value::from), json!("two")));
    server.ok("PUT", "workflows/w/version", json!(1));
    assert_eq!(server.call("PUT", "workflows/w/version", json!(9)).0, 404);
    server.restart();
    assert_eq!(said(&server, &api), "one");

    server.ok("PUT", "workflows/w/standing", json!("paused"));
    assert_eq!(server.publish("w", saying(&api, "three"))["workflow"]["version"], 3);
    server.restart();
    assert_eq!(server.hook("go", json!({})).0, 503);
    let rival = json!({"id": "v", "name": "v", "document": saying(&api, "rival")});
    assert_eq!(server.call("POST", "workflows", rival.clone()).0, 409);

    server.ok("PUT", "workflows/w/standing", json!("unpublished"));
    assert_eq!((server.hook("go", json!({})).0, server.runs().len()), (404, 2));
    server.ok("POST", "workflows", rival);
    assert_eq!(said(&server, &api), "rival");
}

#[test]
fn what_could_not_run_is_refused_and_changes_nothing() {
    let (api, server) = (Api::start(), Server::new("refused", &[]));
    server.publish("w", saying(&api, "one"));
    let mail =
        json!([{"name": "send_mail", "args": {"account": "TEAM", "to": "a@example.com", "subject": "s", "text": "t"}}]);
    for (place, value, saying_why) in [
        ("/steps/0/args/word", json!("source: nowhere.output"), "nowhere"),
        ("/triggers", json!([]), "no trigger"),
        (
            "/triggers/0",
            json!({"type": "webhook", "path": "go", "verify": {"scheme": "token", "secret": "HOOK"}}),
            "`HOOK`",
        ),
        ("/tools/0/http/url", json!(format!("{}/say?key={{secret:KEY}}", api.origin)), "`KEY`"),
        ("/steps", mail, "TEAM"),
    ] {
        let mut document = saying(&api, "two");
        *document.pointer_mut(place).unwrap() = value;
        let (status, reply) = server.call("POST", "workflows", json!({"id": "w", "name": "w", "document": document}));
        assert!(status == 422 && reply["error"].as_str().unwrap().contains(saying_why), "{status} {reply}");
    }
    assert_eq!((server.get("workflows/w/versions").as_array().unwrap().len(), said(&server, &api)), (1, json!("one")));
}

#[test]
fn secrets_are_used_and_carried_to_the_next_version_and_are_neither_stored_plain_nor_sent_back() {
    const VALUE: &str = "the-key-that-must-not-show";
    let (api, mut server) = (Api::start(), Server::new("secrets", &[]));
    let with_key = |word| {
        let mut document = saying(&api, word);
        document["tools"][0]["http"]["url"] = format!("{}/{{secret:KEY}}", api.origin).into();
        document
    };
    let secrets = json!({"keys": [{"name": "KEY", "origin": api.origin, "value": VALUE}]});
    let first = server.ok(
        "POST",
        "workflows",
        json!({"id": "w", "name": "w", "document": with_key("one"), "secrets": secrets}),
    );
    server.publish("w", with_key("two"));
    server.restart();
    let run = server.run_when(&server.start("go", json!({})), "succeeded");
    assert_eq!(api.received(VALUE), [json!({"word": "two"})]);
    let shown = json!([first, run, server.get("workflows"), server.get("workflows/w/versions/1"), server.log()]);
    assert!(!shown.to_string().contains(VALUE));
    for file in fs::read_dir(server.data()).unwrap().flatten().filter(|entry| entry.path().is_file()) {
        assert!(!String::from_utf8_lossy(&fs::read(file.path()).unwrap()).contains(VALUE), "{file:?}");
    }

    server.kill();
    let other_key = "/".repeat(42) + "8=";
    Ended::of(start(Server::command(&server.folder, &[]).env("PLANWIRE_KEY", &other_key), ""))
        .assert_failed(2, "another key");
    let forgetful = Server::in_folder(server.folder.clone(), &["--forget-secrets"], |command| {
        _ = command.env("PLANWIRE_KEY", &other_key)
    });
    let failed = forgetful.run_when(&forgetful.start("go", json!({})), "failed");
    assert!(failed["row"]["error"].as_str().unwrap().contains("`KEY`"), "{failed}");
}

#[cfg(unix)]
#[test]
fn the_key_is_made_on_first_use_for_its_owner_alone_and_never_within_the_data() {
    use std::os::unix::fs::PermissionsExt;

    let folder = scratch("server-key");
    let link = || {
        let server = Server::in_folder(folder.clone(), &[], |command| {
            command.env_remove("PLANWIRE_KEY").env_remove("PLANWIRE_TOKEN").env("PLANWIRE_KEY_FILE", "keys/key");
        });
        let log = super::harness::until(|| server.log(), |log| log.contains("#owner="));
        log.split("#owner=").nth(1).unwrap().lines().next().unwrap().to_owned()
    };
    assert_eq!(link(), link());
    assert_eq!(fs::metadata(folder.join("keys/key")).unwrap().permissions().mode() & 0o777, 0o600);
    let mut within = Server::command(&folder, &[]);
    within.env_remove("PLANWIRE_KEY").env("PLANWIRE_KEY_FILE", "data/key");
    Ended::of(start(&mut within, "")).assert_failed(2, "within --data");
}

#[test]
fn a_file_is_published_when_it_has_changed_and_unpublished_when_it_is_left_out() {
    let (api, folder) = (Api::start(), scratch("server-files"));
    let write = |word| fs::write(folder.join("greet.json"), saying(&api, word).to_string()).unwrap();
    write("one");
    let mut server = Server::in_folder(folder.clone(), &["greet.json"], |_| {});
    Ended::of(start(&mut Server::command(&folder, &[]), "")).assert_failed(2, "Another `planwire serve`");
    server.restart();
    assert_eq!(said(&server, &api), "one");
    write("two");
    server.restart();
    assert_eq!(said(&server, &api), "two");
    assert_eq!(
        Vec::from_iter(server.runs().iter().map(|run| json!([run["workflow"], run["version"]]))),
        [json!(["greet", 1]), json!(["greet", 2])]
    );
    server.kill();
    assert_eq!(Server::in_folder(folder, &[], |_| {}).hook("go", json!({})).0, 404);
}

#[test]
fn a_start_that_is_refused_for_one_file_publishes_none_of_the_others() {
    let (api, folder, files) = (Api::start(), scratch("server-refused-files"), ["greet.json", "other.json"]);
    let write = |file: &str, document: &Value| fs::write(folder.join(file), document.to_string()).unwrap();
    let mut follower = saying(&api, "failed");
    follower["triggers"] = json!([{"type": "failure", "workflows": ["greet", "misspelt"]}]);
    write("greet.json", &saying(&api, "one"));
    write("other.json", &follower);
    let mut server = Server::in_folder(folder.clone(), &["other.json", "greet.json"], |_| {});
    assert!(server.log().contains("“misspelt” fails") && !server.log().contains("“greet” fails"), "{}", server.log());
    server.kill();

    write("greet.json", &saying(&api, "two"));
    follower["triggers"] = json!([]);
    for (other, why) in [(follower, "no trigger"), (saying(&api, "rival"), "/hooks/go belongs to")] {
        write("other.json", &other);
        Ended::of(start(&mut Server::command(&folder, &files), "")).assert_failed(2, why);
        assert_eq!(server.database().query_row("SELECT count(*) FROM versions", [], |row| row.get(0)), Ok(2));
    }
}
