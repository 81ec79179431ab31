//! Plans with Python: their nodes, their frames, and the edits that gestures on them mean.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use planwire_check::{check, error_count};
use planwire_document::{Document, Edit};
use planwire_graph::camera::Camera;
use planwire_graph::framing::{self, Starter};
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::graph::{End, Graph, Link};
use planwire_graph::{clipboard, marks::Marks, scene::Scene, wiring::Wiring};
use planwire_program::{Detail, read_python, write};

const TRIAGE: &str = r##"issues = list_issues(repo="web", state="open")
urgent = [i for i in issues if "urgent" in i.labels and not i.title.startswith("Draft")]
for issue in urgent:
    assign(number=issue.number, to="dev-c")
if urgent:
    notify(text="\n".join(f"#{i.number} {i.title}" for i in urgent))
return {"assigned": len(urgent)}
"##;

const NESTED: &str = r#"issues = list_issues(repo="web")
links = []
for issue in issues:
    if not issue.labels:
        continue
    try:
        given = assign(number=issue.number, to=issue.labels[0].lower())
        links.append(given.url)
    except Exception as error:
        notify(text=str(error))
if links:
    notify(text=", ".join(links))
else:
    return {"count": 0}
return {"count": len(links)}
"#;

fn plan(text: &str) -> Document {
    let tools = serde_json::from_str(include_str!("../../../tests/fixtures/issue-tools.json")).unwrap();
    rewritten(&Document::from_json(tools).unwrap(), text)
}

fn rewritten(document: &Document, text: &str) -> Document {
    after(document, &read_python(text, document).unwrap().edit_for(document))
}

fn after(document: &Document, edit: &Edit) -> Document {
    let mut edited = document.clone();
    edited.apply(edit).unwrap();
    edited
}

fn scene(document: &Document) -> Scene {
    Scene::new(Arc::new(Graph::build(document, &HashMap::new(), None)), document)
}

fn placed(document: &Document) -> Document {
    after(document, &scene(document).pinning().unwrap())
}

fn text(document: &Document) -> String {
    write(document, Detail::Exact).text
}

fn end(graph: &Graph, key: &str, is_source: bool, name: &str) -> End {
    let (node, _, shape) = graph.nodes.get_full(key).unwrap();
    let is_it = |socket: &_| shape.port(*socket).is_some_and(|port| port.name == name);
    End { node, socket: shape.sockets().filter(|socket| socket.is_source() == is_source).find(is_it).unwrap() }
}

#[track_caller]
fn assert_orderly(scene: &Scene) {
    assert!(scene.are_frames_clear());
    for (node, rect) in scene.rects.iter().enumerate() {
        assert_eq!(Vec::from_iter(scene.nodes_touching(*rect)), [node], "{}", scene.graph.key(node));
        assert!(scene.graph.nesting().around(node).all(|frame| scene.frames()[&frame].covers(*rect)));
    }
}

#[test]
fn python_steps_are_titled_as_their_lines_are() {
    let graph = scene(&plan(NESTED)).graph;
    let titles = Vec::from_iter(graph.nodes.values().map(|node| node.title.as_str()));
    for title in ["for issue in issues", "continue", "try", "except as error", "after the loop", "else", "return"] {
        assert!(titles.contains(&title), "{title} in {titles:?}");
    }
}

#[test]
fn a_code_node_has_typed_ports_and_the_start_of_its_code() {
    let graph = scene(&plan(TRIAGE)).graph;
    let (index, _, node) = graph.nodes.get_full("urgent").unwrap();
    let ports = node.inputs.iter().chain(&node.outputs).map(|port| (&*port.name, port.type_label.as_str()));
    let list = graph.nodes["issues"].outputs[0].type_label.as_str();
    assert_eq!(Vec::from_iter(ports), [("issues", list), ("urgent", list)]);
    assert!(list.contains("list"));
    assert_eq!(graph.code(index).unwrap().lines[0], "urgent = [i for i in issues if");

    let long =
        scene(&plan(&format!("é = 1\n{}", "é = 'ü' * 30 + 'ßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßßß'\n".repeat(9))));
    let lines = &long.graph.code(1).unwrap().lines;
    assert!(lines.len() == 5 && lines[4].ends_with('…') && lines.iter().all(|line| line.chars().count() <= 36));
}

#[test]
fn an_expression_stands_in_its_arguments_row_with_its_wires_and_faults() {
    let document = plan(&TRIAGE.replace("{i.title}", "{i.titel}"));
    let graph = scene(&document).graph;
    let (row, value) = (end(&graph, "notify", false, "text"), "notify_text");
    assert!(document.step(value).is_some() && !graph.nodes.contains_key(value));
    assert!(graph.port(row).unwrap().value.as_ref().unwrap().starts_with(r#""\n".join("#));
    let wire = graph.wires.iter().find(|wire| wire.to == row).unwrap();
    assert_eq!(wire.from, Some(end(&graph, "urgent", true, "urgent")));
    let marks = Marks::new(&graph, &check(&document));
    assert!(marks.of_node(row.node).iter().any(|mark| mark.row == Some(0) && mark.message.contains("titel")));

    let cut = after(&document, &graph.cut(wire));
    assert!(cut.step(value).is_none() && text(&cut).contains("notify()"));
}

#[test]
fn a_wire_takes_the_place_of_an_expression() {
    let document = plan(NESTED);
    let graph = scene(&document).graph;
    let wiring = Wiring::grabbing(graph.clone(), document.clone(), end(&graph, "given", false, "to"));
    assert!(wiring.lifted.is_none());
    let joined = after(&document, &wiring.joining(end(&graph, "for_issue", true, "number")));
    assert_eq!(joined.steps().len(), document.steps().len() - 1);
    assert!(text(&joined).contains("to=issue.number"));
}

#[test]
fn only_order_between_plain_calls_is_always_drawn() {
    let graph = scene(&plan(&format!("notify(text='a')\nnotify(text='b')\n{TRIAGE}"))).graph;
    let orders = graph.wires.iter().filter(|wire| matches!(wire.link, Link::Order { .. }));
    let (quiet, drawn): (Vec<_>, Vec<_>) = orders.partition(|wire| graph.is_quiet(wire));
    assert_eq!(Vec::from_iter(drawn.iter().map(|wire| graph.key(wire.to.node))), ["notify_2", "issues"]);
    assert!(!quiet.is_empty() && quiet.iter().all(|wire| graph.is_drawn(wire, |node| node == wire.to.node)));
}

#[test]
fn frames_hold_their_members_and_nothing_else() {
    for text in
        [TRIAGE.to_owned(), NESTED.to_owned(), NESTED.replace("return {\"count\": len(links)}\n", "").repeat(40)]
    {
        let document = plan(&text);
        assert_orderly(&scene(&document));
        assert_orderly(&scene(&after(&document, &scene(&document).tidying())));
    }
}

#[test]
fn a_typical_plan_can_be_read_on_a_small_screen() {
    let room = Rect::at(Point::default(), point(660.0, 560.0));
    let scene = scene(&plan(TRIAGE));
    assert!(Camera::fitting(scene.bounds(), room).zoom > 0.7);
    let list = scene.rect_of("urgent").unwrap();
    assert!(["for_issue", "if", "output_model"].iter().all(|key| scene.rect_of(key).unwrap().min.x > list.max.x));
}

#[test]
fn a_new_line_goes_into_its_frame_and_only_what_is_in_the_way_moves() {
    let document = placed(&plan(TRIAGE));
    let grown = rewritten(&document, &TRIAGE.replace("if urgent:", "    list_issues(repo=issue.title)\nif urgent:"));
    let (before, now) = (scene(&document), scene(&grown));
    assert_orderly(&now);
    assert!(["issues", "urgent", "for_issue", "assign"].iter().all(|key| before.rect_of(key) == now.rect_of(key)));
    assert_eq!(scene(&placed(&grown)).rects, now.rects);
}

#[test]
fn a_frame_follows_a_drag_and_takes_in_only_strangers() {
    let scene = scene(&plan(TRIAGE));
    let [frame, member, stranger] = ["for_issue", "assign", "notify"].map(|key| scene.graph.node_of(key).unwrap());
    let (resting, by) = (scene.frames()[&frame], point(0.0, 500.0));
    let whole = HashSet::from_iter(scene.graph.nesting().with_members([frame]));
    assert_eq!(scene.dragged_frames(&whole, by)[&frame], resting.moved(by));
    let stretched = scene.dragged_frames(&HashSet::from([member]), by)[&frame];
    assert!(stretched.min == resting.min && stretched.covers(scene.rects[member].moved(by)));
    assert_eq!(scene.frame_to_enter(&HashSet::from([stranger]), resting.centre()), Some(frame));
    assert_eq!(scene.frame_to_enter(&HashSet::from([member]), resting.centre()), None);
    assert_eq!(scene.frame_to_enter(&whole, resting.centre()), None);
}

#[test]
fn no_wire_leaves_a_loop_but_by_its_end() {
    let document = plan(NESTED);
    let graph = scene(&document).graph;
    let is_offered = |source: End, target: End| {
        let [forwards, backwards] = [(source, target), (target, source)]
            .map(|(anchor, other)| Wiring::from(graph.clone(), document.clone(), anchor).fit(other).is_ok());
        assert_eq!(forwards, backwards);
        forwards
    };
    let (outside, inside) = (end(&graph, "notify_2", false, "text"), end(&graph, "given", false, "note"));
    let (number, url) = (end(&graph, "for_issue", true, "number"), end(&graph, "given", true, "url"));
    assert!(is_offered(number, inside));
    assert!(!is_offered(number, outside) && !is_offered(url, outside));
    let last = document.end_of(document.step_index("for_issue").unwrap()).unwrap();
    let links = end(&graph, document.steps()[last].id(), true, "links");
    assert!(is_offered(links, end(&graph, "output_model", false, "count")));
    assert!(!is_offered(end(&graph, "notify_2", true, "output"), inside));
}

#[test]
fn a_wire_from_a_loop_offers_the_tools_that_fit_its_type() {
    let document = plan(TRIAGE);
    let graph = scene(&document).graph;
    let wiring = Wiring::from(graph.clone(), document.clone(), end(&graph, "for_issue", true, "issue"));
    assert_eq!(wiring.home(), Some("for_issue"));
    let offers = wiring.continuations(&document, Point::default());
    assert!(!offers.is_empty() && offers.iter().all(|offer| offer.tool.name() != "assign"));
}

#[test]
fn a_frame_is_copied_with_its_members_and_their_expressions() {
    let document = placed(&plan(TRIAGE));
    let copy = |key: &str| {
        let copied = clipboard::copy(&document, &scene(&document), |own| own == key).unwrap();
        after(&document, &clipboard::paste(&document, &copied, point(0.0, 2000.0)).edit)
    };
    let twice = copy("if");
    assert_eq!(text(&twice).matches("if urgent:\n    notify(text=\"\\n\".join(").count(), 2, "{}", text(&twice));
    assert_eq!(error_count(&check(&twice)), 0);
    let member = copy("assign");
    assert_eq!(member.step("assign_2").unwrap().keys().inside.as_deref(), Some("for_issue"));
    [twice, member].iter().for_each(|pasted| assert_orderly(&scene(pasted)));
}

#[test]
fn starters_check_clean_wherever_they_go() {
    for (document, frame) in [(plan(""), None), (plan(TRIAGE), None), (plan(TRIAGE), Some("for_issue"))] {
        for starter in [Starter::Code, Starter::ForEach, Starter::If, Starter::Try] {
            let (edit, key) = framing::starting(&document, starter, frame, Some(point(9000.0, 0.0))).unwrap();
            let started = after(&document, &edit);
            assert_eq!(error_count(&check(&started)), 0, "{}", text(&started));
            assert_eq!(started.step(&key.unwrap()).unwrap().keys().inside.as_deref(), frame);
            assert_orderly(&scene(&started));
        }
    }
    let document = plan(TRIAGE);
    let (edit, _) = framing::starting(&document, Starter::ForEach, Some("for_issue"), None).unwrap();
    assert!(text(&after(&document, &edit)).contains("    for entry in issue.labels:\n"));
}

#[test]
fn a_step_moves_into_a_frame_and_out_again_unless_it_needs_the_loop() {
    let (document, notify) = (placed(&plan(TRIAGE)), ["notify".to_owned()]);
    let inside = after(&document, &framing::moving(&document, &notify, Some("for_issue")).unwrap());
    assert!(text(&inside).contains("to=\"dev-c\")\n    notify(text="), "{}", text(&inside));
    assert_orderly(&scene(&inside));
    let inside = placed(&inside);
    let outside = after(&inside, &framing::moving(&inside, &notify, None).unwrap());
    assert!(text(&outside).contains("\nnotify(text="));
    assert_orderly(&scene(&outside));

    let refusal = framing::moving(&document, &["assign".to_owned()], None).unwrap_err();
    assert!(refusal.to_string().contains("`issue.number`"), "{refusal}");
}
