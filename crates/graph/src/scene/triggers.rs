//! Where triggers are: in a column to the left of Input, each joined to it.

use planwire_document::INPUT_ID;

use super::Scene;
use crate::geometry::{Curve, Point, Rect, point};
use crate::graph::End;
use crate::node::{HEADER_HEIGHT, Socket};

/// The lines to Input carry no label, so they need less room than wires.
const GAP: Point = point(48.0, 16.0);

impl Scene {
    /// The line from each trigger's node to Input. It is no wire: nothing can pick it up or cut it.
    pub fn trigger_lines(&self) -> impl Iterator<Item = (usize, usize, Curve)> {
        self.graph.node_of(INPUT_ID).into_iter().flat_map(move |input| {
            let to = self.end_point(End { node: input, socket: Socket::OrderIn });
            let from = move |node| self.end_point(End { node, socket: Socket::OrderOut });
            self.graph.triggers().map(move |node| (node, input, Curve::new(from(node), to)))
        })
    }

    /// The place of each trigger, were they all lined up beside an Input with this corner.
    pub(super) fn trigger_column(&self, input: Point) -> impl Iterator<Item = (usize, Point)> {
        let pitch = HEADER_HEIGHT + GAP.y;
        let top = input.y - (self.graph.triggers().count() as f64 - 1.0) * pitch / 2.0;
        let place = move |(rank, node): (usize, usize)| {
            (node, point(input.x - GAP.x - self.graph.nodes[node].size.x, top + rank as f64 * pitch))
        };
        self.graph.triggers().enumerate().map(place)
    }

    /// Places the triggers that are `waiting`, once all else has its place. They all go with an Input that had none.
    pub(super) fn place_triggers(&mut self, waiting: Vec<usize>) {
        let Some(input) = self.graph.node_of(INPUT_ID) else { return };
        let corner = self.rects[input].min;
        let column = Vec::from_iter(self.trigger_column(corner));
        if waiting.len() == column.len() || self.unplaced.contains(&input) {
            for (node, at) in column {
                self.put(node, at);
                self.unplaced.push(node);
            }
            return;
        }
        let placed = column.iter().filter(|(node, _)| waiting.binary_search(node).is_err());
        let floor = Rect::around(placed.map(|(node, _)| self.rects[*node])).unwrap_or_default().max.y;
        for (rank, node) in waiting.into_iter().enumerate() {
            let left = corner.x - GAP.x - self.graph.nodes[node].size.x;
            self.put(node, point(left, floor + GAP.y + rank as f64 * (HEADER_HEIGHT + GAP.y)));
            self.unplaced.push(node);
        }
    }
}
