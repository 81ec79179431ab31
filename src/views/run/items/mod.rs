//! What lies within a step: its items, and the steps of a body. Each unfolds in turn, and only what is unfolded is drawn.

mod changes;
mod transcript;

use std::sync::Arc;

use leptos::{ev, prelude::*};
use planwire_run::debug::{Notes, StepRecord};
use serde_json::Value;

use self::{changes::changes_view, transcript::transcript};
use super::call::CallDetails;
use crate::state::trace::{
    Legend, badge_of, brief, first_failure, is_conversation, result, with_rulings, without_internals,
};
use crate::state::{Runs, use_runs};
use crate::ui::{JsonTree, Prose, ShowMore, StateTag};

const ROWS_PER_PAGE: usize = 50;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Child {
    Item(usize),
    Step(String),
}

fn went_wrong(call: &StepRecord) -> bool {
    call.has_failed() || call.has_failure_within
}

pub type Call = Memo<Option<Arc<StepRecord>>>;

/// `path` is that of `parent` in its run.
pub fn within(parent: Call, path: Signal<String>) -> AnyView {
    let converses = Memo::new(move |_| parent.get().is_some_and(|step| is_conversation(&step)));
    (move || if converses.get() { transcript(parent, path) } else { rows(parent, path) }).into_any()
}

/// Reads the legend of the run on show, or an empty one.
fn with_legend<T>(runs: Runs, read: impl Fn(&Legend) -> T) -> T {
    untrack(|| runs.with_record(|record| read(&record.legend))).unwrap_or_else(|| read(&Legend::default()))
}

/// Reads the notes of the run that `call` belongs to, or empty ones.
fn with_notes<T>(runs: Runs, path: &str, call: &Arc<StepRecord>, read: impl Fn(&Notes) -> T) -> T {
    let noted = untrack(|| runs.with_record(|record| record.notes_on(path, call).map(&read)));
    noted.flatten().unwrap_or_else(|| read(&Notes::default()))
}

/// How the call at `path` departs from what was proposed, if it does.
pub fn changes(runs: Runs, path: &str, call: &Arc<StepRecord>) -> Option<AnyView> {
    with_notes(runs, path, call, |notes| changes_view(notes, path))
}

/// An item's value in full, beside its call or its question.
pub fn item_view(item: &Value) -> AnyView {
    view! {
        <section class="step-call-half" aria-label="Item">
            <h4 class="section-title">"Item"</h4>
            <JsonTree value=without_internals(&Arc::new(item.clone())) />
        </section>
    }
    .into_any()
}

/// The id of the step that a path such as `each #2/send #3` ends in.
fn last_id(path: &str) -> &str {
    path.rsplit('/').next().and_then(|last| last.split(' ').next()).unwrap_or_default()
}

fn rows(parent: Call, path: Signal<String>) -> AnyView {
    let runs = use_runs();
    let (shown, wants_failed) = (RwSignal::new(ROWS_PER_PAGE), RwSignal::new(false));
    let has_failures = Memo::new(move |_| {
        parent.get().is_some_and(|step| step.items.failed > 0 || (step.has_failure_within && step.items.ended > 0))
    });
    let listed = Memo::new(move |_| {
        let (Some(step), only_failed) = (parent.get(), wants_failed.get() && has_failures.get()) else {
            return (Vec::new(), 0);
        };
        let items = step.calls.iter().filter(|(_, item)| !only_failed || went_wrong(item));
        let steps = with_legend(runs, |legend| {
            let is_listed = |(id, inner): &(&String, &Arc<StepRecord>)| !legend.is_minor(id) || inner.has_failed();
            Vec::from_iter(step.inside.0.iter().filter(is_listed).map(|(id, _)| Child::Step(id.clone())))
        });
        let count = if only_failed { items.clone().count() } else { step.calls.len() } + steps.len();
        let children = items.map(|(item, _)| Child::Item(*item)).chain(steps);
        (children.take(shown.get()).collect(), count)
    });
    let count = Memo::new(move |_| listed.read().1);
    let row = move |child: Child| {
        let is_loop = parent.get_untracked().is_some_and(|step| step.items.total.is_some());
        let name = match &child {
            Child::Item(item) => format!("{} {} ", if is_loop { "Item" } else { "Call" }, item + 1),
            Child::Step(id) => with_legend(runs, |legend| format!("{} ", legend.title(id))),
        };
        let (fold, own) =
            (if is_loop && matches!(child, Child::Item(_)) { Fold::Item } else { Fold::Call }, child.clone());
        let path = Signal::derive(move || match (&own, path.get()) {
            (Child::Item(item), path) => {
                untrack(|| runs.with_record(|it| it.path_of_item(&path, *item))).unwrap_or(path)
            }
            (Child::Step(id), path) => format!("{path}/{id}"),
        });
        let call = Memo::new(move |_| {
            let step = parent.get()?;
            match &child {
                Child::Item(item) => step.calls.get(item).cloned(),
                Child::Step(id) => step.inside.0.get(id).cloned(),
            }
        });
        folded_call(call, path, name, fold)
    };
    view! {
        <Show when=move || has_failures.get()>
            <label class="row small">
                <input type="checkbox" prop:checked=wants_failed on:change=move |event| wants_failed.set(event_target_checked(&event)) />
                "Only those that failed"
            </label>
        </Show>
        <Show when=move || { count.get() > 0 }>
            <div>
                <For each=move || listed.read().0.clone() key=Child::clone children=row />
                {move || view! { <ShowMore shown count=count.get() step=ROWS_PER_PAGE /> }}
            </div>
        </Show>
    }
    .into_any()
}

#[derive(Clone, Copy, PartialEq)]
enum Fold {
    /// Of a transcript's entry, which has said how the call went.
    Details,
    Call,
    /// Also shows the item's value, and its result or error.
    Item,
}

fn folded_call(call: Call, path: Signal<String>, name: String, fold: Fold) -> AnyView {
    let (runs, is_open) = (use_runs(), RwSignal::new(false));
    let on_toggle = move |event: ev::Event| {
        let now = event_target::<web_sys::Element>(&event).has_attribute("open");
        is_open.maybe_update(|is_open| std::mem::replace(is_open, now) != now);
    };
    let item = move |step: &Arc<StepRecord>, show: fn(&Value) -> AnyView| {
        let path = Some(path.get()).filter(|_| fold == Fold::Item)?;
        with_notes(runs, &path, step, |notes| notes.item_around(&path).map(show))
    };
    let own = move || {
        let step = call.get()?;
        let (item, changes) =
            (item(&step, item_view), (fold != Fold::Details).then(|| changes(runs, &path.read(), &step)));
        Some(view! { {changes}<CallDetails step has_run_ended=false />{item} })
    };
    let details = move || is_open.get().then(|| view! { <div class="stack">{own}{within(call, path)}</div> });
    let state = move || {
        let (call, path) = (call.get().filter(|_| fold != Fold::Details)?, path.get());
        let badge = with_legend(runs, |legend| badge_of(legend, last_id(&path), &call, false, false));
        let badge = with_notes(runs, &path, &call, |notes| with_rulings(badge.clone(), &call, notes, &path));
        let value = item(&call, |item| view! { " "<span class="item-value mono">{brief(item)}</span> }.into_any());
        let outcome = (fold == Fold::Item && !is_open.get()).then(|| outcome_view(&call));
        Some(view! { <StateTag badge />{value}{outcome} })
    };
    view! {
        <details class="run-fold" class:run-item=fold == Fold::Item on:toggle=on_toggle><summary>{name}{state}</summary>{details}</details>
    }
    .into_any()
}

fn outcome_view(call: &StepRecord) -> Option<AnyView> {
    Some(match first_failure(call) {
        Some(text) => view! { " "<span class="item-outcome item-error"><Prose text /></span> }.into_any(),
        None => {
            let text = result(call)?;
            view! { " "<span class="item-outcome muted mono truncate">"→ "{text}</span> }.into_any()
        }
    })
}
