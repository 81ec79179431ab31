//! The Runs tab: a page of the server's runs, with its filters.

use std::time::Duration;

use leptos::{ev, html, prelude::*};
use planwire_api::Status;
use planwire_connect::host::Host;

use super::row::row_view;
use super::words::{number, status_word};
use crate::browser::{BrowserHost, comes_from};
use crate::state::monitor::{Listing, Query, use_monitor};
use crate::state::publishing::use_publishing;
use crate::state::use_server;
use crate::ui::{Empty, Tone, callout, icons, small_button};

const COLUMNS: [&str; 7] = ["Status", "Workflow", "Version", "Trigger", "Started", "Took", "Details"];

#[component]
pub fn RunsList() -> impl IntoView {
    let (server, query) = (use_server(), use_monitor().query);
    let (is_scrolled, has_focus) = (RwSignal::new(false), RwSignal::new(false));
    let listing = Listing::new(server, query, Signal::derive(move || is_scrolled.get() || has_focus.get()));
    let read = use_publishing().all;
    let workflows = Memo::new(move |_| {
        let read = read.read();
        Some(Vec::from_iter(read.as_ref()?.as_ref().ok()?.iter().map(|it| (it.id.clone(), it.name.clone()))))
    });
    let now = RwSignal::new(BrowserHost.now_ms());
    let ticking = set_interval_with_handle(move || now.set(BrowserHost.now_ms()), Duration::from_secs(1));
    let ticking = ticking.ok();
    on_cleanup(move || _ = ticking.inspect(IntervalHandle::clear));

    let pane = NodeRef::<html::Div>::new();
    let to_top = move || _ = pane.get_untracked().map(|pane| pane.set_scroll_top(0));
    Effect::watch(move || query.track(), move |(), _, _| (to_top(), has_focus.set(false)), false);
    let catch_up = move || {
        to_top();
        listing.catch_up();
        // The button that was pressed goes.
        pane.get_untracked().map(|pane| pane.focus());
    };
    let ids = Memo::new(move |_| Vec::from_iter(listing.rows.read().iter().flatten().map(|row| row.id.clone())));
    let is_empty = Memo::new(move |_| listing.rows.read().as_ref().is_some_and(Vec::is_empty));
    let problem = Memo::new(move |_| listing.problem());
    let empty = move || is_empty.get().then(|| nothing(query, workflows.read().as_ref().is_some_and(Vec::is_empty)));
    view! {
        <div class="monitor-bar">
            {workflow_filter(query, workflows)}
            <div class="status-filter" role="group" aria-label="Status">
                {[None].into_iter().chain(Status::ALL.map(Some)).map(|status| status_filter(query, listing, status)).collect_view()}
            </div>
            <span class="grow" />
            {move || listing.is_behind.get().then(|| small_button(icons::LuArrowUp, "Show the latest", false.into(), catch_up))}
        </div>
        <div
            node_ref=pane
            class="monitor-pane"
            tabindex="-1"
            on:scroll=move |event| is_scrolled.set(event_target::<web_sys::Element>(&event).scroll_top() > 0)
        >
            {move || problem.get().map(|text| callout(Tone::Danger, text))}
            <table class="server-runs" aria-label="Runs" hidden=move || ids.read().is_empty()>
                <thead><tr>{COLUMNS.map(|title| view! { <th scope="col">{title}</th> })}</tr></thead>
                <tbody
                    on:pointermove=move |_| listing.hold_a_moment()
                    on:focusin=move |event: ev::FocusEvent| has_focus.set(comes_from(&event, ":focus-visible").is_some())
                    on:focusout=move |_| _ = has_focus.try_set(false)
                >
                    <For each=move || ids.get() key=String::clone children=move |id| row_view(listing, id, now) />
                </tbody>
            </table>
            {empty}
        </div>
        {pager(query, listing)}
    }
}

fn workflow_filter(query: RwSignal<Query>, workflows: Memo<Option<Vec<(String, String)>>>) -> AnyView {
    let choose = move |event| {
        let workflow = Some(event_target_value(&event)).filter(|id| !id.is_empty());
        query.update(|query| (query.workflow, query.passed) = (workflow, Vec::new()));
    };
    let option = move |(id, name): (String, String)| {
        let own = Some(id.clone()).filter(|id| !id.is_empty());
        view! { <option value=id prop:selected=move || query.read().workflow == own>{name}</option> }
    };
    let all =
        move || [(String::new(), "All workflows".to_owned())].into_iter().chain(workflows.get().unwrap_or_default());
    view! { <select aria-label="Workflow" on:change=choose><For each=all key=Clone::clone children=option /></select> }
        .into_any()
}

fn status_filter(query: RwSignal<Query>, listing: Listing, status: Option<Status>) -> AnyView {
    let count = move || {
        let counted = Status::ALL.into_iter().filter(|each| status.is_none_or(|status| status == *each));
        number(counted.map(|each| listing.counts.read().of(each)).sum())
    };
    let choose = move |_| query.update(|query| (query.status, query.passed) = (status, Vec::new()));
    view! {
        <button type="button" aria-pressed=move || (query.read().status == status).to_string() on:click=choose>
            {status.map_or("All", status_word)}" "<span class="count">{count}</span>
        </button>
    }
    .into_any()
}

fn nothing(query: RwSignal<Query>, has_no_workflows: bool) -> AnyView {
    let is_narrowed = query.get() != Query::default();
    let (title, advice) = match (is_narrowed, has_no_workflows) {
        (true, _) => ("No runs here", "None fits the filters on this page. One that comes to fit will show by itself."),
        (false, true) => ("No runs yet", "Go back to the editor, give a workflow a trigger, and press Publish."),
        (false, false) => (
            "No runs yet",
            "A run shows here as soon as a trigger starts it. The Published tab has their addresses and times.",
        ),
    };
    let widen = move || query.set(Query::default());
    view! {
        <Empty icon=icons::LuActivity title>
            {advice}
            <div class="run-others">{is_narrowed.then(|| small_button(icons::LuX, "Show all runs", false.into(), widen))}</div>
        </Empty>
    }
    .into_any()
}

fn pager(query: RwSignal<Query>, listing: Listing) -> AnyView {
    let is_first = Signal::derive(move || query.read().passed.is_empty());
    // While a page is being read the button stays, since a disabled one would lose the focus.
    let is_last = Signal::derive(move || listing.rows.read().is_some() && listing.last_before_more().is_none());
    let older = move |_| _ = listing.last_before_more().map(|id| query.write().passed.push(id));
    view! {
        <nav class="monitor-pages" aria-label="Pages" hidden=move || is_first.get() && listing.last_before_more().is_none()>
            <span class="grow muted small" role="status">{move || format!("Page {}", query.read().passed.len() + 1)}</span>
            <button type="button" class="button small" disabled=is_first on:click=move |_| query.write().passed.clear()>"Newest"</button>
            <button type="button" class="button small" disabled=is_first on:click=move |_| _ = query.write().passed.pop()>"Newer"</button>
            <button type="button" class="button small" disabled=is_last on:click=older>"Older"</button>
        </nav>
    }
    .into_any()
}
