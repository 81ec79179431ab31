//! A revision as geometry: where its new steps go, and the workflow that shows it with its removed steps still there.

use std::{collections::HashMap, sync::Arc};

use planwire_document::{Document, Edit, Step, edit::EditError};
use planwire_plan::Revision;

use crate::geometry::{Rect, point};
use crate::graph::{Graph, Link};
use crate::layout::COLUMN_GAP;
use crate::scene::Scene;

pub struct Placed {
    /// The revised workflow together with the steps that it removes.
    pub preview: Document,
    /// Makes the revision, and puts each step where the preview has it.
    pub edit: Edit,
}

/// Each new step goes beside its sources. The steps of `document` stay where they are drawn now, but for one that would
/// then stand to the left of a step that it has come to wait for, which would show the old order.
pub fn place(document: &Document, revision: &Revision) -> Result<Placed, EditError> {
    let (edit, mut preview) = (revision.edit_for(document), document.clone());
    preview.apply(&edit)?;
    if document.steps().is_empty() {
        return Ok(Placed { preview, edit });
    }
    let is_removed = |key: &str| document.step(key).is_some() && revision.document.step(key).is_none();
    // By key, since the id of a step that repeats another's is taken.
    let removed = document.keyed_steps().filter(|(key, step)| is_removed(key) && key.as_ref() == step.id());
    preview.apply(&Edit::AddSteps { steps: removed.map(|(_, step)| step.json().clone()).collect() })?;

    let scene_of = |document| Scene::new(Arc::new(Graph::build(document, &HashMap::new(), None)), document);
    let (before, mut scene) = (scene_of(document), scene_of(&preview));
    let graph = scene.graph.clone();
    if graph.is_program() {
        return in_blocks(&before, preview, edit, &is_removed);
    }
    // Where a node waits for its turn.
    let out_of_the_way = point(f64::INFINITY, f64::INFINITY);
    for (node, rect) in scene.rects.iter_mut().enumerate() {
        let held = before.rect_of(graph.key(node));
        *rect = Rect::at(held.map_or(out_of_the_way, |held| held.min), rect.size());
    }
    let mut sources = vec![Vec::new(); scene.rects.len()];
    for wire in &graph.wires {
        sources[wire.to.node].extend(wire.from.map(|from| (!matches!(wire.link, Link::Order { .. }), from.node)));
    }
    let mut has_moved = vec![false; sources.len()];
    for node in (0..sources.len()).filter(|node| !graph.nodes[*node].kind.is_trigger()) {
        let (key, held) = (graph.key(node), scene.rects[node]);
        let is_ahead = |(_, source): &(bool, usize)| {
            let has_waited = |step: &Arc<Step>| step.dependencies().any(|id| id == graph.key(*source));
            let at = scene.rects[*source].min.x;
            // A source that has moved up from a later row may have landed in this very column.
            match has_moved[*source] {
                true => at >= held.min.x,
                false => at.is_finite() && at > held.min.x && document.step(key).is_some_and(|it| !has_waited(it)),
            }
        };
        if held.min.x.is_finite() && (is_removed(key) || !sources[node].iter().any(is_ahead)) {
            continue;
        }
        has_moved[node] = true;
        scene.rects[node] = Rect::at(out_of_the_way, graph.nodes[node].size);
        let placed = sources[node].iter().map(|(is_read, source)| (*is_read, scene.rects[*source]));
        let placed = placed.filter(|(_, rect)| rect.min.x.is_finite());
        let last = placed.max_by(|one, other| one.0.cmp(&other.0).then(one.1.max.x.total_cmp(&other.1.max.x)));
        let wanted = last.map_or(before.bounds().min, |(_, rect)| point(rect.max.x + COLUMN_GAP, rect.min.y));
        let size = graph.nodes[node].size;
        scene.rects[node] = Rect::at(scene.free_place(wanted, size), size);
    }
    let nodes = graph.nodes.iter().zip(&scene.rects).filter(|((_, node), _)| node.kind.is_in_flow());
    let mut positions: Vec<_> = nodes.map(|((key, _), rect)| (key.to_string(), rect.min.position())).collect();
    preview.apply(&Edit::Move { positions: positions.clone() })?;
    positions.retain(|(key, _)| !is_removed(key));
    Ok(Placed { preview, edit: Edit::Batch { edits: vec![edit, Edit::Move { positions }] } })
}

/// Frames must keep their members together, which the scene sees to for the steps that have no place.
fn in_blocks(
    before: &Scene,
    mut preview: Document,
    edit: Edit,
    is_removed: &dyn Fn(&str) -> bool,
) -> Result<Placed, EditError> {
    let places = |scene: &Scene| -> Vec<_> {
        let nodes = scene.graph.nodes.iter().zip(&scene.rects).filter(|((_, node), _)| node.kind.is_in_flow());
        nodes.map(|((key, _), rect)| (key.to_string(), rect.min.position())).collect()
    };
    let graph = Arc::new(Graph::build(&preview, &HashMap::new(), None));
    let mut held = places(before);
    held.retain(|(key, _)| graph.nodes.contains_key(key.as_str()));
    preview.apply(&Edit::Move { positions: held })?;
    let mut scene = Scene::new(graph.clone(), &preview);
    if before.are_frames_clear() && !scene.are_frames_clear() {
        preview.apply(&scene.tidying())?;
        scene = Scene::new(graph, &preview);
    }
    let mut positions = places(&scene);
    preview.apply(&Edit::Move { positions: positions.clone() })?;
    positions.retain(|(key, _)| !is_removed(key));
    Ok(Placed { preview, edit: Edit::Batch { edits: vec![edit, Edit::Move { positions }] } })
}
