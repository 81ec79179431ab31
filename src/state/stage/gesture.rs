//! Pointer input as a state machine. A gesture changes the document once, when it ends, so it is one undo step and
//! Escape has nothing to take back.

use std::sync::Arc;

use leptos::{ev, prelude::*};
use planwire_graph::camera::Camera;
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::graph::{End, Wire};
use planwire_graph::node::NodeKind;
use planwire_graph::snap::{Snapped, snap};
use planwire_graph::wiring::Wiring;

use super::{Stage, WireTip};
use crate::browser::{comes_from, has_room_for_panels};
use crate::state::Selection;

// Distances on the screen, in pixels.
const DRAG_THRESHOLD: f64 = 4.0;
const PORT_REACH: f64 = 11.0;
const WIRE_REACH: f64 = 7.0;
const WIRE_SNAP_REACH: f64 = 22.0;
const NODE_SNAP_REACH: f64 = 6.0;
const EDGE_ZONE: f64 = 28.0;
const EDGE_PAN_PER_FRAME: f64 = 14.0;

#[derive(Clone, Copy)]
enum Hit {
    Port(End),
    Node(usize),
    Empty,
}

/// Points named `origin` are on the document's plane; the others are on the screen.
#[derive(Clone, Default)]
enum Gesture {
    #[default]
    Idle,
    Pressed {
        start: Point,
        hit: Hit,
        with_shift: bool,
    },
    Panning {
        start: Point,
        camera: Camera,
    },
    Moving {
        origin: Point,
        grabbed: Rect,
        neighbours: Arc<[Rect]>,
    },
    Boxing {
        origin: Point,
        before: Arc<Selection>,
    },
    Wiring(Arc<Wiring>),
    Pinching,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    stage: Stage,
    gesture: StoredValue<Gesture>,
    /// The gesture's name, for the style sheet.
    pub name: RwSignal<&'static str>,
    /// The pointers that are down, by id.
    down: StoredValue<Vec<(i32, Point)>>,
    snaps: StoredValue<bool>,
    is_edge_panning: StoredValue<bool>,
}

impl Pointer {
    pub fn new(stage: Stage) -> Self {
        let pointer = Self {
            stage,
            gesture: StoredValue::default(),
            name: RwSignal::new("idle"),
            down: StoredValue::default(),
            snaps: StoredValue::new(true),
            is_edge_panning: StoredValue::new(false),
        };
        // A gesture holds indices into the graph, so it cannot outlive it. A press is aimed anew, since it may
        // itself have changed the graph, by taking the focus from a field with something typed in it.
        Effect::new(move || {
            stage.editor.graph.track();
            match pointer.gesture.get_value() {
                Gesture::Pressed { start, with_shift, .. } => {
                    pointer.enter(Gesture::Pressed { start, hit: pointer.hit(start), with_shift });
                }
                _ => pointer.cancel(),
            }
        });
        pointer
    }

    fn enter(self, gesture: Gesture) {
        let name = match gesture {
            Gesture::Idle | Gesture::Pressed { .. } => "idle",
            Gesture::Panning { .. } | Gesture::Pinching => "pan",
            Gesture::Moving { .. } => "move",
            Gesture::Boxing { .. } => "box",
            Gesture::Wiring(_) => "wire",
        };
        self.name.maybe_update(|shown| std::mem::replace(shown, name) != name);
        self.gesture.set_value(gesture);
    }

    /// Ends the gesture, takes its marks off the canvas, and returns it.
    fn finish(self) -> Gesture {
        let (stage, gesture) = (self.stage, self.gesture.get_value());
        self.enter(Gesture::Idle);
        match gesture {
            Gesture::Moving { .. } => {
                stage.dragged.set(Arc::default());
                stage.drag.set(Snapped::default());
                stage.entered_frame.set(None);
            }
            Gesture::Boxing { .. } => stage.selection_box.set(None),
            Gesture::Wiring(_) => {
                stage.wiring.set(None);
                stage.wire_tip.set(None);
            }
            _ => {}
        }
        gesture
    }

    pub fn cancel(self) {
        if let Gesture::Boxing { before, .. } = self.finish() {
            self.stage.editor.selection.set(Selection::clone(&before));
        }
    }

    pub fn on_key(self, event: &ev::KeyboardEvent) {
        let gesture = self.gesture.get_value();
        if event.key() != "Escape" || matches!(gesture, Gesture::Idle) {
            return;
        }
        event.stop_immediate_propagation();
        self.cancel();
        if let Gesture::Panning { camera, .. } = gesture {
            self.stage.move_camera(|_| camera);
        }
    }

    fn hit(self, at: Point) -> Hit {
        let (scene, camera) = (self.stage.editor.scene.get_untracked(), self.stage.camera.get_untracked());
        let place = camera.to_plane(at);
        let node = scene.node_at(place);
        let shows_ports = self.stage.mounted.with_untracked(|mounted| !mounted.is_empty());
        // A port that lies under another node is not there to be grabbed.
        let is_uncovered = |end: End| shows_ports && node.is_none_or(|node| node <= end.node);
        let port = scene.end_near(place, PORT_REACH / camera.zoom.max(0.6), is_uncovered);
        port.map(Hit::Port).or(node.map(Hit::Node)).unwrap_or(Hit::Empty)
    }

    pub fn on_down(self, event: &ev::PointerEvent) {
        if comes_from(event, "button, textarea").is_some() || event.button() > 1 {
            return;
        }
        let (stage, at) = (self.stage, self.stage.local(event));
        stage.root.get_untracked().map(|root| root.set_pointer_capture(event.pointer_id()));
        stage.let_go();
        self.down.update_value(|down| {
            down.retain(|_| !event.is_primary());
            down.push((event.pointer_id(), at));
        });
        self.cancel();
        if self.down.read_value().len() > 1 {
            return self.enter(Gesture::Pinching);
        }
        if event.button() == 1 {
            event.prevent_default();
            return self.enter(Gesture::Panning { start: at, camera: stage.camera.get_untracked() });
        }
        self.enter(Gesture::Pressed { start: at, hit: self.hit(at), with_shift: event.shift_key() });
    }

    pub fn on_move(self, event: &ev::PointerEvent) {
        let before = self.down.get_value();
        let Some(index) = before.iter().position(|(id, _)| *id == event.pointer_id()) else { return };
        let at = self.stage.local(event);
        self.down.write_value()[index].1 = at;
        self.snaps.set_value(!event.alt_key());
        match (self.gesture.get_value(), before.as_slice()) {
            (Gesture::Pinching, [first, second, ..]) if index < 2 => {
                let (was, other) = if index == 0 { (first.1, second.1) } else { (second.1, first.1) };
                let factor = at.distance(other).max(1.0) / was.distance(other).max(1.0);
                self.stage.move_camera(|camera| camera.panned((at - was) * 0.5).zoomed(factor, (at + other) * 0.5));
            }
            (Gesture::Pressed { start, hit, with_shift }, _) if start.distance(at) > DRAG_THRESHOLD => {
                self.enter(self.begin(start, hit, with_shift));
            }
            _ => {}
        }
        self.follow(at);
        if !self.is_edge_panning.get_value() {
            self.pan_at_edge();
        }
    }

    /// What a press becomes once the pointer moves.
    fn begin(self, start: Point, hit: Hit, with_shift: bool) -> Gesture {
        let (stage, editor) = (self.stage, self.stage.editor);
        let (scene, camera) = (editor.scene.get_untracked(), stage.camera.get_untracked());
        let origin = camera.to_plane(start);
        match hit {
            Hit::Empty if with_shift => Gesture::Boxing { origin, before: Arc::new(editor.selection.get_untracked()) },
            Hit::Empty => Gesture::Panning { start, camera },
            _ if editor.is_read_only => Gesture::Panning { start, camera },
            Hit::Port(end) => {
                let wiring = Arc::new(Wiring::grabbing(scene.graph.clone(), editor.document_untracked(), end));
                stage.wiring.set(Some(wiring.clone()));
                Gesture::Wiring(wiring)
            }
            Hit::Node(node) => {
                let key = scene.graph.key(node);
                if !editor.selection.read_untracked().contains(key) {
                    stage.choose_node(key, with_shift);
                }
                let selected = scene.indices(editor.selection.read_untracked().iter());
                stage.dragged.set(Arc::new(scene.graph.nesting().with_members(selected).into_iter().collect()));
                let dragged = stage.dragged.get_untracked();
                // Lining up with one of thousands of specks would only make the drag stutter.
                let legible = stage.mounted.get_untracked();
                let others = legible.iter().filter_map(|key| scene.graph.nodes.get_index_of(key));
                let neighbours =
                    others.filter(|other| !dragged.contains(other)).map(|other| scene.rects[other]).collect();
                Gesture::Moving { origin, grabbed: scene.rects.get(node).copied().unwrap_or_default(), neighbours }
            }
        }
    }

    /// Brings what the gesture shows up to date with the pointer.
    fn follow(self, at: Point) {
        let (stage, editor) = (self.stage, self.stage.editor);
        let (scene, camera) = (editor.scene.get_untracked(), stage.camera.get_untracked());
        let place = camera.to_plane(at);
        match self.gesture.get_value() {
            Gesture::Panning { start, camera } => stage.move_camera(|_| camera.panned(at - start)),
            Gesture::Moving { origin, grabbed, neighbours } => {
                stage.drag.set(if self.snaps.get_value() {
                    snap(grabbed, place - origin, &neighbours, NODE_SNAP_REACH / camera.zoom)
                } else {
                    Snapped { offset: place - origin, guides: Vec::new() }
                });
                let frame = scene.frame_to_enter(&stage.dragged.read_untracked(), place);
                stage.entered_frame.maybe_update(|old| std::mem::replace(old, frame) != frame);
            }
            Gesture::Boxing { origin, before } => {
                let area = Rect::between(origin, place);
                let boxed = scene.nodes_touching(area).map(|node| scene.graph.key(node).to_owned());
                let selection: Selection = before.iter().cloned().chain(boxed).collect();
                editor.selection.maybe_update(|old| std::mem::replace(old, selection) != *old);
                stage.selection_box.set(Some(area));
            }
            Gesture::Wiring(wiring) => {
                let target = wiring.target(&scene, place, WIRE_SNAP_REACH / camera.zoom);
                let refusal = target.and_then(|end| wiring.fit(end).err());
                let at = target.filter(|_| refusal.is_none()).map_or(place, |end| scene.end_point(end));
                stage.wire_tip.set(Some(WireTip { at, target, refusal }));
            }
            Gesture::Idle | Gesture::Pressed { .. } | Gesture::Pinching => {}
        }
    }

    /// Keeps panning, a frame at a time, while something is held at the canvas's edge.
    fn pan_at_edge(self) {
        let holds_something = matches!(self.name.get_untracked(), "move" | "box" | "wire");
        let at = self.down.read_value().first().map(|(_, at)| *at).filter(|_| holds_something);
        let size = self.stage.size.get_untracked();
        let pull = |at: f64, length: f64| {
            let depth = |distance: f64| (1.0 - distance / EDGE_ZONE).clamp(0.0, 1.0);
            (depth(at) - depth(length - at)) * EDGE_PAN_PER_FRAME
        };
        let step = at.map(|at| point(pull(at.x, size.x), pull(at.y, size.y))).filter(|step| *step != Point::default());
        self.is_edge_panning.set_value(step.is_some());
        if let Some((at, step)) = at.zip(step) {
            self.stage.move_camera(|camera| camera.panned(step));
            self.follow(at);
            request_animation_frame(move || self.pan_at_edge());
        }
    }

    fn release(self, event: &ev::PointerEvent) -> bool {
        let mut down = self.down.write_value();
        down.iter().position(|(id, _)| *id == event.pointer_id()).map(|index| down.remove(index)).is_some()
    }

    pub fn on_lost(self, event: &ev::PointerEvent) {
        self.release(event);
        self.cancel();
    }

    pub fn on_up(self, event: &ev::PointerEvent) {
        if !self.release(event) {
            return;
        }
        let (stage, editor) = (self.stage, self.stage.editor);
        let (scene, offset) = (editor.scene.get_untracked(), stage.drag.read_untracked().offset);
        let (tip, dragged) = (stage.wire_tip.get_untracked(), stage.dragged.get_untracked());
        let entered = stage.entered_frame.get_untracked().map(|frame| scene.graph.key(frame).to_owned());
        match (self.finish(), tip) {
            (Gesture::Pressed { start, hit, with_shift }, _) => self.click(start, hit, with_shift),
            (Gesture::Moving { .. }, _) if entered.is_some() => stage.move_selection_into(entered),
            (Gesture::Moving { .. }, _) => {
                let mut nodes: Vec<usize> = dragged.iter().copied().collect();
                nodes.sort_unstable();
                editor.apply(scene.moving(&editor.document_untracked(), &nodes, offset));
            }
            (Gesture::Wiring(wiring), Some(tip)) => stage.drop_wire(&wiring, tip),
            (Gesture::Pinching, _) => self.enter(match self.down.get_value()[..] {
                [] => Gesture::Idle,
                [(_, start)] => Gesture::Panning { start, camera: stage.camera.get_untracked() },
                _ => Gesture::Pinching,
            }),
            _ => {}
        }
    }

    fn click(self, at: Point, hit: Hit, with_shift: bool) {
        let (stage, editor) = (self.stage, self.stage.editor);
        let (scene, camera) = (editor.scene.get_untracked(), stage.camera.get_untracked());
        match hit {
            Hit::Node(node) | Hit::Port(End { node, .. }) => stage.choose_node(scene.graph.key(node), with_shift),
            Hit::Empty if with_shift => {}
            Hit::Empty => {
                let selected = scene.indices(editor.selection.read_untracked().iter());
                let is_drawn = |wire: &Wire| scene.graph.is_drawn(wire, |node| selected.contains(&node));
                let wire = scene.wire_near_among(camera.to_plane(at), WIRE_REACH / camera.zoom, is_drawn);
                stage.select_nothing();
                stage.selected_wire.set(wire.map(|wire| (scene.graph.key(wire.to.node).to_owned(), wire.link.clone())));
            }
        }
        // On a small screen the panels cover the canvas, so they come and go with the selection.
        if !has_room_for_panels() {
            editor.shows_tools.set(false);
            editor.shows_inspector.set(!matches!(hit, Hit::Empty));
        }
    }

    pub fn on_double_click(self, event: &ev::MouseEvent) {
        if comes_from(event, "button, textarea").is_some() {
            return;
        }
        let (stage, at) = (self.stage, self.stage.local(event));
        let graph = stage.editor.graph.get_untracked();
        match self.hit(at) {
            Hit::Node(node) if stage.editor.is_read_only && graph.nodes[node].kind != NodeKind::Workflow => {
                stage.editor.reveal(graph.key(node));
            }
            Hit::Empty if stage.editor.is_read_only => {}
            Hit::Empty => stage.pick_tool(Some(stage.camera.get_untracked().to_plane(at))),
            Hit::Node(node) if graph.nodes[node].kind == NodeKind::Note => stage.edit_selection(),
            Hit::Node(node) if matches!(graph.nodes[node].kind, NodeKind::Workflow | NodeKind::Agent) => {
                stage.choose_node(graph.key(node), false);
                stage.open_selection();
            }
            Hit::Node(node) | Hit::Port(End { node, .. }) => stage.editor.reveal(graph.key(node)),
        }
    }
}
