//! The form in which the user chooses a model server and a model.

use leptos::{ev, prelude::*};
use planwire_connect::provider::{ModelError, ModelSettings, Provider};

use super::{model_field::ModelField, preferences::PreferenceFields};
use crate::state::Planning;
use crate::state::connection::{BoundKey, Connection, Preferences, Purpose};
use crate::ui::{Dialog, problem_callout};

#[component]
pub fn ModelDialog() -> impl IntoView {
    let (connection, planning): (Connection, Planning) = (expect_context(), expect_context());
    let saved = connection.settings.get_untracked();
    let was_connected = saved.is_some();
    let saved =
        saved.unwrap_or_else(|| ModelSettings { url: Provider::Ollama.default_url().into(), ..Default::default() });
    let key = RwSignal::new(BoundKey::new(&saved, saved.api_key.clone().unwrap_or_default()));
    let (provider, url, model) = (RwSignal::new(saved.provider), RwSignal::new(saved.url), RwSignal::new(saved.model));
    let remembers_key = RwSignal::new(connection.remembers_key.get_untracked());
    let preferences = RwSignal::new(connection.preferences.get_untracked());
    let wants_none = RwSignal::new(false);
    let problem = RwSignal::new(None::<String>);

    // All but the model's name.
    let server = Memo::new(move |_| {
        let address = ModelSettings { provider: provider.get(), url: url.get(), ..Default::default() };
        ModelSettings { api_key: key.read().for_settings(&address), ..address }
    });
    let choose_provider = move |event: ev::Event| {
        wants_none.set(event_target_value(&event) == "none");
        let chosen = match event_target_value(&event).as_str() {
            "ollama" => Provider::Ollama,
            "openai" => Provider::OpenAi,
            _ => return,
        };
        if chosen != provider.get() && url.get().trim() == provider.get().default_url() {
            url.set(chosen.default_url().to_owned());
            model.set(String::new());
        }
        provider.set(chosen);
    };
    let key_hint = move || match key.get() {
        BoundKey { origin, key } if !key.is_empty() && server.read().api_key.is_none() => {
            format!("The key that you entered for {origin} is not sent to this address.")
        }
        _ if remembers_key.get() => "Stored unencrypted in this browser. Sent only to the address above.".to_owned(),
        _ => "Kept until this tab closes, and sent only to the address above. Local servers need none.".to_owned(),
    };
    let close = move || connection.dialog.set(None);
    let disconnect = move || {
        planning.stop();
        connection.set(None, false, Preferences::default());
        close();
    };
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if wants_none.get() {
            return disconnect();
        }
        let settings = ModelSettings { model: model.get().trim().to_owned(), ..server.get() };
        if let Some(error) = settings.base_url().err().or(settings.model.is_empty().then_some(ModelError::NoModel)) {
            return problem.set(Some(error.to_string()));
        }
        connection.set(Some(settings), remembers_key.get(), preferences.get());
        let goes_on = connection.dialog.get() == Some(Purpose::Plan);
        close();
        if goes_on {
            planning.start();
        }
    };

    view! {
        <Dialog title="Connect a model" on_close=close>
            <form class="stack" on:submit=submit on:input=move |_| problem.set(None)>
                <p class="muted">{move || match wants_none.get() {
                    _ if connection.dialog.get() == Some(Purpose::Run) => "This workflow asks a model, and none is chosen. Choose one, then run it again. Its prompts and its tools' results go straight to that server.",
                    true => "With no model, Plan makes a draft by matching the task's words to the tools. Nothing is sent anywhere.",
                    false => "This page sends your task, the tools' descriptions and what model steps ask straight to the server you choose.",
                }}</p>
                <label class="field">
                    <span class="field-label">"Provider"</span>
                    <select on:change=choose_provider>
                        <option value="ollama">{Provider::Ollama.label()}</option>
                        <option value="openai" selected=saved.provider == Provider::OpenAi>
                            {Provider::OpenAi.label()}
                        </option>
                        <option value="none">"No model"</option>
                    </select>
                </label>
                <div class="stack" hidden=wants_none>
                    <label class="field">
                        <span class="field-label">"Address"</span>
                        <input
                            inputmode="url"
                            spellcheck="false"
                            autocapitalize="off"
                            placeholder=move || provider.get().default_url()
                            bind:value=url
                        />
                    </label>
                    <div class="field">
                        <label class="field-label" for="model-key">"API key"</label>
                        <input
                            id="model-key"
                            type="password"
                            autocomplete="off"
                            placeholder="Optional"
                            aria-describedby="model-key-hint"
                            prop:value=move || server.get().api_key.unwrap_or_default()
                            on:input=move |event| key.set(BoundKey::new(&server.get(), event_target_value(&event)))
                        />
                        <p id="model-key-hint" class="hint">{key_hint}</p>
                        <label class="row" hidden=move || server.read().api_key.is_none()>
                            <input type="checkbox" bind:checked=remembers_key />
                            "Remember the key on this device"
                        </label>
                    </div>
                    <ModelField server model problem />
                    <PreferenceFields chosen=preferences />
                </div>
                {problem_callout(problem)}
                <div class="dialog-actions">
                    <button type="button" class="button" hidden=!was_connected on:click=move |_| disconnect()>"Disconnect"</button>
                    <button type="submit" class="button primary">{move || if was_connected || wants_none.get() { "Save" } else { "Connect" }}</button>
                </div>
            </form>
        </Dialog>
    }
}
