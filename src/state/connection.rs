//! Which model the page talks to, kept in the browser from visit to visit.

use leptos::prelude::*;
use planwire_connect::provider::ModelSettings;
use planwire_document::Document;
use planwire_plan::Syntax;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

use crate::browser::follow_model;
use crate::storage::web::{self, MODEL, MODEL_KEY, MODEL_PLANNING, device, tab};

/// An API key, and the only origin that may receive it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BoundKey {
    pub origin: String,
    pub key: String,
}

impl BoundKey {
    pub fn new(settings: &ModelSettings, key: String) -> Self {
        Self { origin: settings.origin().unwrap_or_default(), key }
    }

    /// The key, if it was entered for the address in these settings.
    pub fn for_settings(&self, settings: &ModelSettings) -> Option<String> {
        (!self.key.is_empty() && settings.origin().unwrap_or_default() == self.origin).then(|| self.key.clone())
    }
}

/// How the model is asked to plan.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub syntax: Syntax,
    pub context_tokens: Option<usize>,
    pub allows_lookups: bool,
    pub embedding_model: Option<String>,
}

/// Why the model dialog is open.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Settings,
    /// The user wants a draft planned again, which happens once there is a model.
    Plan,
    /// The user wants to run a workflow that asks a model.
    Run,
}

#[derive(Clone, Copy)]
pub struct Connection {
    pub settings: RwSignal<Option<ModelSettings>>,
    pub remembers_key: RwSignal<bool>,
    pub preferences: RwSignal<Preferences>,
    /// Whether the latest request to the model failed.
    pub is_failing: RwSignal<bool>,
    pub dialog: RwSignal<Option<Purpose>>,
}

pub fn provide() {
    let connection = Connection::restore();
    provide_context(connection);
    let embedding_model = Signal::derive(move || connection.preferences.read().embedding_model.clone());
    follow_model(connection.settings, embedding_model);
}

impl Connection {
    pub fn restore() -> Self {
        let key_in =
            |storage, settings: &ModelSettings| web::read::<BoundKey>(storage, MODEL_KEY)?.for_settings(settings);
        let stored = |storage: Option<Storage>| {
            Some((web::read(storage.clone(), MODEL)?, web::read(storage, MODEL_PLANNING).unwrap_or_default()))
        };
        let (mut settings, preferences): (Option<ModelSettings>, _) =
            stored(tab()).or_else(|| stored(device())).unzip();
        let mut remembers_key = false;
        if let Some(settings) = &mut settings {
            let (for_tab, remembered) = (key_in(tab(), settings), key_in(device(), settings));
            remembers_key = for_tab.is_none() && remembered.is_some();
            settings.api_key = for_tab.or(remembered);
        }
        Self {
            settings: RwSignal::new(settings),
            remembers_key: RwSignal::new(remembers_key),
            preferences: RwSignal::new(preferences.unwrap_or_default()),
            is_failing: RwSignal::default(),
            dialog: RwSignal::default(),
        }
    }

    /// Whether `document` can run the `calls`, given by id. If one lacks a model, this opens the dialog to choose it.
    pub fn is_ready_for(self, document: &Document, calls: &mut dyn Iterator<Item = &str>) -> bool {
        let lacks_model = self.settings.read_untracked().is_none()
            && calls.filter_map(|id| document.step(id)).any(|step| document.uses_model(step));
        if lacks_model {
            self.dialog.set(Some(Purpose::Run));
        }
        !lacks_model
    }

    /// As [`Self::is_ready_for`], for every step.
    pub fn is_ready_for_all(self, document: &Document) -> bool {
        self.is_ready_for(document, &mut document.steps().iter().map(|step| step.id()))
    }

    /// Uses these settings from now on, or with `None` forgets the model and its key. Where storage is off or
    /// full, they still last until the page closes.
    pub fn set(self, settings: Option<ModelSettings>, remembers_key: bool, preferences: Preferences) {
        let key = settings.as_ref().and_then(|settings| Some(BoundKey::new(settings, settings.api_key.clone()?)));
        // The tab's copy lets it keep its model across a reload when another tab has since chosen a different one.
        for storage in [tab, device] {
            web::write(storage(), MODEL, settings.as_ref());
            web::write(storage(), MODEL_PLANNING, settings.as_ref().and(Some(&preferences)));
        }
        web::write(tab(), MODEL_KEY, key.as_ref().filter(|_| !remembers_key));
        web::write(device(), MODEL_KEY, key.as_ref().filter(|_| remembers_key));
        self.settings.set(settings);
        self.remembers_key.set(remembers_key);
        self.preferences.set(preferences);
        self.is_failing.set(false);
    }
}
