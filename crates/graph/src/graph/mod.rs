//! The nodes and wires that a document implies, wherever they stand.

mod nodes;

use std::{collections::HashMap, sync::Arc};

use indexmap::IndexMap;
use planwire_builtin::Construct;
use planwire_document::trigger::place;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Step};
use planwire_language::Reference;
use planwire_value::Path;

use self::nodes::{Recipe, input_node, output_node, step_node};
use crate::code::{self, Code, Expression};
use crate::nesting::Nesting;
use crate::node::{Folds, Node, Port, Socket};
use crate::ports::Reads;
use crate::{models, notes, triggers};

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

#[derive(Debug, Default)]
pub struct Graph {
    /// By key: notes, which lie lowest, then the triggers, Input, the steps, and Output.
    pub nodes: IndexMap<Arc<str>, Arc<Node>>,
    pub wires: Vec<Wire>,
    recipes: HashMap<Arc<str>, Recipe>,
    definitions: Option<Arc<serde_json::Value>>,
    /// By node. It is empty for a workflow without Python.
    codes: HashMap<usize, Arc<Code>>,
    /// By the key of each expression that has no node, the key of its reader.
    readers: HashMap<String, Arc<str>>,
    nesting: Nesting,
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

        let is_program = code::is_program(document);
        let mut expressions = if is_program { code::expressions(document) } else { HashMap::new() };
        let readers = expressions.iter().flat_map(|(key, all)| all.iter().map(|it| (it.step.id().into(), key.clone())));
        let mut graph = Self { definitions, readers: readers.collect(), ..Self::default() };
        let mut code_of = |key: &str, step: &Step| {
            is_program.then(|| Code::of(step, expressions.remove(key).unwrap_or_default()))?.map(Arc::new)
        };
        graph.nodes.extend(notes::read(document).map(|note| (note.key().into(), Arc::new(note.node()))));
        let entries = document.trigger_entries().iter().enumerate();
        graph.nodes.extend(entries.map(|(index, entry)| (place::key(index).into(), Arc::new(triggers::node(entry)))));
        let input = input_node(document, &reads.remove(INPUT_ID).unwrap_or_default(), &folds_of(INPUT_ID));
        graph.nodes.insert(INPUT_ID.into(), Arc::new(input));
        for (key, step) in document.keyed_steps().filter(|(key, _)| key.as_ref() != OUTPUT_ID) {
            if graph.readers.contains_key(key.as_ref()) {
                continue;
            }
            let recipe = Recipe {
                step: step.clone(),
                tool: document.tool(step.name()).cloned(),
                writes: document.tool(step.name()).is_some_and(|tool| document.writes(tool)),
                members: models::members(document, step),
                result: document.shared_field("output_schema").filter(|_| document.gives_result(step)).cloned(),
                inferred: document.inferred(key).cloned(),
                reads: reads.remove(key.as_ref()).unwrap_or_default(),
                folds: folds_of(key),
                code: code_of(key, step),
                is_in_program: is_program,
            };
            graph.codes.extend(recipe.code.clone().map(|code| (graph.nodes.len(), code)));
            let reused = previous.and_then(|previous| previous.node_made_from(key, &recipe));
            graph.nodes.insert(key.clone(), reused.unwrap_or_else(|| Arc::new(step_node(document, key, &recipe))));
            graph.recipes.insert(key.clone(), recipe);
        }
        let code = document.step(OUTPUT_ID).and_then(|step| code_of(OUTPUT_ID, step));
        graph.codes.extend(code.clone().map(|code| (graph.nodes.len(), code)));
        graph.nodes.insert(OUTPUT_ID.into(), Arc::new(output_node(document, &folds_of(OUTPUT_ID), code.as_deref())));
        if is_program {
            graph.nesting = Nesting::of(document, |key| graph.nodes.get_index_of(key));
        }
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
            && old.folds == recipe.folds
            && old.code == recipe.code
            && old.is_in_program == recipe.is_in_program
            // The types of its variables are those of other steps.
            && recipe.step.construct().is_none();
        self.nodes.get(key).filter(|_| is_unchanged).cloned()
    }

    fn add_wires(&mut self, key: &str, step: &Step) {
        let Some((node, _, reader)) = self.nodes.get_full(key) else { return };
        let code = self.codes.get(&node);
        let own = wired(step).filter(|(at, _)| code.is_none_or(|code| code.expression_at(at).is_none()));
        let expressions = code.into_iter().flat_map(|code| &code.expressions);
        let through = expressions.flat_map(|it| it.step.references().map(|(_, wire)| (&it.at, wire)));
        for (at, reference) in own.chain(through) {
            let from = self.nodes.get_full(reference.step.as_str()).map(|(node, _, source)| {
                let row = source.output_row(reference.channel, &reference.path);
                End { node, socket: row.map_or(Socket::OrderOut, Socket::Output) }
            });
            let to = End { node, socket: reader.input_row(at).map_or(Socket::OrderIn, Socket::Input) };
            self.wires.push(Wire { from, to, link: Link::Data { from: reference.clone(), at: at.clone() } });
        }
        for after in step.after() {
            let from = self.node_of(after).map(|node| End { node, socket: Socket::OrderOut });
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

    /// The node that shows the step with this key: its own, or that of the step which has it as an expression.
    pub fn node_of(&self, key: &str) -> Option<usize> {
        self.nodes.get_index_of(key).or_else(|| self.nodes.get_index_of(self.readers.get(key)?))
    }

    /// The nodes of the triggers, in their order.
    pub fn triggers(&self) -> impl Iterator<Item = usize> {
        (0..self.node_of(INPUT_ID).unwrap_or_default()).filter(|node| self.nodes[*node].kind.is_trigger())
    }

    /// Whether the workflow has `python:` steps.
    pub fn is_program(&self) -> bool {
        !self.codes.is_empty()
    }

    pub fn code(&self, node: usize) -> Option<&Arc<Code>> {
        self.codes.get(&node)
    }

    pub fn construct(&self, node: usize) -> Option<Construct> {
        self.code(node)?.construct
    }

    /// The expressions that stand in a node's rows.
    pub fn expressions(&self, node: usize) -> &[Expression] {
        self.code(node).map_or(&[], |code| &code.expressions)
    }

    /// The step with this key, if it is an expression that has no node.
    pub fn expression(&self, key: &str) -> Option<&Expression> {
        let reader = self.nodes.get_index_of(self.readers.get(key)?)?;
        self.expressions(reader).iter().find(|expression| expression.step.id() == key)
    }

    /// The expression that a wire goes into.
    pub fn expression_reading(&self, wire: &Wire) -> Option<&Expression> {
        let Link::Data { at, .. } = &wire.link else { return None };
        self.code(wire.to.node)?.expression_at(at)
    }

    pub fn nesting(&self) -> &Nesting {
        &self.nesting
    }

    /// Whether the wire only keeps the order of a plan's lines, and is drawn only while one of its ends is selected.
    pub fn is_quiet(&self, wire: &Wire) -> bool {
        let is_python = |node: usize| self.construct(node).is_some() || self.nesting.parent(node).is_some();
        self.is_program()
            && matches!(wire.link, Link::Order { .. })
            && wire.from.is_some_and(|from| is_python(from.node) || is_python(wire.to.node))
    }

    pub fn is_drawn(&self, wire: &Wire, is_selected: impl Fn(usize) -> bool) -> bool {
        !self.is_quiet(wire) || wire.from.iter().chain([&wire.to]).any(|end| is_selected(end.node))
    }

    pub fn port(&self, end: End) -> Option<&Port> {
        self.node(end.node)?.port(end.socket)
    }

    /// For each node, the nodes that read it or wait for it; or with `backwards`, those that it reads or waits for.
    pub fn neighbours(&self, backwards: bool) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        let wired = self.wires.iter().filter_map(|wire| Some((wire.from?.node, wire.to.node)));
        let framed = self.nesting.frames().flat_map(|frame| {
            let members = self.nesting.children(frame).iter().map(move |member| (frame, *member));
            members.chain(self.nesting.partner(frame).map(|partner| (partner, frame)))
        });
        for (from, to) in wired.chain(framed) {
            let (near, far) = if backwards { (to, from) } else { (from, to) };
            neighbours[near].push(far);
        }
        neighbours
    }

    /// The edit that takes a wire out. An expression cannot do without its variable, so it goes too.
    pub fn cut(&self, wire: &Wire) -> Edit {
        if let Some(expression) = self.expression_reading(wire) {
            return Edit::RemoveSteps { steps: vec![expression.step.id().to_owned()] };
        }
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
