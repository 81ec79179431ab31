//! What is shown in the part of the canvas that nothing floats over.

use std::{collections::HashMap, fs, sync::Arc};

use planwire_document::Document;
use planwire_graph::camera::{Camera, READABLE_ZOOM};
use planwire_graph::clearing::Clearing;
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::{graph::Graph, scene::Scene};
use serde_json::{Value, json};

/// The canvas in a window of 1280×800, and what is left of it above the Chat panel.
const TALL: Point = point(710.0, 715.0);
const SHORT: Point = point(710.0, 330.0);
const NODE: Point = point(240.0, 120.0);

/// The toolbar and the task box.
fn covers(size: Point) -> Vec<Rect> {
    vec![Rect::at(point(12.0, 12.0), point(266.0, 36.0)), Rect::at(point(45.0, size.y - 78.0), point(620.0, 62.0))]
}

fn clearing(size: Point) -> Clearing {
    Clearing::new(size, &covers(size))
}

fn scene(json: Value) -> Scene {
    let document = Document::from_json(json).unwrap();
    Scene::new(Arc::new(Graph::build(&document, &HashMap::new(), None)), &document)
}

fn chain(length: usize) -> Scene {
    let step = |index: usize| {
        let args = if index == 0 { json!({}) } else { json!({"x": format!("source: s{}.output", index - 1)}) };
        json!({"id": format!("s{index}"), "name": "t", "args": args})
    };
    scene(json!({"planwire": 1, "steps": Vec::from_iter((0..length).map(step))}))
}

fn is_in_plain_view(camera: Camera, rect: Rect, size: Point, covers: &[Rect]) -> bool {
    let shown = camera.rect_to_screen(rect);
    Rect::at(Point::default(), size).covers(shown) && covers.iter().all(|cover| !cover.touches(shown))
}

#[test]
fn a_revealed_node_is_readable_and_under_nothing_wherever_it_was() {
    for size in [TALL, SHORT] {
        let mut covers = covers(size);
        covers.push(Rect::at(point(300.0, 12.0), point(398.0, 110.0)));
        let clearing = Clearing::new(size, &covers);
        for (zoom, place) in [0.05, 0.55, 1.0, 2.5].into_iter().flat_map(|zoom| (0..400).map(move |at| (zoom, at))) {
            let node = Rect::at(point(f64::from(place % 20 - 5), f64::from(place / 20 - 5)) * 90.0, NODE);
            let camera = clearing.revealing(Camera { offset: Point::default(), zoom }, node);
            assert!(camera.zoom >= READABLE_ZOOM && is_in_plain_view(camera, node, size, &covers), "{node:?} {zoom}");
            assert_eq!(clearing.revealing(camera, node), camera);
        }
    }
}

#[test]
fn a_node_under_the_task_box_moves_up_and_no_more() {
    let node = Rect::at(point(200.0, 560.0), NODE);
    let camera = clearing(TALL).revealing(Camera::default(), node);
    assert_eq!(camera, Camera { offset: point(0.0, -49.0), zoom: 1.0 });
}

#[test]
fn a_node_that_is_too_tall_shows_its_head() {
    let node = Rect::at(point(200.0, -900.0), point(240.0, 2000.0));
    let camera = clearing(SHORT).revealing(Camera::default(), node);
    assert_eq!(camera.zoom, READABLE_ZOOM);
    assert!(is_in_plain_view(camera, Rect::at(node.min, NODE), SHORT, &covers(SHORT)));
}

#[test]
fn a_canvas_with_no_room_still_gives_a_camera() {
    for size in [Point::default(), point(30.0, 30.0)] {
        let (clearing, scene) = (Clearing::new(size, &[Rect::at(Point::default(), TALL)]), chain(3));
        for camera in [clearing.opening(&scene), clearing.revealing(Camera::default(), scene.rects[1])] {
            assert!(camera.zoom > 0.0 && camera.offset.distance(Point::default()).is_finite());
        }
    }
}

#[test]
fn every_example_opens_whole_and_with_titles_that_can_be_read() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../public/examples")).unwrap() {
        let path = file.unwrap().path();
        let scene = scene(serde_json::from_slice(&fs::read(&path).unwrap()).unwrap());
        let camera = clearing(TALL).opening(&scene);
        assert!(camera.zoom >= 0.5, "{path:?} {camera:?}");
        assert!(scene.rects.iter().all(|rect| is_in_plain_view(camera, *rect, TALL, &covers(TALL))), "{path:?}");
    }
}

#[test]
fn a_long_workflow_opens_at_its_start_and_a_vast_one_as_a_map() {
    let (long, vast) = (chain(60), chain(600));
    let camera = clearing(TALL).opening(&long);
    assert_eq!(camera.zoom, READABLE_ZOOM);
    for key in ["input_model", "s0"] {
        assert!(is_in_plain_view(camera, long.rect_of(key).unwrap(), TALL, &covers(TALL)), "{key}");
    }
    assert!(is_in_plain_view(clearing(TALL).opening(&vast), vast.bounds(), TALL, &covers(TALL)));
}

#[test]
fn the_wires_of_a_wrapped_chain_pass_behind_no_node() {
    let scene = chain(12);
    let curves = Vec::from_iter(scene.graph.wires.iter().map(|wire| scene.curve(wire)));
    assert!(curves.iter().any(|curve| curve.to.x < curve.from.x));
    for curve in curves {
        assert!((1..100).all(|at| scene.node_at(curve.at(f64::from(at) / 100.0)).is_none()), "{curve:?}");
    }
}

#[test]
fn a_canvas_that_shrinks_keeps_what_was_on_it_and_leaves_a_user_who_has_panned_away() {
    let scene = chain(1);
    let camera = clearing(TALL).opening(&scene);
    let after = clearing(SHORT).after_resize(camera, &clearing(TALL), &scene);
    assert!(is_in_plain_view(after, scene.bounds(), SHORT, &covers(SHORT)));
    let away = camera.panned(point(0.0, 3000.0));
    assert_eq!(clearing(SHORT).after_resize(away, &clearing(TALL), &scene), away);
}

#[test]
fn a_new_node_goes_where_it_is_seen_and_on_no_other() {
    // A column down the middle of the screen.
    let layout: Value = (0..8).map(|at| (format!("s{at}"), json!([280, at * 100]))).collect();
    let steps = Vec::from_iter((0..8).map(|at| json!({"id": format!("s{at}"), "name": "t"})));
    let scene = scene(json!({"planwire": 1, "steps": steps, "layout": layout}));
    let node = Rect::at(clearing(TALL).free_place(Camera::default(), &scene, NODE), NODE);
    assert!(is_in_plain_view(Camera::default(), node, TALL, &covers(TALL)));
    assert_eq!(scene.nodes_touching(node).count(), 0);
}
