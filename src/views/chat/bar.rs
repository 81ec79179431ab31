//! Switching, starting, renaming and deleting sessions.

use leptos::{ev, prelude::*};

use crate::form::plain;
use crate::state::use_runs;
use crate::storage::unique_id;
use crate::ui::{Dialog, IconButton, focus_first_field, icons};

#[derive(Clone, Copy)]
enum Change {
    Rename,
    Delete,
}

#[component]
pub fn SessionBar() -> impl IntoView {
    let runs = use_runs();
    let (chats, asked) = (runs.chats, RwSignal::new(None));
    let titles = Memo::new(move |_| chats.titles());
    let current = Memo::new(move |_| chats.with_current(|session| session.id.clone()));
    // A turn's questions are shown in its session, which therefore stays in sight.
    let is_fixed = Signal::derive(move || runs.running_message().is_some() || current.read().is_none());
    let is_new = Signal::derive(move || is_fixed.get() || chats.with_current(|it| it.turns.is_empty()) == Some(true));
    let options = move || {
        let option = |(id, title): (String, String)| {
            let is_current = current.read().as_ref() == Some(&id);
            view! { <option value=id prop:selected=is_current>{title}</option> }
        };
        let none = titles.read().is_empty().then(|| (String::new(), "New session".to_owned()));
        titles.get().into_iter().chain(none).map(option).collect_view()
    };
    let given = move || {
        let given = chats.with_current(|session| session.given.clone())??;
        let pair = |(name, value)| format!("{name}: {}", plain(value));
        Some(Vec::from_iter(given.iter().map(pair)).join(" · "))
    };
    let dialog = move || {
        let change = asked.get()?;
        let (id, title) = untrack(|| chats.with_current(|session| (session.id.clone(), session.title())))?;
        Some(view! { <ChangeDialog change id title on_close=Callback::new(move |()| asked.set(None)) /> })
    };
    view! {
        <div class="chat-bar">
            <select aria-label="Session" disabled=is_fixed on:change=move |event| chats.open(event_target_value(&event), None)>
                {options}
            </select>
            <IconButton icon=icons::LuPlus label="New session" disabled=is_new on_click=move |_| chats.open(unique_id(), None) />
            <IconButton icon=icons::LuPencil label="Rename the session" disabled=is_fixed on_click=move |_| asked.set(Some(Change::Rename)) />
            <IconButton icon=icons::LuTrash2 label="Delete the session" disabled=is_fixed on_click=move |_| asked.set(Some(Change::Delete)) />
            <span class="grow truncate muted small">{given}</span>
            {dialog}
        </div>
    }
}

#[component]
fn ChangeDialog(change: Change, id: String, title: String, on_close: Callback<()>) -> impl IntoView {
    let (chats, name) = (use_runs().chats, RwSignal::new(title.clone()));
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        match change {
            Change::Rename => chats.open(id.clone(), Some(name.read_untracked().trim().to_owned())),
            Change::Delete => chats.delete(id.clone()),
        }
        on_close.run(());
    };
    let (verb, class, content) = match change {
        Change::Rename => {
            let on_input = move |event| name.set(event_target_value(&event));
            let field =
                view! { <input data-name aria-label="Name" required maxlength="100" value=title on:input=on_input /> };
            ("Rename", "button primary", field.into_any())
        }
        Change::Delete => {
            let text =
                format!("“{title}” and what its agents remember will be gone for good. Its runs stay in the history.");
            ("Delete", "button danger", view! { <p>{text}</p> }.into_any())
        }
    };
    view! {
        <Dialog title=format!("{verb} the session") on_close>
            <form node_ref=focus_first_field(true) class="stack" on:submit=on_submit>
                {content}
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button type="submit" class=class>{verb}</button>
                </div>
            </form>
        </Dialog>
    }
}
