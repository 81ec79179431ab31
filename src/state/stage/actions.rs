//! What can be done to the selection, whether by pointer, key or command.

use std::sync::Arc;

use leptos::{ev, prelude::*};
use leptos_use_event_listener::{UseEventListenerOptions, use_event_listener, use_event_listener_with_options};
use planwire_builtin::Construct;
use planwire_document::{Document, Edit, catalog, trigger::place};
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::node::{Folds, NodeKind, Place};
use planwire_graph::wiring::{Continuation, Wiring};
use planwire_graph::{clipboard, notes, scene};
use wasm_bindgen::JsCast;

use super::{Stage, WireTip};
use crate::browser::{comes_from, is_typing};
use crate::state::catalog::{tool_choices, use_catalog};
use crate::state::{Choice, Picking, Selection};
use crate::vocabulary::{Tone, counted, icons::construct_icon, kind_icon, tool_icon};

/// About the size of a new node, for finding it a place before it exists.
pub(super) const TYPICAL_NODE: Point = point(240.0, 120.0);
const COPY_OFFSET: Point = point(32.0, 32.0);

impl Stage {
    pub(super) fn choose_node(self, key: &str, toggles: bool) {
        self.editor.selection.maybe_update(|selection| {
            let was_alone = !toggles && selection.len() == 1 && selection.contains(key);
            if !toggles {
                selection.clear();
            }
            if !selection.shift_remove(key) {
                selection.insert(key.to_owned());
            }
            !was_alone
        });
    }

    /// A wire is selected only while no node is, and only in the workflow where it was chosen.
    pub fn keep_wire_selection_apart(self) {
        let forget = move || self.selected_wire.maybe_update(|wire| wire.take().is_some());
        Effect::new(move || _ = (!self.editor.selection.read().is_empty()).then(forget));
        Effect::watch(move || self.editor.visit.track(), move |(), _, _| forget(), false);
    }

    pub fn select_nothing(self) {
        self.selected_wire.set(None);
        self.editor.selection.set(Selection::new());
    }

    pub fn select_all(self) {
        self.editor.selection.set(self.editor.graph.get_untracked().nodes.keys().map(ToString::to_string).collect());
    }

    /// Selects a node, shows it and leaves the keyboard on the canvas.
    pub(super) fn go_to(self, key: &str) {
        self.choose_node(key, false);
        self.bring_into_view(key);
        self.focus();
        let graph = self.editor.graph.get_untracked();
        self.announce(format!("{} selected", graph.nodes.get(key).map_or(key, |node| &node.title)));
    }

    /// Goes to the next node, or with a negative `direction` to the previous one.
    pub fn step_selection(self, direction: isize) {
        let scene = self.editor.scene.get_untracked();
        let current = scene.indices(self.editor.selection.read_untracked().last()).pop();
        let next = current.map_or(direction.min(0), |current| current.cast_signed() + direction);
        self.go_to(scene.graph.key(next.rem_euclid(scene.rects.len().cast_signed()).cast_unsigned()));
    }

    /// Tabbing to a node selects it. A press focuses it too, but then the gesture decides what is selected.
    pub fn on_node_focus(self, key: &str, event: &ev::FocusEvent) {
        if comes_from(event, ":focus-visible").is_some() && !self.editor.selection.read_untracked().contains(key) {
            self.choose_node(key, false);
            self.bring_into_view(key);
        }
    }

    pub fn refold(self, key: &str, change: impl FnOnce(&mut Folds)) {
        self.editor.folds.update(|folds| change(folds.entry(key.to_owned()).or_default()));
        self.focus();
    }

    /// Shows every port of the selected nodes, or goes back to the important ones.
    pub fn toggle_all_ports(self) {
        self.editor.folds.update(|all| {
            for key in self.editor.selection.get_untracked() {
                all.entry(key).or_default().shows_all ^= true;
            }
        });
        self.focus();
    }

    pub fn unfold_port(self, key: &str, place: Place, unfolds: bool) {
        self.refold(key, |folds| _ = folds.unfolded.insert(place, unfolds));
    }

    pub fn nudge(self, by: Point) {
        let (scene, document) = (self.editor.scene.get_untracked(), self.editor.document_untracked());
        let selection = self.editor.selection.get_untracked();
        let Some(first) = selection.first().filter(|_| !self.editor.is_read_only) else {
            return self.move_camera(|camera| camera.panned(by * -8.0));
        };
        let edit = scene.moving(&document, &scene.graph.nesting().with_members(scene.indices(&selection)), by);
        self.editor.try_apply(edit, Some(&format!("nudge {first} {}", selection.len()))).ok();
        if selection.len() == 1 {
            self.bring_into_view(first);
        }
    }

    pub fn delete_selection(self) {
        let (editor, document) = (self.editor, self.editor.document_untracked());
        let selection = editor.selection.get_untracked();
        if let Some(wire) = untrack(|| self.selected_wire_index()) {
            let graph = editor.graph.get_untracked();
            editor.apply(graph.cut(&graph.wires[wire]));
            self.announce("Wire removed");
        } else if !selection.is_empty() && editor.apply(scene::removing(&document, &selection)) {
            let count = |document: &Document| {
                let steps = document.steps().iter().filter(|step| !step.is(Construct::Value)).count();
                steps + notes::all(document).len() + document.trigger_entries().len()
            };
            let removed = count(&document) - count(&editor.document_untracked());
            self.announce(format!("{} deleted", counted(removed, "node")));
        }
        self.select_nothing();
        self.focus();
    }

    /// Opens a note for typing, or moves the keyboard to the inspector.
    pub fn edit_selection(self) {
        let Some(key) = self.editor.selection.read_untracked().last().cloned() else { return };
        self.bring_into_view(&key);
        if notes::index_of(&key).is_some() {
            return self.edited_note.set(Some(key));
        }
        self.editor.shows_inspector.set(true);
        request_animation_frame(|| {
            let first = document().query_selector(".side.details :is(input, textarea, select, button)").ok().flatten();
            first.map(|first| first.unchecked_into::<web_sys::HtmlElement>().focus());
        });
    }

    pub fn tidy(self) {
        self.editor.apply(self.editor.scene.with_untracked(|scene| scene.tidying()));
        self.editor.fit();
    }

    pub(super) fn free_place(self) -> Point {
        self.clearing().free_place(self.camera.get_untracked(), &self.editor.scene.read_untracked(), TYPICAL_NODE)
    }

    pub fn add_note(self) {
        let (edit, key) = notes::add(&self.editor.document_untracked(), self.free_place());
        // In the group that typing into the note continues, so that one undo takes both back.
        if self.editor.try_apply(edit, Some(&key)).is_ok() {
            self.choose_node(&key, false);
            self.edit_selection();
        }
    }

    /// Adds a call of a tool, at a place or else in a free spot in view. A tool of a catalog's `source` is copied in.
    /// It goes into the frame at that place, if there is one.
    pub fn add_step(self, tool: &str, source: Option<&Document>, at: Option<Point>) {
        self.add_step_held(tool, source, at, Point::default());
    }

    /// As [`Self::add_step`], where `at` is this far from the new node's corner.
    pub fn add_step_held(self, tool: &str, source: Option<&Document>, at: Option<Point>, grip: Point) {
        let mut document = self.editor.document_untracked();
        let copy = source.map(|source| catalog::merge(&document, source, source.tool(tool).map(AsRef::as_ref)));
        let name = copy.as_ref().and_then(|copy| copy.names.get(tool)).map_or(tool, String::as_str);
        // How the step starts depends on its tool. A copy that is refused is reported below.
        _ = copy.as_ref().map(|copy| document.apply(&copy.edit));
        let (add, key) = scene::adding(&document, name, at.map_or_else(|| self.free_place(), |at| at - grip));
        let edit = Edit::Batch { edits: copy.map(|copy| copy.edit).into_iter().chain([add]).collect() };
        if let Some(frame) = at.and_then(|at| self.frame_at(at)) {
            return self.add_inside(edit, key, frame);
        }
        if !self.editor.apply(edit) {
            return;
        }
        self.let_go();
        if at.is_some() {
            self.choose_node(&key, false);
            self.focus();
        } else {
            self.go_to(&key);
        }
    }

    /// The place under a pointer that started elsewhere, if it is now over the canvas.
    pub fn place_under(self, event: &ev::MouseEvent) -> Option<Point> {
        let under = document().element_from_point(event.client_x() as f32, event.client_y() as f32)?;
        under.closest(".stage").ok()??;
        Some(self.camera.get_untracked().to_plane(self.local(event)))
    }

    pub fn pick_tool(self, at: Option<Point>) {
        let add = move |name: &str, source: Option<&Document>| self.add_step(name, source, at);
        let choices = tool_choices(&self.editor.document_untracked(), use_catalog(), &|_| true, Arc::new(add));
        self.picking.set(Some(Picking::new("Add a step", "There is no such tool.", choices)));
    }

    pub fn find_step(self) {
        let graph = self.editor.graph.get_untracked();
        let choices = graph.nodes.iter().enumerate().map(|(index, (key, node))| {
            let (key, title) = (key.clone(), if node.kind == NodeKind::Note { "Note" } else { &node.title });
            let detail = if node.kind == NodeKind::Note { &node.title } else { &node.subtitle };
            let icon = graph.construct(index).map_or(kind_icon(node.kind), construct_icon);
            Choice::new(icon, title, detail, move || self.go_to(&key))
        });
        self.picking.set(Some(Picking::new("Find a step", "No step matches.", choices)));
    }

    pub(super) fn drop_wire(self, wiring: &Wiring, tip: WireTip) {
        let scene = self.editor.scene.get_untracked();
        let under = scene.node_at(tip.at);
        match (tip.refusal, tip.target, &wiring.lifted) {
            (Some(reason), ..) => self.editor.notices.show(Tone::Warning, reason),
            (None, Some(end), _) => _ = self.editor.apply(wiring.joining(end)),
            (None, None, _) if under == Some(wiring.anchor.node) => {}
            (None, None, _) if under.is_some() => {
                let reason =
                    format!("No free port there fits {}. Hold the wire over a port to see why.", wiring.describe());
                self.editor.notices.show(Tone::Warning, reason);
            }
            (None, None, Some(lifted)) => _ = self.editor.apply(scene.graph.cut(lifted)),
            (None, None, None) => {
                let title = format!("Wire {} to a new step", wiring.describe());
                let choices = self.new_step_choices(wiring, tip.at);
                self.picking.set(Some(Picking::new(title, "No tool fits this type.", choices)));
            }
        }
    }

    /// A choice for each field, of each tool of the workflow or the catalog, that the wire fits.
    pub(super) fn new_step_choices(self, wiring: &Wiring, at: Point) -> Vec<Choice> {
        let sources = use_catalog().sources.get_untracked();
        let wide = Arc::new(catalog::widened(&self.editor.document_untracked(), &sources, |_| true));
        let offers = wiring.continuations(&wide, at).into_iter().map(|Continuation { tool, field, key, edit }| {
            let title = field.map_or(tool.name().to_owned(), |field| format!("{} · {field}", tool.name()));
            let (wide, name) = (wide.clone(), tool.name().to_owned());
            let home = wiring.home().map(str::to_owned);
            Choice::new(tool_icon(&tool), title, format!("New step. {}", tool.description()), move || {
                let copy = catalog::adopt(&self.editor.document_untracked(), &wide, [name.as_str()]);
                let edit = Edit::Batch { edits: vec![copy, edit.clone()] };
                if let Some(frame) = home.clone() {
                    self.add_inside(edit, key.clone(), frame);
                } else if self.editor.apply(edit) {
                    self.go_to(&key);
                }
            })
        });
        offers.collect()
    }

    fn copied(self) -> Option<Document> {
        let (selection, scene) = (self.editor.selection.get_untracked(), self.editor.scene.get_untracked());
        clipboard::copy(&self.editor.document_untracked(), &scene, |key| selection.contains(key))
    }

    /// Pastes by the original if that is in view, and else in the middle; on no other node, if the screen has room.
    fn paste(self, copied: &Document, is_own: bool) {
        let (scene, area) = (self.editor.scene.get_untracked(), clipboard::area(copied, TYPICAL_NODE));
        let (camera, clearing) = (self.camera.get_untracked(), self.clearing());
        let is_in_view = |place: &Point| clearing.shows(camera, Rect::at(*place, TYPICAL_NODE));
        let wanted = Some(area.min).filter(is_in_view).unwrap_or_else(|| self.centre() - TYPICAL_NODE * 0.5);
        let mut place = Some(scene.free_place(wanted, area.size())).filter(is_in_view).unwrap_or(wanted);
        while scene.rects.iter().any(|rect| rect.min.distance(place) < COPY_OFFSET.x / 2.0) {
            place = place + COPY_OFFSET;
        }
        let pasted = clipboard::paste(&self.editor.document_untracked(), copied, place - area.min);
        if self.editor.apply(pasted.edit) {
            self.let_go();
            if pasted.adds_tools || !is_own {
                self.editor.distrust();
            }
            let graph = self.editor.graph.get_untracked();
            let keys: Selection = pasted.keys.into_iter().filter(|key| graph.expression(key).is_none()).collect();
            self.announce(format!("{} added", counted(keys.len(), "node")));
            self.editor.selection.set(keys);
            self.focus();
        }
    }

    /// Triggers are not copied, so a cut leaves them.
    fn delete_copied(self) {
        self.editor.selection.write().retain(|key| place::index_of(key).is_none());
        self.delete_selection();
    }

    pub fn duplicate(self) {
        if let Some(copied) = self.copied() {
            self.paste(&copied, true);
        }
    }

    pub fn listen_to_clipboard(self) {
        // The clipboard may hold anyone's steps. Only those copied from this workflow, once trusted, are its own.
        let own = StoredValue::new(String::new());
        let here = move |text: &str| format!("{} {text}", *self.editor.workflow_id.read_untracked());
        let copy = move |event: ev::ClipboardEvent| {
            // With the focus on the body, the user may be copying text from a panel.
            document().active_element()?.closest(".canvas").ok()?.filter(|_| self.has_focus())?;
            let copied = self.copied()?;
            event.clipboard_data()?.set_data("text/plain", &copied.to_pretty()).ok()?;
            if self.editor.trusted.get_untracked() {
                own.set_value(here(&copied.to_compact()));
            }
            event.prevent_default();
            Some(())
        };
        _ = use_event_listener(window(), ev::copy, move |event| _ = copy(event));
        _ = use_event_listener(window(), ev::cut, move |event| _ = copy(event).map(|()| self.delete_copied()));
        let paste = move |event: ev::ClipboardEvent| {
            let text =
                event.clipboard_data().filter(|_| !is_typing(&event)).and_then(|data| data.get_data("text/plain").ok());
            if let Some(copied) = text.and_then(|text| clipboard::parse(&text)) {
                event.prevent_default();
                self.paste(&copied, *own.read_value() == here(&copied.to_compact()));
            }
        };
        // In the capture phase, ahead of the listener that opens pasted text as a new workflow.
        _ = use_event_listener_with_options(
            window(),
            ev::paste,
            paste,
            UseEventListenerOptions::default().capture(true),
        );
    }
}
