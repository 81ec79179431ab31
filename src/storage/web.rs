//! The one way to Web Storage, which a browser may have switched off.

use leptos::prelude::window;
use web_sys::Storage;

/// Shared by the site's tabs, and kept from visit to visit.
pub fn device() -> Option<Storage> {
    window().local_storage().ok()?
}

/// Kept through reloads, until the tab closes.
pub fn tab() -> Option<Storage> {
    window().session_storage().ok()?
}
