//! Public APIs that need no key and answer browsers. Their tools are fetched when one is chosen.

use leptos::prelude::*;

use crate::state::use_catalog;

/// The file in `public/catalog`, the API, and what it is good for.
const APIS: [(&str, &str, &str); 3] = [
    (
        "open-meteo",
        "Open-Meteo",
        "Find a place, and get its weather, forecast and elevation. Free for non-commercial use, with credit.",
    ),
    ("frankfurter", "Frankfurter", "Exchange rates from central banks, today's and past ones."),
    ("wikipedia", "Wikipedia", "Search the English Wikipedia."),
];

#[component]
pub fn StarterSet() -> impl IntoView {
    let catalog = use_catalog();
    let entry = move |(file, name, purpose): (&'static str, &'static str, &'static str)| {
        view! {
            <li class="row">
                <span class="grow"><b>{name}</b><p class="hint">{purpose}</p></span>
                <button
                    type="button"
                    class="button"
                    aria-label=format!("Choose tools of {name}")
                    on:click=move |_| catalog.import_url(format!("catalog/{file}.json"))
                >
                    "Choose tools"
                </button>
            </li>
        }
    };
    view! {
        <p class="hint">"Public APIs that need no key, and allow calls from a browser."</p>
        <ul class="stack">{APIS.map(entry)}</ul>
    }
}
