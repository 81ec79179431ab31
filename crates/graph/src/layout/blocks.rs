//! The layout of a plan with Python. It reads as its text does: down a column, then on to the next.
//!
//! A frame is laid out first, and is then one box in the block around it, so nothing else can come to lie in it.

use std::collections::{BTreeSet, HashMap, HashSet};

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
/// How much of its zoom a layout may as well lose, if all its wires run backwards.
const BACKWARD_COST: f64 = 0.25;
/// Among this many statements, one stacks only right below what it reads. More would not fit a screen that way.
const FEW: usize = 8;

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

    /// For each statement, the earlier ones that it reads.
    fn reads(&self, statements: &[Piece]) -> Vec<BTreeSet<usize>> {
        let mut homes = HashMap::new();
        let read = |(index, statement): (usize, &Piece)| {
            let nodes = || statement.places.iter().map(|(node, _)| *node);
            let sources = nodes().filter_map(|node| self.sources.get(&node)).flatten();
            let read = sources.filter_map(|source| homes.get(source).copied()).collect();
            homes.extend(nodes().map(|node| (node, index)));
            read
        };
        statements.iter().enumerate().map(read).collect()
    }

    fn block(&self, nodes: &[usize], room: Point) -> Piece {
        let statements = self.statements(nodes);
        let lines = Lines { sizes: statements.iter().map(|it| it.size).collect(), reads: self.reads(&statements) };
        let length: f64 = lines.sizes.iter().map(|size| size.y + GAP.y).sum();
        let heights = std::iter::successors(Some(160.0), |height| (*height < length).then_some(height * 1.1));
        let unlimited = lines.columns(f64::INFINITY, false, &[]);
        // A column of that layout is best stacked whole, or not at all.
        let mut whole = vec![0.0; unlimited.len()];
        let mut first = 0;
        for (index, at) in unlimited.iter().enumerate() {
            first = if at.y == 0.0 { index } else { first };
            whole[first] = at.y + lines.sizes[index].y;
        }
        let mut best = (lines.legibility(&unlimited, room), unlimited);
        for (stacks, needs) in [(false, &[][..]), (true, &whole), (true, &[])] {
            for tried in heights.clone().map(|height| lines.columns(height, stacks, needs)) {
                let legibility = lines.legibility(&tried, room);
                if legibility > best.0 {
                    best = (legibility, tried);
                }
            }
        }
        let mut block = Piece::default();
        statements.into_iter().zip(best.1).for_each(|(statement, at)| block.add(statement, at));
        block
    }
}

/// The statements of one block.
struct Lines {
    sizes: Vec<Point>,
    reads: Vec<BTreeSet<usize>>,
}

impl Lines {
    /// Fills columns of this height in order. One that reads its own column starts the next, unless it `stacks`.
    /// `needs` may ask for more height than a statement's own to be left.
    fn columns(&self, height: f64, stacks: bool, needs: &[f64]) -> Vec<Point> {
        let (mut at, mut width, mut first) = (Point::default(), 0.0_f64, 0);
        let place = |(index, size): (usize, &Point)| {
            let nearest = self.reads[index].last().filter(|source| **source >= first);
            let may_stay = nearest.is_none_or(|source| stacks && (source + 1 == index || self.sizes.len() > FEW));
            if index > 0 && (!may_stay || at.y + size.y.max(needs.get(index).copied().unwrap_or_default()) > height) {
                (at, width, first) = (point(at.x + width + GAP.x, 0.0), 0.0, index);
            }
            let own = at;
            (at.y, width) = (at.y + size.y + GAP.y, width.max(size.x));
            own
        };
        self.sizes.iter().enumerate().map(place).collect()
    }

    /// The zoom at which all fits the room, less something for the wires that run backwards within a column.
    fn legibility(&self, places: &[Point], room: Point) -> f64 {
        let rects = places.iter().zip(&self.sizes).map(|(at, size)| Rect::at(*at, *size));
        let size = Rect::around(rects).unwrap_or_default().size();
        let wires = self.reads.iter().enumerate().flat_map(|(reader, all)| all.iter().map(move |it| (*it, reader)));
        let backwards = wires.clone().filter(|(source, reader)| places[*source].x == places[*reader].x).count();
        let share = backwards as f64 / wires.count().max(1) as f64;
        (room.x / size.x).min(room.y / size.y).min(1.0) * (1.0 - BACKWARD_COST * share)
    }
}
