//! The lines that were changed both in the text and elsewhere, side by side.

use leptos::prelude::*;
use planwire_program::merge::{Conflict, Side};

use super::sheet::Sheet;

pub fn view(sheet: Sheet) -> AnyView {
    let side = move |side: Side, title: &'static str, choice: &'static str| {
        let lines = move |Conflict { typed, current }| match if side == Side::Typed { typed } else { current } {
            text if text.is_empty() => view! { <p class="typed-text muted">"Removed"</p> }.into_any(),
            text => view! { <pre class="typed-text mono" tabindex="0">{text}</pre> }.into_any(),
        };
        view! {
            <section aria-label=title>
                <div class="row">
                    <strong class="grow">{title}</strong>
                    <button type="button" class="button small" on:click=move |_| sheet.settle(Some(side))>{choice}</button>
                </div>
                {move || sheet.conflicts.get().into_iter().map(lines).collect_view()}
            </section>
        }
    };
    view! {
        <Show when=move || !sheet.conflicts.read().is_empty()>
            <div class="text-conflicts">
                {side(Side::Typed, "In this text", "Keep my lines")}
                {side(Side::Current, "In the workflow", "Keep the workflow’s lines")}
            </div>
        </Show>
    }
    .into_any()
}
