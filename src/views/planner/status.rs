//! The header's button that names the model and opens its settings.

use leptos::prelude::*;

use super::dialog::ModelDialog;
use crate::state::connection::{Connection, Purpose};
use crate::ui::{Icon, icons};

#[component]
pub fn ModelStatus() -> impl IntoView {
    let connection: Connection = expect_context();
    let model = move || connection.settings.with(|settings| settings.as_ref().map(|settings| settings.model.clone()));
    let label = move || match model() {
        None => "Connect a model".to_owned(),
        Some(model) if connection.is_failing.get() => format!("Model: {model}, failing"),
        Some(model) => format!("Model: {model}"),
    };
    let icon = move || match model() {
        None => icons::LuPlug,
        Some(_) if connection.is_failing.get() => icons::LuTriangleAlert,
        Some(_) => icons::LuCpu,
    };
    view! {
        <button
            type="button"
            class="button quiet model-status"
            class:danger=connection.is_failing
            aria-label=label
            title=label
            on:click=move |_| connection.dialog.set(Some(Purpose::Settings))
        >
            {move || view! { <Icon icon=icon() /> }}
            <span class="truncate wide-only">{move || model().unwrap_or_else(label)}</span>
        </button>
        <Show when=move || connection.dialog.get().is_some()>
            <ModelDialog />
        </Show>
    }
}
