//! A revision as geometry: where its new steps go, and the workflow that shows it with its removed steps still there.

use std::{collections::HashMap, sync::Arc};

use planwire_engine::{Document, Edit, edit::EditError, plan::Revision};

use crate::{
    geometry::{Rect, point},
    graph::{Graph, Link},
    layout::COLUMN_GAP,
    node::NodeKind,
    scene::Scene,
};

pub struct Placed {
    /// The revised workflow together with the steps that it removes.
    pub preview: Document,
    /// Makes the revision, and puts each step where the preview has it.
    pub edit: Edit,
}

/// The steps of `document` stay where they are drawn now, and each new one goes beside its sources.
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
    let mut new = Vec::new();
    for (node, rect) in scene.rects.iter_mut().enumerate() {
        let held = before.rect_of(graph.key(node));
        new.extend(held.is_none().then_some(node));
        // Out of everyone's way until its turn.
        *rect = Rect::at(held.map_or(point(f64::INFINITY, f64::INFINITY), |held| held.min), rect.size());
    }
    let mut sources = vec![Vec::new(); scene.rects.len()];
    for wire in &graph.wires {
        sources[wire.to.node].extend(wire.from.map(|from| (!matches!(wire.link, Link::Order { .. }), from.node)));
    }
    for node in new {
        let placed = sources[node].iter().map(|(is_read, source)| (*is_read, scene.rects[*source]));
        let placed = placed.filter(|(_, rect)| rect.min.x.is_finite());
        let last = placed.max_by(|one, other| one.0.cmp(&other.0).then(one.1.max.x.total_cmp(&other.1.max.x)));
        let wanted = last.map_or(before.bounds().min, |(_, rect)| point(rect.max.x + COLUMN_GAP, rect.min.y));
        let size = graph.nodes[node].size;
        scene.rects[node] = Rect::at(scene.free_place(wanted, size), size);
    }
    let nodes = graph.nodes.iter().zip(&scene.rects).filter(|((_, node), _)| node.kind != NodeKind::Note);
    let mut positions: Vec<_> = nodes.map(|((key, _), rect)| (key.to_string(), rect.min.position())).collect();
    preview.apply(&Edit::Move { positions: positions.clone() })?;
    positions.retain(|(key, _)| !is_removed(key));
    Ok(Placed { preview, edit: Edit::Batch { edits: vec![edit, Edit::Move { positions }] } })
}
