//! Fields that ask for secrets, as part of another form. Those that have a value, which no server has refused, are folded.

use std::collections::HashMap;

use leptos::prelude::*;
use planwire_document::{Document, http::SecretName};

use super::places::{Places, places_in, sent_to};
use crate::state::secrets::{Instructions, Keep, SecretError, SecretStore, instruction_for, use_secrets};
use crate::state::use_editor;
use crate::ui::{Icon, Prose, counted, icons};

/// What is typed into [`SecretFields`]. Call [`Self::keep`] when their form is submitted.
#[derive(Clone, Copy)]
pub struct SecretAnswers {
    store: SecretStore,
    needed: Signal<Vec<SecretName>>,
    typed: RwSignal<HashMap<SecretName, String>>,
    remembers: RwSignal<bool>,
    instructions: Signal<Instructions>,
    places: Signal<Places>,
    is_optional: bool,
}

impl SecretAnswers {
    /// For tools of the open workflow.
    pub fn new(needed: impl Into<Signal<Vec<SecretName>>>) -> Self {
        let (store, editor) = (use_secrets(), use_editor());
        Self {
            store,
            needed: needed.into(),
            typed: RwSignal::default(),
            remembers: RwSignal::default(),
            instructions: store.instructions.into(),
            places: Signal::derive(move || places_in(&editor.content.read())),
            is_optional: false,
        }
    }

    /// For the tools of another workflow.
    pub fn within(self, document: &Document) -> Self {
        Self { places: Signal::stored(places_in(document)), ..self }
    }

    /// For an API that is not in the catalog yet. Its fields may stay empty, since a run asks again.
    pub fn ahead_of_need(self, instructions: Signal<Instructions>, places: Signal<Places>) -> Self {
        Self { instructions, places, is_optional: true, ..self }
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

#[component]
pub fn SecretFields(answers: SecretAnswers) -> impl IntoView {
    let SecretAnswers { store, needed, typed, remembers, instructions, places, is_optional } = answers;
    let is_unfolded = RwSignal::new(false);
    let is_settled = move |secret: &SecretName| store.has(secret) && !store.is_refused(secret);
    let settled = Memo::new(move |_| needed.read().iter().filter(|secret| is_settled(secret)).count());
    // What is typed will be kept, so it is never out of sight.
    let is_typed = move |secret: &SecretName| typed.read().get(secret).is_some_and(|value| !value.is_empty());
    let shown = Memo::new(move |_| {
        let is_shown = |secret: &SecretName| is_unfolded.get() || !is_settled(secret) || is_typed(secret);
        Vec::from_iter(needed.get().into_iter().filter(is_shown))
    });
    let field = move |secret: SecretName| {
        let label = format!("Secret {}", secret.name);
        let secret = StoredValue::new(secret);
        let instruction = move || {
            let text = instruction_for(&instructions.read(), &secret.read_value())?;
            Some(view! { <span class="hint secret-instruction"><Prose text /></span> })
        };
        let (is_held, is_refused) =
            (move || store.has(&secret.read_value()), move || store.is_refused(&secret.read_value()));
        view! {
            <label class="field secret-field">
                <span class="field-label">
                    {label}" "{move || is_refused().then(|| view! { <span class="tag warning">"refused"</span> })}
                </span>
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
                <span class="hint">{move || view! { <Prose text=sent_to(&places.read(), &secret.read_value()) /> }}</span>
                {instruction}
            </label>
        }
    };
    let is_asking =
        move || !typed.read().is_empty() || !(is_optional || needed.read().iter().all(|secret| store.has(secret)));
    view! {
        <button
            type="button"
            class="button small quiet secret-fold"
            title="Replace a secret"
            hidden=move || settled.get() == 0
            aria-expanded=move || is_unfolded.get().to_string()
            on:click=move |_| is_unfolded.update(|is_unfolded| *is_unfolded = !*is_unfolded)
        >
            <Icon icon=icons::LuKeyRound />
            {move || format!("{} given", counted(settled.get(), "secret"))}
            <Icon icon=icons::LuChevronDown />
        </button>
        <div class="secret-fields stack" hidden=move || shown.read().is_empty()>
            <For each=move || shown.get() key=SecretName::clone children=field />
            <Show when=is_asking>
                <Remember remembers />
            </Show>
        </div>
    }
}

#[component]
pub(super) fn Remember(remembers: RwSignal<bool>) -> impl IntoView {
    let hint = move || match remembers.get() {
        true => "Stored unencrypted in this browser until you forget it.",
        false => "Otherwise it is kept until this tab closes.",
    };
    view! {
        <div class="field secret-remember">
            <label class="row"><input type="checkbox" bind:checked=remembers />"Remember on this device"</label>
            <p class="hint">{hint}</p>
        </div>
    }
}
