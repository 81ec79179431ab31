//! The small components that every part of the page is made of. Their styles are in `style/controls.css`.

mod dialog;
mod icon;
mod listbox;
mod menu;
mod notices;
mod picker;
mod text;

use wasm_bindgen::JsCast;

pub use self::{
    dialog::Dialog,
    icon::{Icon, IconButton, StateIcon},
    listbox::{Entry, Listbox, SearchDialog},
    menu::{Menu, MenuItem},
    notices::{NoticeList, Notices},
    picker::{Choice, Picker, Picking, search},
    text::{Callout, Empty, Prose},
};
use crate::browser::comes_from;

/// So that a view has one place to import from.
pub use crate::vocabulary::{StepState, Tone, counted, icons};

pub fn focus_neighbour(event: web_sys::KeyboardEvent) {
    let neighbour = comes_from(&event, "[role=tab]").and_then(|tab| match event.key().as_str() {
        "ArrowLeft" => tab.previous_element_sibling(),
        "ArrowRight" => tab.next_element_sibling(),
        _ => None,
    });
    neighbour.map(|tab| tab.unchecked_into::<web_sys::HtmlElement>().focus());
}
