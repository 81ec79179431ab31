//! Keeps what matters in view as panels move, things float over the canvas and steps arrive.

use std::sync::Arc;

use leptos::{html, prelude::*};
use leptos_use_element_size::use_element_size;
use planwire_graph::camera::Camera;
use planwire_graph::clearing::Clearing;
use planwire_graph::geometry::{Point, Rect, point};
use planwire_graph::graph::Graph;
use wasm_bindgen::JsCast;

use super::Stage;
use crate::state::Look;

/// What floats over a canvas and stays.
const LASTING: &str = ".canvas-controls, .preview-zoom, .breadcrumb, .task-box, .notice[role=alert]";
/// A fit that made room for these would jump when they fade.
const PASSING: &str = ".notice";
const MINIMAP: &str = ".minimap";

/// Who has put the camera where it is.
#[derive(Clone)]
pub(super) enum Framing {
    /// The first view of a workflow, which is made anew whenever the room changes.
    Opening,
    /// All of it, however small, and made anew likewise.
    Whole,
    /// The user.
    Free,
    /// A panel has pushed it from this view of the user's, to which it returns as the panel does.
    Pushed(Camera, Clearing),
}

fn window_rect(element: &web_sys::Element) -> Rect {
    let rect = element.get_bounding_client_rect();
    Rect::at(point(rect.left(), rect.top()), point(rect.width(), rect.height()))
}

impl Stage {
    /// The canvas under the elements that match any of `selectors`.
    fn clearing_under(self, selectors: &[&str]) -> Clearing {
        let covers = self.root.get_untracked().and_then(|root| {
            let (found, corner) =
                (root.parent_element()?.query_selector_all(&selectors.join(",")).ok()?, window_rect(&root).min);
            let rects = (0..found.length()).filter_map(|index| Some(window_rect(found.get(index)?.dyn_ref()?)));
            Some(Vec::from_iter(rects.filter(|rect| rect.size().x > 0.0).map(|rect| rect.moved(corner * -1.0))))
        });
        Clearing::new(self.size.get_untracked(), &covers.unwrap_or_default())
    }

    pub(super) fn clearing(self) -> Clearing {
        self.clearing_under(&[LASTING, PASSING])
    }

    /// The camera that `aim` gives, with room for the minimap if that would show.
    fn aimed(self, selectors: &[&str], aim: &dyn Fn(&Clearing) -> Camera) -> Camera {
        let (camera, bounds) = (aim(&self.clearing_under(selectors)), self.editor.scene.read_untracked().bounds());
        match camera.view(self.size.get_untracked()).covers(bounds) {
            true => camera,
            false => aim(&self.clearing_under(&[selectors, &[MINIMAP]].concat())),
        }
    }

    /// For an element that floats over the canvas and changes its size.
    pub fn cover(self) -> NodeRef<html::Div> {
        let cover = NodeRef::new();
        let size = use_element_size(cover);
        Effect::watch(move || (size.width.get(), size.height.get()), move |_, _, _| self.covers.notify(), false);
        cover
    }

    /// From now on the view is the user's.
    pub(super) fn let_go(self) {
        self.framing.set_value(Framing::Free);
    }

    fn is_in_hand(self) -> bool {
        let gesture = self.root.get_untracked().and_then(|root| root.get_attribute("data-gesture"));
        gesture.is_some_and(|gesture| gesture != "idle")
    }

    /// The node that was last looked at or selected.
    fn subject(self) -> Option<Rect> {
        let (selection, scene) = (self.editor.selection.read_untracked(), self.editor.scene.read_untracked());
        let looked_at = self.looked_at.get_value().filter(|(_, selected)| *selected == selection.last().cloned());
        looked_at.and_then(|(key, _)| scene.rect_of(&key)).or_else(|| scene.rect_of(selection.last()?))
    }

    /// Moves the camera, if it must, until the node is in plain view and can be read.
    pub(super) fn bring_into_view(self, key: &str) {
        let Some(rect) = self.editor.scene.with_untracked(|scene| scene.rect_of(key)) else { return };
        self.looked_at.set_value(Some((key.to_owned(), self.editor.selection.read_untracked().last().cloned())));
        let before = self.camera.get_untracked();
        let after = self.aimed(&[LASTING, PASSING], &|clearing| clearing.revealing(before, rect));
        if after != before || !matches!(*self.framing.read_value(), Framing::Opening) {
            self.move_camera(|_| after);
        }
    }

    /// Pans, if it must, until a part of the plane is in plain view.
    fn keep_in_view(self, rect: Rect) {
        let before = self.camera.get_untracked();
        let after = self.aimed(&[LASTING, PASSING], &|clearing| clearing.keeping(before, rect));
        if after != before {
            self.move_camera(|_| after);
        }
    }

    /// The view as it is to be now, unless it is the user's.
    fn framed(self) -> Option<Camera> {
        let scene = self.editor.scene.get_untracked();
        match self.framing.get_value() {
            Framing::Whole => Some(self.clearing_under(&[LASTING]).fitting(scene.bounds())),
            Framing::Opening => {
                let camera = self.aimed(&[LASTING], &|clearing| clearing.opening(&scene));
                let showing = |rect| self.aimed(&[LASTING, PASSING], &|clearing| clearing.revealing(camera, rect));
                Some(self.subject().map_or(camera, showing))
            }
            Framing::Free | Framing::Pushed(..) => None,
        }
    }

    fn frame_as(self, framing: Framing) {
        self.framing.set_value(framing);
        self.looked_at.set_value(None);
        if let Some(camera) = self.framed() {
            self.camera.set(camera);
        }
    }

    /// What the user has panned away from stays away: only what was in view `before` is kept there.
    fn after_resize(self, before: Clearing) -> Camera {
        let (camera, before) = match self.framing.get_value() {
            Framing::Pushed(camera, before) => (camera, before),
            _ => (self.camera.get_untracked(), before),
        };
        let subject = self.subject().filter(|rect| before.shows(camera, Rect::at(rect.centre(), Point::default())));
        let scene = self.editor.scene.get_untracked();
        let kept = self.clearing_under(&[LASTING]).after_resize(camera, &before, &scene);
        self.framing.set_value(Framing::Pushed(camera, before));
        subject.map_or(kept, |rect| self.aimed(&[LASTING, PASSING], &|clearing| clearing.holding(kept, rect)))
    }

    pub fn follow_looks(self) {
        // A canvas that comes back to the screen keeps the view that it had.
        let is_back = self.left_during.get_value() == Some(self.editor.visit.get_untracked());
        on_cleanup(move || _ = self.left_during.try_set_value(self.editor.visit.try_get_untracked()));
        Effect::new(move |has_run: Option<()>| match self.editor.look.get() {
            _ if is_back && has_run.is_none() => {}
            Look::Afresh => self.frame_as(Framing::Opening),
            Look::AtEverything => self.frame_as(Framing::Whole),
            Look::At(_) if self.is_in_hand() => {}
            Look::At(key) => self.bring_into_view(&key),
        });
        self.follow_room();
        self.follow_new_nodes();
        // The view that a panel has pushed is the one in which the user has then gone on.
        Effect::new(move || {
            self.editor.selection.track();
            self.editor.scene.track();
            if matches!(*self.framing.read_value(), Framing::Pushed(..)) {
                self.let_go();
            }
        });
    }

    fn follow_room(self) {
        // Nodes change their sizes once the types of their Python are known.
        let lacks_parser = Memo::new(move |_| self.editor.lacks_parser());
        Effect::new(move |last: Option<(Point, Clearing)>| {
            let size = self.size.get();
            self.covers.track();
            lacks_parser.get();
            match (self.framed(), last) {
                (Some(camera), Some((old, _))) if old.x > 0.0 => self.glide_to(camera),
                (Some(camera), _) => self.camera.set(camera),
                (None, Some((old, _))) if old.x == 0.0 => {}
                (None, Some((old, before))) if old != size => self.glide_to(self.after_resize(before)),
                (None, Some((_, before))) if !self.is_in_hand() => {
                    let (camera, now) = (self.camera.get_untracked(), self.clearing());
                    if let Some(rect) = self.subject().filter(|it| before.shows(camera, *it) && !now.shows(camera, *it))
                    {
                        self.keep_in_view(rect);
                    }
                }
                (None, _) => {}
            }
            (size, self.clearing())
        });
    }

    /// However they come: dropped, pasted, typed as text, or brought back by undo.
    fn follow_new_nodes(self) {
        Effect::new(move |last: Option<(u32, Arc<Graph>)>| {
            let (visit, graph) = (self.editor.visit.get(), self.editor.graph.get());
            if let Some((_, old)) = last.filter(|(at, old)| *at == visit && old.nodes.len() < graph.nodes.len()) {
                let scene = self.editor.scene.get_untracked();
                let mut new = graph.nodes.keys().zip(&scene.rects).filter(|(key, _)| !old.nodes.contains_key(*key));
                if let Some(camera) = self.framed() {
                    self.camera.set(camera);
                }
                if let Some((_, rect)) = new.next() {
                    self.keep_in_view(*rect);
                }
            }
            (visit, graph)
        });
    }
}
