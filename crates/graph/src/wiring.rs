//! Drawing a wire: which sockets it may end on, and the edit that joins two.

use std::sync::Arc;

use planwire_check::{loop_over, wire_fit};
use planwire_document::{Document, Edit, INPUT_ID, Tool};
use planwire_language::Reference;
use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};

use crate::geometry::{Point, point};
use crate::graph::{End, Graph, Link, Wire};
use crate::new_fields::new_output;
use crate::new_input;
use crate::node::{Place, ROW_HEIGHT};
use crate::scene::{self, Scene};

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
}

impl Wiring {
    /// Starts a new wire.
    pub fn from(graph: Arc<Graph>, document: Document, anchor: End) -> Self {
        let neighbours = graph.neighbours(anchor.socket.is_source());
        let mut would_loop = vec![false; neighbours.len()];
        let mut unvisited = vec![anchor.node];
        while let Some(node) = unvisited.pop() {
            if would_loop.get_mut(node).is_some_and(|seen| !std::mem::replace(seen, true)) {
                unvisited.extend(&neighbours[node]);
            }
        }
        Self { graph, document, anchor, lifted: None, would_loop }
    }

    /// Picks up the last wire that ends on `end`, or starts a new one where there is none.
    pub fn grabbing(graph: Arc<Graph>, document: Document, end: End) -> Self {
        // A reference with no port of its own, such as one in `repeat`, ends on an order socket. It could not be put back.
        let can_return = |wire: &Wire| {
            let is_order = matches!(wire.link, Link::Order { .. });
            wire.from.is_some_and(|from| from.socket.is_order() == is_order) && end.socket.is_order() == is_order
        };
        let lifted = graph.wires.iter().rfind(|wire| wire.to == end && can_return(wire)).cloned();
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

    /// The ways to go on from the fixed end to a new step at `at`: one for each field, of each tool, that fits.
    /// `wide` is the document with any other tools on offer. The edits do not declare those.
    pub fn continuations(&self, wide: &Document, at: Point) -> Vec<Continuation> {
        let anchor_key = self.graph.key(self.anchor.node);
        // Each tool is tried in a copy of the document, so the copy holds only the step that matters.
        let mut trial = wide.clone();
        let steps = self.document.step(anchor_key).map(|step| step.json().clone()).into_iter().collect();
        let is_dead_end = self.anchor.socket.is_source() && !self.can_be_named(anchor_key);
        if is_dead_end || trial.apply(&Edit::ReplaceSteps { steps }).is_err() {
            return Vec::new();
        }
        wide.tools()
            .iter()
            .chain(wide.builtins())
            .flat_map(|tool| self.continuations_with(tool, trial.clone(), at))
            .collect()
    }

    fn continuations_with(&self, tool: &Arc<Tool>, mut document: Document, at: Point) -> Vec<Continuation> {
        let is_forward = self.anchor.socket.is_source();
        let anchor_key = self.graph.key(self.anchor.node);
        let trial_key = document.keyed_steps().next().map_or(anchor_key.to_owned(), |(key, _)| key.to_string());
        let (add, key) = scene::adding(&self.document, tool.name(), at - self.grip());
        let Some(step) = document.apply(&add).ok().and_then(|()| document.step(&key)) else { return Vec::new() };
        let offer = |field: Option<&str>, join: Edit| Continuation {
            tool: tool.clone(),
            field: field.map(str::to_owned),
            key: key.clone(),
            edit: Edit::Batch { edits: vec![add.clone(), join] },
        };
        if self.is_order() {
            let (step, after) = if is_forward { (key.as_str(), anchor_key) } else { (anchor_key, key.as_str()) };
            return vec![offer(None, Edit::SetOrder { step: step.to_owned(), after: after.to_owned(), waits: true })];
        }
        let connect = |from: Reference, step: &str, at: Path| {
            let reader = if is_forward { step } else { &trial_key };
            wire_fit(&document, &from, reader, &at).ok().map(|()| Edit::Connect { from, step: step.to_owned(), at })
        };
        let schema = if is_forward { Some(document.args_schema(step)) } else { document.output_schema_of(&key) };
        // A built-in's optional arguments are settings, which any text would fit.
        let offered = schema.iter().flat_map(|schema| schema.fields()).filter(|it| it.required || !tool.is_builtin());
        // A number or boolean also fits as text, but is no date, address or CSV.
        let given = self.reference(self.anchor).filter(|_| is_forward && tool.is_builtin());
        let given = given.and_then(|from| document.output_schema_of(&from.step)?.descend(&from.path).kind());
        let is_text = |schema: Schema<'_>| {
            let is_chiefly_text = schema.keyword("type").is_some_and(|kinds| kinds[0] == "string");
            schema.kind() == Some(Kind::String) || is_chiefly_text || !schema.choices().is_empty()
        };
        let offered = offered.filter(|it| given.is_none_or(|kind| kind == Kind::String) || !is_text(it.schema));
        let mut fields: Vec<Option<&str>> = offered.map(|field| Some(field.name)).collect();
        if fields.is_empty() && !is_forward {
            fields.push(None);
        }
        let join = |field: Option<&str>| {
            if is_forward {
                let at = Path::arg(field?);
                return match self.reference(self.anchor) {
                    Some(from) => connect(from, &key, at),
                    None => Some(new_input(&document, key.clone(), at)),
                };
            }
            let from = Reference::output(&key, field.map(Path::key).unwrap_or_default());
            match self.argument(self.anchor) {
                Some(at) => connect(from, anchor_key, at.clone()),
                None => Some(new_output(&document, from)),
            }
        };
        fields.into_iter().filter_map(|field| Some(offer(field, join(field)?))).collect()
    }
}

/// A new step, wired to the end of a wire that was dropped on empty canvas.
pub struct Continuation {
    pub tool: Arc<Tool>,
    /// The new step's field that gets the wire.
    pub field: Option<String>,
    pub key: String,
    pub edit: Edit,
}
