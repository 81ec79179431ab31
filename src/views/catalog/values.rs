//! Every value of a pasted cURL command, each with a box that makes it a secret.

use leptos::{ev, prelude::*};
use planwire_import::{CommandValue, Marks, Spot, ValuePlace};

#[component]
pub(super) fn CommandValues(values: Memo<Vec<CommandValue>>, marks: RwSignal<Marks>) -> impl IntoView {
    let spots = move || Vec::from_iter(values.read().iter().map(|value| value.spot.clone()).enumerate());
    view! {
        <Show when=move || !values.read().is_empty()>
            <div class="field">
                <span id="values-label" class="field-label">"Values in the command ("{move || values.read().len()}")"</span>
                <p class="hint">
                    "Tick each that is a secret. It is then kept for this tab, and sent only to this server. \
                     The rest are saved in the tool, and go into every file and link that you share."
                </p>
                <ul class="import-values" aria-labelledby="values-label" tabindex="0">
                    <For each=spots key=Clone::clone children=move |(index, spot)| row(index, spot, values, marks) />
                </ul>
                <SecretTexts values marks />
            </div>
        </Show>
    }
}

fn row(index: usize, spot: Spot, values: Memo<Vec<CommandValue>>, marks: RwSignal<Marks>) -> impl IntoView {
    let Spot { place, name, value } = spot.clone();
    let (is_left_out, label, spot) = (place == ValuePlace::Cookie, spot.label(), StoredValue::new(spot));
    let secrets =
        Memo::new(move |_| values.read().get(index).map(|value| value.secrets.join(", ")).unwrap_or_default());
    let is_ticked = move || marks.read().of(&spot.read_value()).unwrap_or(is_left_out || !secrets.read().is_empty());
    // A second click goes back to what was guessed, which may be a secret in only a part of the value.
    let toggle = move |event: ev::Event| {
        let (spots, spot) = (&mut marks.write().spots, spot.get_value());
        match spots.iter().position(|(marked, _)| *marked == spot) {
            Some(at) => drop(spots.remove(at)),
            None => spots.push((spot, event_target_checked(&event))),
        }
    };
    let fate = move || match secrets.get() {
        _ if is_left_out => "Neither sent nor saved".to_owned(),
        names if names.is_empty() => "Saved in the tool".to_owned(),
        names if values.read().get(index).is_some_and(|value| value.is_partly_saved) => {
            format!("In part the secret {names}")
        }
        names => format!("Kept as the secret {names}"),
    };
    view! {
        <li>
            <label>
                <input type="checkbox" aria-label=format!("Secret: {label}") disabled=is_left_out prop:checked=is_ticked on:change=toggle />
                <span><span class="hint">{place.word()}</span>" "<b>{name}</b></span>
                <code>{value}</code>
                <span class="import-fate hint" class:is-secret=move || !secrets.read().is_empty()>{fate}</span>
            </label>
        </li>
    }
}

/// For a key inside a longer value, such as a body of XML.
#[component]
fn SecretTexts(values: Memo<Vec<CommandValue>>, marks: RwSignal<Marks>) -> impl IntoView {
    let typed = RwSignal::new(String::new());
    let text = move || typed.read().trim().to_owned();
    let is_found = move || {
        let text = text();
        !text.is_empty()
            && values.read().iter().any(|it| it.spot.place != ValuePlace::Cookie && it.spot.value.contains(&text))
    };
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let (text, mut marks) = (text(), marks.write());
        // A value that was unticked would keep the text.
        marks.spots.retain(|(spot, is_secret)| *is_secret || !spot.value.contains(&text));
        marks.texts.push(text);
        typed.set(String::new());
    };
    view! {
        <form class="row" on:submit=on_submit>
            <input
                class="grow"
                spellcheck="false"
                autocomplete="off"
                aria-label="A secret inside a longer value"
                placeholder="A secret inside a longer value: paste just that part here"
                bind:value=typed
            />
            <button type="submit" class="button" disabled=move || !is_found()>"Mark as secret"</button>
            <Show when=move || !marks.read().texts.is_empty()>
                <button type="button" class="button" on:click=move |_| _ = marks.write().texts.pop()>"Undo mark"</button>
            </Show>
        </form>
    }
}
