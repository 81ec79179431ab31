//! Drawing a wire: which sockets it may end on, and the edit that joins two.

mod continuations;

use std::{collections::HashMap, sync::Arc};

use planwire_builtin::Construct;
use planwire_check::{loop_over, wire_fit};
use planwire_document::{Document, Edit, INPUT_ID};
use planwire_language::Reference;
use planwire_value::Path;

pub use self::continuations::Continuation;
use crate::geometry::{Point, point};
use crate::graph::{End, Graph, Link, Wire};
use crate::new_fields::new_output;
use crate::new_input;
use crate::node::{Place, ROW_HEIGHT};
use crate::scene::Scene;

/// A wire of which one end is fixed.
#[derive(Debug)]
pub struct Wiring {
    graph: Arc<Graph>,
    document: Document,
    pub anchor: End,
    /// The wire whose end was picked up, when one is being re-plugged.
    pub lifted: Option<Wire>,
    /// By node: whether ending there would close a loop.
    would_loop: Vec<bool>,
    /// For each loop that a fixed target is in, and by node: whether that comes after the loop's start.
    after_loops: HashMap<usize, Vec<bool>>,
}

/// By node: whether it can be reached from `start`.
fn reached(neighbours: &[Vec<usize>], start: usize) -> Vec<bool> {
    let (mut is_reached, mut unvisited) = (vec![false; neighbours.len()], vec![start]);
    while let Some(node) = unvisited.pop() {
        if is_reached.get_mut(node).is_some_and(|seen| !std::mem::replace(seen, true)) {
            unvisited.extend(&neighbours[node]);
        }
    }
    is_reached
}

impl Wiring {
    /// Starts a new wire.
    pub fn from(graph: Arc<Graph>, document: Document, anchor: End) -> Self {
        let neighbours = graph.neighbours(anchor.socket.is_source());
        let frames = graph.nesting().around(anchor.node).filter(|_| !anchor.socket.is_source());
        let after_loops = frames.map(|frame| (frame, reached(&neighbours, frame))).collect();
        let would_loop = reached(&neighbours, anchor.node);
        Self { graph, document, anchor, lifted: None, would_loop, after_loops }
    }

    /// Picks up the last wire that ends on `end`, or starts a new one where there is none.
    pub fn grabbing(graph: Arc<Graph>, document: Document, end: End) -> Self {
        // A reference with no port of its own, such as one in `repeat`, ends on an order socket. It could not be put back.
        let can_return = |wire: &Wire| {
            let is_order = matches!(wire.link, Link::Order { .. });
            wire.from.is_some_and(|from| from.socket.is_order() == is_order) && end.socket.is_order() == is_order
        };
        let is_own = |wire: &Wire| graph.expression_reading(wire).is_none();
        let lifted = graph.wires.iter().rfind(|wire| wire.to == end && can_return(wire) && is_own(wire)).cloned();
        let anchor = lifted.as_ref().and_then(|wire| wire.from).unwrap_or(end);
        Self { lifted, ..Self::from(graph, document, anchor) }
    }

    /// Whether `end` is of the sort that this wire could end on, whatever its type.
    pub fn faces(&self, end: End) -> bool {
        end.socket.is_source() != self.anchor.socket.is_source() && end.socket.is_order() == self.is_order()
    }

    fn is_order(&self) -> bool {
        self.anchor.socket.is_order()
    }

    fn source_and_target(&self, end: End) -> (End, End) {
        if self.anchor.socket.is_source() { (self.anchor, end) } else { (end, self.anchor) }
    }

    fn reference(&self, source: End) -> Option<Reference> {
        // A folded port stands for all below it, so a lifted wire keeps its own reference.
        if let Some(Wire { link: Link::Data { from, .. }, .. }) = &self.lifted {
            return Some(from.clone());
        }
        let Place::Result(channel, path) = self.graph.port(source)?.place.clone() else { return None };
        Some(Reference { step: self.graph.key(source.node).to_owned(), channel, path })
    }

    fn argument(&self, target: End) -> Option<&Path> {
        match &self.graph.port(target)?.place {
            Place::Argument(at) => Some(at),
            _ => None,
        }
    }

    /// Whether a reference can name the node with this key.
    fn can_be_named(&self, key: &str) -> bool {
        key == INPUT_ID || self.document.step(key).is_some_and(|step| step.id() == key)
    }

    /// Whether the wire may end on `end`; if not, the reason.
    pub fn fit(&self, end: End) -> Result<(), String> {
        let (source, target) = self.source_and_target(end);
        let (from, to) = (self.graph.key(source.node), self.graph.key(target.node));
        if source.node == target.node {
            return Err("A step cannot be wired to itself.".to_owned());
        }
        if self.would_loop.get(end.node) == Some(&true) {
            return Err(format!("This would make a loop: `{from}` already comes after `{to}`."));
        }
        if let Some(frame) = self.loop_left(source, target) {
            let title = &self.graph.nodes[frame].title;
            return Err(format!(
                "This has a value for each item of `{title}`, and only inside that loop. Move the step into the loop, or append to a list there."
            ));
        }
        if self.is_after_loop_around(source, target) {
            return Err(format!("This would make a loop: `{from}` comes after the loop that `{to}` is in."));
        }
        if !self.can_be_named(from) {
            return Err("This step shares its id with another. Rename it first.".to_owned());
        }
        match (self.reference(source), self.argument(target)) {
            (Some(reference), Some(at)) => wire_fit(&self.document, &reference, to, at)
                .or_else(|reason| self.looping(end).map(drop).ok_or(reason.to_string())),
            (None, None) if !self.is_order() => Err("Wire a new input to a step's argument.".to_owned()),
            _ => Ok(()),
        }
    }

    fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.nesting().around(node).filter(|frame| self.graph.construct(*frame) == Some(Construct::For))
    }

    /// The loop that a value would have to leave. What a loop's end gives is there for the steps after it.
    fn loop_left(&self, source: End, target: End) -> Option<usize> {
        let home = match self.graph.construct(source.node) {
            Some(Construct::For) => Some(source.node),
            Some(Construct::EndFor) => self.loops_around(source.node).nth(1),
            _ => self.loops_around(source.node).next(),
        };
        home.filter(|frame| !self.is_order() && !self.graph.nesting().holds(*frame, target.node))
    }

    /// A loop starts once all that its steps read is there, so they cannot read what waits for the loop.
    fn is_after_loop_around(&self, source: End, target: End) -> bool {
        let is_left = |frame: &usize| {
            !self.graph.nesting().holds(*frame, source.node)
                || (self.graph.construct(source.node) == Some(Construct::EndFor)
                    && self.graph.nesting().parent(source.node) == Some(*frame))
        };
        self.loops_around(target.node).filter(is_left).any(|frame| match self.anchor == source {
            true => self.would_loop[frame],
            false => self.after_loops.get(&frame).is_some_and(|is_after| is_after[source.node]),
        })
    }

    /// Where the wire brings a list to a port that takes one element, the edit that calls the step for each.
    fn looping(&self, end: End) -> Option<Edit> {
        let (source, target) = self.source_and_target(end);
        loop_over(&self.document, &self.reference(source)?, self.graph.key(target.node), self.argument(target)?)
    }

    /// The edit that ends the wire on `end`.
    pub fn joining(&self, end: End) -> Edit {
        let (source, target) = self.source_and_target(end);
        let step = self.graph.key(target.node).to_owned();
        let mut edits = Vec::new();
        if self.lifted.as_ref().is_some_and(|lifted| lifted.to == end) {
            return Edit::Batch { edits };
        }
        let joined = if self.is_order() {
            Some(Edit::SetOrder { step, after: self.graph.key(source.node).to_owned(), waits: true })
        } else {
            match (self.reference(source), self.argument(target).cloned()) {
                (Some(from), Some(at)) => self.looping(end).or(Some(Edit::Connect { from, step, at })),
                (Some(from), None) => Some(new_output(&self.document, from)),
                (None, Some(at)) => Some(new_input(&self.document, step, at)),
                (None, None) => None,
            }
        };
        // The new wire goes in first: cutting the old one can shift the list that the new one's place is in.
        edits.extend(joined);
        edits.extend(self.replaced_expressions(target));
        if let Some(lifted) = &self.lifted {
            let mut after = self.document.clone();
            let cut = self.graph.cut(lifted);
            // Where the new wire overwrote the old one, there is nothing left to cut. A loop keeps its list.
            let is_the_list = lifted.to.node == target.node
                && self.looping(end).is_some()
                && self.argument(lifted.to) == Some(&Path::key("for_each"));
            if !is_the_list && edits.iter().chain([&cut]).try_for_each(|edit| after.apply(edit)).is_ok() {
                edits.push(cut);
            }
        }
        Edit::Batch { edits }
    }

    /// The edit that removes the expressions whose place a wire to `target` takes.
    fn replaced_expressions(&self, target: End) -> Option<Edit> {
        let at = self.argument(target)?;
        let replaced = self.graph.expressions(target.node).iter().filter(|expression| expression.at.starts_with(at));
        let steps = Vec::from_iter(replaced.map(|expression| expression.step.id().to_owned()));
        (!steps.is_empty()).then_some(Edit::RemoveSteps { steps })
    }

    /// The socket that a wire held at `at` means: the nearest within `reach`, or one of the node that it is over.
    pub fn target(&self, scene: &Scene, at: Point, reach: f64) -> Option<End> {
        scene.end_near(at, reach, |end| self.faces(end)).or_else(|| {
            let node = scene.node_at(at).filter(|node| *node != self.anchor.node)?;
            let ends =
                || self.graph.nodes[node].sockets().map(|socket| End { node, socket }).filter(|end| self.faces(*end));
            let in_row = |end: &End| (scene.end_point(*end).y - at.y).abs() <= ROW_HEIGHT / 2.0;
            let is_free = |end: &End| self.graph.port(*end).is_none_or(|port| !port.wired && port.value.is_none());
            // A condition or a loop changes how the step runs, so it is made only by aiming at its port.
            let is_plain =
                |end: &End| self.argument(*end).is_none_or(|at| at.is_under("args")) && self.looping(*end).is_none();
            ends().find(in_row).or_else(|| ends().filter(is_free).find(|end| self.fit(*end).is_ok() && is_plain(end)))
        })
    }

    /// What the fixed end is, in words, such as `get_weather.temperature (number)`.
    pub fn describe(&self) -> String {
        let title = self.graph.node(self.anchor.node).map_or("", |node| &node.title);
        match self.graph.port(self.anchor) {
            Some(port) if port.place == Place::NewField => format!("a {}", port.name),
            Some(port) => format!("{title}.{} ({})", port.name, port.type_label),
            None => title.to_owned(),
        }
    }

    /// About where, from its top left corner, a new step's node takes this wire.
    pub fn grip(&self) -> Point {
        point(if self.anchor.socket.is_source() { 0.0 } else { 240.0 }, 56.0)
    }
}
