//! Deleting and cutting steps: all their readers are marked, and pasting them back heals those.

use std::{collections::HashMap, sync::Arc};

use planwire_document::deletion::deleting;
use planwire_engine::{
    Document, Edit,
    check::{Checker, check},
    history::History,
};
use planwire_graph::{clipboard, geometry::Point, graph::Graph, scene::Scene};

use crate::programs::{generator, plan};
use crate::support::help_desk;

fn after(document: &Document, edit: &Edit) -> Document {
    let mut history = History::new(document.clone());
    history.apply(edit, None).unwrap();
    history.document().clone()
}

fn without(document: &Document, key: &str) -> Document {
    after(document, &deleting(document, vec![key.into()]))
}

fn copy(document: &Document, key: &str) -> Option<Document> {
    let scene = Scene::new(Arc::new(Graph::build(document, &HashMap::new(), None)), document);
    clipboard::copy(document, &scene, |selected| selected == key)
}

fn marked(document: &Document) -> Vec<String> {
    let found = Checker::default().check_unvetted(document).into_iter().filter(|found| found.code != "unused_result");
    found.map(|found| found.step.zip(found.at).map_or(found.message, |(step, at)| format!("{step} {at}"))).collect()
}

#[test]
fn every_reader_is_marked() {
    let desk = help_desk();
    assert_eq!(marked(&without(&desk, "desk")), ["sort_out args.prompt", "last args.text"]);
    assert_eq!(marked(&without(&desk, "open")), ["by_state args.list", "each for_each"]);
    assert_eq!(marked(&without(&desk, "many")), ["output_model args.count"]);
    assert_eq!(marked(&without(&desk, "each")), ["last after"]);
    let case = "The test case “A refund” has an answer for `asked/sure`, but there is no such step.";
    assert_eq!(marked(&without(&desk, "asked")), [case, "each unless.left"]);
    assert!(check(&without(&desk, "asked")).iter().all(|found| found.fixes.is_empty()));
    let python = plan("a = get(n=1)\nif a.n:\n    put(n=a.n + 1)\n");
    assert_eq!(marked(&without(&python, "a")), ["if args.a", "put_n args.a"]);
}

#[test]
fn a_fix_keeps_the_order_and_the_guards_that_went_through_a_deleted_step() {
    let before = plan(
        "a = get(n=1)\nend(_step={'when': {'left': a.n, 'op': '>', 'right': 1}})\none = put(n=1)\ntwo = put(n=2)\nmail(to='x')\n",
    );
    let deleted =
        after(&without(&without(&before, "two"), "one"), &Edit::RenameStep { step: "end".into(), id: "stop".into() });
    let fixed = after(&deleted, &check(&deleted)[0].fixes[0].edit);
    assert_eq!((Vec::from_iter(fixed.step("mail").unwrap().after()), check(&fixed)), (vec!["stop"], Vec::new()));

    let guarded = "a = get(n=1)\nb = get(n=2, _step={'when': {'left': a.n, 'op': '>', 'right': 1}})\nc = get(n=b.n)\n";
    let before = plan(&format!("{guarded}mail(to='x', text=wire.raw('Now source: c.output.n'))\n"));
    let found = check(&without(&before, "c")).into_iter().find(|found| found.is_error()).unwrap();
    assert_eq!((found.step.as_deref(), found.fixes), (Some("mail"), Vec::new()));
}

#[test]
fn a_deleted_id_is_kept_from_other_steps_while_it_is_read() {
    let before = plan("get_1 = get(n=1)\nget_2 = get(n=2)\nput(n=get_2.n)\n");
    let deleted = without(&before, "get_2");
    assert_eq!(deleted.fresh_id("get_1"), "get_3");
    assert_eq!(clipboard::paste(&deleted, &copy(&deleted, "get_1").unwrap(), Point::default()).keys, ["get_3"]);
    assert_eq!(without(&deleted, "put").field("deleted"), None);
}

#[test]
fn pasting_a_cut_step_heals_its_readers() {
    for before in [help_desk()].into_iter().chain((0..2).map(|seed| plan(&generator::plan(seed)))) {
        let is_whole_statement = |key: &str| !before.is_value(key) && before.step(key).unwrap().keys().of.is_none();
        for (key, step) in before.keyed_steps().filter(|(key, _)| is_whole_statement(key)) {
            let Some(copied) = copy(&before, key).filter(|_| step.name() != "python:end_for") else { continue };
            let cut = without(&before, key);
            let healed = after(&cut, &clipboard::paste(&cut, &copied, Point::default()).edit);
            assert_eq!(
                (marked(&healed), healed.field("deleted")),
                (marked(&before), None),
                "{key} of {}",
                before.to_compact()
            );
        }
    }
}
