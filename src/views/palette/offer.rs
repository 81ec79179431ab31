//! One thing in the palette, to click or to drag onto the canvas.

use leptos::{ev, prelude::*};
use planwire_graph::geometry::{Point, point};

use crate::browser::comes_from;
use crate::state::{stage::GRIP, use_stage};
use crate::ui::Icon;

const DRAG_THRESHOLD: f64 = 5.0;

/// `add` gets the place on the canvas where it is dropped, or `None` for a click.
#[component]
pub fn Offer(
    name: String,
    description: String,
    icon: icondata_core::Icon,
    #[prop(into)] add: Callback<Option<Point>>,
) -> impl IntoView {
    let (stage, name) = (use_stage(), StoredValue::new(name));
    let start = StoredValue::new(None::<Point>);
    let ghost = RwSignal::new(None::<Point>);
    // The click that follows a drag must not add a second step.
    let was_dragged = StoredValue::new(false);
    let at = |event: &ev::PointerEvent| point(event.client_x().into(), event.client_y().into());
    let stop = move || {
        start.set_value(None);
        ghost.try_update(Option::take).flatten()
    };
    let on_down = move |event: ev::PointerEvent| {
        was_dragged.set_value(false);
        if let Some(entry) = comes_from(&event, ".palette-tool").filter(|_| event.button() == 0) {
            entry.set_pointer_capture(event.pointer_id()).ok();
            start.set_value(Some(at(&event)));
        }
    };
    let on_move = move |event: ev::PointerEvent| {
        if start.get_value().is_some_and(|start| was_dragged.get_value() || start.distance(at(&event)) > DRAG_THRESHOLD)
        {
            was_dragged.set_value(true);
            ghost.set(Some(at(&event)));
        }
    };
    let on_up = move |event: ev::PointerEvent| {
        if let Some(place) = stop().and_then(|_| stage.place_under(&event)) {
            add.run(Some(place));
        }
    };
    let on_click = move |event: ev::MouseEvent| {
        let is_by_keyboard = event.detail() == 0;
        if is_by_keyboard || !was_dragged.get_value() {
            add.run(None);
        }
    };
    let ghost_view = move || {
        let at = ghost.get()? - GRIP;
        Some(view! {
            <div class="palette-ghost" style:transform=format!("translate({}px, {}px)", at.x, at.y)>
                <span class="node-icon"><Icon icon /></span>
                {name.get_value()}
            </div>
        })
    };
    view! {
        <button
            type="button"
            class="palette-tool"
            data-tool=name.get_value()
            title="Drag onto the canvas, or click to add"
            on:pointerdown=on_down
            on:pointermove=on_move
            on:pointerup=on_up
            on:pointercancel=move |_| _ = stop()
            on:keydown=move |event| _ = (event.key() == "Escape").then(stop)
            on:click=on_click
        >
            <span class="node-icon"><Icon icon /></span>
            <span class="grow">
                <b class="truncate">{name.get_value()}</b>
                <small>{description}</small>
            </span>
        </button>
        {ghost_view}
    }
}
