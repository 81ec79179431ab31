//! A model's failure, with the advice that only the page can give.

use leptos::prelude::*;
use planwire_connect::exchange::HostErrorKind;
use planwire_connect::provider::{ModelError, Provider};

pub fn explain(error: &ModelError) -> String {
    match error {
        ModelError::Connection { provider: Provider::Ollama, error } if error.kind == HostErrorKind::Cors => {
            let origin = window().origin();
            format!("Ollama is running, but refuses this page (CORS). Restart it with `OLLAMA_ORIGINS={origin}` set.")
        }
        _ => error.to_string(),
    }
}
