//! Copying the text of a field.

use leptos::{html, prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;

use super::{Icon, icons};

/// Selects it too, so that the keyboard can copy it where the page cannot. `outcome` is told which it was.
pub fn copy_field(field: NodeRef<html::Input>, outcome: RwSignal<&'static str>) {
    let Some(field) = field.get_untracked() else { return };
    field.select();
    spawn_local(async move {
        // A page served over plain HTTP has no clipboard to write to.
        let is_copied = window().is_secure_context()
            && JsFuture::from(window().navigator().clipboard().write_text(&field.value())).await.is_ok();
        outcome.try_set(if is_copied { "Copied." } else { "Press Ctrl+C or ⌘C to copy it." });
    });
}

/// Text that the user is to enter elsewhere.
pub fn to_copy(label: &'static str, text: String, hint: &'static str) -> AnyView {
    let (field, said) = (NodeRef::<html::Input>::new(), RwSignal::new(hint));
    let copy = move |_| copy_field(field, said);
    view! {
        <div class="field to-copy">
            <span class="field-label" aria-hidden="true">{label}</span>
            <div class="row">
                <input node_ref=field class="mono" readonly aria-label=label prop:value=text />
                <button type="button" class="button" on:click=copy><Icon icon=icons::LuCopy />"Copy"</button>
            </div>
            <span class="hint" aria-live="polite">{said}</span>
        </div>
    }
    .into_any()
}
