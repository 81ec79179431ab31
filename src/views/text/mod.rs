//! The Text tab: the steps as Python, to read and to edit.

mod panel;
mod sheet;

use leptos::prelude::*;

use super::code::WhenFetched;
use crate::state::use_shown;

#[component]
pub fn TextPanel() -> impl IntoView {
    let editor = use_shown();
    // Each workflow and each body has a text of its own.
    let key = Memo::new(move |_| {
        format!("planwire.text.{}.{}", editor.workflow_id.read(), editor.open_tool().unwrap_or_default())
    });
    view! {
        <WhenFetched>
            <For each=move || [key.get()] key=String::clone children=move |key| panel::view(sheet::Sheet::new(editor, key)) />
        </WhenFetched>
    }
}
