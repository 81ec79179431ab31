//! The address of a field follows what the field belongs to.

use planwire_document::address::{Address, Control, Owner};
use planwire_engine::{Document, Edit, path::Path};
use serde_json::json;

fn workflow() -> Document {
    let step = |id: &str, n: u8| json!({"id": id, "name": "set", "args": {"n": n}});
    let tools = json!([{"name": "inner", "workflow": {"steps": [step("a", 1)]}}]);
    Document::from_json(
        json!({"planwire": 1, "tools": tools, "steps": [step("a", 1), step("b", 2), {"name": "inner"}]}),
    )
    .unwrap()
}

fn address(body: Option<&str>, step: &str) -> Address {
    Address {
        body: body.map(str::to_owned),
        owner: Owner::Step(step.into()),
        at: Path::arg("n"),
        control: Control::Json,
    }
}

fn after(edit: Edit) -> Document {
    let mut document = workflow();
    document.apply(&edit).unwrap();
    document
}

#[test]
fn it_follows_a_rename_there_and_back() {
    let rename = Edit::RenameStep { step: "a".into(), id: "z".into() };
    let inside = Edit::Inside { tool: "inner".into(), edit: Box::new(rename.clone()) };
    let of_tool = Edit::RenameTool { name: "inner".into(), to: "outer".into() };
    let with_removal = Edit::Batch { edits: vec![rename.clone(), Edit::RemoveSteps { steps: vec!["b".into()] }] };
    for (edit, old, new) in [
        (rename, address(None, "a"), address(None, "z")),
        (with_removal, address(None, "a"), address(None, "z")),
        (inside, address(Some("inner"), "a"), address(Some("inner"), "z")),
        (of_tool.clone(), address(Some("inner"), "a"), address(Some("outer"), "a")),
        (of_tool, address(None, "inner"), address(None, "outer")),
    ] {
        let edited = after(edit);
        assert_eq!(old.renamed(&workflow(), &edited).as_ref(), Some(&new));
        assert_eq!(new.renamed(&edited, &workflow()), Some(old));
    }
}

#[test]
fn it_goes_to_no_other_step() {
    let removed = after(Edit::RemoveSteps { steps: vec!["a".into()] });
    assert!(!address(None, "a").is_in(&removed) && address(Some("inner"), "a").is_in(&removed));
    assert_eq!(address(None, "a").renamed(&workflow(), &removed), None);
    assert_eq!(address(Some("inner"), "a").to_string(), "`n` of `a` inside `inner`");
}
