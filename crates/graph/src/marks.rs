//! The checker's diagnostics, sorted onto the nodes and wires that they concern.

use std::collections::HashMap;

use planwire_check::{Diagnostic, Severity};
use planwire_document::trigger::place;
use planwire_language::Reference;
use planwire_value::{Path, Segment};

use crate::graph::{Graph, Link};

#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    /// The input row that it concerns.
    pub row: Option<usize>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Marks {
    /// By node, errors first.
    nodes: HashMap<usize, Vec<Mark>>,
    /// By wire, its worst problem.
    wires: HashMap<usize, Mark>,
}

impl Marks {
    pub fn new(graph: &Graph, diagnostics: &[Diagnostic]) -> Self {
        let mut marks = Self::default();
        let mut by_place: HashMap<(usize, &Path), Vec<(&Diagnostic, Mark)>> = HashMap::new();
        let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|found| found.is_error());
        for found in errors.into_iter().chain(warnings) {
            let trigger = found.trigger().map(place::key);
            let key = found.step.as_deref().or(trigger.as_deref());
            let Some((key, index)) = key.and_then(|key| Some((key, graph.node_of(key)?))) else {
                continue;
            };
            // All that is wrong with an expression shows in the row that it stands in.
            let at = graph.expression(key).map(|expression| &expression.at).or(found.at.as_ref());
            let row = at.and_then(|at| graph.nodes[index].input_row(at));
            let mark = Mark { severity: found.severity, code: found.code, message: found.message.clone(), row };
            if let Some(at) = at {
                by_place.entry((index, at)).or_default().push((found, mark.clone()));
            }
            marks.nodes.entry(index).or_default().push(mark);
        }
        let mut orders_seen: HashMap<usize, usize> = HashMap::new();
        for (index, wire) in graph.wires.iter().enumerate() {
            let reported = match &wire.link {
                Link::Data { from, at } => by_place
                    .get(&(wire.to.node, at))
                    .and_then(|found| found.iter().find(|(found, _)| found.wire.as_ref() == Some(from)).cloned()),
                Link::Order { .. } => {
                    let count = orders_seen.entry(wire.to.node).or_default();
                    let at = Path::key("after").join(Segment::Index(*count));
                    *count += 1;
                    by_place.get(&(wire.to.node, &at)).and_then(|found| found.first().cloned())
                }
            };
            // The checker reports a missing step once, however many wires leave it, but each of them is broken.
            let loose = || {
                let (Link::Data { from: Reference { step, .. }, .. } | Link::Order { after: step }) = &wire.link;
                let message = format!("There is no step `{step}`.");
                wire.from.is_none().then_some(Mark {
                    severity: Severity::Error,
                    code: "unknown-step",
                    message,
                    row: None,
                })
            };
            marks.wires.extend(reported.map(|(_, mark)| mark).or_else(loose).map(|mark| (index, mark)));
        }
        marks
    }

    pub fn of_node(&self, node: usize) -> &[Mark] {
        self.nodes.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn of_wire(&self, wire: usize) -> Option<&Mark> {
        self.wires.get(&wire)
    }

    pub fn marked_wires(&self) -> impl Iterator<Item = (usize, &Mark)> {
        self.wires.iter().map(|(wire, mark)| (*wire, mark))
    }
}
