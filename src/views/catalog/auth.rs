//! The choice among an API's ways to authenticate.

use leptos::prelude::*;
use planwire_import::{AND, AuthWay};

use crate::ui::Prose;

/// Shows nothing unless some operation offers a choice. `chosen` is `None` until the user makes one.
#[component]
pub(super) fn AuthChoice(ways: Vec<AuthWay>, chosen: RwSignal<Option<String>>) -> impl IntoView {
    let ways: Vec<AuthWay> = ways.into_iter().filter(|way| way.is_alternative).collect();
    let usual = ways.iter().rev().max_by_key(|way| way.uses)?.name.clone();
    let (main, beside) = parted(&chosen.get_untracked().unwrap_or(usual), &ways);
    let (main, beside) = (RwSignal::new(main), RwSignal::new(beside));
    let joined = move || match (main.get(), beside.get()) {
        (main, beside) if beside.is_empty() || beside == main => main,
        (main, beside) => format!("{main}{AND}{beside}"),
    };
    Effect::watch(joined, move |names, _, _| chosen.set(Some(names.clone())), false);
    let row = |way: &AuthWay| {
        let name = StoredValue::new(way.name.clone());
        view! {
            <label>
                <input
                    type="radio"
                    name="auth"
                    prop:checked=move || main.get() == name.get_value()
                    on:change=move |_| main.set(name.get_value())
                />
                <b>{way.name.clone()}</b>
                <span class="hint"><Prose text=way.instructions() /></span>
            </label>
        }
    };
    let option = |way: &AuthWay| {
        let name = way.name.clone();
        view! { <option value=name.clone() selected=beside.get_untracked() == name>{name.clone()}</option> }
    };
    let others = ways.iter().filter(|way| !way.credentials.is_empty());
    Some(view! {
        <div class="field">
            <div class="row">
                <span id="auth-label" class="field-label grow">"Authentication"</span>
                <label class="row hint auth-beside">
                    "Also send"
                    <select on:change=move |event| beside.set(event_target_value(&event))>
                        <option value="">"Nothing else"</option>
                        {others.map(option).collect_view()}
                    </select>
                </label>
            </div>
            <div class="auth-ways" role="radiogroup" aria-labelledby="auth-label">{ways.iter().map(row).collect_view()}</div>
        </div>
    })
}

/// A choice as its main way, and the one that is sent beside it or nothing. A way's own name may be a joined one.
fn parted(names: &str, ways: &[AuthWay]) -> (String, String) {
    let is_way = |name: &str| ways.iter().any(|way| way.name == name);
    let mut splits = names.match_indices(AND).map(|(at, _)| (&names[..at], &names[at + 1..]));
    let (main, beside) =
        splits.find(|(main, beside)| !is_way(names) && is_way(main) && is_way(beside)).unwrap_or((names, ""));
    (main.to_owned(), beside.to_owned())
}
