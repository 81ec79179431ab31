//! The notices, as they float over the page.

use leptos::prelude::*;

use super::{Icon, IconButton, Prose, Tone, icons};
use crate::state::notices::{Notice, Notices};

#[component]
pub fn NoticeList(notices: Notices) -> impl IntoView {
    let notice = move |Notice { id, tone, text, action, .. }: Notice| {
        let button = action.map(|(label, act)| {
            let on_click = move |_| {
                notices.dismiss(id);
                act();
            };
            view! { <button type="button" class="button small" on:click=on_click>{label}</button> }
        });
        view! {
            <div class=format!("notice {}", tone.class()) role=(tone == Tone::Danger).then_some("alert")>
                <Icon icon=tone.icon() />
                <p><Prose text /></p>
                {button}
                <IconButton icon=icons::LuX label="Dismiss" on_click=move |_| notices.dismiss(id) />
            </div>
        }
    };
    view! {
        <div class="notices" role="status">
            <For each=move || notices.shown.get() key=|notice| notice.id children=notice />
        </div>
    }
}
