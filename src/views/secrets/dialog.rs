//! The dialog that lists secrets by name and origin, and adds, replaces and forgets them. It shows no value.

use leptos::{ev, html, prelude::*};
use planwire_document::http::SecretName;

use super::fields::Remember;
use super::places::{places_of, sent_to};
use crate::state::secrets::{Keep, instruction_for, use_secrets};
use crate::state::{use_catalog, use_editor};
use crate::ui::{Dialog, Empty, Prose, icons, problem_callout};

#[component]
pub fn SecretsDialog() -> impl IntoView {
    let shows = use_secrets().shows_dialog;
    view! {
        <Show when=move || shows.get()>
            <Dialog title="Secrets" on_close=move |()| shows.set(false)>
                <Contents />
            </Dialog>
        </Show>
    }
}

#[component]
fn Contents() -> impl IntoView {
    let store = use_secrets();
    let [name, origin, value] = [(); 3].map(|()| RwSignal::new(String::new()));
    let (remembers, problem, done) = (RwSignal::new(false), RwSignal::new(None), RwSignal::new(String::new()));
    let (name_field, value_field) = (NodeRef::<html::Input>::new(), NodeRef::<html::Input>::new());
    let mut documents = vec![use_editor().document_untracked()];
    documents.extend(use_catalog().sources.read_untracked().iter().cloned());
    let places = StoredValue::new(places_of(&mut documents.iter().flat_map(|it| it.tools()).map(|tool| tool.json())));
    let listed = Memo::new(move |_| store.list());
    let is_replacing = move || store.has(&SecretName { name: name.get(), origin: origin.get() });
    let instruction = move || {
        let secret = SecretName {
            name: name.read().trim().to_owned(),
            origin: origin.read().trim().trim_end_matches('/').to_owned(),
        };
        let place = places.with_value(|all| all.iter().any(|(own, _)| *own == secret).then(|| sent_to(all, &secret)));
        let instruction = instruction_for(&store.instructions.read(), &secret);
        view! {
            {place.map(|text| view! { <p class="hint"><Prose text /></p> })}
            {instruction.map(|text| view! { <p class="hint secret-instruction"><Prose text /></p> })}
        }
    };

    let row = move |(secret, keep): (SecretName, Keep)| {
        let which = format!("{} for {}", secret.name, secret.origin);
        let (replace_label, forget_label) = (format!("Replace {which}"), format!("Forget {which}"));
        let place = sent_to(&places.read_value(), &secret);
        let held = StoredValue::new(secret.clone());
        let replace = move |_| {
            name.set(held.get_value().name);
            origin.set(held.get_value().origin);
            remembers.set(keep == Keep::Device);
            _ = value_field.get_untracked().map(|field| field.focus());
        };
        let forget = move |_| {
            done.set(format!("Forgot {which}."));
            _ = name_field.get_untracked().map(|field| field.focus());
            store.forget(&held.get_value());
        };
        view! {
            <li class="row">
                <div class="grow"><strong>{secret.name}</strong><div class="hint"><Prose text=place /></div></div>
                <span class="tag">{if keep == Keep::Device { "Remembered" } else { "This tab" }}</span>
                <button type="button" class="button small" aria-label=replace_label on:click=replace>"Replace"</button>
                <button type="button" class="button small danger" aria-label=forget_label on:click=forget>"Forget"</button>
            </li>
        }
    };
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let keep = Keep::remembered_if(remembers.get());
        let outcome = store.set(name.get().trim(), origin.get().trim(), &value.get(), keep);
        if outcome.is_ok() {
            done.set(format!("Saved {}.", name.get().trim()));
            [name, origin, value].into_iter().for_each(|field| field.set(String::new()));
            remembers.set(false);
        }
        problem.set(outcome.err().map(|error| error.to_string()));
    };
    let empty = || {
        view! {
            <Empty icon=icons::LuKeyRound title="No secrets yet">
                <Prose text="Write `{secret:NAME}` in a tool's URL or header, and give its value here or when it runs." />
            </Empty>
        }
    };
    view! {
        <p class="muted">"Each value is sent to its one origin only, and stays out of exports, links, results and prompts."</p>
        <Show when=move || !listed.read().is_empty() fallback=empty>
            <ul class="secret-list" aria-label="Secrets">{move || listed.get().into_iter().map(row).collect_view()}</ul>
        </Show>
        <form class="stack" on:submit=on_submit>
            <div class="secret-identity">
                <label class="field">
                    <span class="field-label">"Name"</span>
                    <input data-name node_ref=name_field required placeholder="API_KEY" spellcheck="false" bind:value=name />
                </label>
                <label class="field">
                    <span class="field-label">"Origin"</span>
                    <input required placeholder="https://api.example.com" spellcheck="false" bind:value=origin />
                </label>
            </div>
            <label class="field">
                <span class="field-label">"Value"</span>
                <input node_ref=value_field type="password" autocomplete="off" required bind:value=value />
            </label>
            {instruction}
            <Remember remembers />
            {problem_callout(problem)}
            <div class="dialog-actions">
                <span class="grow muted small" role="status">{done}</span>
                <button type="submit" class="button primary">
                    {move || if is_replacing() { "Replace secret" } else { "Add secret" }}
                </button>
            </div>
        </form>
    }
}
