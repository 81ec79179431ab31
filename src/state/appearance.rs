//! Light or dark: the system's choice, unless the user overrides it.

use leptos::prelude::*;

use crate::storage::web::{self, THEME};

/// Changes whenever the user switches the theme.
#[derive(Clone, Copy)]
pub struct Appearance(Trigger);

pub fn use_appearance() -> Appearance {
    expect_context()
}

fn show(theme: &str) {
    document().document_element().map(|root| root.set_attribute("data-theme", theme));
}

impl Appearance {
    pub fn restore() -> Self {
        let appearance = Self(Trigger::new());
        appearance.show_stored();
        appearance
    }

    pub fn show_stored(self) {
        if let Some(theme) = web::device().and_then(|storage| storage.get_item(THEME).ok()?) {
            show(&theme);
        }
        self.0.notify();
    }

    pub fn track(self) {
        self.0.track();
    }

    /// Switching to what the system asks for goes back to following the system.
    pub fn toggle(self) {
        let prefers_dark = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let opposite = if prefers_dark.is_some_and(|query| query.matches()) { "light" } else { "dark" };
        let shown = document().document_element().and_then(|root| root.get_attribute("data-theme"));
        let theme = if shown.as_deref() == Some(opposite) { "system" } else { opposite };
        show(theme);
        web::device().map(|storage| storage.set_item(THEME, theme));
        self.0.notify();
    }
}
