//! What Enter and Escape do in one-line fields, and Ctrl+Enter in a dialog.

use leptos::{ev, html, prelude::*};
use leptos_use_event_listener::{UseEventListenerOptions, use_event_listener, use_event_listener_with_options};
use wasm_bindgen::JsCast;
use web_sys::{HtmlFormElement, HtmlInputElement};

use crate::browser::comes_from;

/// It stands in a form. While submitting that `writes`, Enter in a field does not do so, and this says what does.
pub fn write_guard(writes: Signal<bool>, button: &'static str) -> AnyView {
    let (note, was_pressed) = (NodeRef::<html::P>::new(), RwSignal::new(false));
    let on_key = move |event: ev::KeyboardEvent| {
        let is_enter = event.key() == "Enter" && !event.is_composing();
        let form = comes_from(&event, "form")
            .filter(|form| is_enter && note.get_untracked().is_some_and(|it| form.contains(Some(&it))));
        let Some(form) = form.filter(|_| writes.get_untracked()) else { return };
        // Shift+Enter starts a line where there can be lines, and elsewhere would submit as Enter does.
        let fields = if event.shift_key() { "input, select" } else { "input, select, .text-control textarea" };
        if event.repeat() && comes_from(&event, "button").is_some() {
            event.prevent_default();
        } else if comes_from(&event, fields).is_some() {
            event.prevent_default();
            match (event.ctrl_key() || event.meta_key()) && !event.repeat() {
                true => _ = form.unchecked_into::<HtmlFormElement>().request_submit(),
                false => was_pressed.set(true),
            }
        }
    };
    let first = UseEventListenerOptions::default().capture(true);
    _ = use_event_listener_with_options(window(), ev::keydown, on_key, first);
    let text = move || was_pressed.get().then(|| format!("Enter sends no write. Press {button} when you are ready."));
    view! { <p node_ref=note class="hint write-guard" role="status">{text}</p> }.into_any()
}

/// For the main button of a dialog that the user has opened: Ctrl+Enter presses it, wherever in there the focus is.
/// A question that comes up in a run does without, since the same keys may have been meant to stop that run.
pub fn pressed_by_ctrl_enter() -> NodeRef<html::Button> {
    let main = NodeRef::<html::Button>::new();
    let on_key = move |event: ev::KeyboardEvent| {
        let is_shortcut = event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !event.is_composing();
        let Some(button) = main.get_untracked().filter(|_| is_shortcut && !event.default_prevented()) else { return };
        if comes_from(&event, "dialog").is_some_and(|dialog| dialog.contains(Some(&button))) {
            event.prevent_default();
            event.stop_immediate_propagation();
            // The keys that opened the dialog may still be held.
            if !event.repeat() {
                button.click();
            }
        }
    };
    let first = UseEventListenerOptions::default().capture(true);
    _ = use_event_listener_with_options(window(), ev::keydown, on_key, first);
    main
}

/// Has Escape cancel the typing in each `input[data-name]`, and do no more than that. Such a field passes on every
/// keystroke, so it is given back the text that it had before the first, since it got the focus or the last Enter.
pub fn let_escape_restore_names() {
    let name_in = |event: &web_sys::Event| comes_from(event, "input[data-name]")?.dyn_into::<HtmlInputElement>().ok();
    let before = StoredValue::new(None::<String>);
    _ = use_event_listener(window(), ev::focusin, move |_| before.set_value(None));
    _ = use_event_listener(window(), ev::beforeinput, move |event| {
        name_in(&event).into_iter().for_each(|field| _ = before.write_value().get_or_insert(field.value()));
    });
    let on_key = move |event: ev::KeyboardEvent| {
        let ends_typing = matches!(event.key().as_str(), "Enter" | "Escape") && !event.is_composing();
        let Some(field) = name_in(&event).filter(|_| ends_typing) else { return };
        let text = before.write_value().take();
        if let Some(text) = text.filter(|_| event.key() == "Escape") {
            event.prevent_default();
            field.set_value(&text);
            _ = web_sys::Event::new("input").map(|input| field.dispatch_event(&input));
        }
    };
    let first = UseEventListenerOptions::default().capture(true);
    _ = use_event_listener_with_options(window(), ev::keydown, on_key, first);
}
