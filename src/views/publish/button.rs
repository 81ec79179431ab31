//! The header's Publish button, and its word on how the open workflow stands on the server.

use leptos::prelude::*;
use planwire_api::Standing;

use super::{card::look_of, dialog::PublishDialog};
use crate::state::publishing::{Page, use_publishing};
use crate::state::{use_editor, use_server};
use crate::ui::{Icon, icons};

#[component]
pub fn PublishButton() -> impl IntoView {
    let (publishing, editor) = (use_publishing(), use_editor());
    let is_open = Memo::new(move |_| publishing.dialog.read().is_some());
    Effect::watch(move || editor.workflow_id.track(), move |(), _, _| publishing.dialog.set(None), false);
    view! {
        <button type="button" class="button" aria-label="Publish" data-command="publish" on:click=move |_| publishing.open_dialog(Page::Fitting)>
            <Icon icon=icons::LuRocket />
            <span class="wide-only">"Publish"</span>
        </button>
        {move || is_open.get().then(|| untrack(PublishDialog))}
    }
}

/// Nothing for a workflow that is not published.
#[component]
pub fn PublishedTag() -> impl IntoView {
    let (publishing, server) = (use_publishing(), use_server());
    let said = Memo::new(move |_| {
        let own = publishing.own.get().filter(|own| own.standing != Standing::Unpublished)?;
        let (tone, icon, word) = look_of(own.standing);
        let has_trouble = own.triggers.iter().any(|trigger| trigger.trouble.is_some());
        let changes = (publishing.has_changes.get() == Some(true)).then_some("changes not published");
        Some(match changes {
            _ if server.is_away() => ("warning", icons::LuServerOff, "Server away", None),
            _ if has_trouble => ("warning", icons::LuTriangleAlert, word, changes.or(Some("trouble"))),
            _ => (tone, icon, word, changes),
        })
    });
    let is_shown = Memo::new(move |_| said.read().is_some());
    let words = move || {
        let (tone, icon, word, more) = said.get()?;
        Some(view! {
            <span class=format!("tag {tone}")><Icon icon />{word}</span>
            {more.map(|more| view! { " "<span class="hint truncate">{more}</span> })}
        })
    };
    // The button stays while its words change, so that the dialog can hand the focus back.
    move || {
        is_shown.get().then(|| {
            view! {
                <button type="button" class="button quiet published-tag wide-only" title="Show what is published" on:click=move |_| publishing.open_dialog(Page::Status)>
                    {words}
                </button>
            }
        })
    }
}
