//! The Inbox tab: what waits for a person, oldest first, and beside the list the form for one entry.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_api::{Errand, INBOX_PAGE, Waiting};

use super::errand::{errand_view, errand_words};
use super::words::identity;
use crate::state::monitor::{Place, Watched, use_monitor};
use crate::state::server::segment;
use crate::state::use_server;
use crate::ui::{Empty, Icon, JsonTree, Prose, Tone, callout, icons, local_time};

#[component]
pub fn Inbox() -> impl IntoView {
    let (server, viewer) = (use_server(), use_monitor().viewer);
    // The last entry of each page before this one.
    let passed = RwSignal::new(Vec::<String>::new());
    let read = server.watch::<Vec<Waiting>>(Signal::derive(move || {
        Some(passed.read().last().map_or_else(|| "inbox".to_owned(), |id| format!("inbox?after={}", segment(id))))
    }));
    let entries = Memo::new(move |_| read.get()?.ok());
    let problem = Memo::new(move |_| read.read().as_ref()?.as_ref().err().map(ToString::to_string));
    let (chosen, answered) = (RwSignal::new(None::<Waiting>), StoredValue::new(None::<String>));
    let is_gone = Memo::new(move |_| match (&*entries.read(), &*chosen.read()) {
        (Some(entries), Some(chosen)) => entries.iter().all(|entry| entry.id != chosen.id),
        _ => false,
    });
    // Only the user's own answer brings the next form up. Else it could slide under a click that was meant for the last.
    Effect::new(move |place: Option<usize>| {
        let Some(entries) = entries.get() else { return place.unwrap_or_default() };
        let id = chosen.read().as_ref().map(|chosen| chosen.id.clone());
        if let Some(place) = entries.iter().position(|entry| Some(&entry.id) == id.as_ref()) {
            return place;
        }
        let place = place.filter(|_| id.is_some()).unwrap_or_default();
        let next = entries.get(place).or(entries.last());
        if (id.is_none() || id == answered.get_value() || next.is_none()) && (id.is_some() || next.is_some()) {
            chosen.set(next.cloned());
        }
        if entries.is_empty() {
            passed.maybe_update(|passed| passed.pop().is_some());
        }
        place
    });
    let watched = viewer.watch(server, Signal::derive(move || Some(chosen.read().as_ref()?.run.clone())));
    let ready = Memo::new(move |_| {
        let run = watched.run.get()?;
        chosen.get().filter(|chosen| chosen.run == run.row.id && !is_gone.get())
    });
    let form = move |entry: Waiting| {
        let id = entry.id.clone();
        entry_view(entry, watched, Callback::new(move |is_sent: bool| answered.set_value(is_sent.then(|| id.clone()))))
    };
    let gone = move || {
        let is_own = chosen.read().as_ref().map(|chosen| &chosen.id) == answered.read_value().as_ref();
        let text = "That no longer waits. It was answered elsewhere, or its run has ended. Choose another entry.";
        (is_gone.get() && !is_own).then(|| callout(Tone::Info, text.to_owned()))
    };
    let is_empty = Memo::new(move |_| entries.read().as_ref().is_some_and(Vec::is_empty));
    let last_of_full_page = move || Some(entries.read().as_ref()?.get(INBOX_PAGE - 1)?.id.clone());
    let turn = move |next: Option<String>| {
        chosen.set(None);
        read.set(None);
        passed.update(|passed| match next {
            Some(id) => passed.push(id),
            None => _ = passed.pop(),
        });
    };
    view! {
        {move || problem.get().map(|text| callout(Tone::Danger, text))}
        <Show when=move || is_empty.get()>
            <Empty icon=icons::LuInbox title="Nothing waits for you">
                "A run shows here when it needs an approval, an answer, a file or a sign-in, or cannot tell whether a write took effect."
            </Empty>
        </Show>
        <div class="inbox" hidden=move || is_empty.get() || problem.read().is_some()>
            <div class="inbox-side">
                <ul class="inbox-entries" aria-label="Waiting">
                    <For each=move || entries.get().unwrap_or_default() key=|entry| entry.id.clone() children=move |entry| listed(entry, chosen) />
                </ul>
                <nav class="monitor-pages" aria-label="Pages" hidden=move || passed.read().is_empty() && last_of_full_page().is_none()>
                    <span class="grow muted small">{move || format!("Page {}", passed.read().len() + 1)}</span>
                    <button type="button" class="button small" disabled=move || passed.read().is_empty() on:click=move |_| turn(None)>"Older"</button>
                    <button type="button" class="button small" disabled=move || last_of_full_page().is_none() on:click=move |_| turn(last_of_full_page())>"Newer"</button>
                </nav>
            </div>
            <div class="inbox-form stack">
                {move || watched.problem.get().map(|text| callout(Tone::Danger, text))}
                {gone}
                <For each=move || ready.get() key=|entry| entry.id.clone() children=form />
            </div>
        </div>
    }
}

fn listed(entry: Waiting, chosen: RwSignal<Option<Waiting>>) -> AnyView {
    let (icon, text) = errand_words(&entry.errand);
    let has_warning = matches!(&entry.errand, Errand::Decide { question, .. } if question.problem.is_some());
    let run = identity(&entry.run, &entry.gist);
    let (about, entry) = (format!("{} · {}", entry.workflow, local_time(entry.since_ms)), StoredValue::new(entry));
    let is_current =
        move || chosen.read().as_ref().is_some_and(|chosen| chosen.id == entry.read_value().id).to_string();
    view! {
        <li>
            <button type="button" class="run-row inbox-entry" aria-current=is_current on:click=move |_| chosen.set(Some(entry.get_value()))>
                <Icon icon />
                <span class="grow">
                    <b class="truncate"><Prose text /></b>" "
                    <span class="hint truncate">{run}</span>" "
                    <span class="hint truncate">{about}</span>
                </span>
                {has_warning.then(|| view! { <span class="tag warning">"has a warning"</span> })}
            </button>
        </li>
    }
    .into_any()
}

fn entry_view(entry: Waiting, watched: Watched, on_sending: Callback<bool>) -> AnyView {
    let input = watched.run.get_untracked().map(|run| Arc::new(run.input.clone()));
    let input = input.filter(|input| !input.is_null() && input.as_object().is_none_or(|fields| !fields.is_empty()));
    view! {
        <div class="row inbox-head">
            <h2 class="truncate">{entry.workflow.clone()}</h2>
            <span class="grow muted small truncate">{format!("Run {} · waiting since {}", entry.run, local_time(entry.since_ms))}</span>
            <a class="button small" href=Place::Run(entry.run.clone()).href()><Icon icon=icons::LuWorkflow />"Open the run"</a>
        </div>
        {errand_view(entry, on_sending)}
        {input.map(|value| view! {
            <section class="step-call-half inbox-input" aria-label="Input"><h3 class="section-title">"The run's input"</h3><JsonTree value /></section>
        })}
    }
    .into_any()
}
