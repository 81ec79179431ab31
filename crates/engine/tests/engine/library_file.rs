//! The library file: its formats, what it adds to a browser, and that it holds no secret.

use planwire_connect::provider::{ModelSettings, Provider};
use planwire_document::{Document, link};
use planwire_import::library_file::{
    Kept, LibraryFile, LibraryFileError, Model, Run, Workflow, is_well_known, name_beside, source_beside,
};
use serde_json::{Value, json};

use crate::support::document;

const FORMAT_1: &str = include_str!("../../../../tests/fixtures/first-release/library.json");

fn first_of(file: &str) -> Workflow {
    LibraryFile::read(file.as_bytes()).unwrap().workflows.remove(0)
}

fn kept(store: &str, text: &str) -> Kept {
    Kept { store: store.into(), name: "it".into(), text: text.into() }
}

fn tool(name: &str, host: &str) -> Value {
    json!({"name": name, "http": {"method": "GET", "url": format!("https://{host}/{name}?key={{secret:KEY}}")}})
}

fn source(tools: Value) -> Document {
    document(json!({"planwire": 1, "name": "Pets", "steps": [], "tools": tools}))
}

fn tool_names(document: &Document) -> Vec<&str> {
    document.tools().iter().map(|tool| tool.name()).collect()
}

fn model_at(url: &str) -> ModelSettings {
    ModelSettings { provider: Provider::OpenAi, url: url.into(), model: "m".into(), api_key: None }
}

#[test]
fn format_1_is_read_as_workflows_with_nothing_kept() {
    let file = LibraryFile::read(FORMAT_1.as_bytes()).unwrap();
    assert_eq!(file.workflows.len(), 4);
    assert!(file.workflows.iter().all(|it| it.kept.is_empty() && it.versions.is_empty() && !it.is_deleted));
    assert!(file.to_text().unwrap().starts_with("{\n  \"planwire_library\": 2,"));
}

#[test]
fn a_cut_misshapen_or_newer_file_is_refused() {
    let read = |text: &str| LibraryFile::read(text.as_bytes()).err();
    assert!(matches!(read(&FORMAT_1[..100]), Some(LibraryFileError::Damaged(_))));
    assert!(matches!(read(r#"{"planwire_library": 3, "workflows": 1}"#), Some(LibraryFileError::Newer)));
    let misshapen = r#"{"planwire_library": 2, "workflows": [{"saved_ms": 1, "document": "", "kept": [1]}]}"#;
    assert!(matches!(read(misshapen), Some(LibraryFileError::Misshapen(_))));
}

#[test]
fn a_workflow_is_known_only_if_all_that_is_kept_for_it_is() {
    let plain = first_of(FORMAT_1);
    let richer = [
        Workflow { kept: vec![kept("state", "1")], ..first_of(FORMAT_1) },
        Workflow { runs: vec![Run { summary: Value::Null, text: "{}".into() }], ..first_of(FORMAT_1) },
    ];
    for rich in richer {
        assert!(rich.holds_all_of(&plain) && !plain.holds_all_of(&rich));
        assert_ne!(rich.fingerprint(), plain.fingerprint());
    }
    let deleted = Workflow { is_deleted: true, ..first_of(FORMAT_1) };
    assert!(plain.holds_all_of(&deleted) && !deleted.holds_all_of(&plain));
    assert_eq!(name_beside("A", &|name| name == "B"), None);
    assert_eq!(name_beside("A", &|name| ["A", "A (restored)"].contains(&name)).unwrap(), "A (restored 2)");
}

#[test]
fn a_source_goes_beside_its_namesake_with_the_tools_that_differ_and_only_once() {
    let own = source(json!([tool("list", "pets.test"), tool("get", "pets.test")]));
    let arriving = source(json!([tool("list", "pets.test"), tool("get", "other.test"), tool("add", "pets.test")]));
    assert_eq!(source_beside(arriving.clone(), &[]), Some(arriving.clone()));
    assert_eq!(source_beside(own.clone(), std::slice::from_ref(&own)), None);
    let added = source_beside(arriving.clone(), std::slice::from_ref(&own)).unwrap();
    assert_eq!((added.name(), tool_names(&added)), (Some("Pets (restored)"), vec!["get", "add"]));
    assert_eq!(source_beside(arriving, &[own, added]), None);
}

#[test]
fn only_this_computer_and_the_providers_own_servers_are_well_known() {
    for url in ["http://localhost:8080/v1", "127.0.0.1:1234", "https://api.openai.com/v1"] {
        assert!(is_well_known(&model_at(url)), "{url}");
    }
    for url in ["https://llm.test", "http://api.openai.com", "https://a.openai.azure.com", "http://localhost.test"] {
        assert!(!is_well_known(&model_at(url)), "{url}");
    }
}

#[test]
fn no_key_and_no_value_of_a_secret_is_written() {
    let secret = r#"made"up-value"#;
    let workflow = json!({"planwire": 1, "steps": [{"name": "set", "args": {"text": format!("Bearer {secret}")}}]});
    let page = json!({"workflow": workflow.to_string(), "entries": [{"pin": 20262027, "other": 120262027}]});
    let mut file = LibraryFile::of(vec![
        Workflow { document: r#"{"task": "democracy"}"#.into(), ..Workflow::default() },
        Workflow {
            document: workflow.to_string(),
            kept: vec![kept("journals", &page.to_string()), kept("planwire.text.", &format!("set({secret}"))],
            ..Workflow::default()
        },
    ]);
    let settings = ModelSettings { api_key: Some("up-value".into()), ..model_at("https://llm.test/v1?key=up-value") };
    file.model = Some(Model::without_key(&settings, Value::Null));

    let exposed = file.mask(&["demo", secret, "20262027"]);
    assert_eq!(Vec::from_iter(exposed.iter().map(|it| (it.value, it.workflow))), [(1, Some(1)), (2, Some(1))]);
    let text = file.to_text().unwrap();
    assert!(!text.contains("up-value") && text.contains("democracy"), "{text}");
    let page: Value = serde_json::from_str(&file.workflows[1].kept[0].text).unwrap();
    assert_eq!(page["entries"], json!([{"pin": "••••••", "other": 120262027}]));
    assert_eq!(page["workflow"], file.workflows[1].document);
    assert!(file.model.is_some_and(|model| model.had_key && model.is_same_as(Some(&settings))));
}

#[test]
fn tools_that_no_step_calls_are_named_and_can_be_shared_with_what_they_need() {
    let body = json!({"name": "own", "workflow": {"steps": [{"name": "inner"}]}});
    let tools = json!([tool("used", "a.test"), tool("inner", "a.test"), tool("sample", "a.test"), body]);
    let workflow = document(json!({"planwire": 1, "tools": tools, "steps": [{"name": "used"}]}));
    let stock = source(json!([tool("inner", "a.test"), tool("sample", "a.test")]));
    let spare = workflow.unshared_tools(&stock);
    assert_eq!(spare, ["own"]);
    assert_eq!(workflow.unshared_tools(&source(json!([tool("sample", "b.test")]))), ["inner", "sample", "own"]);
    let shared = workflow.for_sharing_with(&spare);
    assert_eq!(tool_names(&shared), ["used", "inner", "own"]);
    let unpacked = link::unpack(&link::create_whole("https://app.test/", &shared)).unwrap().unwrap();
    assert_eq!(unpacked, shared.to_compact().as_bytes());
}
