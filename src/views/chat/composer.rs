//! The box for the next message, with Send, which is Stop during a run.

use leptos::{ev, html, prelude::*};

use crate::state::use_runs;
use crate::ui::{Icon, icons, once};

#[component]
pub fn Composer(field: String) -> impl IntoView {
    let runs = use_runs();
    let (chats, field, area) = (runs.chats, StoredValue::new(field), NodeRef::<html::Textarea>::new());
    let is_running = Memo::new(move |_| runs.is_running());
    let send = move || {
        _ = area.get_untracked().map(|area| area.focus());
        if let Some(message) = untrack(|| chats.message(field.get_value())) {
            runs.send(message);
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() {
            event.prevent_default();
            // With Ctrl, the key would also start a plain run.
            event.stop_propagation();
            if !event.repeat() {
                send();
            }
        }
    };
    // The second click of a double click would stop the run that the first one started.
    let on_click = once(move || if is_running.get_untracked() { runs.stop() } else { send() });
    let label = move || {
        let (icon, word) = if is_running.get() { (icons::LuSquare, "Stop") } else { (icons::LuArrowUp, "Send") };
        view! { <Icon icon />{word} }
    };
    view! {
        <div class="chat-composer">
            <textarea
                node_ref=area
                rows="1"
                aria-label="Message"
                placeholder="Write a message"
                title="Enter sends. Shift+Enter starts a new line."
                prop:value=move || chats.draft()
                on:input=move |event| chats.set_draft(event_target_value(&event))
                on:keydown=on_key
            />
            <button type="button" class="button" class:primary=move || !is_running.get() on:click=on_click>{label}</button>
        </div>
    }
}
