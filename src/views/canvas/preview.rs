//! A canvas that only shows: a workflow with marks on its steps, to pan and zoom.

use std::collections::HashMap;

use leptos::{context::Provider, ev, prelude::*};
use planwire_document::Document;
use planwire_graph::geometry::point;

use super::layers::Layers;
use crate::state::{Editor, Stage};
use crate::ui::{Badge, IconButton, icons};

const ZOOM_STEP: f64 = 1.25;

#[component]
pub fn Preview(document: Document, badges: HashMap<String, Badge>) -> impl IntoView {
    let editor = Editor::new(false);
    editor.open(String::new(), document, false);
    editor.badges.set(badges);
    editor.fit();
    let stage = Stage::new(editor);
    stage.follow_looks();
    stage.listen_to_wheel();
    let last = StoredValue::new(point(0.0, 0.0));
    let follow = move |event: ev::PointerEvent, pans: bool| {
        let at = stage.local(&event);
        if pans && event.buttons() != 0 {
            stage.move_camera(|camera| camera.panned(at - last.get_value()));
        }
        last.set_value(at);
    };
    view! {
        <div class="preview">
            <div
                node_ref=stage.root
                class="canvas"
                role="img"
                aria-label="The workflow, with the changes marked"
                on:pointerdown=move |event| follow(event, false)
                on:pointermove=move |event| follow(event, true)
            >
                <Provider value=stage>
                    <Layers />
                    <div class="plane" inert style:transform=move || stage.plane_transform()>{stage.nodes()}</div>
                </Provider>
            </div>
            <div class="preview-zoom row">
                <IconButton icon=icons::LuMinus label="Zoom out" on_click=move |_| stage.zoom_by(1.0 / ZOOM_STEP) />
                <IconButton icon=icons::LuPlus label="Zoom in" on_click=move |_| stage.zoom_by(ZOOM_STEP) />
            </div>
        </div>
    }
}
