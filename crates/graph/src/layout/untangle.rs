//! Shifts nodes up and down until few wires pass behind them. A wire that goes behind a node seems to start from it.

use super::ROW_GAP;
use crate::geometry::{Curve, Point, Rect, point};
use crate::graph::{End, Graph};

/// The search is quadratic, and in a larger graph no single wire is followed by eye anyway.
pub const MOST_NODES: usize = 24;
const MOST_WIRES: usize = 60;
const ROUNDS: usize = 3;
const SHIFT_STEP: f64 = 24.0;
const SHIFTS_EACH_WAY: i32 = 12;
/// How many pixels of slope one hidden wire is as bad as.
const HIDDEN_WIRE_COST: f64 = 600.0;
const CLEARANCE: f64 = 8.0;
const SAMPLES: u8 = 16;

pub fn untangle(graph: &Graph, columns: &[Vec<usize>], places: &mut [Point]) {
    let members: Vec<usize> = columns.concat();
    let wires = graph.wires.iter().filter_map(|wire| Some((wire.from?, wire.to)));
    let wires: Vec<(End, End)> =
        wires.filter(|(from, to)| members.contains(&from.node) && members.contains(&to.node)).collect();
    if wires.len() > MOST_WIRES {
        return;
    }
    let cost = |places: &[Point], moved: &[usize]| cost(graph, &members, &wires, places, moved);
    // A node moves alone, or with all that is above or below it in its column, which opens a lane for wires.
    let groups = columns.iter().flat_map(|column| {
        let mut column = column.clone();
        column.sort_by(|one, other| places[*one].y.total_cmp(&places[*other].y));
        (0..column.len()).flat_map(move |at| [&column[at..=at], &column[..=at], &column[at..]].map(<[usize]>::to_vec))
    });
    let mut groups: Vec<Vec<usize>> = groups.collect();
    groups.sort();
    groups.dedup();
    for group in std::iter::repeat_n(&groups, ROUNDS).flatten() {
        let mut best = (cost(places, group), 0.0);
        let shift = |by: f64, places: &mut [Point]| group.iter().for_each(|node| places[*node].y += by);
        for by in (-SHIFTS_EACH_WAY..=SHIFTS_EACH_WAY).map(|steps| f64::from(steps) * SHIFT_STEP) {
            shift(by, places);
            let tried = cost(places, group) + by.abs() / 4.0;
            shift(-by, places);
            if tried < best.0 {
                best = (tried, by);
            }
        }
        shift(best.1, places);
    }
}

/// The part of the layout's cost that depends on where the `moved` nodes are.
fn cost(graph: &Graph, members: &[usize], wires: &[(End, End)], places: &[Point], moved: &[usize]) -> f64 {
    let rect = |node: usize| Rect::at(places[node], graph.nodes[node].size);
    let collides = |node: &usize| {
        members.iter().any(|other| !moved.contains(other) && rect(*node).grown(ROW_GAP - 2.0).touches(rect(*other)))
    };
    if moved.iter().any(collides) {
        return f64::INFINITY;
    }
    let wire_cost = |(from, to): &(End, End)| {
        let [start, end] = [from, to].map(|end| places[end.node] + graph.nodes[end.node].socket_offset(end.socket));
        let curve = Curve::new(start, end);
        let is_moved = moved.contains(&from.node) || moved.contains(&to.node);
        let between = Rect::between(start + point(CLEARANCE * 2.0, 0.0), end - point(CLEARANCE * 2.0, 0.0));
        let hides = |node: &&usize| {
            let area = rect(**node).grown(CLEARANCE);
            area.touches(between) && (1..SAMPLES).any(|at| area.contains(curve.at(f64::from(at) / f64::from(SAMPLES))))
        };
        let hidden = if is_moved { members } else { moved }.iter().filter(hides).count();
        hidden as f64 * HIDDEN_WIRE_COST + if is_moved { (end.y - start.y).abs() } else { 0.0 }
    };
    wires.iter().map(wire_cost).sum()
}
