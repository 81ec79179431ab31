//! Ports, layout, wiring and the clipboard, without a browser.

// These tests call the released paths of the engine, as programs that were written against them do.
#![allow(deprecated)]

use std::{collections::HashMap, sync::Arc};

use planwire_engine::{Document, Edit, check::check};
use planwire_graph::{
    camera::Camera,
    clipboard,
    geometry::{Rect, point},
    graph::{End, Graph},
    keys::key_after,
    marks::Marks,
    node::Folds,
    scene::Scene,
    snap::snap,
    wiring::Wiring,
};
use serde_json::{Value, json};

fn bird_report() -> Document {
    Document::from_json(serde_json::from_str(include_str!("../../../public/examples/bird-report.json")).unwrap())
        .unwrap()
}

fn workflow(tools: Value, steps: impl IntoIterator<Item = Value>) -> Document {
    Document::from_json(json!({"planwire": 1, "tools": tools, "steps": Vec::from_iter(steps)})).unwrap()
}

fn scene(document: &Document) -> Scene {
    Scene::new(Arc::new(Graph::build(document, &HashMap::new(), None)), document)
}

fn end(graph: &Graph, key: &str, is_source: bool, name: &str) -> End {
    let (node, _, shape) = graph.nodes.get_full(key).unwrap();
    let is_it = |socket: &_| shape.port(*socket).is_some_and(|port| port.name == name);
    End { node, socket: shape.sockets().filter(|socket| socket.is_source() == is_source).find(is_it).unwrap() }
}

fn after(document: &Document, edit: &Edit) -> Document {
    let mut edited = document.clone();
    edited.apply(edit).unwrap();
    edited
}

#[test]
fn ports_unfold_down_to_each_wire() {
    let graph = scene(&bird_report()).graph;
    let names: Vec<&str> = graph.nodes["send_report_email"].inputs.iter().map(|port| port.name.as_str()).collect();
    assert_eq!(names, ["city", "information", "[0]", "title", "content", "[1]", "title", "content"]);
    assert_eq!(graph.wires.len(), 9);
    assert!(
        graph
            .wires
            .iter()
            .all(|wire| graph.port(wire.to).unwrap().wired && graph.port(wire.from.unwrap()).unwrap().wired)
    );
}

#[test]
fn a_tool_with_80_fields_shows_the_required_and_wired_ones_first() {
    let properties: Value = (0..80).map(|index| (format!("f{index}"), json!({"type": "string"}))).collect();
    let tools = json!([{"name": "wide", "input_schema": {"properties": properties, "required": ["f70"]}}]);
    let document =
        workflow(tools, [json!({"name": "wide", "args": {"f50": "set", "f60": "source: input_model.output"}})]);
    let node = scene(&document).graph.nodes["wide"].clone();
    assert_eq!(
        node.inputs.iter().map(|port| port.name.as_str()).collect::<Vec<_>>(),
        ["f60", "f70", "f50", "f0", "f1", "f2"]
    );
    assert_eq!(node.hidden, 74);
    let all = HashMap::from([("wide".to_owned(), Folds { shows_all: true, ..Folds::default() })]);
    assert_eq!(
        Graph::build(&document, &all, None).nodes["wide"].inputs.len(),
        80 + ["when", "unless", "for each"].len()
    );
}

#[test]
fn an_edit_rebuilds_only_the_nodes_that_it_touches() {
    let document = bird_report();
    let before = Graph::build(&document, &HashMap::new(), None);
    let edit = Edit::SetValue {
        step: "query_database".into(),
        at: planwire_engine::Path::arg("topic"),
        value: Some("owls".into()),
    };
    let rebuilt = Graph::build(&after(&document, &edit), &HashMap::new(), Some(&before));
    assert!(Arc::ptr_eq(&before.nodes["get_weather"], &rebuilt.nodes["get_weather"]));
    assert_eq!(rebuilt.nodes["query_database"].inputs[0].value.as_deref(), Some("“owls”"));
}

#[test]
fn layouts_have_no_overlap_and_fit_a_screen() {
    let step = |index: usize, reads: usize| json!({"id": format!("s{index}"), "name": "t", "args": {"x": format!("source: s{reads}.output")}});
    let shapes: [fn(usize) -> usize; 4] =
        [|index| index.max(1) - 1, |_| 0, |index| index / 2, |index| (index + 1) % 300];
    for reads in shapes {
        let scene = scene(&workflow(json!([]), (0..300).map(|index| step(index, reads(index)))));
        for (index, rect) in scene.rects.iter().enumerate() {
            assert_eq!(scene.nodes_touching(*rect).collect::<Vec<_>>(), [index]);
        }
        let size = scene.bounds().size();
        assert!((0.2..5.0).contains(&(size.x / size.y)), "{size:?}");
    }
}

#[test]
fn in_the_example_wires_run_left_to_right_and_behind_no_node() {
    let scene = scene(&bird_report());
    for curve in scene.graph.wires.iter().map(|wire| scene.curve(wire)) {
        assert!(curve.from.x < curve.to.x);
        assert!((1..50).all(|along| scene.node_at(curve.at(f64::from(along) / 50.0)).is_none()), "{curve:?}");
    }
}

#[test]
fn a_wire_refuses_a_wrong_type_and_a_loop() {
    let (document, graph) = (bird_report(), scene(&bird_report()).graph);
    let from = |key, name| Wiring::from(graph.clone(), document.clone(), end(&graph, key, true, name));
    let fit = |wiring: Wiring, key, name| wiring.fit(end(&graph, key, false, name));
    assert_eq!(fit(from("get_weather", "condition"), "query_database", "topic"), Ok(()));
    assert!(fit(from("get_weather", "condition"), "send_report_email", "information").unwrap_err().contains("list"));
    assert!(fit(from("send_report_email", "message"), "get_weather", "city").unwrap_err().contains("loop"));
}

#[test]
fn wiring_a_new_input_declares_it_with_the_arguments_type() {
    let (document, graph) = (bird_report(), scene(&bird_report()).graph);
    let wiring = Wiring::from(graph.clone(), document.clone(), end(&graph, "input_model", true, "new input"));
    let wired = after(&document, &wiring.joining(end(&graph, "send_report_email", false, "information")));
    assert_eq!(
        wired.field("input_schema").unwrap()["properties"]["information"]["items"]["required"],
        json!(["content"])
    );
    assert_eq!(
        wired.step("send_report_email").unwrap().args()["information"],
        "source: input_model.output.information"
    );
    assert_eq!(check(&wired), []);
}

#[test]
fn every_wire_from_a_missing_step_is_marked() {
    let document = workflow(
        json!([{"name": "t"}]),
        [json!({"name": "t", "args": {"a": "source: gone.output", "b": "source: gone.output"}})],
    );
    let marks = Marks::new(&scene(&document).graph, &check(&document));
    assert!((0..2).all(|wire| marks.of_wire(wire).unwrap().message.contains("gone")));
}

#[test]
fn pasted_steps_get_fresh_ids_and_keep_the_wires_among_them() {
    let document = bird_report();
    let copied =
        clipboard::copy(&document, &scene(&document), |key| key == "get_weather" || key == "send_report_email")
            .unwrap();
    let copied = clipboard::parse(&copied.to_pretty()).unwrap();
    let pasted = clipboard::paste(&document, &copied, point(32.0, 32.0));
    assert_eq!(pasted.keys, ["get_weather_2", "send_report_email_2"]);
    let edited = after(&document, &pasted.edit);
    let reads: Vec<&str> = edited.step("send_report_email_2").unwrap().dependencies().collect();
    assert_eq!(reads, ["input_model", "query_database", "get_weather_2", "get_weather_2"]);

    let elsewhere = clipboard::paste(&Document::default(), &copied, point(0.0, 0.0));
    assert!(elsewhere.adds_tools && !pasted.adds_tools);
    assert_eq!(after(&Document::default(), &elsewhere.edit).tools().len(), 2);
    assert!(clipboard::parse(&document.export()).is_none());
}

#[test]
fn a_pasted_step_keeps_its_own_tool_and_definitions_where_their_names_are_taken() {
    let of = |kind: &str| {
        let tools = [json!({"name": "get", "output_schema": {"$ref": "planwire:definitions/Id"}})];
        let json =
            json!({"planwire": 1, "tools": tools, "definitions": {"Id": {"type": kind}}, "steps": [{"name": "get"}]});
        Document::from_json(json).unwrap()
    };
    let (here, there) = (of("integer"), of("string"));
    let copied = clipboard::copy(&there, &scene(&there), |_| true).unwrap();
    let pasted = after(&here, &clipboard::paste(&here, &copied, point(0.0, 0.0)).edit);
    let kind = |id: &str| pasted.output_schema_of(id).unwrap().target().unwrap().node["type"].clone();
    assert_eq!([kind("get"), kind("get_2")], ["integer", "string"]);
}

#[test]
fn a_node_snaps_to_a_near_edge_and_else_to_the_grid() {
    let (rect, other) =
        (Rect::at(point(0.0, 0.0), point(100.0, 50.0)), Rect::at(point(301.0, 203.0), point(90.0, 70.0)));
    let snapped = snap(rect, point(27.0, 199.0), &[other], 6.0);
    assert_eq!((snapped.offset, snapped.guides.len()), (point(24.0, 203.0), 1));
}

#[test]
fn zooming_keeps_the_place_under_the_pointer() {
    let (camera, pointer) = (Camera { offset: point(30.0, -70.0), zoom: 0.5 }, point(400.0, 300.0));
    assert_eq!(camera.zoomed(2.0, pointer).to_plane(pointer), camera.to_plane(pointer));
}

#[test]
fn a_key_follows_a_rename_both_ways_and_ends_with_its_step() {
    let before = bird_report();
    let renamed = after(&before, &Edit::RenameStep { step: "get_weather".into(), id: "sky".into() });
    assert_eq!(key_after(&before, &renamed, "get_weather").as_deref(), Some("sky"));
    assert_eq!(key_after(&renamed, &before, "sky").as_deref(), Some("get_weather"));
    let removed = after(&before, &Edit::RemoveSteps { steps: vec!["get_weather".into(), "output_model".into()] });
    assert_eq!(key_after(&before, &removed, "get_weather"), None);
    assert_eq!(key_after(&before, &removed, "output_model").as_deref(), Some("output_model"));
}

#[test]
fn a_condition_is_not_lifted_by_the_order_socket_that_it_ends_on() {
    let steps = [json!({"name": "a"}), json!({"name": "b", "repeat": {"max": 2, "until": "source: a.output.ok"}})];
    let document = workflow(json!([]), steps);
    let graph = scene(&document).graph;
    let wiring = Wiring::grabbing(graph.clone(), document, graph.wires[0].to);
    assert_eq!(wiring.lifted, None);
}

#[test]
fn a_dropped_wire_is_offered_what_fits_among_2000_tools_and_5000_steps() {
    let of = |kind: &str| json!({"type": "object", "properties": {"value": {"type": kind}}});
    let tool = |index: usize| {
        let kind = ["boolean", "array"][index % 2];
        json!({"name": format!("t{index}"), "input_schema": of(kind), "output_schema": of(kind)})
    };
    let steps = (0..5000).map(|index| json!({"id": format!("s{index}"), "name": "t0"}));
    let document = workflow((0..2000).map(tool).collect(), steps);
    let graph = scene(&document).graph;
    for is_source in [true, false] {
        let wiring = Wiring::from(graph.clone(), document.clone(), end(&graph, "s7", is_source, "value"));
        let offers = wiring.continuations(&document, point(0.0, 0.0));
        let declared = offers.iter().filter(|offer| !planwire_engine::builtin::is_builtin(&offer.tool));
        assert_eq!((declared.count(), offers[1].tool.name()), (1000, "t2"));
        let (reader, source) = if is_source { ("t2", "s7") } else { ("s7", "t2") };
        let wired = after(&document, &offers[1].edit);
        assert_eq!(wired.step(reader).unwrap().args()["value"], format!("source: {source}.output.value"));
    }
}

#[test]
fn a_tool_changes_under_as_many_steps_as_a_workflow_may_have() {
    let document = workflow(json!([]), (0..20_000).map(|index| json!({"id": format!("s{index}"), "name": "old"})));
    let edits = document.keyed_steps().map(|(key, _)| Edit::SetTool { step: key.to_string(), tool: "new".into() });
    let renamed = after(&document, &Edit::Batch { edits: edits.collect() });
    assert!(renamed.steps().iter().all(|step| step.name() == "new"));
}

#[test]
fn conditions_and_loops_have_ports_and_an_item_or_own_reply_is_no_wire() {
    let tools = json!([{"name": "t"}]);
    let steps = [
        json!({"id": "a", "name": "t", "repeat": {"max": 2, "until": "source: a.output.done"}}),
        json!({"id": "b", "name": "t", "for_each": "source: a.output.rows", "args": {"x": "source: item.output.id"},
            "when": {"left": "source: a.output.count", "op": ">", "right": "source: a.output.least"}}),
    ];
    let document = workflow(tools, steps);
    let graph = Graph::build(&document, &HashMap::new(), None);
    let ends = graph.wires.iter().map(|wire| graph.port(wire.to).unwrap().name.as_str());
    assert_eq!(Vec::from_iter(ends), ["for each", "when", ">"]);
    let shown = graph.nodes["b"].inputs.iter().map(|port| port.value.as_deref().unwrap());
    assert_eq!(Vec::from_iter(shown), ["count > least", "least", "rows", "item.id"]);

    let copied = clipboard::copy(&document, &scene(&document), |_| true).unwrap();
    let pasted = after(&document, &clipboard::paste(&document, &copied, point(0.0, 0.0)).edit);
    assert_eq!(pasted.step("a_2").unwrap().json()["repeat"]["until"], "source: a_2.output.done");
    assert_eq!(pasted.step("b_2").unwrap().args()["x"], "source: item.output.id");
}
