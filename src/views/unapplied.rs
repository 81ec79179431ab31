//! The header's count of unapplied texts, and the list that leads to each.

use leptos::prelude::*;

use crate::state::{editor::Typed, use_editor};
use crate::ui::{Dialog, Icon, Prose, Tone};

#[component]
pub fn UnappliedStatus() -> impl IntoView {
    let (unapplied, is_open) = (use_editor().unapplied, RwSignal::new(false));
    let count = Memo::new(move |_| unapplied.waiting().len());
    Effect::new(move || _ = (count.get() == 0).then(|| is_open.set(false)));
    view! {
        <Show when=move || count.get() != 0>
            <button
                type="button"
                class="save-state unapplied-status warning"
                title="Some of what you typed is kept, but is not part of the workflow"
                on:click=move |_| is_open.set(true)
            >
                <Icon icon=Tone::Warning.icon() />
                {count}<span class="save-state-text">" unapplied"</span>
            </button>
        </Show>
        <Show when=move || is_open.get()>
            <Dialog title="Unapplied text" on_close=move |()| is_open.set(false)>
                <p class="muted">"This is kept in this browser, but runs, files and links go without it."</p>
                <ul class="stack">
                    <For each=move || unapplied.waiting() key=|typed| typed.name.clone() children=move |typed| row(typed, is_open) />
                </ul>
            </Dialog>
        </Show>
    }
}

fn row(typed: Typed, is_open: RwSignal<bool>) -> AnyView {
    let editor = use_editor();
    let Typed { address, text, reason, .. } = typed.clone();
    let (place, is_there) = (format!("In {address}"), address.is_in(&editor.document_untracked()));
    let reason = if is_there { reason } else { Some("What it belongs to is no longer in the workflow.".to_owned()) };
    let go = move |_| {
        is_open.set(false);
        editor.seek(address.clone());
    };
    view! {
        <li class="unapplied-row" aria-label=place.replace('`', "")>
            <div class="row">
                <strong class="grow"><Prose text=place.clone() /></strong>
                <button type="button" class="button small" hidden=!is_there on:click=go>"Go there"</button>
                <button type="button" class="button small" on:click=move |_| editor.unapplied.discard(typed.clone())>"Discard"</button>
            </div>
            {reason.map(|text| view! { <p class="hint"><Prose text /></p> })}
            <pre class="typed-text mono" tabindex="0">{text}</pre>
        </li>
    }
    .into_any()
}
