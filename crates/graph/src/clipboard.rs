//! Copy and paste. What is copied is a small document, so it also opens as a file and pastes into another tab.

use std::collections::{HashMap, HashSet};

use planwire_builtin::Construct;
use planwire_document::catalog::{self, Merged};
use planwire_document::{Document, Edit, OUTPUT_ID, Step, fresh_id};
use planwire_value::Path;
use serde_json::Value;

use crate::geometry::{Point, Rect};
use crate::notes;
use crate::scene::Scene;

/// Marks a document as copied nodes, which join the open workflow instead of opening as a new one.
const MARKER: &str = "clipboard";

/// The selected steps and notes with their places and tools, or `None` if there are none.
/// A frame brings all of its statement, and a step its expressions.
pub fn copy(document: &Document, scene: &Scene, is_selected: impl Fn(&str) -> bool) -> Option<Document> {
    let (graph, nesting) = (&scene.graph, scene.graph.nesting());
    let head = |node: usize| nesting.partner(node).unwrap_or(node);
    let nodes = || 0..graph.nodes.len();
    let heads: HashSet<usize> = nodes().filter(|node| is_selected(graph.key(*node))).map(head).collect();
    let is_copied = |key: &str| {
        let node = graph.node_of(key).filter(|node| graph.key(*node) != OUTPUT_ID);
        node.is_some_and(|node| nesting.around(node).chain([node]).any(|it| heads.contains(&head(it))))
    };
    let steps: Vec<_> = document.keyed_steps().filter(|(key, _)| is_copied(key)).collect();
    let copied_notes: Vec<Value> =
        notes::read(document).filter(|note| is_selected(&note.key())).map(|note| note.json.clone()).collect();
    if steps.is_empty() && copied_notes.is_empty() {
        return None;
    }
    let called = document.tools_behind(steps.iter().map(|(_, step)| step.name()));
    let tools = called.into_iter().filter(|tool| !tool.is_builtin()).map(|tool| tool.json().clone());
    let places =
        steps.iter().filter_map(|(key, step)| Some((step.id().to_owned(), scene.rect_of(key)?.min.position())));
    let mut copied = Document::default();
    let edits = vec![
        Edit::SetField { key: MARKER.to_owned(), value: Some(true.into()) },
        Edit::PutTools { tools: tools.collect() },
        Edit::SetField { key: "definitions".to_owned(), value: document.field("definitions").cloned() },
        Edit::ReplaceSteps { steps: steps.iter().map(|(_, step)| step.json().clone()).collect() },
        Edit::Move { positions: places.collect() },
        notes::edit(&copied, |all| *all = copied_notes),
    ];
    copied.apply(&Edit::Batch { edits }).ok()?;
    Some(copied.for_sharing())
}

/// The copied nodes that `text` holds, if that is what it is.
pub fn parse(text: &str) -> Option<Document> {
    Document::from_json(serde_json::from_str(text).ok()?).ok().filter(|copied| copied.field(MARKER).is_some())
}

/// The area that what was copied took up, were each node of this size.
pub fn area(copied: &Document, node_size: Point) -> Rect {
    let steps = copied.steps().iter().filter_map(|step| copied.position(step.id())).map(Point::from_position);
    let places = steps.chain(notes::read(copied).map(|note| note.position()));
    Rect::around(places.map(|at| Rect::at(at, node_size))).unwrap_or_default()
}

pub struct Pasted {
    pub edit: Edit,
    pub keys: Vec<String>,
    /// Whether tools came along that the workflow did not have.
    pub adds_tools: bool,
}

/// Adds what was copied, moved by `offset`. Steps get free ids and keep the wires among them.
/// A tool whose name means something else in `document` comes in under another.
pub fn paste(document: &Document, copied: &Document, offset: Point) -> Pasted {
    // A wire that leaves the copied steps must not be caught by one of the new ids.
    let outside = copied.steps().iter().flat_map(|step| step.dependencies()).filter(|id| copied.step(id).is_none());
    let mut taken: HashSet<String> = outside.map(str::to_owned).collect();
    // Only the step that was cut may take a deleted one's id, and with it its readers.
    let deleted = document.deleted_ids();
    let mut latest: HashMap<&str, String> = HashMap::new();
    let mut ids: HashMap<&str, String> = HashMap::new();
    let mut keys = Vec::new();
    for (key, step) in copied.keyed_steps() {
        // Counting on from the last id given to this tool keeps a large paste linear.
        let is_taken =
            |id: &str| taken.contains(id) || document.step(id).is_some() || (id != step.id() && deleted.contains(id));
        let stem = step.id().trim_end_matches(|character: char| character.is_ascii_digit());
        let wanted = latest.get(stem).filter(|_| is_taken(step.id()) && stem.ends_with('_'));
        let id = fresh_id(wanted.map_or(step.id(), String::as_str), is_taken);
        taken.insert(id.clone());
        latest.insert(stem, id.clone());
        ids.insert(key, id.clone());
        keys.push(id);
    }
    let Merged { edit: declaring, names, adds_tools } =
        catalog::merge(document, copied, copied.tools().iter().map(AsRef::as_ref));
    // The copy of a step in a frame is in that frame too, which finds it a place.
    let stays_inside = |step: &Step| {
        let frame = step.keys().inside.as_ref().filter(|frame| copied.step(frame).is_none());
        frame.and_then(|frame| document.step(frame)?.construct()).is_some_and(Construct::is_frame)
    };
    let renamed = |step: &Step, id: &str| {
        let mut json = step.with_dependencies_renamed(|old| ids.get(old).cloned()).with_id(id).json().clone();
        if let Some(name) = names.get(step.name()).filter(|name| *name != step.name()) {
            json["name"] = name.as_str().into();
            json["id"] = id.into();
        }
        if step.keys().inside.as_ref().is_some_and(|frame| copied.step(frame).is_none()) && !stays_inside(step) {
            Path::key("inside").remove(&mut json);
        }
        json
    };
    let pairs = || copied.steps().iter().zip(&keys);
    let place =
        |step: &Step| (Point::from_position(copied.position(step.id()).unwrap_or_default()) + offset).position();
    let placed = pairs().filter(|(step, _)| !stays_inside(step) && !step.is(Construct::Value));
    let mut edits = vec![
        declaring,
        Edit::AddSteps { steps: pairs().map(|(step, id)| renamed(step, id)).collect() },
        Edit::Move { positions: placed.map(|(step, id)| (id.clone(), place(step))).collect() },
    ];
    if notes::read(copied).next().is_some() {
        edits.push(notes::edit(document, |all| {
            for note in notes::read(copied) {
                let key = notes::key(all.len());
                all.push(note.json.clone());
                notes::set(all, &key, "at", notes::position_json(note.position() + offset));
                keys.push(key);
            }
        }));
    }
    Pasted { edit: Edit::Batch { edits }, keys, adds_tools }
}
