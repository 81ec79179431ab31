//! The library of apps, as a catalog and the planner get it. `tests/app-*.spec.ts` check what the tools send.

use planwire_connect::sign_in::needs;
use planwire_document::catalog::{Update, source_from, widened};
use planwire_document::trigger::Trigger;
use planwire_document::{Document, Tool};
use planwire_import::apps::{embedded, find};
use planwire_import::{Imported, Options, import, import_app};
use serde_json::{Value, json};

fn imported(name: &str) -> Imported {
    let apps = embedded::index().unwrap();
    import_app(embedded::file(find(&apps, name).unwrap()).unwrap(), &Options::default()).unwrap()
}

fn source(name: &str) -> Document {
    let Imported { title, tools, definitions, .. } = imported(name);
    source_from(&title, &tools, definitions.into()).unwrap()
}

fn names<'a>(tools: impl IntoIterator<Item = &'a std::sync::Arc<Tool>>) -> Vec<&'a str> {
    tools.into_iter().map(|tool| tool.name()).collect()
}

#[test]
fn a_job_brings_the_tools_that_it_calls_and_helpers_are_not_offered() {
    let (empty, is_job) = (Document::default(), |tool: &Tool| tool.name() == "drive_download_file");
    let (kept, _) = Update::new(None, source("drive"), &empty).accept(|row| is_job(&row.tool), &empty).unwrap();
    assert_eq!(
        names(kept.tools()),
        ["drive_get_details", "drive_get_bytes", "drive_export_bytes", "drive_download_file"]
    );
    let workflow = widened(&empty, &[kept], is_job);
    assert_eq!(workflow.tools().len(), 4);
    assert_eq!(names(workflow.offered_tools()), ["drive_get_details", "drive_download_file"]);
}

#[test]
fn googles_apps_share_one_sign_in_with_only_the_scopes_in_use() {
    let sources = ["sheets", "gmail", "drive", "calendar"].map(source);
    let jobs = ["sheets_read_rows", "gmail_send_message", "drive_find_files", "calendar_list_events"];
    let workflow = widened(&Document::default(), &sources, |tool| jobs.contains(&tool.name()));
    let [need] = &needs(workflow.tools().iter().map(AsRef::as_ref), None)[..] else { panic!() };
    assert_eq!(need.origins, ["sheets", "gmail", "www"].map(|host| format!("https://{host}.googleapis.com")));
    let scopes = need.sign_in.scopes.iter().flatten().filter_map(|scope| scope.rsplit('/').next());
    let least = ["spreadsheets.readonly", "gmail.send", "drive.metadata.readonly", "calendar.events.readonly"];
    assert_eq!(Vec::from_iter(scopes), least);
}

#[test]
fn a_key_that_belongs_in_the_path_replaces_a_descriptions_example() {
    let server = json!({"url": "https://api.telegram.org/bot{token}", "variables": {"token": {"default": "1:A"}}});
    let description = json!({"openapi": "3.1.0", "servers": [server], "paths": {"/getMe": {"get": {}}}}).to_string();
    let own = imported("telegram").tools.into_iter().find(|tool| tool["name"] == "telegram_get_my_bot").unwrap();
    let whole = &import(&description, &Options::default()).unwrap().tools[0];
    assert_eq!([&whole["http"], &whole["sign_in"]], [&own["http"], &own["sign_in"]]);
}

#[test]
fn a_description_from_the_librarys_link_signs_in_as_the_app_does() {
    let described = |title: &str| {
        let schemes = json!({"basic": {"type": "basic"}});
        let description = json!({
            "swagger": "2.0", "info": {"title": title}, "basePath": "/api/v1", "paths": {"/user": {"get": {}}},
            "securityDefinitions": schemes, "security": [{"basic": []}],
        });
        let options = Options { base_url: None, source_url: Some("https://git.example/swagger.v1.json".into()) };
        import(&description.to_string(), &options).unwrap()
    };
    let Imported { tools, notes, .. } = described("Gitea API");
    let headers = json!({"Authorization": "Bearer {secret:GITEA_TOKEN}"});
    assert_eq!(
        tools[0]["http"],
        json!({"method": "GET", "url": "https://git.example/api/v1/user", "headers": headers})
    );
    assert_eq!(tools[0]["sign_in"]["GITEA_TOKEN"]["token_url"], "https://git.example/login/oauth/access_token");
    assert_eq!(notes, [""; 0]);
    assert_eq!(described("Another API").tools[0]["sign_in"], Value::Null);
}

#[test]
fn a_description_that_names_no_scopes_gets_them_by_path_and_method() {
    for (method, path, scopes) in [
        ("get", "/user/orgs", json!(["read:user", "read:organization"])),
        ("get", "/repos/a/b/issue_templates", json!(["read:repository"])),
        ("patch", "/repos/a/b/issues/1", json!(["write:issue"])),
        ("delete", "/repos/a/b", json!(["write:repository"])),
        ("get", "/version", Value::Null),
    ] {
        let paths = json!({path: {method: {}}});
        let description =
            json!({"swagger": "2.0", "info": {"title": "Gitea API"}, "basePath": "/api/v1", "paths": paths});
        let options = Options { base_url: None, source_url: Some("https://git.example/swagger.v1.json".into()) };
        let tools = import(&description.to_string(), &options).unwrap().tools;
        assert_eq!(tools[0]["sign_in"]["GITEA_TOKEN"]["scopes"], scopes, "{method} {path}");
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    let file =
        |tool: &str| format!("title: T\nhttp: {{}}\nsign_in: {{}}\ntools:\n  - {{name: a, description: d, {tool}}}");
    for (text, cause) in [
        ("<!doctype html>".to_owned(), "not the file of an app"),
        (file("cal: GET /a"), "`cal`"),
        (file("call: GET /a, input: {n: int}"), "`int` is not a type"),
        (file("scopes: []"), "either a `call`"),
        (file("python: return missing"), "At line 1"),
    ] {
        let message = import_app(&text, &Options::default()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn each_app_has_ready_made_triggers_that_are_sound() {
    for app in embedded::index().unwrap() {
        let source = source(&app.name);
        let offers: Vec<_> =
            source.tools().iter().flat_map(|tool| tool.offers().iter().map(move |it| (tool, it))).collect();
        assert!(!offers.is_empty(), "{}", app.name);
        for (tool, offer) in offers {
            let (trigger, faults) = Trigger::parse(&offer.entry(tool));
            assert_eq!([&faults, &tool.keys().faults], [&[]; 2], "{}", offer.title);
            match trigger.unwrap() {
                Trigger::Poll(poll) => {
                    assert!(poll.tool == tool.name() && !source.writes(tool), "{}", offer.title);
                    let arguments = source.schema(tool.input_schema()).fields();
                    assert!(poll.since.is_none_or(|since| arguments.iter().any(|it| it.name == since && !it.required)));
                }
                Trigger::Webhook(webhook) => assert!(webhook.verify.is_some() && offer.input_schema.is_some()),
                other => panic!("{other:?}"),
            }
        }
    }
}
