//! Triggers as nodes: where they stand, and how their places, marks and unapplied text follow changes of the list.

use std::{collections::HashMap, sync::Arc};

use planwire_check::check;
use planwire_document::address::{Address, Control, Owner};
use planwire_document::trigger::place;
use planwire_document::{Document, Edit, INPUT_ID};
use planwire_graph::scene::{Scene, removing};
use planwire_graph::{clipboard, graph::Graph, keys::key_after, marks::Marks};
use serde_json::{Value, json};

fn workflow(triggers: Value) -> Document {
    let tool = json!({"name": "inner", "workflow": {"steps": []}});
    Document::from_json(json!({"planwire": 2, "triggers": triggers, "tools": [tool], "steps": [{"name": "inner"}]}))
        .unwrap()
}

fn hook(path: &str) -> Value {
    json!({"type": "webhook", "path": path})
}

fn scene(document: &Document) -> Scene {
    Scene::new(Arc::new(Graph::build(document, &HashMap::new(), None)), document)
}

fn edited(document: &Document, edit: &Edit) -> Document {
    let mut after = document.clone();
    after.apply(edit).unwrap();
    after
}

fn assert_beside_input(scene: &Scene, count: usize) {
    let input = scene.rect_of(INPUT_ID).unwrap();
    assert_eq!(scene.trigger_lines().count(), count);
    for node in scene.graph.triggers() {
        assert!(scene.rects[node].max.x < input.min.x);
        assert_eq!(Vec::from_iter(scene.nodes_touching(scene.rects[node])), [node]);
    }
}

#[test]
fn every_entry_stands_left_of_input_when_opened_added_or_tidied_and_a_faulty_one_is_marked() {
    let document = workflow(json!([hook("a"), {"type": "form"}, {"type": "tide"}, 7]));
    let opened = scene(&document);
    assert_beside_input(&opened, 4);
    let marks = Marks::new(&opened.graph, &check(&document));
    let is_marked = Vec::from_iter(opened.graph.triggers().map(|node| !marks.of_node(node).is_empty()));
    assert_eq!(is_marked[1..], [true; 3]);

    let pinned = edited(&document, &opened.pinning().unwrap());
    let grown = edited(&pinned, &planwire_document::trigger::adding(&pinned, hook("b"), None));
    assert_beside_input(&scene(&grown), 5);

    let strewn = edited(&grown, &Edit::Move { positions: vec![(place::key(0), [900.0, 900.0])] });
    assert_beside_input(&scene(&edited(&strewn, &scene(&strewn).tidying())), 5);
}

#[test]
fn places_follow_when_a_trigger_goes_even_one_of_two_that_are_equal() {
    let positions = (0..3).map(|index| (place::key(index), [0.0, index as f64])).collect();
    let document = edited(&workflow(json!([hook("a"), hook("a"), hook("c")])), &Edit::Move { positions });
    let heights = |document: &Document| Vec::from_iter(document.positions().map(|(key, at)| (key.to_owned(), at[1])));

    let deleted = edited(&document, &removing(&document, &[place::key(0)]));
    assert_eq!(heights(&deleted), [(place::key(0), 1.0), (place::key(1), 2.0)]);
    assert_eq!(key_after(&document, &deleted, &place::key(2)), Some(place::key(1)));
    assert_eq!(key_after(&deleted, &document, &place::key(1)), Some(place::key(2)));

    let rewritten = edited(&document, &Edit::SetField { key: "triggers".into(), value: Some(json!([hook("c")])) });
    assert_eq!(heights(&rewritten), [(place::key(0), 2.0)]);
    let emptied = edited(&rewritten, &removing(&rewritten, &[place::key(0)]));
    assert_eq!((emptied.field("triggers"), heights(&emptied)), (None, Vec::new()));
}

#[test]
fn unapplied_text_goes_with_its_own_trigger() {
    let before = workflow(json!([hook("a"), hook("b")]));
    let after = edited(&before, &removing(&before, &[place::key(0)]));
    let address = |index| Address {
        body: None,
        owner: Owner::Workflow,
        at: place::path(index).join("only"),
        control: Control::Json,
    };
    assert_eq!(address(1).renamed(&before, &after), Some(address(0)));
    assert!(address(0).is_lost(&before, &after) && !address(1).is_lost(&before, &after));
}

#[test]
fn neither_a_copy_nor_a_body_has_triggers() {
    let document = workflow(json!([hook("a")]));
    assert!(clipboard::copy(&document, &scene(&document), |key| key == place::key(0)).is_none());
    let copied = clipboard::copy(&document, &scene(&document), |_| true).unwrap();
    assert!(copied.trigger_entries().is_empty() && copied.position(&place::key(0)).is_none());
    assert_beside_input(&scene(&document.body_of(&document.tools()[0]).unwrap()), 0);
}
