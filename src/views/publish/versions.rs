//! A published workflow's versions: going back to one, restoring one to the draft, and opening one as a copy.

use futures::future::LocalBoxFuture;
use leptos::{html, prelude::*};
use planwire_api::{Standing, Version, Workflow};

use crate::state::publishing::{Failure, route_of, use_publishing};
use crate::state::use_server;
use crate::ui::{ShowMore, Tone, callout, local_time, once};

const PER_PAGE: usize = 10;

/// Something to do to a workflow, whose failure its card shows.
pub(super) type Work = Box<dyn FnOnce(Workflow) -> LocalBoxFuture<'static, Result<(), Failure>>>;

/// They are asked for only while the fold is open.
pub(super) fn versions(
    workflow: Memo<Option<Workflow>>,
    act: Callback<Work>,
    on_opened: Option<Callback<()>>,
) -> AnyView {
    let (publishing, is_open, shown) = (use_publishing(), RwSignal::new(false), RwSignal::new(PER_PAGE));
    let route = move || workflow.read().as_ref().filter(|_| is_open.get()).map(|it| route_of(&it.id, "versions"));
    let read = use_server().watch::<Vec<Version>>(Signal::derive(route));
    let listed = Memo::new(move |_| read.get().unwrap_or(Ok(Vec::new())));
    let current = Memo::new(move |_| workflow.read().as_ref().map_or(0, |it| it.version));
    let is_out = move || workflow.read().as_ref().is_some_and(|it| it.standing != Standing::Unpublished);
    let is_from_file = move || workflow.read().as_ref().is_some_and(|it| it.is_from_file);
    let summary = NodeRef::<html::Summary>::new();
    let row = move |Version { number, published_ms }: Version| {
        let roll = move || {
            // The button is about to be hidden.
            _ = summary.get_untracked().map(|summary| summary.focus());
            act.run(Box::new(move |workflow| Box::pin(async move { publishing.roll_to(&workflow.id, number).await })));
        };
        let open = move || {
            act.run(Box::new(move |workflow| {
                Box::pin(async move {
                    publishing.open_copy(&workflow, number).await.map(|()| _ = on_opened.map(|it| it.try_run(())))
                })
            }));
        };
        let restore = move || {
            act.run(Box::new(move |workflow| {
                Box::pin(async move {
                    publishing.restore(&workflow.id, number).await.map(|()| _ = on_opened.map(|it| it.try_run(())))
                })
            }));
        };
        let rolling = move || if number < current.get() { "Roll back" } else { "Roll forward" };
        view! {
            <li class="row">
                <strong>{format!("Version {number}")}</strong>
                <span class="hint grow">{local_time(published_ms)}</span>
                <span class="tag" hidden=move || current.get() != number>"Current"</span>
                <button
                    type="button"
                    class="button small"
                    aria-label=move || format!("{} to version {number}", rolling())
                    hidden=move || current.get() == number || !is_out()
                    on:click=once(roll)
                >
                    {rolling}
                </button>
                <button type="button" class="button small" aria-label=format!("Restore to the draft: version {number}") hidden=is_from_file on:click=once(restore)>
                    "Restore to the draft"
                </button>
                <button type="button" class="button small" aria-label=format!("Open a copy of version {number}") on:click=once(open)>"Open a copy"</button>
            </li>
        }
    };
    let list = move || match listed.get() {
        Ok(all) => {
            let (count, rows) = (all.len(), all.into_iter().take(shown.get()).map(row).collect_view());
            view! { <ul class="secret-list" aria-label="Versions" hidden=count == 0>{rows}</ul><ShowMore shown count step=PER_PAGE /> }
                .into_any()
        }
        Err(cause) => callout(Tone::Danger, cause.to_string()),
    };
    view! {
        <details class="published-versions" on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
            <summary node_ref=summary>"Versions"</summary>
            {list}
        </details>
    }
    .into_any()
}
