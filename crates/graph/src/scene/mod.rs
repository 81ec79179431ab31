//! A graph with its nodes in their places: what is where, and the edits that move and remove things.

mod frames;
mod lanes;
mod triggers;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use planwire_document::deletion::deleting;
use planwire_document::trigger::place;
use planwire_document::{Document, Edit, INPUT_ID, Step};

use crate::geometry::{Curve, Point, Rect, point};
use crate::graph::{End, Graph, Wire};
use crate::layout::{self, COLUMN_GAP, ROW_GAP};
use crate::node::Socket;
use crate::notes;

/// How far a wire from a step that does not exist sticks out.
const LOOSE_WIRE: Point = point(16.0, 0.0);
/// The room left between Input and Output in a workflow with no steps yet.
const EMPTY_GAP: f64 = 440.0;

#[derive(Debug, Default)]
pub struct Scene {
    pub graph: Arc<Graph>,
    /// In the order of the graph's nodes.
    pub rects: Vec<Rect>,
    /// The nodes for which the document has no position.
    unplaced: Vec<usize>,
    frames: BTreeMap<usize, Rect>,
    /// Found when the first wire runs backwards.
    gutters: OnceLock<Vec<f64>>,
}

impl Scene {
    pub fn new(graph: Arc<Graph>, document: &Document) -> Self {
        let mut places: Vec<Option<Point>> =
            graph.nodes.keys().map(|key| document.position(key).map(Point::from_position)).collect();
        notes::read(document).zip(&mut places).for_each(|(note, place)| *place = Some(note.position()));
        let unplaced = (0..places.len()).filter(|node| places[*node].is_none());
        let (triggers, unplaced) = unplaced.partition(|node| graph.nodes[*node].kind.is_trigger());
        let rects = graph.nodes.values().zip(&places);
        let rects = rects.map(|(node, place)| Rect::at(place.unwrap_or_default(), node.size)).collect();
        let mut scene = Self { graph, rects, unplaced, frames: BTreeMap::new(), gutters: OnceLock::new() };
        if scene.graph.is_program() {
            scene.place_in_blocks();
            scene.measure_frames();
        } else {
            scene.place_the_rest(&places);
        }
        scene.place_triggers(triggers);
        scene
    }

    fn put(&mut self, node: usize, at: Point) {
        self.rects[node] = Rect::at(at, self.rects[node].size());
    }

    /// With nothing placed, lays all out. Otherwise new steps go below what is there, Input left and Output right.
    fn place_the_rest(&mut self, places: &[Option<Point>]) {
        let graph = self.graph.clone();
        let is_placed = |node: &usize| places[*node].is_some() && graph.nodes[*node].kind.is_in_flow();
        let placed = Rect::around((0..places.len()).filter(is_placed).map(|node| self.rects[node]));
        let (members, ends): (Vec<usize>, Vec<usize>) =
            self.unplaced.iter().partition(|node| placed.is_none() || graph.nodes[**node].kind.is_call());
        if !members.is_empty() {
            let origin = placed.map_or(Point::default(), |placed| point(placed.min.x, placed.max.y + 2.0 * ROW_GAP));
            members.iter().zip(layout::arrange(&graph, &members)).for_each(|(node, at)| self.put(*node, origin + at));
        }
        let Some(placed) = placed else {
            if let [input, output] = members[..] {
                self.put(output, point(self.rects[input].max.x + EMPTY_GAP, self.rects[input].min.y));
            }
            return;
        };
        for node in ends {
            let size = self.rects[node].size();
            let is_input = graph.key(node) == INPUT_ID;
            let x = if is_input { placed.min.x - COLUMN_GAP - size.x } else { placed.max.x + COLUMN_GAP };
            self.put(node, point(x, (placed.centre().y - size.y / 2.0).round()));
        }
    }

    pub fn bounds(&self) -> Rect {
        Rect::around(self.rects.iter().chain(self.frames.values()).copied()).unwrap_or_default()
    }

    /// Where reading begins: Input, and the first step.
    pub fn start(&self) -> [Option<Rect>; 2] {
        let first = self.graph.nodes.values().position(|node| node.kind.is_call());
        [self.rect_of(INPUT_ID), first.map(|node| self.rects[node])]
    }

    pub fn rect_of(&self, key: &str) -> Option<Rect> {
        self.rects.get(self.graph.node_of(key)?).copied()
    }

    pub fn indices<'a>(&self, keys: impl IntoIterator<Item = &'a String>) -> Vec<usize> {
        keys.into_iter().filter_map(|key| self.graph.node_of(key)).collect()
    }

    pub fn end_point(&self, end: End) -> Point {
        let place = self.rects.get(end.node).zip(self.graph.node(end.node));
        place.map(|(rect, node)| rect.min + node.socket_offset(end.socket)).unwrap_or_default()
    }

    pub fn curve(&self, wire: &Wire) -> Curve {
        let to = self.end_point(wire.to);
        let from = wire.from.map_or(to - LOOSE_WIRE, |from| self.end_point(from));
        if from.x <= to.x {
            return Curve::new(from, to);
        }
        let row = if let Socket::Input(row) = wire.to.socket { row } else { 0 };
        let gutters = self.gutters.get_or_init(|| lanes::gutters(&self.rects));
        Curve::new(from, to).along(lanes::lane(gutters, from, to, wire.to.node + row))
    }

    pub fn nodes_touching(&self, area: Rect) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.rects.len()).filter(move |node| self.rects[*node].touches(area))
    }

    /// The topmost node there.
    pub fn node_at(&self, at: Point) -> Option<usize> {
        self.rects.iter().rposition(|rect| rect.contains(at))
    }

    /// The nearest of the sockets that `wanted` accepts, within `reach`.
    pub fn end_near(&self, at: Point, reach: f64, wanted: impl Fn(End) -> bool) -> Option<End> {
        let nodes = self.nodes_touching(Rect::between(at, at).grown(reach)).rev();
        let ends = nodes.flat_map(|node| self.graph.nodes[node].sockets().map(move |socket| End { node, socket }));
        nearest(ends.filter(|end| wanted(*end)).map(|end| (self.end_point(end).distance(at), end)), reach)
    }

    pub fn wire_near(&self, at: Point, reach: f64) -> Option<&Wire> {
        self.wire_near_among(at, reach, |_| true)
    }

    pub fn wire_near_among(&self, at: Point, reach: f64, wanted: impl Fn(&Wire) -> bool) -> Option<&Wire> {
        let curves = self.graph.wires.iter().filter(|wire| wanted(wire)).map(|wire| (self.curve(wire), wire));
        let close = curves.filter(|(curve, _)| curve.bounds().grown(reach).contains(at));
        nearest(close.map(|(curve, wire)| (curve.distance(at), wire)), reach)
    }

    /// A place at or below `wanted` where a node of this size covers no other, and no frame.
    pub fn free_place(&self, wanted: Point, size: Point) -> Point {
        let mut place = Rect::at(wanted, size);
        let taken = self.rects.iter().chain(self.frames.values());
        let mut column: Vec<&Rect> =
            taken.filter(|rect| rect.min.x <= place.max.x && place.min.x <= rect.max.x).collect();
        column.sort_by(|one, other| one.min.y.total_cmp(&other.min.y));
        for rect in column {
            if rect.grown(ROW_GAP / 2.0).touches(place) {
                place = Rect::at(point(wanted.x, rect.max.y + ROW_GAP), size);
            }
        }
        place.min
    }

    /// The edit that writes down where the automatic layout put nodes, so that they stay when the wiring changes.
    pub fn pinning(&self) -> Option<Edit> {
        let position = |node: &usize| (self.graph.key(*node).to_owned(), self.rects[*node].min.position());
        (!self.unplaced.is_empty()).then(|| Edit::Move { positions: self.unplaced.iter().map(position).collect() })
    }

    pub fn moving(&self, document: &Document, nodes: &[usize], by: Point) -> Edit {
        let places = nodes.iter().filter_map(|node| Some((self.graph.key(*node), self.rects.get(*node)?.min + by)));
        let (moved_notes, moved): (Vec<_>, Vec<_>) = places.partition(|(key, _)| notes::index_of(key).is_some());
        let positions = moved.into_iter().map(|(key, at)| (key.to_owned(), at.position())).collect();
        let mut edits = vec![Edit::Move { positions }];
        if !moved_notes.is_empty() {
            edits.push(notes::edit(document, |all| {
                moved_notes.into_iter().for_each(|(key, at)| notes::set(all, key, "at", notes::position_json(at)));
            }));
        }
        Edit::Batch { edits }
    }

    /// The edit that lays the steps and triggers out afresh. Notes stay where they are.
    pub fn tidying(&self) -> Edit {
        let members: Vec<usize> =
            (0..self.rects.len()).filter(|node| self.graph.nodes[*node].kind.is_in_flow()).collect();
        let flow = Vec::from_iter(members.iter().copied().zip(layout::arrange(&self.graph, &members)));
        let input = flow.iter().find(|(node, _)| self.graph.key(*node) == INPUT_ID).map(|(_, at)| *at);
        let places = flow.into_iter().chain(self.trigger_column(input.unwrap_or_default()));
        Edit::Move { positions: places.map(|(node, at)| (self.graph.key(node).to_owned(), at.position())).collect() }
    }
}

fn nearest<T>(candidates: impl Iterator<Item = (f64, T)>, reach: f64) -> Option<T> {
    let within = candidates.filter(|(distance, _)| *distance <= reach);
    within.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, found)| found)
}

/// The edit that removes these steps, triggers and notes. Input cannot go, and Output only loses its mapping.
pub fn removing<'a>(document: &Document, keys: impl IntoIterator<Item = &'a String> + Copy) -> Edit {
    let steps = keys.into_iter().filter(|key| document.step(key).is_some()).cloned().collect();
    let gone: HashSet<usize> = keys.into_iter().filter_map(|key| notes::index_of(key)).collect();
    let mut edits = vec![deleting(document, steps)];
    let triggers: HashSet<usize> = keys.into_iter().filter_map(|key| place::index_of(key)).collect();
    if !triggers.is_empty() {
        edits.push(place::removing(document, &|index| triggers.contains(&index)));
    }
    if !gone.is_empty() {
        let kept = notes::all(document).iter().enumerate().filter(|(index, _)| !gone.contains(index));
        edits.push(notes::edit(document, |all| *all = kept.map(|(_, note)| note.clone()).collect()));
    }
    Edit::Batch { edits }
}

/// The edit that adds a call of `tool` at a place, and the new step's key.
pub fn adding(document: &Document, tool: &str, at: Point) -> (Edit, String) {
    let id = document.fresh_id(tool);
    let mut step = Step::call(tool, &id).json().clone();
    document.give_all_pages(&mut step);
    let edits = vec![Edit::AddSteps { steps: vec![step] }, Edit::Move { positions: vec![(id.clone(), at.position())] }];
    (Edit::Batch { edits }, id)
}
