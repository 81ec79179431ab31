//! The model dialog's fields for the provider, its address and its key.

use leptos::{ev, prelude::*};
use planwire_connect::provider::{ModelError, ModelSettings, PRESETS, Preset};

use crate::state::connection::BoundKey;

/// What has been entered. The key is bound to an address, so it stays behind when the provider changes.
#[derive(Clone, Copy)]
pub struct ServerChoice {
    pub wants_none: RwSignal<bool>,
    pub remembers_key: RwSignal<bool>,
    pub model: RwSignal<String>,
    /// All but the model's name.
    pub server: Memo<Result<ModelSettings, ModelError>>,
    preset: RwSignal<&'static Preset>,
    url: RwSignal<String>,
    key: RwSignal<BoundKey>,
    saved: StoredValue<ModelSettings>,
}

impl ServerChoice {
    pub fn new(saved: ModelSettings, remembers_key: bool) -> Self {
        let (preset, url) = (RwSignal::new(saved.preset()), RwSignal::new(String::new()));
        let key = RwSignal::new(BoundKey::new(&saved, saved.api_key.clone().unwrap_or_default()));
        let server = Memo::new(move |_| {
            let address = ModelSettings::of_preset(preset.get(), &url.read())?;
            Ok(ModelSettings { api_key: key.read().for_settings(&address), ..address })
        });
        let (wants_none, remembers_key, model) =
            (RwSignal::new(false), RwSignal::new(remembers_key), RwSignal::default());
        let choice =
            Self { wants_none, remembers_key, model, server, preset, url, key, saved: StoredValue::new(saved) };
        choice.start_from(preset.get_untracked());
        choice
    }

    /// Coming back to the saved provider brings back its address and model.
    fn start_from(self, preset: &'static Preset) {
        let saved = Some(self.saved.get_value()).filter(|saved| saved.preset() == preset).unwrap_or_default();
        self.url.set(if saved.url.is_empty() { preset.usual_url().to_owned() } else { saved.url });
        self.model.set(saved.model);
        self.preset.set(preset);
    }

    fn sent_key(self) -> Option<String> {
        self.server.get().ok()?.api_key
    }
}

#[component]
pub fn ProviderField(choice: ServerChoice) -> impl IntoView {
    let choose = move |event: ev::Event| {
        let chosen = Preset::named(&event_target_value(&event));
        choice.wants_none.set(chosen.is_none());
        if let Some(other) = chosen.filter(|chosen| *chosen != choice.preset.get()) {
            choice.start_from(other);
        }
    };
    let first = choice.preset.get_untracked();
    let group = move |label: &'static str, needs_key: bool| {
        let presets = PRESETS.iter().filter(|preset| preset.needs_key == needs_key);
        let option =
            |preset: &Preset| view! { <option value=preset.name selected=preset == first>{preset.label}</option> };
        view! { <optgroup label=label>{presets.map(option).collect_view()}</optgroup> }
    };
    view! {
        <label class="field">
            <span class="field-label">"Provider"</span>
            <select on:change=choose>
                {group("Your own server", false)}
                {group("Services", true)}
                <option value="none">"No model"</option>
            </select>
        </label>
    }
}

#[component]
pub fn ServerFields(choice: ServerChoice) -> impl IntoView {
    let ServerChoice { remembers_key, server, preset, url, key, .. } = choice;
    let key_hint = move || match key.get() {
        _ if server.read().is_err() => "Give the address first: a key belongs to one address.".to_owned(),
        BoundKey { origin, key } if !key.is_empty() && choice.sent_key().is_none() => {
            format!("The key that you entered for {origin} is not sent to this address.")
        }
        _ if remembers_key.get() => "Stored unencrypted in this browser. Sent only to the address above.".to_owned(),
        _ => "Kept until this tab closes, and sent only to the address above.".to_owned(),
    };
    let enter_key = move |event| {
        if let Ok(server) = server.get() {
            key.set(BoundKey::new(&server, event_target_value(&event)));
        }
    };
    view! {
        <div class="field">
            <label class="field-label" for="model-address">"Address"</label>
            <input
                id="model-address"
                inputmode="url"
                spellcheck="false"
                autocapitalize="off"
                aria-describedby="model-address-hint"
                placeholder=move || preset.get().example_url()
                bind:value=url
            />
            <p id="model-address-hint" class="hint" hidden=move || preset.get().hint.is_empty()>{move || preset.get().hint}</p>
        </div>
        <div class="field">
            <label class="field-label" for="model-key">"API key"</label>
            <input
                id="model-key"
                type="password"
                autocomplete="off"
                placeholder=move || match preset.get() {
                    Preset { needs_key: true, label, .. } => format!("From your {label} account"),
                    _ => "Only if the server asks for one".to_owned(),
                }
                aria-describedby="model-key-hint"
                disabled=move || server.read().is_err()
                prop:value=move || choice.sent_key().unwrap_or_default()
                on:input=enter_key
            />
            <p id="model-key-hint" class="hint">{key_hint}</p>
            <label class="row" hidden=move || choice.sent_key().is_none()>
                <input type="checkbox" bind:checked=remembers_key />
                "Remember the key on this device"
            </label>
        </div>
    }
}
