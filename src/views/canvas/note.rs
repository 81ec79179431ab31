//! A sticky note.

use std::sync::Arc;

use leptos::{ev, html, prelude::*};
use planwire_graph::notes;

use super::node::translation;
use crate::state::use_stage;

#[component]
pub fn NoteView(key: Arc<str>) -> impl IntoView {
    let stage = use_stage();
    let (editor, rect) = (stage.editor, stage.shown_rect(key.clone()));
    let key = StoredValue::new(key.to_string());
    let text = Memo::new(move |_| {
        editor.graph.read().nodes.get(key.read_value().as_str()).map(|note| note.title.clone()).unwrap_or_default()
    });
    let is_edited = Memo::new(move |_| stage.edited_note.read().as_ref() == Some(&*key.read_value()));

    let field = move || {
        let field = NodeRef::<html::Textarea>::new();
        field.on_load(|field| _ = field.focus());
        let on_input = move |event: ev::Event| {
            let edit = notes::set_text(&editor.document_untracked(), &key.get_value(), &event_target_value(&event));
            editor.try_apply(edit, Some(&key.get_value())).ok();
        };
        let on_blur = move |_| {
            editor.close_group();
            stage.edited_note.set(None);
        };
        let on_key = move |event: ev::KeyboardEvent| {
            if event.key() == "Escape" {
                // Handled, so that the same press does not also clear the selection.
                event.prevent_default();
                stage.focus();
            }
        };
        view! { <textarea node_ref=field aria-label="Note" prop:value=text on:input=on_input on:blur=on_blur on:keydown=on_key /> }
    };
    let shown = move || match text.get() {
        text if text.is_empty() => view! { <p class="muted">"Double-click to write"</p> }.into_any(),
        text => view! { <p>{text}</p> }.into_any(),
    };
    view! {
        <div
            class="note"
            class:selected=move || editor.selection.read().contains(&*key.read_value())
            role="note"
            tabindex="0"
            style:transform=move || translation(rect.get().min)
            style:width=move || format!("{}px", rect.get().size().x)
            style:height=move || format!("{}px", rect.get().size().y)
            on:focus=move |event| stage.on_node_focus(&key.get_value(), &event)
        >
            <Show when=move || is_edited.get() fallback=shown>{field}</Show>
        </div>
    }
}
