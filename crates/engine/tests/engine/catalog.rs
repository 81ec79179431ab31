//! Copying the catalog's tools into workflows, importing a source again, and choosing tools for a task.

use planwire_engine::{
    Document, Edit,
    catalog::{Change, Update, adopt, for_task, keeping, merge, source_from, widened},
    check::Checker,
    load::load,
};
use serde_json::{Value, json};

use crate::support::document;

fn shared(name: &str) -> Value {
    json!({"$ref": format!("planwire:definitions/{name}")})
}

fn tool(name: &str, url: &str) -> Value {
    json!({"name": name, "output_schema": shared("Order"), "http": {"method": "GET", "url": url}})
}

/// `Order` reads the same in every shop, and refers to a `Pet` that does not, and that refers back.
fn shop(title: &str, id_type: &str, names: &[&str]) -> Document {
    let tools: Vec<Value> = names.iter().map(|name| tool(name, &format!("https://{title}.test/{name}"))).collect();
    let definitions = json!({
        "Pet": {"properties": {"id": {"type": id_type}, "order": shared("Order")}},
        "Order": {"properties": {"pet": shared("Pet"), "id": shared("Pet#/properties/id")}},
        "Unused": {},
    });
    source_from(title, &tools, definitions).unwrap()
}

fn after(document: &Document, edit: &Edit) -> Document {
    let mut edited = document.clone();
    edited.apply(edit).unwrap();
    edited
}

fn with(workflow: &Document, source: &Document, name: &str) -> Document {
    after(workflow, &merge(workflow, source, [source.tool(name).unwrap().as_ref()]).edit)
}

fn names(document: &Document) -> Vec<&str> {
    document.tools().iter().map(|tool| tool.name()).collect()
}

fn definition_names(document: &Document) -> Vec<&String> {
    document.field("definitions").unwrap().as_object().unwrap().keys().collect()
}

/// The type of `id` in a tool's result, reached through both definitions.
fn id_type<'a>(document: &'a Document, tool: &str) -> &'a Value {
    let order = document.schema(document.tool(tool).unwrap().output_schema()).target().unwrap();
    &order.at(&order.node["properties"]["id"]).target().unwrap().node["type"]
}

fn changes(update: &Update) -> Vec<(&str, Change)> {
    update.rows.iter().map(|row| (row.tool.name(), row.change.clone())).collect()
}

#[test]
fn sources_with_the_same_names_keep_their_meanings_and_share_their_own_definitions() {
    let (north, south) = (shop("north", "integer", &["get"]), shop("south", "string", &["get", "list"]));
    let workflow = with(&with(&with(&Document::default(), &north, "get"), &south, "get"), &south, "list");
    assert_eq!(names(&workflow), ["get", "get_2", "list"]);
    assert_eq!(["get", "get_2", "list"].map(|tool| id_type(&workflow, tool)), ["integer", "string", "string"]);
    assert_eq!(definition_names(&workflow), ["Pet", "Order", "Pet_2", "Order_2"]);
    assert_eq!(with(&workflow, &south, "get"), workflow);
}

#[test]
fn a_numbered_name_never_takes_that_of_another_newcomer() {
    let workflow = with(&Document::default(), &shop("north", "integer", &["get"]), "get");
    let tools = [tool("get", "a"), json!({"name": "get_2", "output_schema": shared("Order_2")})];
    let source =
        source_from("south", &tools, json!({"Order": {"type": "string"}, "Order_2": {"type": "null"}})).unwrap();
    let wide = widened(&workflow, &[source], |_| true);
    assert_eq!(names(&wide), ["get", "get_3", "get_2"]);
    assert_eq!(wide.tool("get_3").unwrap().output_schema(), Some(&shared("Order_3")));
    let adopted = after(&workflow, &adopt(&workflow, &wide, ["get", "get_3"]));
    assert_eq!(names(&adopted), ["get", "get_3"]);
    assert_eq!(definition_names(&adopted), ["Pet", "Order", "Order_3"]);
}

#[test]
fn an_update_names_the_fields_and_changes_only_this_sources_copies() {
    let (north, old) = (shop("north", "integer", &["get"]), shop("south", "string", &["get", "called", "idle"]));
    let steps = json!([{"name": "get_2"}, {"name": "called", "args": {"id": "source: get_2.output.id"}}]);
    let workflow = widened(&document(json!({"planwire": 1, "steps": steps})), &[north, old.clone()], |_| true);

    let update = Update::new(Some(old), shop("south", "number", &["get", "fresh"]), &workflow);
    let fields = ["`output_schema.pet.id.type` changed"].map(str::to_owned).to_vec();
    let expected = [
        ("get", Change::Changed(fields)),
        ("called", Change::Removed),
        ("idle", Change::Removed),
        ("fresh", Change::Added),
    ];
    assert_eq!(changes(&update), expected);

    let (source, edit) = update.accept(|_| true, &workflow).unwrap();
    assert_eq!(names(&source), ["get", "fresh"]);
    assert_eq!(definition_names(&source), ["Unused", "Pet", "Order"]);
    let updated = after(&workflow, &edit);
    assert_eq!(names(&updated), ["get", "get_2", "called"]);
    assert_eq!(["get", "get_2", "called"].map(|tool| id_type(&updated, tool)), ["integer", "number", "string"]);
    assert_eq!(updated.steps(), workflow.steps());

    // The catalog is up to date now, but another workflow's copy is not.
    let again = |workflow| Update::new(Some(source.clone()), shop("south", "number", &["get", "fresh"]), workflow);
    assert_eq!(changes(&again(&updated)), [("get", Change::Unchanged), ("fresh", Change::Unchanged)]);
    assert!(matches!(again(&workflow).rows[0].change, Change::Changed(_)));
}

#[test]
fn tools_left_out_are_not_new_next_time_and_a_single_tool_removes_none() {
    let (empty, offered) = (Document::default(), shop("north", "integer", &["one", "two", "three"]));
    let (source, _) =
        Update::new(None, offered.clone(), &empty).accept(|row| row.tool.name() != "two", &empty).unwrap();
    assert_eq!(changes(&Update::new(Some(source.clone()), offered, &empty))[0], ("two", Change::Declined));
    assert_eq!(
        changes(&Update::new(Some(source), shop("north", "integer", &["four"]), &empty)),
        [("four", Change::Added)]
    );
}

#[test]
fn a_written_tool_replaces_its_earlier_self_and_no_namesake() {
    let written = |url: &str| document(json!({"planwire": 1, "tools": [tool("get", url)], "steps": []}));
    let (first, other, edited) = (written("a"), written("b"), written("c"));
    let mut own = Document::default();
    for (workflow, before) in [(&first, None), (&other, None), (&edited, Some(other.tools()[0].as_ref()))] {
        own = after(&own, &keeping(&own, workflow, &workflow.tools()[0], before));
    }
    assert_eq!(own.tools().iter().map(|tool| &tool.json()["http"]["url"]).collect::<Vec<_>>(), ["a", "c"]);
}

#[test]
fn the_planner_gets_all_of_a_small_catalog_and_the_best_of_a_large_one() {
    let (workflow, small) = (shop("own", "string", &["mine"]), shop("north", "integer", &["one", "two"]));
    assert_eq!(names(&for_task(&workflow, std::slice::from_ref(&small), "Anything")), ["mine", "one", "two"]);

    let mut tools: Vec<Value> =
        (0..2000).map(|index| json!({"name": format!("list{index}"), "description": "Lists the things"})).collect();
    tools.push(json!({"name": "fetchInvoices"}));
    let offered =
        for_task(&workflow, &[small, source_from("large", &tools, json!({})).unwrap()], "List the latest invoice");
    assert_eq!(offered.tools().len(), 21);
    assert!(offered.tool("mine").is_some() && offered.tool("fetchInvoices").is_some() && offered.tool("one").is_none());
}

#[test]
fn the_starter_set_passes_the_checker() {
    let files: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../public/catalog")).unwrap().collect();
    assert!(!files.is_empty());
    for file in files {
        let source = load(&std::fs::read(file.unwrap().path()).unwrap(), None).unwrap();
        let diagnostics = Checker::default().check(&source);
        assert!(diagnostics.is_empty(), "{diagnostics:?}");
    }
}

#[test]
fn guidance_goes_with_the_tools_on_offer_and_follows_their_names() {
    let example = |name: &str| json!({"task": name, "steps": [{"name": name}, {"name": "count"}]});
    let guided =
        |source: Document, value: Value| after(&source, &Edit::SetField { key: "guidance".into(), value: Some(value) });
    let north = guided(
        shop("north", "integer", &["order"]),
        json!({"rules": ["Mine", "North"], "examples": [example("order"), example("gone")]}),
    );
    let unused = guided(Document::default(), json!({"rules": ["Unused"]}));
    let workflow =
        guided(with(&Document::default(), &shop("south", "string", &["order"]), "order"), json!({"rules": ["Mine"]}));
    let expected = json!({"rules": ["Mine", "North"], "examples": [{"task": "order", "steps": [{"name": "order_2", "id": "order"}, {"name": "count"}]}]});
    let sources = [north, unused];
    assert_eq!(for_task(&workflow, &sources, "Order").field("guidance"), Some(&expected));
    let holding = with(&workflow, &sources[0], "order");
    assert_eq!(for_task(&holding, &sources, "Order").field("guidance"), Some(&expected));

    let supplied = planwire_engine::load::load(
        br#"{"planwire": 1, "steps": [], "guidance": {"rules": ["Own"]}}"#,
        Some(&workflow),
    );
    assert_eq!(supplied.unwrap().field("guidance"), Some(&json!({"rules": ["Own", "Mine"]})));
}

#[test]
fn misshapen_guidance_is_a_warning_whose_fix_keeps_the_rest() {
    for (value, part, kept) in [
        (json!("Be brief"), "should be an object", None),
        (json!({"rule": []}), "not `rule`", None),
        (json!({"rules": "One"}), "should be a list", None),
        (json!({"rules": ["One", 2]}), "`guidance.rules[1]`", Some(json!({"rules": ["One"]}))),
        (json!({"examples": [{"task": "t", "steps": [3]}]}), "`guidance.examples[0]`", None),
    ] {
        let workflow = after(&Document::default(), &Edit::SetField { key: "guidance".into(), value: Some(value) });
        let found = planwire_engine::check::check(&workflow);
        assert!(
            found[0].code == "invalid_guidance" && !found[0].is_error() && found[0].message.contains(part),
            "{found:?}"
        );
        assert_eq!(after(&workflow, &found[0].fixes[0].edit).field("guidance"), kept.as_ref());
    }
}
