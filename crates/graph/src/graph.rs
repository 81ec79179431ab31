//! The nodes and wires that a document implies, wherever they stand.

use std::{collections::HashMap, sync::Arc};

use indexmap::IndexMap;
use planwire_builtin::{ASK, LLM};
use planwire_document::{Document, Edit, INPUT_ID, Inferred, OUTPUT_ID, Step, Tool, pin::pin_of};
use planwire_language::{Channel, Reference};
use planwire_value::{Path, schema::Schema};

use crate::node::{Folds, Member, Node, NodeKind, Place, Port, Socket};
use crate::ports::{Reads, Side};
use crate::{control, models, notes};

/// One socket of one node. It holds only until the graph is next built.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct End {
    pub node: usize,
    pub socket: Socket,
}

/// What a wire stands for in its step.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Link {
    Data { from: Reference, at: Path },
    Order { after: String },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Wire {
    /// `None` when the step that it names does not exist.
    pub from: Option<End>,
    pub to: End,
    pub link: Link,
}

/// All that a step's node is made from, kept to tell whether the node can be used again.
#[derive(Debug)]
struct Recipe {
    step: Arc<Step>,
    tool: Option<Arc<Tool>>,
    /// It can change with another tool, which the body of this one calls.
    writes: bool,
    /// These too can change with another tool.
    members: Vec<Member>,
    /// The workflow's output schema, where the step's arguments are the result.
    result: Option<Arc<serde_json::Value>>,
    inferred: Option<Arc<Inferred>>,
    reads: Reads,
    folds: Folds,
}

#[derive(Debug, Default)]
pub struct Graph {
    /// By key: notes, which lie lowest, then Input, the steps, and Output.
    pub nodes: IndexMap<Arc<str>, Arc<Node>>,
    pub wires: Vec<Wire>,
    recipes: HashMap<Arc<str>, Recipe>,
    definitions: Option<Arc<serde_json::Value>>,
}

fn is_same<T>(one: Option<&Arc<T>>, other: Option<&Arc<T>>) -> bool {
    one.map(Arc::as_ptr) == other.map(Arc::as_ptr)
}

impl Graph {
    /// Nodes that an edit did not touch are shared with `previous`.
    pub fn build(document: &Document, folds: &HashMap<String, Folds>, previous: Option<&Self>) -> Self {
        let definitions = document.shared_field("definitions").cloned();
        let previous = previous.filter(|previous| is_same(previous.definitions.as_ref(), definitions.as_ref()));
        let mut reads: HashMap<&str, Reads> = HashMap::new();
        for (_, reference) in document.steps().iter().flat_map(|step| wired(step)) {
            reads.entry(&reference.step).or_default().insert((reference.channel, reference.path.clone()));
        }
        let folds_of = |key: &str| folds.get(key).cloned().unwrap_or_default();

        let mut graph = Self { definitions, ..Self::default() };
        graph.nodes.extend(notes::read(document).map(|note| (note.key().into(), Arc::new(note.node()))));
        let input = input_node(document, &reads.remove(INPUT_ID).unwrap_or_default(), &folds_of(INPUT_ID));
        graph.nodes.insert(INPUT_ID.into(), Arc::new(input));
        for (key, step) in document.keyed_steps().filter(|(key, _)| key.as_ref() != OUTPUT_ID) {
            let recipe = Recipe {
                step: step.clone(),
                tool: document.tool(step.name()).cloned(),
                writes: document.tool(step.name()).is_some_and(|tool| document.writes(tool)),
                members: models::members(document, step),
                result: document.shared_field("output_schema").filter(|_| document.gives_result(step)).cloned(),
                inferred: document.inferred(key).cloned(),
                reads: reads.remove(key.as_ref()).unwrap_or_default(),
                folds: folds_of(key),
            };
            let reused = previous.and_then(|previous| previous.node_made_from(key, &recipe));
            graph.nodes.insert(key.clone(), reused.unwrap_or_else(|| Arc::new(step_node(document, key, &recipe))));
            graph.recipes.insert(key.clone(), recipe);
        }
        graph.nodes.insert(OUTPUT_ID.into(), Arc::new(output_node(document, &folds_of(OUTPUT_ID))));
        for (key, step) in document.keyed_steps() {
            graph.add_wires(key, step);
        }
        graph
    }

    fn node_made_from(&self, key: &str, recipe: &Recipe) -> Option<Arc<Node>> {
        let old = self.recipes.get(key)?;
        let is_unchanged = Arc::ptr_eq(&old.step, &recipe.step)
            && is_same(old.tool.as_ref(), recipe.tool.as_ref())
            && old.writes == recipe.writes
            && old.members == recipe.members
            && is_same(old.result.as_ref(), recipe.result.as_ref())
            && old.inferred == recipe.inferred
            && old.reads == recipe.reads
            && old.folds == recipe.folds;
        self.nodes.get(key).filter(|_| is_unchanged).cloned()
    }

    fn add_wires(&mut self, key: &str, step: &Step) {
        let Some((node, _, reader)) = self.nodes.get_full(key) else { return };
        for (at, reference) in wired(step) {
            let from = self.nodes.get_full(reference.step.as_str()).map(|(node, _, source)| {
                let row = source.output_row(reference.channel, &reference.path);
                End { node, socket: row.map_or(Socket::OrderOut, Socket::Output) }
            });
            let to = End { node, socket: reader.input_row(at).map_or(Socket::OrderIn, Socket::Input) };
            self.wires.push(Wire { from, to, link: Link::Data { from: reference.clone(), at: at.clone() } });
        }
        for after in step.after() {
            let from = self.nodes.get_index_of(after).map(|node| End { node, socket: Socket::OrderOut });
            let to = End { node, socket: Socket::OrderIn };
            self.wires.push(Wire { from, to, link: Link::Order { after: after.to_owned() } });
        }
    }

    pub fn key(&self, node: usize) -> &str {
        self.nodes.get_index(node).map_or("", |(key, _)| key)
    }

    pub fn node(&self, node: usize) -> Option<&Arc<Node>> {
        self.nodes.get_index(node).map(|(_, node)| node)
    }

    pub fn port(&self, end: End) -> Option<&Port> {
        self.node(end.node)?.port(end.socket)
    }

    /// For each node, the nodes that read it or wait for it; or with `backwards`, those that it reads or waits for.
    pub fn neighbours(&self, backwards: bool) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        for (from, to) in self.wires.iter().filter_map(|wire| Some((wire.from?.node, wire.to.node))) {
            let (near, far) = if backwards { (to, from) } else { (from, to) };
            neighbours[near].push(far);
        }
        neighbours
    }

    /// The edit that takes a wire out.
    pub fn cut(&self, wire: &Wire) -> Edit {
        let step = self.key(wire.to.node).to_owned();
        match wire.link.clone() {
            Link::Data { from, at } => Edit::Disconnect { from, step, at },
            Link::Order { after } => Edit::SetOrder { step, after, waits: false },
        }
    }
}

/// The references that come from another node.
fn wired(step: &Step) -> impl Iterator<Item = (&Path, &Reference)> {
    step.references().filter(|(at, wire)| !step.is_own_item(at, wire) && !step.is_own_reply(at, wire))
}

fn input_node(document: &Document, reads: &Reads, folds: &Folds) -> Node {
    let Side { mut ports, hidden, .. } =
        Side::results(document.schema(document.field("input_schema")), reads, folds, &[]);
    ports.push(Port::new(Place::NewField, "new input"));
    let node = Node::new(NodeKind::Input, "Input", String::new());
    Node { outputs: ports, tags: control::limit_tags(document), hidden, shows_all: folds.shows_all, ..node }.sized()
}

fn output_node(document: &Document, folds: &Folds) -> Node {
    let unmapped = Step::call(OUTPUT_ID, OUTPUT_ID);
    let step = document.step(OUTPUT_ID).map_or(&unmapped, Arc::as_ref);
    let Side { mut ports, hidden, .. } = Side::arguments(step, document.args_schema(step), folds);
    let subtitle = if ports.is_empty() { "all results" } else { "" };
    ports.push(Port::new(Place::NewField, "new output"));
    let node = Node::new(NodeKind::Output, "Output", subtitle.to_owned());
    Node { inputs: ports, hidden, shows_all: folds.shows_all, ..node }.sized()
}

fn step_node(
    document: &Document,
    key: &str,
    Recipe { step, tool, writes, members, reads, folds, .. }: &Recipe,
) -> Node {
    let method = tool.as_ref().and_then(|tool| tool.http_method());
    let channels: &[Channel] = if method.is_some() { &Channel::ALL } else { &[Channel::Output, Channel::Error] };
    let kind = match tool {
        _ if document.calls_builtin(step, LLM) => NodeKind::Model,
        Some(tool) if tool.is_agent() => NodeKind::Agent,
        Some(tool) if tool.is_builtin() => NodeKind::Builtin,
        Some(tool) if tool.has_body() => NodeKind::Workflow,
        Some(tool) if tool.is_read_only() => NodeKind::Read,
        Some(_) => NodeKind::Write,
        None => NodeKind::Unknown,
    };
    let subtitle = match (tool, method) {
        _ if step.name() != step.id() => step.name().to_owned(),
        (Some(tool), Some(method)) => {
            let url = tool.http_url().unwrap_or_default();
            format!("{method} {}", url.split_once("://").map_or(url, |(_, rest)| rest))
        }
        (Some(tool), None) if tool.has_body() && tool.description().is_empty() => "workflow tool".to_owned(),
        (Some(tool), None) if tool.is_agent() && tool.description().is_empty() => "agent".to_owned(),
        (Some(tool), None) => tool.description().to_owned(),
        (None, _) => "unknown tool".to_owned(),
    };
    let is_shown = |at: &Path| kind != NodeKind::Model || folds.shows_all || models::has_port(step, at);
    let mut inputs = Side::some_arguments(step, document.args_schema(step), folds, &is_shown);
    let schema = document.output_schema_of(key).unwrap_or(Schema::ANY);
    let mut outputs = Side::results(schema, reads, folds, channels);
    if document.gives_result(step) && reads.is_empty() {
        // Nothing runs after an `end`, so its output is of no use to a wire.
        (outputs.ports, outputs.hidden) = (Vec::new(), 0);
    }
    if document.calls_builtin(step, ASK) && !folds.shows_all {
        // The output port shows the answer's type.
        inputs
            .ports
            .retain(|port| port.wired || port.depth > 0 || port.unfolded == Some(true) || port.name != "schema");
    }

    let is_pinned = pin_of(document, step).is_some();
    Node {
        hidden: inputs.hidden + outputs.hidden,
        inputs: [control::ports(step, folds.shows_all), inputs.ports].concat(),
        members: members.clone(),
        tags: [
            control::tool_tags(document, step, *writes),
            models::tags(document, step),
            control::tags(step, is_pinned),
        ]
        .concat(),
        outputs: outputs.ports,
        shows_all: folds.shows_all,
        ..Node::new(kind, step.id(), subtitle)
    }
    .sized()
}
