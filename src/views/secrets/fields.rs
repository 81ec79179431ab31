//! Fields that ask for the secrets that have no value yet, as part of another form.

use std::collections::HashMap;

use leptos::prelude::*;
use planwire_document::http::SecretName;

use crate::state::secrets::{Instructions, Keep, SecretError, SecretStore, instruction_for, use_secrets};
use crate::ui::Prose;

/// What is typed into [`SecretFields`]. Call [`Self::keep`] when their form is submitted.
#[derive(Clone, Copy)]
pub struct SecretAnswers {
    store: SecretStore,
    needed: Signal<Vec<SecretName>>,
    typed: RwSignal<HashMap<SecretName, String>>,
    remembers: RwSignal<bool>,
    instructions: Signal<Instructions>,
    is_optional: bool,
}

impl SecretAnswers {
    pub fn new(needed: impl Into<Signal<Vec<SecretName>>>) -> Self {
        let (store, typed, remembers) = (use_secrets(), RwSignal::default(), RwSignal::default());
        Self {
            store,
            needed: needed.into(),
            typed,
            remembers,
            instructions: store.instructions.into(),
            is_optional: false,
        }
    }

    /// For an API that is not in the catalog yet. Its fields may stay empty, since a run asks again.
    pub fn ahead_of_need(self, instructions: Signal<Instructions>) -> Self {
        Self { instructions, is_optional: true, ..self }
    }

    /// Whether anything is typed. Tracked.
    pub fn has_any(self) -> bool {
        self.needed.read().iter().any(|secret| self.typed.read().get(secret).is_some_and(|value| !value.is_empty()))
    }

    /// Whether a value is typed for a secret that has one. Tracked.
    pub fn replaces_any(self) -> bool {
        self.typed.read().iter().any(|(secret, value)| !value.is_empty() && self.store.has(secret))
    }

    /// Moves the typed values into the store.
    pub fn keep(self) -> Result<(), SecretError> {
        let keep = Keep::remembered_if(self.remembers.get_untracked());
        for secret in self.needed.get_untracked() {
            if let Some(value) = self.typed.read_untracked().get(&secret).filter(|value| !value.is_empty()) {
                self.store.set(&secret.name, &secret.origin, value, keep)?;
            }
        }
        self.typed.write().clear();
        Ok(())
    }
}

/// A secret that has a value gets a field too, so that a wrong one can be replaced on the spot.
#[component]
pub fn SecretFields(answers: SecretAnswers) -> impl IntoView {
    let SecretAnswers { store, needed, typed, remembers, instructions, is_optional } = answers;
    let field = move |secret: SecretName| {
        let (label, reach) = (format!("Secret {}", secret.name), format!("Sent only to {}.", secret.origin));
        let secret = StoredValue::new(secret);
        let instruction = move || {
            let text = instruction_for(&instructions.read(), &secret.read_value())?;
            Some(view! { <span class="hint secret-instruction"><Prose text /></span> })
        };
        let is_held = move || store.has(&secret.read_value());
        view! {
            <label class="field">
                <span class="field-label">{label}</span>
                <input
                    type="password"
                    autocomplete="off"
                    required=move || !is_held() && !is_optional
                    placeholder=move || match is_held() {
                        true => Some("Leave empty to use the value given before"),
                        false => is_optional.then_some("Enter it now, or when you first run"),
                    }
                    prop:value=move || typed.read().get(&*secret.read_value()).cloned().unwrap_or_default()
                    on:input=move |event| _ = typed.write().insert(secret.get_value(), event_target_value(&event))
                />
                {instruction}
                <span class="hint">{reach}</span>
            </label>
        }
    };
    let is_asking =
        move || !typed.read().is_empty() || !(is_optional || needed.read().iter().all(|secret| store.has(secret)));
    view! {
        <For each=move || needed.get() key=SecretName::clone children=field />
        <Show when=is_asking>
            <Remember remembers />
        </Show>
    }
}

#[component]
pub(super) fn Remember(remembers: RwSignal<bool>) -> impl IntoView {
    let hint = move || match remembers.get() {
        true => "Stored unencrypted in this browser until you forget it.",
        false => "Otherwise it is kept until this tab closes.",
    };
    view! {
        <div class="field">
            <label class="row"><input type="checkbox" bind:checked=remembers />"Remember on this device"</label>
            <p class="hint">{hint}</p>
        </div>
    }
}
