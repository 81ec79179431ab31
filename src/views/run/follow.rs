//! Keeps the end of a growing transcript in sight, unless the user scrolls away from it.

use leptos::{ev, html, prelude::*};

/// Scroll positions are rounded.
const NEAR_THE_END: i32 = 8;

/// Gives the pane's scroll handler. `is_live` must track whatever makes the content grow.
pub fn follow_end(pane: NodeRef<html::Div>, is_live: impl Fn() -> bool + 'static) -> impl Fn(ev::Event) + 'static {
    let (follows, last_top) = (StoredValue::new(true), StoredValue::new(0));
    Effect::new(move |was_live: Option<bool>| {
        let is_live = is_live();
        if is_live || was_live == Some(true) {
            // What comes after a transcript, be it a question, a failure or the result, starts at the top.
            request_animation_frame(move || {
                if let Some(pane) = pane.try_get_untracked().flatten().filter(|_| follows.get_value()) {
                    pane.set_scroll_top(if is_live { pane.scroll_height() } else { 0 });
                    last_top.set_value(pane.scroll_top());
                }
            });
        }
        is_live
    });
    move |event| {
        let pane = event_target::<web_sys::Element>(&event);
        let top = pane.scroll_top();
        let is_at_end = pane.scroll_height() - pane.client_height() - top < NEAR_THE_END;
        if is_at_end || top < last_top.get_value() {
            follows.set_value(is_at_end);
        }
        last_top.set_value(top);
    }
}
