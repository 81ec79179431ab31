//! The control for text and numbers. Where the form is wired, it completes references and shows them as chips.

use leptos::{ev, html, prelude::*};
use planwire_language::Template;
use serde_json::Value;

use super::Input;
use crate::form::{SourceQuery, completion::Partial, draft_of, parse_number, picker::list_of, plain};
use crate::state::use_editor;

#[component]
pub fn TextControl(input: Input, is_number: bool) -> impl IntoView {
    // What is not a number stays as text, for validation to point at: it may be the start of a reference.
    let meaning = move |text: &str| {
        let number = parse_number(text).filter(|_| is_number).map(Value::Number);
        number.or_else(|| (!text.is_empty()).then(|| text.into()))
    };
    let draft = draft_of(input.value.into(), plain, move |text, value| meaning(text) == *value);
    let write = move |text: String| {
        let value = meaning(&text);
        draft.set(text);
        input.type_in(value);
    };

    let area = NodeRef::<html::Textarea>::new();
    let partial = RwSignal::new(None::<Partial>);
    let found = Memo::new(move |_| {
        let (Some(wiring), Some(partial)) = (input.form.wiring, partial.get()) else { return Vec::new() };
        let whole_value_of = partial.is_all_of(&draft.read_untracked()).then(|| input.at.get_value());
        untrack(|| wiring.sources.run(SourceQuery { text: partial.typed, whole_value_of }))
    });
    let complete = move |source: String| {
        let completed = partial.get_untracked().and_then(|partial| partial.completed(&draft.read_untracked(), &source));
        let (Some((text, caret)), Some(area)) = (completed, area.get_untracked()) else { return };
        let caret = u32::try_from(caret).unwrap_or(u32::MAX);
        area.set_value(&text);
        _ = area.set_selection_range(caret, caret);
        partial.set(None);
        write(text);
    };
    let choices = list_of(found, complete);
    let is_completing = move || !found.read().is_empty();

    let (editor, is_committed) = (use_editor(), RwSignal::new(false));
    let area_of = |event: &ev::KeyboardEvent| event_target::<web_sys::HtmlTextAreaElement>(event);
    let on_input = move |event: ev::Event| {
        let area = event_target::<web_sys::HtmlTextAreaElement>(&event);
        let (text, caret) = (area.value(), area.selection_start().ok().flatten());
        partial.set(caret.and_then(|caret| Partial::at(&text, caret as usize)));
        is_committed.set(false);
        write(text);
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let is_open = untrack(is_completing);
        match event.key().as_str() {
            "Escape" if is_open => {
                event.prevent_default();
                event.stop_propagation();
                partial.set(None);
            }
            "ArrowLeft" | "ArrowRight" | "Home" | "End" => partial.set(None),
            // The page runs the workflow on Ctrl+Enter.
            "Enter" if (event.ctrl_key() || event.meta_key()) && area_of(&event).form().is_none() => {}
            "Enter" if !is_open && !event.is_composing() && !event.default_prevented() => {
                if !is_number && (event.shift_key() || input.form.has_lines) {
                    return;
                }
                event.prevent_default();
                match area_of(&event).form() {
                    Some(form) => _ = form.request_submit(),
                    // The value is in the workflow already. What is typed next is another undo step.
                    None => editor.close_group(),
                }
                is_committed.try_set(!is_number);
            }
            _ => choices.on_key(&event),
        }
    };
    // The text is drawn again behind the control, unseen but for its chips. It also gives the control its height.
    let chips = move || {
        let text = draft.get();
        let template = input.form.wiring.and_then(|_| Template::parse(&text));
        let (mut pieces, mut end) = (Vec::new(), 0);
        for slot in template.iter().flat_map(Template::slots) {
            pieces.push(view! { {text[end..slot.span.start].to_owned()}<mark class="chip">{text[slot.span.clone()].to_owned()}</mark> });
            end = slot.span.end;
        }
        view! { {pieces}{format!("{} ", &text[end..])} }
    };
    view! {
        <div class="text-control">
            <div class="text-layers">
                <div class="text-chips" aria-hidden="true">{chips}</div>
                <textarea
                    node_ref=area
                    rows="1"
                    spellcheck="false"
                    aria-label=input.name()
                    aria-required=move || input.spec.read().is_required.to_string()
                    aria-autocomplete=input.form.wiring.map(|_| "list")
                    aria-controls=move || is_completing().then(|| choices.id())
                    aria-activedescendant=move || choices.active_id()
                    placeholder=move || input.spec.read().placeholder.clone()
                    prop:value=draft
                    on:input=on_input
                    on:keydown=on_key
                    on:pointerdown=move |_| partial.set(None)
                    on:blur=move |_| _ = (partial.try_set(None), is_committed.try_set(false))
                />
            </div>
            <p class="hint line-hint" role="status">{move || is_committed.get().then_some("Shift+Enter starts a new line")}</p>
            <Show when=is_completing>
                <div class="menu-list">{choices.view("References")}</div>
            </Show>
        </div>
    }
}
