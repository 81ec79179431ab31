//! The canvas. Only nodes that are near the screen and legible are DOM; wires and all other nodes are painted.

mod breadcrumb;
mod controls;
mod layers;
mod minimap;
mod node;
mod note;
mod overlay;
mod paint;
mod preview;
mod theme;

use leptos::{ev, prelude::*};
use leptos_use_event_listener::{UseEventListenerOptions, use_event_listener, use_event_listener_with_options};

pub use self::preview::Preview;
use crate::state::stage::{Pointer, Stage, use_stage};
use crate::ui::counted;

#[component]
pub fn Canvas() -> impl IntoView {
    let stage = use_stage();
    let (editor, root) = (stage.editor, stage.root);
    stage.follow_looks();
    if !editor.is_read_only {
        stage.listen_to_clipboard();
    }
    stage.keep_wire_selection_apart();
    let pointer = Pointer::new(stage);
    stage.listen_to_wheel();
    // In the capture phase, so that a cancelled gesture is all that this Escape does.
    let first = UseEventListenerOptions::default().capture(true);
    _ = use_event_listener_with_options(window(), ev::keydown, move |event| pointer.on_key(&event), first);
    _ = use_event_listener(window(), ev::blur, move |_| pointer.cancel());

    view! {
        <div
            node_ref=root
            class="canvas"
            class:read-only=editor.is_read_only
            role="application"
            aria-label=move || format!("Canvas, {}", counted(editor.content.read().steps().len(), "step"))
            aria-describedby="canvas-help"
            tabindex="0"
            data-gesture=move || pointer.name.get()
            on:pointerdown=move |event| pointer.on_down(&event)
            on:pointermove=move |event| pointer.on_move(&event)
            on:pointerup=move |event| pointer.on_up(&event)
            on:pointercancel=move |event| pointer.on_lost(&event)
            on:dblclick=move |event| pointer.on_double_click(&event)
        >
            <layers::Layers />
            <div class="plane" style:transform=move || stage.plane_transform()>
                {stage.nodes()}
                <overlay::WireLabels />
            </div>
            <overlay::GestureMarks />
        </div>
        <p id="canvas-help" class="visually-hidden">
            {match editor.is_read_only {
                true => "Press ] and [ to go through the steps. The inspector shows what each one did.",
                false => "Press ] and [ to go through the steps, W to wire one, Enter to edit it, and ? for all shortcuts.",
            }}
        </p>
        <p class="visually-hidden" aria-live="polite">{move || stage.announcement.get()}</p>
        <controls::Controls />
        <breadcrumb::Breadcrumb />
        <minimap::Minimap />
        <controls::FirstStepHint />
    }
}

impl Stage {
    fn listen_to_wheel(self) {
        let not_passive = UseEventListenerOptions::default().passive(false);
        _ = use_event_listener_with_options(self.root, ev::wheel, move |event| self.on_wheel(&event), not_passive);
    }

    fn plane_transform(self) -> String {
        let camera = self.camera.get();
        format!("translate({}px, {}px) scale({})", camera.offset.x.round(), camera.offset.y.round(), camera.zoom)
    }

    /// Those that are DOM.
    fn nodes(self) -> AnyView {
        let node = move |key: std::sync::Arc<str>| match planwire_graph::notes::index_of(&key) {
            Some(_) => view! { <note::NoteView key /> }.into_any(),
            None => view! { <node::NodeView key /> }.into_any(),
        };
        view! { <For each=move || self.mounted.get() key=Clone::clone children=node /> }.into_any()
    }
}
