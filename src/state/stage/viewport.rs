//! Moving the camera, and deciding when a move needs a repaint.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*};
use planwire_graph::camera::Camera;
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::graph::Graph;
use planwire_graph::scene::Scene;

use super::Stage;

/// How far past each edge of the screen is drawn. A pan within it only moves what is already there.
const OVERSCAN: f64 = 192.0;
/// Pairs of a zoom and how many nodes may be DOM from that zoom up. A small workflow is cheap at any size.
const DOM_BUDGETS: [(f64, usize); 3] = [(0.55, 180), (0.4, SMALL_WORKFLOW), (0.18, 12)];
/// Up to this many nodes are all DOM or none, on the screen or off it.
const SMALL_WORKFLOW: usize = 48;
/// A graph with more nodes and wires than this is stretched during a zoom, and repainted when the zoom rests.
const CHEAP_TO_PAINT: usize = 150;
const ZOOM_REST: Duration = Duration::from_millis(120);

/// What has been drawn: the camera at the time, over the screen and its overscan.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub camera: Camera,
    pub size: Point,
}

impl Frame {
    pub fn is_costly(graph: &Graph) -> bool {
        graph.nodes.len() + graph.wires.len() > CHEAP_TO_PAINT
    }

    pub fn next(last: Option<&Self>, camera: Camera, screen: Point, may_stretch: bool) -> Self {
        let margin = point(OVERSCAN, OVERSCAN);
        let fresh = Self { camera: camera.panned(margin), size: screen + margin * 2.0 };
        let still_serves = |last: &&Self| {
            let stretch = camera.zoom / last.camera.zoom;
            // Whatever its size, so that dragging a panel's edge repaints no more often than a pan does.
            last.size != margin * 2.0
                && (stretch == 1.0 || (may_stretch && stretch < 2.0))
                && last.area().covers(camera.view(screen))
        };
        last.filter(still_serves).copied().unwrap_or(fresh)
    }

    pub fn area(self) -> Rect {
        self.camera.view(self.size)
    }

    pub fn legible_nodes(self, scene: &Scene) -> Vec<Arc<str>> {
        let budget = DOM_BUDGETS.iter().find(|(zoom, _)| self.camera.zoom >= *zoom).map_or(0, |(_, count)| *count);
        let is_small = scene.rects.len() <= SMALL_WORKFLOW;
        let near: Vec<usize> =
            if is_small { (0..scene.rects.len()).collect() } else { scene.nodes_touching(self.area()).collect() };
        let keys = near.iter().filter_map(|node| Some(scene.graph.nodes.get_index(*node)?.0.clone()));
        if near.len() <= budget { keys.collect() } else { Vec::new() }
    }
}

impl Stage {
    pub fn move_camera(self, change: impl FnOnce(Camera) -> Camera) {
        self.let_go();
        self.glide_to(change(self.camera.get_untracked()));
    }

    /// For one of many moves in a row, during which a large graph is stretched rather than repainted.
    pub(super) fn glide_to(self, after: Camera) {
        if after.zoom != self.camera.get_untracked().zoom {
            self.is_zooming.set(true);
            let timer = set_timeout_with_handle(move || _ = self.is_zooming.try_set(false), ZOOM_REST).ok();
            if let Some(earlier) = std::mem::replace(&mut *self.zoom_timer.write_value(), timer) {
                earlier.clear();
            }
        }
        self.camera.set(after);
    }

    pub fn zoom_by(self, factor: f64) {
        self.move_camera(|camera| camera.zoomed(factor, self.size.get_untracked() * 0.5));
    }

    pub fn reset_zoom(self) {
        self.zoom_by(1.0 / self.camera.get_untracked().zoom);
    }

    /// The place in the middle of what is in plain view.
    pub(super) fn centre(self) -> Point {
        self.camera.get_untracked().to_plane(self.clearing().middle())
    }

    /// A point of the window as a point of the canvas.
    pub fn local(self, event: &ev::MouseEvent) -> Point {
        let corner = self.root.get_untracked().map(|root| root.get_bounding_client_rect());
        let corner = corner.map(|corner| point(corner.left(), corner.top())).unwrap_or_default();
        point(f64::from(event.client_x()), f64::from(event.client_y())) - corner
    }

    /// The wheel pans. With Ctrl or Cmd it zooms, which is also how browsers report a trackpad pinch.
    pub fn on_wheel(self, event: &ev::WheelEvent) {
        event.prevent_default();
        let pixels_per_unit = [1.0, 16.0, 400.0].get(event.delta_mode() as usize).copied().unwrap_or(1.0);
        let delta = point(event.delta_x(), event.delta_y()) * pixels_per_unit;
        if event.ctrl_key() || event.meta_key() {
            // A pinch comes in small steps and a mouse wheel in large ones; the clamp makes both feel alike.
            let about = self.local(event);
            self.move_camera(|camera| camera.zoomed((-delta.y.clamp(-24.0, 24.0) / 100.0).exp(), about));
        } else {
            let delta = if event.shift_key() && delta.x == 0.0 { point(delta.y, 0.0) } else { delta };
            self.move_camera(|camera| camera.panned(delta * -1.0));
        }
    }
}
