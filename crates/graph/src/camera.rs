//! The mapping between the document's plane and the screen.

use crate::geometry::{Point, Rect, point};

/// From this zoom up, a node's text can be read.
pub const READABLE_ZOOM: f64 = 0.6;
const MIN_ZOOM: f64 = 0.004;
const MAX_ZOOM: f64 = 2.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Where the plane's origin is on the screen.
    pub offset: Point,
    pub zoom: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { offset: Point::default(), zoom: 1.0 }
    }
}

impl Camera {
    /// Shows `target` in the middle of the screen area `room`, at no more than natural size.
    pub fn fitting(target: Rect, room: Rect) -> Self {
        let zoom = (room.size().x / target.size().x).min(room.size().y / target.size().y).min(1.0);
        Self::centred(target.centre(), room.centre(), zoom.max(MIN_ZOOM))
    }

    /// Shows the place `target` at the screen point `at`.
    pub fn centred(target: Point, at: Point, zoom: f64) -> Self {
        Self { offset: at - target * zoom, zoom }
    }

    pub fn to_screen(self, at: Point) -> Point {
        at * self.zoom + self.offset
    }

    pub fn to_plane(self, at: Point) -> Point {
        (at - self.offset) * (1.0 / self.zoom)
    }

    pub fn rect_to_screen(self, rect: Rect) -> Rect {
        Rect { min: self.to_screen(rect.min), max: self.to_screen(rect.max) }
    }

    /// The part of the plane that a screen of this size shows.
    pub fn view(self, size: Point) -> Rect {
        Rect { min: self.to_plane(point(0.0, 0.0)), max: self.to_plane(size) }
    }

    #[must_use]
    pub fn panned(self, by: Point) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    /// Zooms while the screen point `about` stays on the same place.
    #[must_use]
    pub fn zoomed(self, factor: f64, about: Point) -> Self {
        Self::centred(self.to_plane(about), about, (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM))
    }
}
