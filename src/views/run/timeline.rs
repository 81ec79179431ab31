//! When each step, item and attempt of a run began and ended.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_builtin::Construct;
use planwire_connect::host::Host;
use planwire_run::debug::{Placed, StepRecord};

use crate::browser::BrowserHost;
use crate::state::{
    trace::{badge_in, badge_of, with_rulings},
    use_runs,
};
use crate::ui::{Badge, ShowMore, StateTag, duration};

const ROWS_PER_PAGE: usize = 100;

#[derive(Clone, PartialEq)]
struct Row {
    name: String,
    depth: usize,
    badge: Badge,
    call: Arc<StepRecord>,
}

/// `on_pick` gets the path of a step or item.
#[component]
pub fn Timeline(#[prop(into)] on_pick: Callback<String>) -> impl IntoView {
    let (runs, shown) = (use_runs(), RwSignal::new(ROWS_PER_PAGE));
    let listed = Memo::new(move |_| {
        let listed = runs.with_record(|record| {
            let (placed, count) = record.list(shown.get(), |_| true);
            let row = |Placed { path, name_at, depth, record: call }: Placed<'_>| {
                let (id, legend) = (path.get(name_at..).unwrap_or_default(), &record.legend);
                // Python takes no time to speak of, so only a loop and what failed are worth a row.
                if legend.construct(id).is_some_and(|it| it != Construct::For) && !call.has_failed() {
                    return None;
                }
                let name = if id.starts_with('#') { id.replace('#', "item ") } else { legend.title(id).to_owned() };
                let badge = match depth {
                    0 => badge_in(record, legend, id, call, false),
                    _ => with_rulings(
                        badge_of(legend, id, call, false, record.end.is_some()),
                        call,
                        &legend.notes,
                        &path,
                    ),
                };
                Some((path.clone(), Row { name, depth, badge, call: call.clone() }))
            };
            (placed.into_iter().filter_map(row).collect::<indexmap::IndexMap<_, _>>(), count)
        });
        listed.unwrap_or_default()
    });
    // The run's start, and how long it has taken.
    let span = Memo::new(move |_| {
        let span = runs.with_record(|record| {
            let so_far = || BrowserHost.now_ms().saturating_sub(record.started_ms);
            (record.started_ms, record.end.as_ref().map_or_else(so_far, |(_, took)| *took).max(1))
        });
        span.unwrap_or((0, 1))
    });
    let row = move |path: String| {
        let picked = path.clone();
        let row = Memo::new(move |_| listed.read().0.get(&path).cloned());
        let content = move || {
            let (Row { name, depth, badge, call }, span) = (row.get()?, span.get());
            let tone = badge.state.tone_class();
            let began = call.began_ms.or(call.ended_ms);
            // A retried call is drawn attempt by attempt, with its pauses as gaps.
            let parts: Vec<(u64, Option<u64>)> = match call.attempts.len() {
                2.. => call.attempts.iter().map(|sent| (sent.sent_ms, sent.ended_ms.or(call.ended_ms))).collect(),
                _ => Vec::from_iter(began.map(|began| (began, call.ended_ms))),
            };
            let began = began.map(|began| format!("at {}", duration(began.saturating_sub(span.0))));
            Some(view! {
                <span class="truncate" style=("--depth", depth.to_string())>{name}" "</span>
                <span class="timeline-track">{parts.into_iter().map(|part| bar(part, span, tone)).collect_view()}</span>
                <span class="muted small">{began}" "</span>
                <StateTag badge />
            })
        };
        view! { <button type="button" class="run-row timeline-row" on:click=move |_| on_pick.run(picked.clone())>{content}</button> }
    };
    let count = Memo::new(move |_| listed.read().1);
    view! {
        <section aria-label="Timeline">
            <For each=move || Vec::from_iter(listed.read().0.keys().cloned()) key=String::clone children=row />
            {move || view! { <ShowMore shown count=count.get() step=ROWS_PER_PAGE /> }}
        </section>
    }
}

fn bar((began, ended): (u64, Option<u64>), (start, length): (u64, u64), tone: &str) -> impl IntoView + use<> {
    let per_mille = |at: u64| (at.saturating_sub(start) * 1000 / length).min(1000);
    let (from, to) = (per_mille(began), ended.map_or(1000, per_mille));
    view! { <i class=tone.to_owned() style=("--from", from.to_string()) style=("--to", to.to_string()) /> }
}
