//! Short messages that float over the page. Errors stay until dismissed; the rest fade.

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;

use super::{Icon, IconButton, Prose, Tone, icons};

const MOST_SHOWN: usize = 3;
const LIFETIME: Duration = Duration::from_secs(6);
const LIFETIME_WITH_ACTION: Duration = Duration::from_secs(20);

type Action = (&'static str, Arc<dyn Fn() + Send + Sync>);

#[derive(Clone)]
struct Notice {
    id: u32,
    tone: Tone,
    text: String,
    action: Option<Action>,
}

#[derive(Clone, Copy, Default)]
pub struct Notices {
    shown: RwSignal<Vec<Notice>>,
    last_id: StoredValue<u32>,
}

impl Notices {
    pub fn show(self, tone: Tone, text: impl Into<String>) {
        self.push(tone, text.into(), None);
    }

    /// A notice with a button.
    pub fn offer(
        self,
        tone: Tone,
        text: impl Into<String>,
        label: &'static str,
        act: impl Fn() + Send + Sync + 'static,
    ) {
        self.push(tone, text.into(), Some((label, Arc::new(act))));
    }

    fn push(self, tone: Tone, text: String, action: Option<Action>) {
        self.last_id.update_value(|id| *id += 1);
        let id = self.last_id.get_value();
        if tone != Tone::Danger {
            set_timeout(move || self.dismiss(id), if action.is_some() { LIFETIME_WITH_ACTION } else { LIFETIME });
        }
        self.shown.update(|shown| {
            shown.retain(|notice| notice.text != text);
            shown.drain(..shown.len().saturating_sub(MOST_SHOWN - 1));
            shown.push(Notice { id, tone, text, action });
        });
    }

    /// Those that would fade anyway and offer nothing, when something begins that they would seem to be about.
    pub fn dismiss_passing(self) {
        self.shown.update(|shown| shown.retain(|notice| notice.tone == Tone::Danger || notice.action.is_some()));
    }

    fn dismiss(self, id: u32) {
        self.shown.update(|shown| shown.retain(|notice| notice.id != id));
    }
}

#[component]
pub fn NoticeList(notices: Notices) -> impl IntoView {
    let notice = move |Notice { id, tone, text, action }: Notice| {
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
