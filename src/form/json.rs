//! Raw JSON, as the way out of any form.

use leptos::prelude::*;
use planwire_language::json::{JsonError, read_value};
use serde_json::Value;

use super::draft_of;

/// `Ok(None)` for no text at all.
fn parse(text: &str) -> Result<Option<Value>, JsonError> {
    (!text.trim().is_empty()).then(|| read_value(text)).transpose()
}

/// Text that is not JSON stays in the editor, with the reason, and changes nothing.
#[component]
pub fn JsonEditor(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<Option<Value>>,
    #[prop(into)] on_input: Callback<Option<Value>>,
) -> impl IntoView {
    let is_blank =
        |value: &Option<Value>| value.as_ref().is_none_or(|value| *value == "" || *value == serde_json::json!({}));
    let means = move |text: &str, value: &Option<Value>| {
        parse(text).is_ok_and(|parsed| parsed == *value || (parsed.is_none() && is_blank(value)))
    };
    let draft = draft_of(value, |value| format!("{value:#}"), means);
    let fault = Memo::new(move |_| {
        parse(&draft.read()).err().map(|fault| format!("Not applied, because this is not JSON. {fault}"))
    });
    let input = move |event| {
        let text = event_target_value(&event);
        let parsed = parse(&text);
        draft.set(text);
        if let Ok(value) = parsed {
            on_input.run(value);
        }
    };
    view! {
        <textarea
            class="mono"
            aria-label=label
            aria-invalid=move || fault.read().is_some().to_string()
            spellcheck="false"
            rows=move || draft.read().split('\n').take(18).count().max(2)
            prop:value=draft
            on:input=input
        />
        <p class="form-fault" role="status">{fault}</p>
    }
}
