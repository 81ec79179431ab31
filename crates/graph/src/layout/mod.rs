//! Layered layout, left to right, in time close to linear.
//!
//! General layered-layout libraries add a hidden node wherever a wire crosses a layer, which is quadratic for a
//! workflow whose steps all read the input. This one also lines up ports rather than nodes, and wraps long chains.

mod blocks;
mod untangle;

use std::collections::VecDeque;

use planwire_document::{INPUT_ID, OUTPUT_ID};

pub(crate) use self::blocks::{FRAME_PADDING, GAP};
use crate::camera::READABLE_ZOOM;
use crate::geometry::{Point, Rect, point};
use crate::graph::Graph;

pub const COLUMN_GAP: f64 = 64.0;
pub const ROW_GAP: f64 = 28.0;
const BAND_GAP: f64 = 76.0;
/// The clear part of a small laptop's canvas, between its panels.
const ROOM: Point = point(680.0, 570.0);
/// How much larger a workflow must come out to be worth more bands, each of which has wires that run backwards.
const WRAPPING_GAIN: f64 = 1.1;

/// Places the nodes `members` from the origin on, heeding the wires among them. The result is in their order.
pub fn arrange(graph: &Graph, members: &[usize]) -> Vec<Point> {
    if graph.is_program() {
        return blocks::arrange(graph, members);
    }
    let mut is_member = vec![false; graph.nodes.len()];
    members.iter().for_each(|node| is_member[*node] = true);
    let columns = columns(graph, members, &is_member);
    let mut places = stack(graph, &columns);
    spread(graph, &columns, &mut places);
    members.iter().map(|node| places[*node]).collect()
}

/// Each node's layer is the length of the longest path to it. A cycle is entered at its earliest step.
fn layers(graph: &Graph, members: &[usize], is_member: &[bool]) -> Vec<usize> {
    let readers = graph.neighbours(false);
    let mut unmet = vec![0_usize; readers.len()];
    members.iter().flat_map(|node| &readers[*node]).for_each(|reader| unmet[*reader] += 1);
    let is_source: Vec<bool> = unmet.iter().map(|count| *count == 0).collect();
    let input = graph.nodes.get_index_of(INPUT_ID);
    let mut layer: Vec<usize> = (0..readers.len()).map(|node| usize::from(Some(node) != input)).collect();
    let mut is_pending = is_member.to_vec();
    let mut ready: VecDeque<usize> = members.iter().copied().filter(|node| is_source[*node]).collect();
    let mut in_order = members.iter().copied();
    while let Some(node) = ready.pop_front().or_else(|| in_order.next()) {
        if !std::mem::take(&mut is_pending[node]) {
            continue;
        }
        for &reader in readers[node].iter().filter(|reader| is_pending[**reader]) {
            layer[reader] = layer[reader].max(layer[node] + 1);
            unmet[reader] -= 1;
            if unmet[reader] == 0 {
                ready.push_back(reader);
            }
        }
    }
    if let Some(output) = graph.nodes.get_index_of(OUTPUT_ID) {
        // Output stands last. It shares the last column if it reads none of it, which keeps its wires in the open.
        let last = members.iter().filter(|node| **node != output).map(|node| layer[*node]).max().unwrap_or(0);
        layer[output] = if is_source[output] { last + 1 } else { layer[output].max(last) };
    }
    // A step that needs nothing stands just before its first reader, which keeps its wires short.
    for &node in members.iter().filter(|node| is_source[**node] && Some(**node) != input) {
        let is_call = |reader: &&usize| is_member[**reader] && graph.nodes[**reader].kind.is_call();
        if let Some(nearest) = readers[node].iter().filter(is_call).map(|reader| layer[*reader]).min() {
            layer[node] = layer[node].max(nearest.saturating_sub(1));
        }
    }
    layer
}

/// The layers as columns. A very tall layer is split, so that a wide fan-out does not become one thin line.
fn columns(graph: &Graph, members: &[usize], is_member: &[bool]) -> Vec<Vec<usize>> {
    let layer = layers(graph, members, is_member);
    let mut sorted = members.to_vec();
    sorted.sort_by_key(|node| layer[*node]);
    let tallest = (members.len().isqrt() * 3 / 2).max(8);
    let layers = sorted.chunk_by(|one, other| layer[*one] == layer[*other]);
    layers.flat_map(|nodes| nodes.chunks(tallest)).map(<[usize]>::to_vec).collect()
}

/// Gives each node the height at which its wires run most level, then pushes overlapping neighbours apart.
fn stack(graph: &Graph, columns: &[Vec<usize>]) -> Vec<Point> {
    let mut incoming = vec![Vec::new(); graph.nodes.len()];
    for (from, to) in graph.wires.iter().filter_map(|wire| Some((wire.from?, wire.to))) {
        let rise =
            graph.nodes[from.node].socket_offset(from.socket).y - graph.nodes[to.node].socket_offset(to.socket).y;
        incoming[to.node].push((from.node, rise));
    }
    let mut tops: Vec<Option<f64>> = vec![None; graph.nodes.len()];
    for column in columns {
        let wish = |node: usize| {
            let level: Vec<f64> = incoming[node].iter().filter_map(|(from, rise)| Some(tops[*from]? + rise)).collect();
            level.iter().sum::<f64>() / level.len().max(1) as f64
        };
        let mut wishes: Vec<(f64, usize)> = column.iter().map(|node| (wish(*node), *node)).collect();
        wishes.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (mut floor, mut pushed) = (f64::NEG_INFINITY, 0.0);
        for (top, node) in &mut wishes {
            pushed += (floor - *top).max(0.0);
            *top = top.max(floor);
            floor = *top + graph.nodes[*node].size.y + ROW_GAP;
        }
        let lift = pushed / wishes.len() as f64;
        wishes.into_iter().for_each(|(top, node)| tops[node] = Some(top - lift));
    }
    tops.into_iter().map(|top| point(0.0, top.unwrap_or_default())).collect()
}

/// Sets the columns side by side, and starts a new band below when a long, flat workflow would not fit a screen.
fn spread(graph: &Graph, columns: &[Vec<usize>], places: &mut [Point]) {
    let extent = |column: &[usize], places: &[Point]| {
        Rect::around(column.iter().map(|node| Rect::at(places[*node], graph.nodes[*node].size))).unwrap_or_default()
    };
    let extents: Vec<Rect> = columns.iter().map(|column| extent(column, places)).collect();
    let per_band = columns_per_band(&extents);
    let is_small = columns.iter().map(Vec::len).sum::<usize>() <= untangle::MOST_NODES;
    let mut top = 0.0;
    for (band, extents) in columns.chunks(per_band).zip(extents.chunks(per_band)) {
        let mut left = 0.0;
        for (column, extent) in band.iter().zip(extents) {
            column.iter().for_each(|node| places[*node].x = left);
            left += extent.size().x + COLUMN_GAP;
        }
        // Each band on its own, so that the gap between two stays free for the wires that join them.
        if is_small {
            untangle::untangle(graph, band, places);
        }
        let bounds = Rect::around(band.iter().map(|column| extent(column, places))).unwrap_or_default();
        band.iter().flatten().for_each(|node| places[*node].y = (places[*node].y - bounds.min.y + top).round());
        top += bounds.size().y + BAND_GAP;
    }
}

/// Of the ways to cut the columns into equal bands, one with few bands that can be read, or else comes closest to it.
fn columns_per_band(extents: &[Rect]) -> usize {
    let zoom = |per_band: usize| {
        let size = extents.chunks(per_band).fold(point(0.0, -BAND_GAP), |size, band| {
            let width = band.iter().map(|extent| extent.size().x + COLUMN_GAP).sum::<f64>() - COLUMN_GAP;
            let height = Rect::around(band.iter().copied()).unwrap_or_default().size().y;
            point(size.x.max(width), size.y + BAND_GAP + height)
        });
        (ROOM.x / size.x).min(ROOM.y / size.y)
    };
    let all = extents.len().max(1);
    let mut best = (all, zoom(all));
    // Each count is a fifth more than the last, which keeps the search short for thousands of columns.
    for bands in std::iter::successors(Some(2), |bands| Some(bands + 1 + bands / 5)).take_while(|bands| *bands < all) {
        let per_band = all.div_ceil(bands);
        if best.1 < READABLE_ZOOM && zoom(per_band) > best.1 * WRAPPING_GAIN {
            best = (per_band, zoom(per_band));
        }
    }
    best.0
}
