//! What a dry run found: each write as it would be sent, and those that cannot be known in full.

use leptos::prelude::*;
use planwire_run::debug::{DependentWrite, StepRecord};

use super::call::withheld_view;
use crate::state::use_runs;
use crate::ui::{ShowMore, Tone, callout, counted};

const WRITES_PER_PAGE: usize = 20;

#[component]
pub fn Writes() -> impl IntoView {
    let (runs, shown) = (use_runs(), RwSignal::new(WRITES_PER_PAGE));
    let listed = Memo::new(move |_| {
        let listed = runs.with_record(|record| {
            let (placed, count) = record.list(shown.get(), StepRecord::is_withheld);
            let writes: Vec<_> = placed.into_iter().map(|placed| (placed.path, placed.record.clone())).collect();
            (writes, count, record.dependent_writes.clone())
        });
        listed.unwrap_or_default()
    });
    move || {
        let (writes, count, dependent) = listed.get();
        let dependent = dependent.into_iter().map(|DependentWrite { step, on }| {
            let text = format!(
                "`{step}` writes too, and depends on the reply to `{on}`. Only a real run can tell what it sends."
            );
            callout(Tone::Warning, text)
        });
        let writes = writes.into_iter().map(|(path, call)| {
            view! {
                <section class="withheld" aria-label=path.clone()>
                    <h4 class="mono">{path.clone()}</h4>
                    {call.withheld.clone().map(withheld_view)}
                </section>
            }
        });
        view! {
            <section class="stack" aria-label="Writes">
                <h3>{format!("{} not sent", counted(count, "write"))}</h3>
                <p class="muted">"A dry run makes the calls that only read, and holds back the rest. It has no result."</p>
                {dependent.collect_view()}
                {writes.collect_view()}
                <ShowMore shown count step=WRITES_PER_PAGE />
            </section>
        }
    }
}
