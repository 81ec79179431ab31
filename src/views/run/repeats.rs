//! The writes that going on would send again, each with the choice of keeping its earlier result.

use std::collections::HashSet;

use leptos::prelude::*;
use planwire_run::{Repeat, debug::Withheld};

use super::call::withheld_view;
use crate::ui::{Prose, Tone, callout, counted, named};

/// `kept` has the steps that are not to be sent again.
pub fn repeats_view(repeats: Vec<(Repeat, Option<Withheld>)>, kept: RwSignal<HashSet<String>>) -> Option<AnyView> {
    let writes: usize = repeats.iter().map(|(repeat, _)| repeat.earlier.len()).sum();
    let verb =
        if repeats.iter().all(|(repeat, _)| repeat.due.is_none() || repeat.has_other_items) { "may" } else { "would" };
    let lead = format!(
        "Going on {verb} send {} again. Untick a step to keep its earlier result instead.",
        counted(writes, "write")
    );
    let rows = Vec::from_iter(repeats.into_iter().map(|(repeat, call)| row(repeat, call, kept)));
    (!rows.is_empty()).then(|| {
        view! { {callout(Tone::Warning, lead)}<ul class="run-repeats" aria-label="Writes that would be sent again">{rows}</ul> }.into_any()
    })
}

fn row(repeat: Repeat, call: Option<Withheld>, kept: RwSignal<HashSet<String>>) -> AnyView {
    let made = if repeat.is_in_doubt { "May have been sent" } else { "Sent" };
    let earlier = if repeat.earlier == [repeat.step.clone()] {
        "already".to_owned()
    } else {
        format!("as {}", named(&repeat.earlier))
    };
    let cause = match repeat.due {
        Some(_) if repeat.has_other_items => {
            "Its items or its step have changed, so the calls that are due may be those. Unticked, each that cannot be told \
             from them waits for your approval."
        }
        Some(_) if repeat.earlier.len() > 1 => "Its tool or arguments have changed since. The first would now be:",
        Some(_) => "Its tool or arguments have changed since.",
        None => "It depends on calls that are yet to be made, and is sent only if its arguments come out differently.",
    };
    let (label, step) = (format!("Send `{}` again", repeat.step), StoredValue::new(repeat.step));
    let choose = move |event| {
        _ = if event_target_checked(&event) {
            kept.write().remove(&*step.read_value())
        } else {
            kept.write().insert(step.get_value())
        };
    };
    view! {
        <li>
            <label class="row">
                <input type="checkbox" prop:checked=move || !kept.read().contains(&*step.read_value()) on:change=choose />
                <strong><Prose text=label /></strong>
            </label>
            <p class="hint"><Prose text=format!("{made} {earlier}. {cause}") /></p>
            {call.map(withheld_view)}
        </li>
    }
    .into_any()
}
