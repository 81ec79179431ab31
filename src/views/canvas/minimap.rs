//! The whole workflow in miniature, shown when some of it is off the screen.

use leptos::{ev, html, prelude::*};
use planwire_graph::camera::Camera;
use planwire_graph::geometry::{Point, Rect, point};

use super::node::translation;
use super::paint::{Block, Ink, Painter};
use super::theme::use_colours;
use crate::state::use_stage;

const SIZE: Point = point(152.0, 100.0);
const PADDING: f64 = 8.0;

#[component]
pub fn Minimap() -> impl IntoView {
    let stage = use_stage();
    let (editor, colours, canvas) = (stage.editor, use_colours(), NodeRef::<html::Canvas>::new());
    let bounds = Memo::new(move |_| editor.scene.read().bounds());
    let view = Memo::new(move |_| stage.camera.get().view(stage.size.get()));
    let is_needed = Memo::new(move |_| !view.get().covers(bounds.get()) && editor.scene.read().rects.len() > 2);
    let miniature = Memo::new(move |_| {
        let (bounds, room) = (bounds.get(), Rect::at(Point::default(), SIZE).grown(-PADDING));
        let zoom = (room.size().x / bounds.size().x).min(room.size().y / bounds.size().y).min(0.1);
        Camera::centred(bounds.centre(), room.centre(), zoom)
    });
    Effect::new(move || {
        let Some(canvas) = canvas.get().filter(|_| is_needed.get()) else { return };
        let (scene, marks, colours) = (editor.scene.get(), stage.marks.get(), colours.get());
        let blocks = scene.graph.nodes.values().zip(&scene.rects).enumerate().map(|(index, (node, rect))| {
            let ink = marks.of_node(index).first().map_or(Ink::Plain, |mark| Ink::of_severity(mark.severity));
            Block { rect: *rect, node, ink }
        });
        if let Some(painter) = Painter::new(&canvas, SIZE, miniature.get(), &colours) {
            painter.nodes(&blocks.collect::<Vec<_>>());
        }
    });
    let look_there = move |event: ev::PointerEvent| {
        if event.buttons() == 1 {
            canvas.get_untracked().map(|canvas| canvas.set_pointer_capture(event.pointer_id()));
            let place = miniature.get_untracked().to_plane(point(event.offset_x().into(), event.offset_y().into()));
            stage.move_camera(|camera| Camera::centred(place, stage.size.get_untracked() * 0.5, camera.zoom));
        }
    };
    let window = Memo::new(move |_| miniature.get().rect_to_screen(view.get()));
    view! {
        <div class="minimap wide-only" aria-hidden="true" class:unneeded=move || !is_needed.get()>
            <canvas node_ref=canvas on:pointerdown=look_there on:pointermove=look_there />
            <div
                class="minimap-window"
                style:transform=move || translation(window.get().min)
                style:width=move || format!("{:.0}px", window.get().size().x.max(6.0))
                style:height=move || format!("{:.0}px", window.get().size().y.max(6.0))
            />
        </div>
    }
}
