//! Moving the focus to where the user goes on.

use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;

use crate::browser::comes_from;

pub fn focus_neighbour(event: web_sys::KeyboardEvent) {
    let neighbour = comes_from(&event, "[role=tab]").and_then(|tab| match event.key().as_str() {
        "ArrowLeft" => tab.previous_element_sibling(),
        "ArrowRight" => tab.next_element_sibling(),
        _ => None,
    });
    neighbour.map(|tab| tab.unchecked_into::<web_sys::HtmlElement>().focus());
}

/// For a form that is to be ready for typing, as it is not while there is a review to read first.
pub fn focus_first_field(is_wanted: bool) -> NodeRef<leptos::html::Form> {
    let form = NodeRef::<leptos::html::Form>::new();
    form.on_load(move |form| {
        let first = form.query_selector("textarea, input, select").ok().flatten().filter(|_| is_wanted);
        let first = first.map(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>);
        request_animation_frame(move || _ = first.map(|first| first.focus()));
    });
    form
}

/// Puts the caret in a row that has just been added, once it is drawn.
pub fn focus_last_row(list: NodeRef<html::Div>) {
    request_animation_frame(move || {
        let row = list.try_get_untracked().flatten().and_then(|list| list.last_element_child());
        let control = row.and_then(|row| row.query_selector("input, textarea, select").ok()?);
        let Some(control) = control else { return };
        _ = control.unchecked_ref::<web_sys::HtmlElement>().focus();
        // A name that was made up for the row is there to be typed over.
        if let Some(name) = control.dyn_ref::<web_sys::HtmlInputElement>() {
            name.select();
        }
    });
}

/// Call it when part of a dialog is about to go. If the focus goes with it, the page behind would get the keys.
pub fn keep_focus_in_dialog() {
    request_animation_frame(|| {
        if document().active_element().is_none_or(|focused| focused.tag_name() == "BODY") {
            let dialog = document().query_selector("dialog[open]").ok().flatten();
            _ = dialog.map(|dialog| dialog.unchecked_into::<web_sys::HtmlElement>().focus());
        }
    });
}
