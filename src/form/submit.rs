//! Submitting a form, and why that may fail.

use leptos::{ev, prelude::*};
use planwire_document::{edit::EditError, pin::PinError};
use planwire_run::{Refusal, debug::NoSuchStep};

use crate::state::secrets::SecretError;

/// What a form shows in place of going on.
#[derive(Debug, thiserror::Error)]
pub enum SubmitError {
    #[error("Correct the marked field first.")]
    MarkedField,
    #[error("Give an answer first.")]
    NoAnswer,
    #[error("Type the output as JSON.")]
    NoOutput,
    #[error(transparent)]
    Pin(PinError),
    #[error(transparent)]
    Part(NoSuchStep),
    /// What was entered does not fit, and a sentence on how.
    #[error("{0}")]
    Misfit(String),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error(transparent)]
    Run(#[from] Refusal),
}

/// A form's submit handler. It does `act` unless a field is marked, and puts what stood in the way into `problem`.
pub fn submitting(
    problem: RwSignal<Option<String>>,
    act: impl Fn() -> Result<(), SubmitError>,
) -> impl Fn(ev::SubmitEvent) {
    move |event| {
        event.prevent_default();
        if let Err(error) = check_fields(&event).and_then(|()| act()) {
            problem.set(Some(error.to_string()));
        }
    }
}

/// A field that cannot be read leaves its last good value in place, which is not what the user sees.
pub fn check_fields(submit: &ev::SubmitEvent) -> Result<(), SubmitError> {
    match event_target::<web_sys::Element>(submit).query_selector("[aria-invalid=true]") {
        Ok(Some(_)) => Err(SubmitError::MarkedField),
        _ => Ok(()),
    }
}

/// For a submit button's clicks. On a quick server, the second of a double click would send another write.
pub fn submit_once(click: ev::MouseEvent) {
    if click.detail() > 1 {
        click.prevent_default();
    }
}
