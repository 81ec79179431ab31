//! The part of the canvas that nothing floats over, and the cameras that show things there.

use crate::camera::{Camera, READABLE_ZOOM};
use crate::geometry::{Point, Rect, point};
use crate::scene::Scene;

/// What a node that is too small to read is enlarged to.
const COMFORTABLE_ZOOM: f64 = 0.7;
/// Down to this zoom titles can be read, and seeing all of something is worth more than reading the rest.
const LEAST_WHOLE_ZOOM: f64 = 0.5;
/// A screenful of a workflow with more nodes says too little of it, so it opens as a map.
const MOST_NODES_TO_READ: usize = 100;
/// Kept free along the edges, and around what floats. On the screen.
const MARGIN: f64 = 12.0;
/// What a node draws outside itself: its ports and the turns of their wires, and above it its state and its buttons. On the plane.
const HALO: Rect = Rect { min: point(-18.0, -30.0), max: point(18.0, 0.0) };
/// So that what has just been moved into view counts as in view.
const ROUNDING: f64 = 1.0;

fn with_halo(rect: Rect) -> Rect {
    Rect { min: rect.min + HALO.min, max: rect.max + HALO.max }
}

fn surface(rect: Rect) -> f64 {
    rect.size().x * rect.size().y
}

/// The shortest move after which `rect` lies within `area`.
fn shift_into(rect: Rect, area: Rect) -> Point {
    let along = |start: f64, end: f64| 0.0_f64.max(start.min(end)).min(start.max(end));
    let (starts, ends) = (area.min - rect.min, area.max - rect.max);
    point(along(starts.x, ends.x), along(starts.y, ends.y))
}

#[derive(Debug, Clone)]
pub struct Clearing {
    size: Point,
    /// The largest rectangles that are clear. They overlap, and there is at least one.
    areas: Vec<Rect>,
}

impl Clearing {
    /// A canvas of this size, under these `covers`. A cover that would leave no room at all is passed over.
    pub fn new(size: Point, covers: &[Rect]) -> Self {
        let inner = point((size.x - 2.0 * MARGIN).max(1.0), (size.y - 2.0 * MARGIN).max(1.0));
        let mut areas = vec![Rect::at(point(MARGIN, MARGIN), inner)];
        for cover in covers.iter().map(|cover| cover.grown(MARGIN / 2.0)) {
            let around = |area: &Rect| match area.overlap(cover) {
                None => vec![*area],
                Some(lost) => vec![
                    Rect { max: point(lost.min.x, area.max.y), ..*area },
                    Rect { max: point(area.max.x, lost.min.y), ..*area },
                    Rect { min: point(lost.max.x, area.min.y), ..*area },
                    Rect { min: point(area.min.x, lost.max.y), ..*area },
                ],
            };
            let mut parts: Vec<Rect> = areas.iter().flat_map(around).filter(|part| surface(*part) > 0.0).collect();
            let all = parts.clone();
            parts.retain(|part| !all.iter().any(|other| other != part && other.covers(*part)));
            if !parts.is_empty() {
                areas = parts;
            }
        }
        Self { size, areas }
    }

    fn best_by(&self, merit: &dyn Fn(Rect) -> (f64, f64)) -> Rect {
        let better = |one: Rect, other: Rect| if merit(other) > merit(one) { other } else { one };
        self.areas.iter().copied().reduce(better).unwrap_or_default()
    }

    fn largest(&self) -> Rect {
        self.best_by(&|area| (surface(area), 0.0))
    }

    /// The screen point in the middle of the largest clear area.
    pub fn middle(&self) -> Point {
        self.largest().centre()
    }

    /// Whether all of a part of the plane is in plain view.
    pub fn shows(&self, camera: Camera, target: Rect) -> bool {
        self.areas.iter().any(|area| area.grown(ROUNDING).covers(camera.rect_to_screen(target)))
    }

    /// Shows all of `target`, as large as it goes up to its natural size.
    pub fn fitting(&self, target: Rect) -> Camera {
        let target = with_halo(target);
        Camera::fitting(target, self.best_by(&|area| (Camera::fitting(target, area).zoom, surface(area))))
    }

    /// The first view of a workflow: all of it if that can be read, and else its start.
    pub fn opening(&self, scene: &Scene) -> Camera {
        let whole = self.fitting(scene.bounds());
        if whole.zoom >= LEAST_WHOLE_ZOOM || scene.rects.len() > MOST_NODES_TO_READ {
            return whole;
        }
        let (bounds, area) = (with_halo(scene.bounds()), self.largest());
        let spare = area.size() - bounds.size() * READABLE_ZOOM;
        let corner = area.min + point(spare.x.max(0.0), spare.y.max(0.0)) * 0.5;
        let camera = Camera::centred(bounds.min, corner, READABLE_ZOOM);
        scene.start().into_iter().flatten().fold(camera, |camera, node| self.keeping(camera, node))
    }

    /// Pans as little as it must to show `target`. Of one that is too large, the top left corner comes first.
    pub fn keeping(&self, camera: Camera, target: Rect) -> Camera {
        if self.shows(camera, target) {
            return camera;
        }
        let shown = camera.rect_to_screen(with_halo(target));
        let part = |area: Rect| {
            Rect::at(shown.min, point(shown.size().x.min(area.size().x), shown.size().y.min(area.size().y)))
        };
        let distance = |area: Rect| shift_into(part(area), area).distance(Point::default());
        let area = self.best_by(&|area| (surface(part(area)).round(), -distance(area)));
        camera.panned(shift_into(part(area), area))
    }

    /// As [`Self::keeping`], but first zooms out if `target` is too large, for as long as it can still be read.
    pub fn holding(&self, camera: Camera, target: Rect) -> Camera {
        let panned = self.keeping(camera, target);
        if self.shows(panned, target) {
            return panned;
        }
        let zoom = self.fitting(target).zoom.max(READABLE_ZOOM).min(camera.zoom);
        self.keeping(zoomed_to(camera, zoom, target), target)
    }

    /// Shows `target` so that it can be read. One that was off the screen comes to the middle, among its neighbours.
    pub fn revealing(&self, mut camera: Camera, target: Rect) -> Camera {
        let is_far = !camera.view(self.size).touches(target);
        if is_far || camera.zoom < LEAST_WHOLE_ZOOM {
            camera = Camera::centred(target.centre(), self.middle(), camera.zoom);
        }
        if camera.zoom < READABLE_ZOOM {
            camera = zoomed_to(camera, COMFORTABLE_ZOOM, target);
        }
        self.holding(camera, target)
    }

    /// Keeps the nodes in view that `before` showed, or as many as there is room for. A whole workflow stays centred.
    pub fn after_resize(&self, camera: Camera, before: &Self, scene: &Scene) -> Camera {
        let seen = Vec::from_iter(scene.rects.iter().copied().filter(|rect| before.shows(camera, *rect)));
        match Rect::around(seen.iter().copied()) {
            Some(all) if seen.len() == scene.rects.len() => {
                self.holding(camera.panned((self.size - before.size) * 0.5), all)
            }
            _ if seen.iter().all(|rect| self.shows(camera, *rect)) => camera,
            // What the user has come close to, with the rest off the screen, is not made smaller.
            part => part.map_or(camera, |part| self.keeping(camera, part)),
        }
    }

    /// A place for a new node of this size that is on no other: in plain view, if there is such a place.
    pub fn free_place(&self, camera: Camera, scene: &Scene, size: Point) -> Point {
        let area = self.largest();
        let (first, last) = (camera.to_plane(area.min) - HALO.min, camera.to_plane(area.max) - HALO.max - size);
        let middle = camera.to_plane(area.centre()) - size * 0.5;
        let wishes = [middle.y, first.y].into_iter().flat_map(|y| [middle.x, last.x, first.x].map(|x| point(x, y)));
        let mut places = wishes.map(|wish| scene.free_place(wish, size));
        places
            .find(|place| self.shows(camera, Rect::at(*place, size)))
            .unwrap_or_else(|| scene.free_place(middle, size))
    }
}

/// With `target` staying where it is on the screen.
fn zoomed_to(camera: Camera, zoom: f64, target: Rect) -> Camera {
    Camera::centred(target.centre(), camera.to_screen(target.centre()), zoom)
}
