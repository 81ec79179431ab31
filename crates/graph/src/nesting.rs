//! Which nodes are in which frames. A frame goes by the node of its header.

use std::collections::HashMap;

use indexmap::IndexMap;
use planwire_document::Document;

#[derive(Debug, Default)]
pub struct Nesting {
    parents: HashMap<usize, usize>,
    /// What is directly in each frame, in order. A frame comes before those inside it.
    children: IndexMap<usize, Vec<usize>>,
    /// The `if` or `try` of each `else` and `except`.
    partners: HashMap<usize, usize>,
}

impl Nesting {
    /// `node_of` gives the node of the step with this key, if it has one of its own.
    pub(crate) fn of(document: &Document, node_of: impl Fn(&str) -> Option<usize>) -> Self {
        let nodes = Vec::from_iter(document.keyed_steps().map(|(key, _)| node_of(key)));
        let mut nesting = Self::default();
        for (index, step) in document.steps().iter().enumerate().filter(|(_, step)| !step.is_output()) {
            let Some(node) = nodes[index] else { continue };
            if let Some(frame) = document.blocks().parent(index).and_then(|frame| nodes[frame]) {
                nesting.parents.insert(node, frame);
                nesting.children.entry(frame).or_default().push(node);
            }
            if step.construct().is_some_and(|construct| construct.is_frame()) {
                nesting.children.entry(node).or_default();
                nesting.partners.extend(document.partner(index).and_then(|partner| Some((node, nodes[partner]?))));
            }
        }
        nesting
    }

    /// Each comes before those inside it.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.children.keys().copied()
    }

    pub fn is_frame(&self, node: usize) -> bool {
        self.children.contains_key(&node)
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.parents.get(&node).copied()
    }

    pub fn partner(&self, node: usize) -> Option<usize> {
        self.partners.get(&node).copied()
    }

    pub fn children(&self, frame: usize) -> &[usize] {
        self.children.get(&frame).map_or(&[], Vec::as_slice)
    }

    /// The frames that a node is in, innermost first.
    pub fn around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(node), |frame| self.parent(*frame))
    }

    /// Whether the node is the frame's header, or is inside the frame.
    pub fn holds(&self, frame: usize, node: usize) -> bool {
        node == frame || self.around(node).any(|around| around == frame)
    }

    /// These nodes and all that is inside them, in order.
    pub fn with_members(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut due, mut all) = (Vec::from_iter(nodes), std::collections::BTreeSet::new());
        while let Some(node) = due.pop() {
            if all.insert(node) {
                due.extend(self.children(node));
            }
        }
        all.into_iter().collect()
    }
}
