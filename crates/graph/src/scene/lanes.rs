//! The empty strips between rows of nodes, along which wires that run backwards stay in the open.

use crate::geometry::{Point, Rect};

/// A narrower gap is needed for the states that float over nodes.
const LEAST_GUTTER: f64 = 56.0;
/// Between two wires in one gutter, and between the first and the nodes above.
const SPACING: f64 = 8.0;
const LANES: usize = 4;

/// The top of each strip that no node reaches into, from the top down.
pub(super) fn gutters(rects: &[Rect]) -> Vec<f64> {
    let mut rects = rects.to_vec();
    rects.sort_by(|one, other| one.min.y.total_cmp(&other.min.y));
    let (mut tops, mut floor) = (Vec::new(), None::<f64>);
    for rect in rects {
        tops.extend(floor.filter(|floor| rect.min.y - floor >= LEAST_GUTTER));
        floor = Some(floor.map_or(rect.max.y, |floor| floor.max(rect.max.y)));
    }
    tops
}

/// In the lowest gutter between the two points. Wires whose `rank` is next to one another keep apart.
pub(super) fn lane(gutters: &[f64], from: Point, to: Point, rank: usize) -> Option<f64> {
    let above = gutters.partition_point(|top| *top < from.y.max(to.y));
    Some(gutters.get(above.checked_sub(1)?)? + SPACING * (LANES + 1 - rank % LANES) as f64)
}
