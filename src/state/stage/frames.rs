//! Python on the canvas: adding code and frames, and moving steps into and out of frames.

use leptos::prelude::*;
use planwire_document::{Document, Edit};
use planwire_graph::framing::{self, Refusal, Starter};
use planwire_graph::geometry::Point;

use super::Stage;
use crate::state::{Choice, Picking};
use crate::vocabulary::{Tone, icons::construct_icon};

impl Stage {
    /// Makes an edit that goes by way of the plan's text. `make` also gives the key of a step to go to.
    fn revise(self, make: impl FnOnce(Document) -> Result<(Edit, Option<String>), Refusal> + 'static) {
        let (editor, visit) = (self.editor, self.editor.visit.get_untracked());
        editor.with_parser(move || {
            if editor.visit.get_untracked() != visit {
                return;
            }
            // The edit replaces all steps, and keeps only the places that the document holds.
            let mut document = editor.document_untracked();
            if let Some(pinning) = editor.scene.with_untracked(|scene| scene.pinning()) {
                _ = document.apply(&pinning);
            }
            let frames = move || editor.graph.with_untracked(|graph| graph.nesting().frames().count());
            let before = frames();
            match make(document) {
                Ok((edit, key)) => {
                    if let Some(key) = editor.apply(edit).then_some(key).flatten() {
                        self.let_go();
                        self.go_to(&key);
                    }
                    if frames() < before {
                        let text =
                            "A block that calls no tool is a code node. To keep a frame, put a tool in it first.";
                        editor.notices.show(Tone::Info, text);
                    }
                }
                Err(refusal) => editor.notices.show(Tone::Warning, refusal),
            }
        });
    }

    /// The key of the innermost frame at a place.
    pub(super) fn frame_at(self, at: Point) -> Option<String> {
        self.editor.scene.with_untracked(|scene| Some(scene.graph.key(scene.frame_at(at)?).to_owned()))
    }

    /// Adds code or a frame: in the frame at that place if there is one, and with no place in a free spot in view.
    pub fn add_python(self, starter: Starter, at: Option<Point>) {
        let (frame, at) = (at.and_then(|at| self.frame_at(at)), at.map(|at| at - super::GRIP));
        self.revise(move |document| framing::starting(&document, starter, frame.as_deref(), at));
    }

    /// Makes an edit that adds the step `key`, and puts that step last in a frame.
    pub(super) fn add_inside(self, adding: Edit, key: String, frame: String) {
        self.revise(move |mut document| {
            document.apply(&adding)?;
            let moving = framing::moving(&document, std::slice::from_ref(&key), Some(&frame))?;
            Ok((Edit::Batch { edits: vec![adding, moving] }, Some(key)))
        });
    }

    pub(super) fn move_selection_into(self, frame: Option<String>) {
        let keys = Vec::from_iter(self.editor.selection.get_untracked());
        self.revise(move |document| {
            let edit = framing::moving(&document, &keys, frame.as_deref())?;
            Ok((edit, Some(keys).filter(|keys| keys.len() == 1).and_then(|mut keys| keys.pop())))
        });
    }

    /// The selected nodes that are steps. If there is none, the user is told.
    fn selected_steps(self) -> Option<Vec<usize>> {
        let scene = self.editor.scene.get_untracked();
        let mut nodes = scene.indices(self.editor.selection.read_untracked().iter());
        nodes.retain(|node| scene.graph.nodes[*node].kind.is_call());
        if nodes.is_empty() {
            self.editor.notices.show(Tone::Info, "Select a step first: click it, or press `]`.");
        }
        Some(nodes).filter(|nodes| !nodes.is_empty())
    }

    pub fn pick_frame(self) {
        let Some(nodes) = self.selected_steps() else { return };
        let graph = self.editor.graph.get_untracked();
        let nesting = graph.nesting();
        let is_open = |frame: &usize| {
            !nodes.iter().any(|node| nesting.holds(*node, *frame))
                && !nodes.iter().all(|node| nesting.parent(*node) == Some(*frame))
        };
        let choices = nesting.frames().filter(is_open).filter_map(|frame| {
            let (key, icon) = (graph.key(frame).to_owned(), construct_icon(graph.construct(frame)?));
            let outer = nesting.partner(frame).map(|it| ("after", it)).or(nesting.parent(frame).map(|it| ("in", it)));
            let detail = outer.map(|(word, outer)| format!("{word} {}", graph.nodes[outer].title)).unwrap_or_default();
            let act = move || self.move_selection_into(Some(key.clone()));
            Some(Choice::new(icon, &graph.nodes[frame].title, detail, act))
        });
        let when_empty = "There is no such frame. Add For each, If or Try from the tools on the left.";
        self.picking.set(Some(Picking::new("Move into a frame", when_empty, choices)));
    }

    /// Moves the selection one level out.
    pub fn leave_frame(self) {
        let Some(nodes) = self.selected_steps() else { return };
        let graph = self.editor.graph.get_untracked();
        match nodes.iter().filter_map(|node| graph.nesting().parent(*node)).min() {
            Some(frame) => self.move_selection_into(graph.nesting().parent(frame).map(|it| graph.key(it).to_owned())),
            None => self.editor.notices.show(Tone::Info, "The selection is in no frame."),
        }
    }
}
