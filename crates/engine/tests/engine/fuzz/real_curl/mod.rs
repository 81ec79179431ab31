//! An imported command against the real `curl`: its tool sends the same, or the import names what it left out.

mod commands;
mod quoting;
mod wire;

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;

use planwire_engine::import::{Imported, Options, import};
use planwire_engine::{http::Secrets, run::RunOptions, trial};
use serde_json::{Map, json};

use self::commands::FILE_CONTENT;
use self::quoting::Quoting;
use self::wire::{Body, Sent, Server};
use super::{campaign, pick};
use crate::fake_host::Reply;
use crate::running::{options, run_with};

/// The only headers that a tool may leave out, and then only if a note names them.
const FORBIDDEN: [&str; 5] = ["cookie", "user-agent", "referer", "origin", "sec-fetch-mode"];

fn is_installed() -> bool {
    let lacking = ["curl", "bash"].into_iter().find(|program| Command::new(program).arg("--version").output().is_err());
    if let Some(program) = lacking {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        _ = writeln!(std::io::stderr(), "SKIPPED {test}: {program} is not installed");
    }
    lacking.is_none()
}

/// What a step sends that gives only what a tool cannot hold: the content of the files.
fn sent_by_tool(imported: &Imported) -> Sent {
    let mut secrets = Secrets::default();
    imported.secrets.iter().for_each(|secret| drop(secrets.bind(&secret.name, &secret.origin, &secret.value).unwrap()));
    let required = imported.tools[0]["input_schema"]["required"].as_array().into_iter().flatten();
    let args: Map<_, _> = required.map(|name| (name.as_str().unwrap().to_owned(), FILE_CONTENT.into())).collect();
    assert!(
        args.len() <= imported.skipped.iter().filter(|skipped| skipped.what.starts_with("`@")).count(),
        "{imported:?}"
    );
    let document = trial::document(&imported.tools[0], None, &args.into()).unwrap();
    let ran = run_with(&document, RunOptions { secrets, ..options() }, |_| Reply::json(json!({})));
    Sent::of(ran.host.requests().first().unwrap_or_else(|| panic!("{imported:?}: {:?}", ran.outcome)))
}

/// The departures that were rightly announced, or else the first that was not. Each excuse covers one exact change.
fn compare(curl: &Sent, tool: &Sent, notes: &[String], is_exact: bool) -> Result<Vec<&'static str>, String> {
    let says = |words: &str| notes.iter().any(|note| note.contains(words));
    let (mut expected, mut excuses) = (curl.clone(), Vec::new());
    if curl.method == "GET" && !curl.body.is_empty() && says("cannot send a body with GET") {
        expected.method = "POST".into();
        excuses.push("GET with a body");
    }
    expected.headers.retain(|name, _| !(FORBIDDEN.contains(&name.as_str()) && says(&format!("`{name}`"))));
    excuses.extend((expected.headers.len() < curl.headers.len()).then_some("a forbidden header"));
    if curl.media_type() == wire::FORM && curl.json().is_some() && says("The tool sends `application/json`") {
        expected.headers.insert("content-type".into(), "application/json".into());
        excuses.push("JSON with no type");
    }
    let is_same_body = expected.body == tool.body
        || match (expected.read_body(), tool.read_body()) {
            // Only the boundary may differ.
            (Body::Parts(ours), Body::Parts(theirs)) => ours == theirs,
            (ours, theirs) => ours == theirs && !is_exact,
        };
    let checks = [
        ("method", expected.method == tool.method),
        ("path", expected.path == tool.path),
        ("query", expected.query == tool.query),
        ("headers", expected.plain_headers() == tool.plain_headers()),
        ("body", is_same_body),
    ];
    match checks.into_iter().find(|(_, holds)| !holds) {
        Some((what, _)) => Err(format!("another {what}\ncurl: {curl:?}\ntool: {tool:?}\nnotes: {notes:?}")),
        None => Ok(excuses),
    }
}

#[test]
fn a_tool_sends_what_curl_sends() {
    if !is_installed() {
        return;
    }
    let (server, mut tally) = (Server::start("campaign"), BTreeMap::<String, u64>::new());
    campaign(200, |random| {
        let (words, quoting) = (commands::words(random, &server.origin), pick(random, &Quoting::ALL));
        let quoting = if quoting.is_ambiguous_for(&words) { Quoting::CmdCarets } else { quoting };
        let text = quoting.command(&words);
        let curl = if quoting.is_for_bash() { server.sent_by_script(&text) } else { server.sent_by_words(&words) };
        let curl = curl.unwrap_or_else(|said| panic!("curl refused {text}: {said}"));
        let imported = import(&text, &Options::default()).unwrap_or_else(|error| panic!("{text}\n{error}"));
        let is_exact = words.iter().any(|word| word == "--data-binary");
        let excuses = compare(&curl, &sent_by_tool(&imported), &imported.notes, is_exact);
        let excuses = excuses.unwrap_or_else(|difference| panic!("{text}\n{difference}"));
        let alike = excuses.is_empty().then_some("the same");
        for key in excuses.iter().copied().chain(alike).map(str::to_owned).chain([format!("{quoting:?}")]) {
            *tally.entry(key).or_default() += 1;
        }
        true
    });
    println!("{tally:#?}");
}

#[test]
fn no_note_excuses_another_difference() {
    if !is_installed() {
        return;
    }
    let server = Server::start("differences");
    let noted = "-b a=1 -X GET -d '{}'";
    let notes = import(&format!("curl a.test {noted}"), &Options::default()).unwrap().notes;
    for (one, other) in [
        ("/a", "/b"),
        ("/ -X PUT -d a=1", "/ -d a=1"),
        ("'/?a=1&b=2'", "'/?b=2&a=1'"),
        ("'/?a'", "'/?a='"),
        ("/ -H 'X-A: 1'", "/"),
        ("/ -e b.test", "/"),
        ("/ -H 'Content-Type: a/b'", "/"),
        ("/ -d 'a=1&b=2&a=3'", "/ -d 'a=1&a=3&b=2'"),
        ("/ -d 'a b=1'", "/ -d 'a%20b=1'"),
        ("/ --json '{\"a\":1,\"a\":2}'", "/ --json '{\"a\":2}'"),
        ("/ --json '[100000000000000000000001]'", "/ --json '[1e23]'"),
        ("/ --data-binary '{\"a\": 1}'", "/ -d '{\"a\":1}'"),
        ("/ -F 'a=1;type=a/b'", "/ -F a=1"),
        ("/ -F 'a=1;filename=b'", "/ -F a=1"),
    ] {
        let curl = server.sent_by_script(&format!("curl {}{one}", server.origin)).unwrap();
        let tool = |rest| sent_by_tool(&import(&format!("curl {}{rest}", server.origin), &Options::default()).unwrap());
        assert!(compare(&curl, &tool(other), &notes, one.contains("binary")).is_err(), "{one} passes for {other}");
    }
}
