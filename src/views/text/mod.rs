//! The Text tab: the steps as Python, to read and to edit.

mod conflicts;
mod panel;
mod sheet;

use leptos::prelude::*;

use super::code::WhenFetched;
use crate::state::use_shown;

#[component]
pub fn TextPanel() -> impl IntoView {
    let editor = use_shown();
    // Each workflow and each body has a text of its own.
    view! {
        <WhenFetched>
            <For each=move || [editor.visit.get()] key=|visit| *visit children=move |_| panel::view(sheet::Sheet::new(editor)) />
        </WhenFetched>
    }
}
