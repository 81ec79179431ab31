//! Where an event comes from, how wide the window is, and its address.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

/// Whether the event comes from somewhere that takes typing, where the page's shortcuts must keep out.
pub fn is_typing(event: &web_sys::Event) -> bool {
    comes_from(event, "input, textarea, select, [contenteditable], .code-editor, dialog").is_some()
}

/// The nearest element around the event's target that matches `selector`.
pub fn comes_from(event: &web_sys::Event, selector: &str) -> Option<web_sys::Element> {
    event.target()?.dyn_into::<web_sys::Element>().ok()?.closest(selector).ok()?
}

/// Whether the side panels fit beside the canvas. `style/shell.css` has the same threshold.
pub fn has_room_for_panels() -> bool {
    window().inner_width().ok().and_then(|width| width.as_f64()).is_some_and(|width| width >= 900.0)
}

/// Takes what follows `#` out of the address, and out of this entry of the history.
pub fn clear_hash() {
    let page = location().pathname().unwrap_or_default() + &location().search().unwrap_or_default();
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&page)));
}
