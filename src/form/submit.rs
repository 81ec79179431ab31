//! Submitting a form.

use leptos::{ev, prelude::*};

/// A field that cannot be read leaves its last good value in place, which is not what the user sees.
pub fn check_fields(submit: &ev::SubmitEvent) -> Result<(), String> {
    match event_target::<web_sys::Element>(submit).query_selector("[aria-invalid=true]") {
        Ok(Some(_)) => Err("Correct the marked field first.".to_owned()),
        _ => Ok(()),
    }
}

/// For a submit button's clicks. On a quick server, the second of a double click would send another write.
pub fn submit_once(click: ev::MouseEvent) {
    if click.detail() > 1 {
        click.prevent_default();
    }
}
