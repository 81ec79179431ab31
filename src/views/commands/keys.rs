//! Matching key presses to shortcuts, and writing shortcuts as this platform does.

use leptos::{ev, prelude::window};

use super::Command;

pub fn written(keys: &str) -> String {
    let is_apple = window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac"));
    keys.replace("Mod", if is_apple { "⌘" } else { "Ctrl" })
}

impl Command {
    pub(super) fn shortcut(&self) -> Option<String> {
        self.keys.first().map(|keys| written(keys))
    }

    pub(super) fn is_pressed(&self, event: &ev::KeyboardEvent) -> bool {
        // On a layout with no Latin letters, a letter's shortcut goes by where its key is.
        let is_foreign = event.key().chars().all(|typed| typed.is_alphabetic() && !typed.is_ascii());
        let pressed = event.code().strip_prefix("Key").filter(|_| is_foreign).map_or(event.key(), str::to_owned);
        self.keys.iter().any(|keys| {
            let key = keys.trim_start_matches("Mod+").trim_start_matches("Shift+");
            // Which modifiers it takes to type `?` or `]` depends on the keyboard's layout.
            let is_symbol = key.len() == 1 && !key.starts_with(char::is_alphabetic);
            let has_mod = (event.ctrl_key() || event.meta_key()) && !(is_symbol && event.alt_key());
            key.eq_ignore_ascii_case(&pressed)
                && keys.starts_with("Mod+") == has_mod
                && (is_symbol || (keys.contains("Shift+") == event.shift_key() && !event.alt_key()))
        })
    }
}
