//! The edge between a panel and the canvas, which resizes and folds the panel.

use leptos::{ev, prelude::*};
use planwire_graph::geometry::{Point, point};

use crate::state::panels::{Pane, Panels, use_panels};
use crate::state::{Stage, use_stage};

/// What is always left to the canvas. `style/shell.css` keeps to it, and to each edge's `least`, as the window shrinks.
const LEAST_CANVAS: Point = point(320.0, 180.0);
const KEY_STEP: f64 = 16.0;
const DRAG_THRESHOLD: f64 = 3.0;

#[derive(Clone, Copy)]
struct Edge {
    pane: Pane,
    name: &'static str,
    /// The id of the panel's element.
    id: &'static str,
    least: f64,
    /// The direction in which the edge moves as the panel grows.
    outwards: Point,
    panels: Panels,
    stage: Stage,
}

#[derive(Clone, Copy)]
struct Drag {
    /// Where along [`Edge::outwards`] the pointer went down.
    from: f64,
    size: f64,
    most: f64,
    /// What the panel goes back to if the drag is cancelled, and opens at again if the drag folds it.
    chosen: Option<u32>,
    has_moved: bool,
}

impl Edge {
    fn new(pane: Pane) -> Self {
        let (name, id, least, outwards) = match pane {
            Pane::Tools => ("Resize the tools", "tools", 180.0, point(1.0, 0.0)),
            Pane::Inspector => ("Resize the inspector", "inspector", 280.0, point(-1.0, 0.0)),
            Pane::Dock => ("Resize the bottom panel", "dock-panel", 140.0, point(0.0, -1.0)),
        };
        Self { pane, name, id, least, outwards, panels: use_panels(), stage: use_stage() }
    }

    fn along(self, vector: Point) -> f64 {
        vector.x * self.outwards.x + vector.y * self.outwards.y
    }

    /// The panel's size as it is drawn, which is 0 while it is folded, and the most that it may have.
    fn measure(self) -> (f64, f64) {
        let size_of = |element: Option<web_sys::Element>| {
            let rect = element.map(|element| element.get_bounding_client_rect());
            rect.map_or(0.0, |rect| self.along(point(rect.width(), rect.height())).abs().round())
        };
        let (size, canvas) =
            (size_of(document().get_element_by_id(self.id)), size_of(self.stage.root.get_untracked().map(Into::into)));
        (size, (size + canvas - self.along(LEAST_CANVAS).abs()).max(self.least))
    }

    fn resize(self, size: f64, most: f64) {
        self.panels.resize(self.pane, Some(size.min(most).max(self.least) as u32));
        self.panels.set_open(self.pane, true);
    }

    fn restore(self, size: Option<u32>, is_open: bool) {
        self.panels.resize(self.pane, size);
        self.panels.set_open(self.pane, is_open);
    }

    /// Says whether the key is one of the edge's.
    fn press(self, event: &ev::KeyboardEvent) -> bool {
        let (size, most) = self.measure();
        let arrow = match event.key().as_str() {
            "ArrowLeft" => point(-1.0, 0.0),
            "ArrowRight" => point(1.0, 0.0),
            "ArrowUp" => point(0.0, -1.0),
            "ArrowDown" => point(0.0, 1.0),
            _ => Point::default(),
        };
        let step = self.along(arrow) * KEY_STEP * if event.shift_key() { 5.0 } else { 1.0 };
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return false,
            "Enter" => self.panels.set_open(self.pane, size == 0.0),
            "Home" => self.resize(self.least, most),
            "End" => self.resize(most, most),
            "Delete" | "Backspace" => self.restore(None, true),
            _ if step > 0.0 || (step < 0.0 && size > 0.0) => self.resize(size + step, most),
            _ => return false,
        }
        true
    }
}

/// The value of `--size` for a panel's element.
pub fn size_style(pane: Pane) -> impl Fn() -> Option<String> + Copy + Send + Sync {
    let panels = use_panels();
    move || panels.size(pane).map(|size| format!("{size}px"))
}

#[component]
pub fn Splitter(pane: Pane) -> impl IntoView {
    let (edge, drag) = (Edge::new(pane), RwSignal::new(None::<Drag>));
    // Whatever changes a panel's size changes that of the canvas.
    let measured = Memo::new(move |_| {
        edge.stage.size.get();
        edge.measure()
    });
    let place = move |event: &ev::PointerEvent| edge.along(point(event.client_x().into(), event.client_y().into()));
    let on_down = move |event: ev::PointerEvent| {
        if event.button() == 0 {
            _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            let ((size, most), chosen) = (edge.measure(), untrack(|| edge.panels.size(pane)));
            drag.set(Some(Drag { from: place(&event), size, most, chosen, has_moved: false }));
        }
    };
    let on_move = move |event: ev::PointerEvent| {
        let Some(held) = drag.get_untracked() else { return };
        let moved = place(&event) - held.from;
        if held.has_moved || moved.abs() >= DRAG_THRESHOLD {
            drag.set(Some(Drag { has_moved: true, ..held }));
            match held.size + moved {
                size if size < edge.least / 2.0 => edge.restore(held.chosen, false),
                size => edge.resize(size, held.most),
            }
        }
    };
    let cancel = move || drag.write().take().map(|held| edge.restore(held.chosen, held.size > 0.0)).is_some();
    let on_key = move |event: ev::KeyboardEvent| {
        if if event.key() == "Escape" { cancel() } else { edge.press(&event) } {
            event.prevent_default();
        }
    };
    view! {
        <div
            class="splitter wide-only"
            class:held=move || drag.read().is_some()
            role="separator"
            tabindex="0"
            title="Drag to resize. Double-click to reset."
            aria-label=edge.name
            aria-orientation=if pane == Pane::Dock { "horizontal" } else { "vertical" }
            aria-controls=move || edge.panels.is_open(pane).then_some(edge.id)
            aria-valuemin="0"
            aria-valuenow=move || measured.get().0.to_string()
            aria-valuemax=move || measured.get().1.to_string()
            on:pointerdown=on_down
            on:pointermove=on_move
            on:pointerup=move |_| drag.set(None)
            on:pointercancel=move |_| _ = cancel()
            on:dblclick=move |_| edge.restore(None, true)
            on:keydown=on_key
        />
    }
}
