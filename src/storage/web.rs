//! The one way to Web Storage, which a browser may have switched off.

use leptos::prelude::window;
use planwire_import::library_file::Kept;
use serde::{Serialize, de::DeserializeOwned};
use web_sys::Storage;

/// What a library file does with an item.
#[derive(PartialEq)]
enum Fate {
    /// The key goes on with a workflow's id, and the item goes where that workflow does.
    OfWorkflow,
    /// It is given to a browser that has none of its own.
    Setting,
    /// It is a secret, means nothing elsewhere, or has a field of its own in the file.
    Stays,
}

/// Every key, or start of one, is declared here with its fate. The test of the layers looks for any that is not.
macro_rules! keys {
    ($($name:ident = $key:literal, $fate:ident;)*) => {
        $(pub const $name: &str = $key;)*
        const KEYS: &[(&str, Fate)] = &[$(($name, Fate::$fate)),*];
    };
}

keys! {
    LAST_INPUT = "planwire.last-input.", OfWorkflow;
    TEXT = "planwire.text.", OfWorkflow;
    TYPED = "planwire.typed.", OfWorkflow;
    THEME = "planwire.theme", Setting;
    PANELS = "planwire.panels", Setting;
    MODEL = "planwire.model", Stays;
    MODEL_PLANNING = "planwire.model-planning", Stays;
    MODEL_KEY = "planwire.model-key", Stays;
    SECRET = "planwire.secret ", Stays;
    OWNER_TOKEN = "planwire.owner-token", Stays;
    REFUSED = "planwire.refused", Stays;
    LAST_OPEN = "planwire.last-open", Stays;
    UNSENT_MESSAGES = "planwire.unsent-messages", Stays;
    UNSENT_TASK = "planwire.unsent-task", Stays;
    CAUGHT = "planwire.caught.", Stays;
    PARKED = "planwire.parked.", Stays;
}

/// Shared by the site's tabs, and kept from visit to visit.
pub fn device() -> Option<Storage> {
    window().local_storage().ok()?
}

/// Kept through reloads, until the tab closes.
pub fn tab() -> Option<Storage> {
    window().session_storage().ok()?
}

pub fn read<T: DeserializeOwned>(storage: Option<Storage>, name: &str) -> Option<T> {
    serde_json::from_str(&storage?.get_item(name).ok()??).ok()
}

/// `None` removes it. Storage that is off or full is passed over.
pub fn write(storage: Option<Storage>, name: &str, value: Option<&impl Serialize>) {
    let Some(storage) = storage else { return };
    _ = match value.and_then(|value| serde_json::to_string(value).ok()) {
        Some(text) => storage.set_item(name, &text),
        None => storage.remove_item(name),
    };
}

fn keys_of(fate: Fate) -> impl Iterator<Item = &'static str> {
    KEYS.iter().filter(move |(_, own)| *own == fate).map(|(key, _)| *key)
}

/// Those of the device that start like this, in order.
pub(super) fn keys_starting(start: &str) -> Vec<String> {
    let Some(storage) = device() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or_default()).filter_map(|index| storage.key(index).ok()?);
    let mut keys = Vec::from_iter(keys.filter(|key| key.starts_with(start)));
    keys.sort();
    keys
}

pub(super) fn text_of(key: &str) -> Option<String> {
    device()?.get_item(key).ok()?
}

pub(super) fn set_text(key: &str, text: &str) -> bool {
    device().is_some_and(|storage| storage.set_item(key, text).is_ok())
}

pub(super) fn remove(key: &str) {
    _ = device().map(|storage| storage.remove_item(key));
}

/// After the id, a key ends or has a full stop.
fn ends_id(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with('.')
}

pub(super) fn kept_for(workflow_id: &str) -> Vec<Kept> {
    let mut found = Vec::new();
    for store in keys_of(Fate::OfWorkflow) {
        let start = format!("{store}{workflow_id}");
        for key in keys_starting(&start) {
            let Some(rest) = key.strip_prefix(&start).filter(|rest| ends_id(rest)) else { continue };
            found.extend(text_of(&key).map(|text| Kept { store: store.into(), name: rest.into(), text }));
        }
    }
    found
}

fn key_for(workflow_id: &str, Kept { store, name, .. }: &Kept) -> Option<String> {
    let store = keys_of(Fate::OfWorkflow).find(|key| key == store)?;
    name.as_str().filter(|rest| ends_id(rest)).map(|rest| format!("{store}{workflow_id}{rest}"))
}

/// Says whether it is an item of a workflow, and there was room for it.
pub(super) fn keep_for(workflow_id: &str, kept: &Kept) -> bool {
    key_for(workflow_id, kept).is_some_and(|key| set_text(&key, &kept.text))
}

pub(super) fn forget_for(workflow_id: &str) {
    for key in kept_for(workflow_id).iter().filter_map(|kept| key_for(workflow_id, kept)) {
        remove(&key);
    }
}

pub fn settings() -> Vec<Kept> {
    let kept = |key: &str| Some(Kept { store: key.into(), name: ().into(), text: text_of(key)? });
    keys_of(Fate::Setting).filter_map(kept).collect()
}

/// Says whether it is a setting that this browser lacked, and now has.
pub fn adopt_setting(Kept { store, text, .. }: &Kept) -> bool {
    keys_of(Fate::Setting).any(|key| key == store) && text_of(store).is_none() && set_text(store, text)
}
