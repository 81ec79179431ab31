//! Where an imported workflow departs from its original, until the user has read it.

use leptos::prelude::*;
use planwire_document::Edit;
use planwire_import::load::{IMPORT_NOTES, import_notes};

use crate::{state::use_editor, ui::Prose};

#[component]
pub fn ImportNotes() -> impl IntoView {
    let editor = use_editor();
    let dismiss = move |_| _ = editor.apply(Edit::SetField { key: IMPORT_NOTES.to_owned(), value: None });
    move || {
        let document = editor.content.get();
        let notes: Vec<_> = import_notes(&document).map(|text| view! { <li><Prose text /></li> }.into_any()).collect();
        (!notes.is_empty()).then(|| {
            view! {
                <section class="inspector-section" aria-label="Import notes">
                    <h2 class="section-title">"Import notes"</h2>
                    <ul class="import-notes">{notes}</ul>
                    <button type="button" class="button" on:click=dismiss>"Dismiss the notes"</button>
                </section>
            }
            .into_any()
        })
    }
}
