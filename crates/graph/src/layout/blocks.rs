//! The layout of a plan with Python. It reads as its text does: down a column, then on to the next.
//!
//! A frame is laid out first, and is then one box in the block around it, so nothing else can come to lie in it.

use std::collections::{HashMap, HashSet};

use planwire_builtin::Construct;

use crate::geometry::{Point, Rect, point};
use crate::graph::Graph;

/// What a frame adds around its nodes. The top has room for its label, and for the state that floats over a node.
pub const FRAME_PADDING: Rect = Rect { min: point(16.0, 32.0), max: point(16.0, 16.0) };
pub const GAP: Point = point(56.0, 32.0);
/// Between an `if` and its `else`, which belong together.
const PARTNER_GAP: f64 = 8.0;
/// The canvas of a small laptop between its panels, at the least zoom that is easy to read.
const ROOM: Point = point(880.0, 800.0);
const ROOM_IN_FRAME: Point = point(620.0, 560.0);
/// Longer columns make wires run backwards, so they must be this much easier to read.
const WORTH_STACKING: f64 = 1.08;

/// Some nodes, placed from the origin on.
#[derive(Default)]
struct Piece {
    places: Vec<(usize, Point)>,
    size: Point,
}

impl Piece {
    fn add(&mut self, other: Self, at: Point) {
        self.places.extend(other.places.into_iter().map(|(node, place)| (node, place + at)));
        self.size = point(self.size.x.max(at.x + other.size.x), self.size.y.max(at.y + other.size.y));
    }
}

struct Arranger<'a> {
    graph: &'a Graph,
    /// By node, those that it reads.
    sources: HashMap<usize, Vec<usize>>,
}

/// `members` must hold all that is inside each frame that it holds.
pub fn arrange(graph: &Graph, members: &[usize]) -> Vec<Point> {
    let is_member: HashSet<usize> = members.iter().copied().collect();
    let mut sources = HashMap::<_, Vec<_>>::new();
    for wire in graph.wires.iter().filter(|wire| is_member.contains(&wire.to.node) && !graph.is_quiet(wire)) {
        sources.entry(wire.to.node).or_default().extend(wire.from.map(|from| from.node));
    }
    let is_outermost = |node: &usize| graph.nesting().parent(*node).is_none_or(|frame| !is_member.contains(&frame));
    let outermost = Vec::from_iter(members.iter().copied().filter(is_outermost));
    let places: HashMap<_, _> = Arranger { graph, sources }.block(&outermost, ROOM).places.into_iter().collect();
    members.iter().map(|node| places.get(node).copied().unwrap_or_default()).collect()
}

impl Arranger<'_> {
    fn piece(&self, node: usize) -> Piece {
        let mut own = Piece { places: vec![(node, Point::default())], size: self.graph.nodes[node].size };
        if !self.graph.nesting().is_frame(node) {
            return own;
        }
        // A loop's wires leave its header to the right. Any other header stands above its block.
        let is_loop = self.graph.construct(node) == Some(Construct::For);
        let at = if is_loop { point(own.size.x + GAP.x, 0.0) } else { point(0.0, own.size.y + GAP.y) };
        let inner = self.block(self.graph.nesting().children(node), ROOM_IN_FRAME);
        if !inner.places.is_empty() {
            own.add(inner, at);
        }
        let mut framed = Piece::default();
        framed.add(own, FRAME_PADDING.min);
        Piece { size: framed.size + FRAME_PADDING.max, ..framed }
    }

    /// One for each statement: an `else` or `except` stays below the frame before it.
    fn statements(&self, nodes: &[usize]) -> Vec<Piece> {
        let (mut statements, mut by_head) = (Vec::<Piece>::new(), HashMap::<usize, usize>::new());
        for &node in nodes {
            let piece = self.piece(node);
            match self.graph.nesting().partner(node).and_then(|partner| by_head.get(&partner)) {
                Some(&earlier) => {
                    let below = point(0.0, statements[earlier].size.y + PARTNER_GAP);
                    statements[earlier].add(piece, below);
                }
                None => {
                    by_head.insert(node, statements.len());
                    statements.push(piece);
                }
            }
        }
        statements
    }

    /// For each statement, whether it reads one of those since the last that did so.
    fn breaks(&self, statements: &[Piece]) -> Vec<bool> {
        let mut column = HashSet::new();
        let reads_its_column = |statement: &Piece| {
            let nodes = || statement.places.iter().map(|(node, _)| *node);
            let reads = nodes().filter_map(|node| self.sources.get(&node)).flatten().any(|it| column.contains(it));
            if reads {
                column.clear();
            }
            column.extend(nodes());
            reads
        };
        statements.iter().map(reads_its_column).collect()
    }

    fn block(&self, nodes: &[usize], room: Point) -> Piece {
        let statements = self.statements(nodes);
        let (breaks, sizes) = (self.breaks(&statements), Vec::from_iter(statements.iter().map(|it| it.size)));
        let zoom = |places: &[Point]| {
            let all =
                Rect::around(places.iter().zip(&sizes).map(|(at, size)| Rect::at(*at, *size))).unwrap_or_default();
            (room.x / all.size().x).min(room.y / all.size().y).min(1.0)
        };
        let length: f64 = sizes.iter().map(|size| size.y + GAP.y).sum();
        let heights = std::iter::successors(Some(160.0), |height| (*height < length).then_some(height * 1.1));
        let mut best = columns(&sizes, &breaks, f64::INFINITY, false);
        for (stacks, height) in [false, true].into_iter().flat_map(|it| heights.clone().map(move |height| (it, height)))
        {
            let tried = columns(&sizes, &breaks, height, stacks);
            if zoom(&tried) > zoom(&best) * WORTH_STACKING {
                best = tried;
            }
        }
        let mut block = Piece::default();
        statements.into_iter().zip(best).for_each(|(statement, at)| block.add(statement, at));
        block
    }
}

/// Fills columns of this height in order. A break starts a new one, unless it `stacks` and all up to the next break fits.
fn columns(sizes: &[Point], breaks: &[bool], height: f64, stacks: bool) -> Vec<Point> {
    let (mut at, mut width) = (Point::default(), 0.0_f64);
    let place = |index: usize| {
        let run = || (index..sizes.len()).take_while(|next| *next == index || !breaks[*next]);
        let needed = match (breaks[index], stacks) {
            (true, true) => run().map(|next| sizes[next].y + GAP.y).sum::<f64>() - GAP.y,
            _ => sizes[index].y,
        };
        if index > 0 && ((breaks[index] && !stacks) || at.y + needed > height) {
            (at, width) = (point(at.x + width + GAP.x, 0.0), 0.0);
        }
        let own = at;
        (at.y, width) = (at.y + sizes[index].y + GAP.y, width.max(sizes[index].x));
        own
    };
    (0..sizes.len()).map(place).collect()
}
