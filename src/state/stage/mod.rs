//! The canvas's own state: where it looks, what is drawn as DOM, and what a gesture shows. None of it is saved.

mod actions;
mod bodies;
mod following;
mod frames;
mod gesture;
mod keyboard_wiring;
mod triggers;
mod viewport;

use std::{collections::HashSet, sync::Arc};

use leptos::{html, prelude::*};
use leptos_use_element_size::use_element_size;
use planwire_graph::camera::Camera;
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::graph::{End, Link};
use planwire_graph::marks::Marks;
use planwire_graph::snap::Snapped;
use planwire_graph::wiring::Wiring;

pub use self::{bodies::new_agent, gesture::Pointer, triggers::NewTrigger};
use self::{following::Framing, viewport::Frame};
use super::{Editor, Picking};

/// Where on its new node a dropped tool is held.
pub const GRIP: Point = point(40.0, 20.0);

/// Where the loose end of a dragged wire is.
#[derive(Clone, PartialEq)]
pub struct WireTip {
    pub at: Point,
    pub target: Option<End>,
    /// Why the wire cannot end on the target.
    pub refusal: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub editor: Editor,
    pub root: NodeRef<html::Div>,
    pub size: Memo<Point>,
    pub camera: RwSignal<Camera>,
    framing: StoredValue<Framing>,
    /// The key of the node that was last brought into view, and of the one that was selected then.
    looked_at: StoredValue<Option<(String, Option<String>)>>,
    /// The visit during which the canvas left the screen.
    left_during: StoredValue<Option<u32>>,
    /// Fires when something that floats over the canvas changes its size.
    covers: Trigger,
    /// True from a zoom until a moment after.
    is_zooming: RwSignal<bool>,
    zoom_timer: StoredValue<Option<TimeoutHandle>>,
    pub frame: Memo<Frame>,
    /// The keys of the nodes that are DOM.
    pub mounted: Memo<Vec<Arc<str>>>,
    pub marks: Memo<Arc<Marks>>,
    /// The key of the step that the selected wire enters, and the wire.
    selected_wire: RwSignal<Option<(String, Link)>>,
    pub dragged: RwSignal<Arc<HashSet<usize>>>,
    pub drag: RwSignal<Snapped>,
    /// The frame that the dragged nodes would go into.
    pub entered_frame: RwSignal<Option<usize>>,
    pub wiring: RwSignal<Option<Arc<Wiring>>>,
    pub wire_tip: RwSignal<Option<WireTip>>,
    pub selection_box: RwSignal<Option<Rect>>,
    pub edited_note: RwSignal<Option<String>>,
    /// What a screen reader is told of the last action.
    pub announcement: RwSignal<String>,
    pub picking: RwSignal<Option<Picking>>,
}

pub fn use_stage() -> Stage {
    expect_context()
}

impl Stage {
    pub fn new(editor: Editor) -> Self {
        let root = NodeRef::new();
        let measured = use_element_size(root);
        let size = Memo::new(move |_| point(measured.width.get(), measured.height.get()));
        let (camera, is_zooming) = (RwSignal::new(Camera::default()), RwSignal::new(false));
        let frame = Memo::new(move |last: Option<&Frame>| {
            let may_stretch = is_zooming.get() && editor.graph.with_untracked(|graph| Frame::is_costly(graph));
            Frame::next(last, camera.get(), size.get(), may_stretch)
        });
        Self {
            editor,
            root,
            size,
            camera,
            framing: StoredValue::new(Framing::Opening),
            looked_at: StoredValue::default(),
            left_during: StoredValue::default(),
            covers: Trigger::new(),
            is_zooming,
            zoom_timer: StoredValue::default(),
            frame,
            mounted: Memo::new(move |_| frame.get().legible_nodes(&editor.scene.get())),
            marks: Memo::new(move |_| Arc::new(Marks::new(&editor.graph.get(), &editor.diagnostics.get()))),
            selected_wire: RwSignal::default(),
            dragged: RwSignal::default(),
            drag: RwSignal::default(),
            entered_frame: RwSignal::default(),
            wiring: RwSignal::default(),
            wire_tip: RwSignal::default(),
            selection_box: RwSignal::default(),
            edited_note: RwSignal::default(),
            announcement: RwSignal::default(),
            picking: RwSignal::default(),
        }
    }

    pub fn focus(self) {
        if let Some(root) = self.root.get_untracked() {
            root.focus().ok();
        }
    }

    /// Whether keys that act on the selection are meant for the canvas.
    pub fn has_focus(self) -> bool {
        let is_ours = |focused: web_sys::Element| focused.matches("body, .canvas, .node, .note").unwrap_or_default();
        document().active_element().is_none_or(is_ours)
    }

    fn announce(self, text: impl Into<String>) {
        self.announcement.set(text.into());
    }

    /// The selected wire's index, while it exists.
    pub fn selected_wire_index(self) -> Option<usize> {
        let (key, link) = self.selected_wire.get()?;
        let graph = self.editor.graph.get();
        graph.wires.iter().position(|wire| wire.link == link && graph.key(wire.to.node) == key)
    }

    /// Where a node is shown, which during a drag is not yet where the document has it. A node that is not being
    /// dragged does not subscribe to the drag.
    pub fn shown_rect(self, key: Arc<str>) -> Memo<Rect> {
        Memo::new(move |_| {
            let scene = self.editor.scene.get();
            let Some(node) = scene.graph.nodes.get_index_of(&key) else { return Rect::default() };
            let is_dragged = self.dragged.read().contains(&node);
            scene.rects[node].moved(if is_dragged { self.drag.read().offset } else { Point::default() })
        })
    }
}
