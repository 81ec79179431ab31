//! Raw JSON, as the way out of any form.

use leptos::prelude::*;
use planwire_language::json::{JsonError, read_value};
use planwire_value::merge::merged;
use serde_json::Value;

use super::{draft_of, unapplied_note};
use crate::state::editor::{Spot, Typed};
use crate::ui::{IconButton, icons};

/// `Ok(None)` for no text at all.
fn parse(text: &str) -> Result<Option<Value>, JsonError> {
    (!text.trim().is_empty()).then(|| read_value(text)).transpose()
}

fn refusal(fault: &JsonError) -> String {
    format!("Not applied, because this is not JSON. {fault}")
}

fn written(value: &Value) -> String {
    format!("{value:#}")
}

/// Text that is not JSON stays in the editor, with the reason, and changes nothing.
#[component]
pub fn JsonEditor(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<Option<Value>>,
    #[prop(into)] on_input: Callback<Option<Value>>,
    /// Where such text is kept. A field that is no part of the workflow, such as a run's input, has none.
    #[prop(optional)]
    spot: Option<Spot>,
    /// For a dialog in which even good JSON waits for a button. It is kept too, until the dialog clears the spot.
    #[prop(optional)]
    is_held: bool,
) -> impl IntoView {
    let is_blank =
        |value: &Option<Value>| value.as_ref().is_none_or(|value| *value == "" || *value == serde_json::json!({}));
    let means = move |text: &str, value: &Option<Value>| {
        parse(text).is_ok_and(|parsed| parsed == *value || (parsed.is_none() && is_blank(value)))
    };
    let draft = draft_of(value, written, means);
    let text = Memo::new(move |_| spot.and_then(Spot::typed).map_or_else(|| draft.get(), |typed| typed.text));
    let fault = Memo::new(move |_| parse(&text.read()).err().as_ref().map(refusal));
    if let Some(spot) = spot.filter(|_| is_held) {
        let start = value.get_untracked();
        Effect::new(move |had: Option<bool>| {
            let typed = spot.typed();
            match typed.as_ref().map(|typed| parse(&typed.text)) {
                Some(Ok(value)) => on_input.run(value),
                None if had == Some(true) => on_input.run(start.clone()),
                _ => {}
            }
            typed.is_some()
        });
    }
    let input = move |event| {
        let mut text = event_target_value(&event);
        let mut parsed = parse(&text);
        if let Some(spot) = spot.filter(|_| is_held || parsed.is_err()) {
            let typed = spot.with_text(text, &|| value.read().as_ref().map(written).unwrap_or_default());
            return spot.unapplied.put(Typed { reason: parsed.as_ref().err().map(refusal), ..typed });
        }
        if let Some((spot, broken)) = spot.zip(spot.and_then(Spot::typed_untracked))
            && let Ok(typed) = &mut parsed
        {
            // A rename or a wire may have changed the value while its text was broken.
            let base = broken.base_text().and_then(|base| parse(base).ok()?);
            let both = merged(base.as_ref(), typed.as_ref(), value.read_untracked().as_ref());
            if both != *typed {
                (text, *typed) = (both.as_ref().map(written).unwrap_or_default(), both);
            }
            spot.clear();
        }
        draft.set(text);
        if let Ok(value) = parsed {
            on_input.run(value);
        }
    };
    let note = match spot {
        Some(spot) => unapplied_note(spot, true.into()),
        None => view! { <p class="form-fault" role="status">{fault}</p> }.into_any(),
    };
    view! {
        <textarea
            class="mono"
            aria-label=label
            aria-invalid=move || fault.read().is_some().to_string()
            spellcheck="false"
            rows=move || text.read().split('\n').take(18).count().max(2)
            prop:value=text
            on:input=input
        />
        {note}
    }
}

/// Whether a form shows its JSON. It does of its own accord when text has been left there.
pub fn json_mode(spot: Option<Spot>) -> RwSignal<bool> {
    let Some(spot) = spot else { return RwSignal::new(false) };
    let has_text = Memo::new(move |_| spot.typed().is_some());
    let is_on = RwSignal::new(has_text.get_untracked());
    Effect::new(move || _ = has_text.get().then(|| is_on.set(true)));
    Effect::new(move || _ = spot.is_sought().then(|| is_on.set(true)));
    is_on
}

#[component]
pub fn JsonSwitch(
    #[prop(into)] name: String,
    is_on: RwSignal<bool>,
    #[prop(optional)] spot: Option<Spot>,
) -> impl IntoView {
    let hides_text = Memo::new(move |_| !is_on.get() && spot.and_then(Spot::typed).is_some());
    view! {
        {move || hides_text.get().then(|| view! { <span class="tag warning">"Unapplied"</span> })}
        <IconButton
            icon=icons::LuBraces
            label=format!("Edit {name} as JSON")
            attr:aria-pressed=move || is_on.get().to_string()
            on_click=move |_| is_on.update(|is_on| *is_on = !*is_on)
        />
    }
}
