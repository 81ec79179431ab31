//! Where frames are, and where a step goes that is new in a plan with frames.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use planwire_builtin::Construct;

use super::Scene;
use crate::geometry::{Point, Rect, point};
use crate::layout::{self, FRAME_PADDING, GAP};
use crate::node::NodeKind;

/// With new steps in more frames than this, little of the old layout would be left.
const MOST_GROWN_FRAMES: usize = 24;

fn padded(content: Rect) -> Rect {
    Rect { min: content.min - FRAME_PADDING.min, max: content.max + FRAME_PADDING.max }
}

impl Scene {
    /// The rectangle of each frame by its header's node, each before those inside it.
    pub fn frames(&self) -> &BTreeMap<usize, Rect> {
        &self.frames
    }

    pub(super) fn measure_frames(&mut self) {
        self.frames = self.measured(self.graph.nesting().frames().collect(), |_| Point::default());
    }

    /// The frames that change while these nodes are dragged, as they are at this offset.
    pub fn dragged_frames(&self, dragged: &HashSet<usize>, by: Point) -> BTreeMap<usize, Rect> {
        if self.frames.is_empty() {
            return BTreeMap::new();
        }
        let nesting = self.graph.nesting();
        let touched = dragged.iter().flat_map(|node| nesting.around(*node).chain([*node]));
        let shift = |node: usize| if dragged.contains(&node) { by } else { Point::default() };
        self.measured(touched.filter(|node| nesting.is_frame(*node)).collect(), shift)
    }

    fn measured(&self, frames: BTreeSet<usize>, shift: impl Fn(usize) -> Point) -> BTreeMap<usize, Rect> {
        let mut measured = BTreeMap::new();
        for frame in frames.into_iter().rev() {
            let own = |node: usize| self.rects[node].moved(shift(node));
            let extent = |node: &usize| measured.get(node).or(self.frames.get(node)).copied().unwrap_or(own(*node));
            let content = Rect::around(self.graph.nesting().children(frame).iter().map(extent).chain([own(frame)]));
            measured.insert(frame, padded(content.unwrap_or_default()));
        }
        measured
    }

    /// Whether no frame covers a step that is not in it.
    pub fn are_frames_clear(&self) -> bool {
        self.frames.iter().all(|(frame, rect)| {
            let mut covered = self.nodes_touching(*rect).filter(|node| self.graph.nodes[*node].kind != NodeKind::Note);
            covered.all(|node| self.graph.nesting().holds(*frame, node))
        })
    }

    /// The innermost frame there.
    pub fn frame_at(&self, at: Point) -> Option<usize> {
        self.frames.iter().rfind(|(_, rect)| rect.contains(at)).map(|(frame, _)| *frame)
    }

    /// The frame that these nodes would go into if they were let go there. They are in no part of it so far.
    pub fn frame_to_enter(&self, dragged: &HashSet<usize>, at: Point) -> Option<usize> {
        let nesting = self.graph.nesting();
        let (frame, _) = self.frames.iter().rfind(|(frame, rect)| !dragged.contains(frame) && rect.contains(at))?;
        let mut steps = dragged.iter().filter(|node| self.graph.node(**node).is_some_and(|it| it.kind.is_call()));
        let is_outside = |node: &usize| !nesting.holds(*frame, *node);
        (steps.clone().next().is_some() && steps.all(is_outside)).then_some(*frame)
    }

    /// A new step goes below what its frame holds, and what is then in the frame's way moves down.
    pub(super) fn place_in_blocks(&mut self) {
        let graph = self.graph.clone();
        let (nesting, all) = (graph.nesting(), 0..self.rects.len());
        let mut waiting: BTreeSet<usize> = nesting.with_members(self.unplaced.iter().copied()).into_iter().collect();
        let mut by_frame = BTreeMap::<Option<usize>, Vec<usize>>::new();
        for &node in waiting.iter().filter(|node| nesting.parent(**node).is_none_or(|it| !waiting.contains(&it))) {
            by_frame.entry(nesting.parent(node)).or_default().push(node);
        }
        let has_placed_step = all.clone().any(|node| graph.nodes[node].kind.is_call() && !waiting.contains(&node));
        if !has_placed_step || by_frame.len() > MOST_GROWN_FRAMES {
            waiting = all.filter(|node| graph.nodes[*node].kind.is_in_flow()).collect();
            by_frame = BTreeMap::from([(None, Vec::from_iter(waiting.iter().copied()))]);
        }
        let mut changed = waiting.clone();
        for (frame, new) in by_frame.into_iter().rev() {
            let (members, origin) = (nesting.with_members(new), self.end_of_block(frame, &waiting));
            for (node, at) in members.iter().zip(layout::arrange(&graph, &members)) {
                self.put(*node, origin + at);
                waiting.remove(node);
            }
            for grown in frame.into_iter().flat_map(|frame| [frame].into_iter().chain(nesting.around(frame))) {
                changed.extend(self.make_room(grown, &waiting));
            }
        }
        self.unplaced = changed.into_iter().collect();
    }

    /// What a node or a frame covers, leaving out the nodes that are `waiting` for a place.
    fn extent(&self, node: usize, waiting: &BTreeSet<usize>) -> Option<Rect> {
        let own = self.rects.get(node).copied().filter(|_| !waiting.contains(&node))?;
        if !self.graph.nesting().is_frame(node) {
            return Some(own);
        }
        let inner = self.graph.nesting().children(node).iter().filter_map(|child| self.extent(*child, waiting));
        Rect::around(inner.chain([own])).map(padded)
    }

    /// The placed steps that are directly in a frame, or in none, with their extents.
    fn block(&self, frame: Option<usize>, waiting: &BTreeSet<usize>) -> Vec<(usize, Rect)> {
        let is_in_it =
            |node: &usize| self.graph.nesting().parent(*node) == frame && self.graph.nodes[*node].kind.is_in_flow();
        (0..self.rects.len()).filter(is_in_it).filter_map(|node| Some((node, self.extent(node, waiting)?))).collect()
    }

    fn end_of_block(&self, frame: Option<usize>, waiting: &BTreeSet<usize>) -> Point {
        let below = |rect: Rect| point(rect.min.x, rect.max.y + GAP.y);
        let content = Rect::around(self.block(frame, waiting).into_iter().map(|(_, extent)| extent));
        let Some(frame) = frame else { return content.map(below).unwrap_or_default() };
        let header = self.rects[frame];
        match content {
            None if self.graph.construct(frame) == Some(Construct::For) => point(header.max.x + GAP.x, header.min.y),
            Some(content) if content.min.x > header.max.x => below(content),
            _ => below(Rect::around(content.into_iter().chain([header])).unwrap_or(header)),
        }
    }

    /// Moves down what the frame has come to cover, and what that covers in turn. Gives the nodes that have moved.
    fn make_room(&mut self, frame: usize, waiting: &BTreeSet<usize>) -> Vec<usize> {
        let graph = self.graph.clone();
        let mut others = self.block(graph.nesting().parent(frame), waiting);
        others.retain(|(node, _)| *node != frame);
        others.sort_by(|one, other| one.1.min.y.total_cmp(&other.1.min.y));
        let (mut taken, mut moved) = (Vec::from_iter(self.extent(frame, waiting)), Vec::new());
        for (other, was) in others {
            let mut now = was;
            while let Some(obstacle) = taken.iter().rfind(|obstacle| obstacle.touches(now)) {
                now = Rect::at(point(now.min.x, obstacle.max.y + GAP.y), now.size());
            }
            if now != was {
                taken.push(now);
                for node in graph.nesting().with_members([other]) {
                    self.rects[node] = self.rects[node].moved(now.min - was.min);
                    moved.push(node);
                }
            }
        }
        moved
    }
}
