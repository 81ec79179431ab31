//! What stands under a field whose text is not applied.

use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::state::editor::Spot;
use crate::ui::Prose;

/// The reason, and a way to discard the text. It belongs in one element with the field, to which it leads when that is
/// sought. While the user `is_typing`, text that nothing has refused yet gets no note.
pub fn unapplied_note(spot: Spot, is_typing: Signal<bool>) -> AnyView {
    let state = Memo::new(move |_| spot.typed().map(|typed| typed.reason));
    let is_shown = move || state.read().as_ref().is_some_and(|reason| reason.is_some() || !is_typing.get());
    view! {
        <p node_ref=leading_to_field(spot) class="form-fault" role="status">
            {move || state.get().flatten().map(|text| view! { <Prose text /> })}
        </p>
        <Show when=is_shown>
            <div class="row unapplied-note"><span class="tag warning">"Unapplied"</span>{discard_button(spot)}</div>
        </Show>
    }
    .into_any()
}

pub fn discard_button(spot: Spot) -> AnyView {
    let discard = move |event: leptos::ev::MouseEvent| {
        // The button goes with the text, and would take the focus along.
        let note = event_target::<Element>(&event);
        spot.typed_untracked().into_iter().for_each(|typed| spot.unapplied.discard(typed));
        focus_field_near(&note);
    };
    // Leaving the field for this button would apply the text first.
    view! {
        <button type="button" class="button small" on:mousedown=|event| event.prevent_default() on:click=discard>
            "Discard the changes"
        </button>
    }
    .into_any()
}

/// For a paragraph beside the field: once that is sought, it is unfolded and gets the focus.
pub fn leading_to_field(spot: Spot) -> NodeRef<html::P> {
    let note = NodeRef::<html::P>::new();
    Effect::new(move || {
        let Some(note) = note.get().filter(|_| spot.is_sought()) else { return };
        request_animation_frame(move || {
            spot.unapplied.sought.set(None);
            for around in ancestors(&note).filter(|around| around.tag_name() == "DETAILS") {
                _ = around.set_attribute("open", "");
            }
            focus_field_near(&note);
        });
    });
    note
}

fn ancestors(element: &Element) -> impl Iterator<Item = Element> {
    std::iter::successors(element.parent_element(), |inner| inner.parent_element())
}

fn focus_field_near(note: &Element) {
    let found =
        ancestors(note).find_map(|around| around.query_selector("textarea, input, .code-editor, .text-wait").ok()?);
    let Some(field) = found else { return };
    let inner = field.shadow_root().and_then(|root| root.query_selector("[contenteditable]").ok()?);
    _ = inner.unwrap_or(field).unchecked_into::<HtmlElement>().focus();
}
