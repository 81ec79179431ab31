//! The one way to Web Storage, which a browser may have switched off.

use leptos::prelude::window;
use serde::{Serialize, de::DeserializeOwned};
use web_sys::Storage;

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
