//! A button that drops a list of actions.

use leptos::{ev, html, prelude::*};
use leptos_use_event_listener::use_event_listener;
use wasm_bindgen::JsCast;

use super::{Icon, IconButton};
use crate::browser::comes_from;

#[component]
pub fn Menu(
    icon: icondata_core::Icon,
    label: &'static str,
    /// Opens towards the left, for a button at the right edge.
    #[prop(optional)]
    at_end: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let root = NodeRef::<html::Div>::new();
    let close_if_outside = move |event: &web_sys::Event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Node>().ok());
        if is_open.get_untracked() && !root.get_untracked().is_some_and(|root| root.contains(target.as_ref())) {
            is_open.set(false);
        }
    };
    _ = use_event_listener(window(), ev::pointerdown, move |event| close_if_outside(&event));
    _ = use_event_listener(window(), ev::focusin, move |event| close_if_outside(&event));
    let close = move || {
        is_open.set(false);
        let button = root.get_untracked().and_then(|root| root.first_element_child());
        button.map(|button| button.unchecked_into::<web_sys::HtmlElement>().focus());
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Escape" && is_open.get_untracked() {
            event.stop_propagation();
            close();
        }
    };
    let on_choice = move |event: ev::MouseEvent| {
        if comes_from(&event, ".menu-item").is_some() {
            close();
        }
    };
    view! {
        <div node_ref=root class="menu" class:at-end=at_end on:keydown=on_key>
            <IconButton
                icon
                label
                attr:aria-expanded=move || is_open.get().to_string()
                on_click=move |_| is_open.update(|open| *open = !*open)
            />
            <Show when=move || is_open.get()>
                <div class="menu-list" on:click=on_choice>
                    {children()}
                </div>
            </Show>
        </div>
    }
}

/// One action of a [`Menu`].
#[component]
pub fn MenuItem(
    icon: icondata_core::Icon,
    on_click: impl FnMut(ev::MouseEvent) + 'static,
    children: Children,
) -> impl IntoView {
    view! {
        <button type="button" class="menu-item" on:click=on_click>
            <Icon icon />
            <span class="grow truncate">{children()}</span>
        </button>
    }
}
