//! A field for a name that others refer to. It takes effect when it is left, not on each half-typed key.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*};
use planwire_document::edit::EditError;

use crate::ui::Prose;

/// Why a name was refused.
#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error("Give the tool a name of its own, such as `label_ticket`.")]
    ToolNameUnfit,
    #[error("A field needs a name.")]
    FieldUnnamed,
    #[error("There is a field `{0}` already.")]
    FieldTaken(String),
    #[error("There is no field `{0}`.")]
    NoField(String),
    #[error("This field is gone.")]
    FieldGone,
    #[error("An option needs a value.")]
    OptionEmpty,
    #[error("These options are numbers.")]
    OptionNoNumber,
    #[error("There is an option `{0}` already.")]
    OptionTaken(String),
    #[error(transparent)]
    Edit(#[from] EditError),
}

/// `rename` may be called after the field is gone, so it must own its state.
#[component]
pub fn NameField(
    label: &'static str,
    #[prop(into)] name: Signal<String>,
    rename: impl Fn(&str, &str) -> Result<(), RenameError> + Send + Sync + 'static,
) -> impl IntoView {
    // The name as it was when the typing began, and as it is typed.
    let shared_draft = ArcRwSignal::new(None::<(String, String)>);
    let (draft, refusal) = (RwSignal::from(shared_draft.clone()), RwSignal::new(None::<String>));
    let commit = Arc::new(move || {
        let Some((old, new)) = shared_draft.get_untracked() else { return };
        let outcome = if old == new.trim() { Ok(()) } else { rename(&old, new.trim()) };
        if outcome.is_ok() {
            shared_draft.set(None);
        }
        refusal.try_set(outcome.err().map(|error| error.to_string()));
    });
    let (on_enter, on_removal) = (commit.clone(), commit.clone());
    // Selecting another node removes the field before it hears that it was left.
    on_cleanup(move || set_timeout(move || on_removal(), Duration::ZERO));
    let on_key = move |event: ev::KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.is_composing() => on_enter(),
        "Escape" => {
            draft.set(None);
            refusal.set(None);
        }
        _ => {}
    };
    let on_input = move |event| {
        draft.set(Some((name.get_untracked(), event_target_value(&event))));
        // Were it to go only when the field is left, what is below would move from under the click that leaves it.
        refusal.set(None);
    };
    view! {
        <div class="name-field grow">
            <input
                aria-label=label
                aria-invalid=move || refusal.read().is_some().to_string()
                spellcheck="false"
                prop:value=move || draft.get().map_or_else(|| name.get(), |(_, typed)| typed)
                on:input=on_input
                on:keydown=on_key
                on:blur=move |_| commit()
            />
            <p class="form-fault" role="status">{move || refusal.get().map(|text| view! { <Prose text /> })}</p>
        </div>
    }
}
