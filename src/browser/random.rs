//! Secrets that nobody can guess.

use leptos::prelude::window;

/// 192 bits, in hex, which every sender's form takes.
pub fn random_secret() -> Option<String> {
    let mut bytes = [0; 24];
    window().crypto().ok()?.get_random_values_with_u8_array(&mut bytes).ok()?;
    Some(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
