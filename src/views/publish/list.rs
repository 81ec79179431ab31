//! All the server's workflows.

use leptos::prelude::*;
use planwire_api::Workflow;

use super::card::card;
use crate::state::publishing::use_publishing;
use crate::ui::{Empty, Tone, callout, icons};

/// It stands inside a `NeedsServer`. `on_opened` is called when the editor has been given one of them.
#[component]
pub fn PublishedList(#[prop(into)] on_opened: Callback<()>) -> impl IntoView {
    let all = use_publishing().all;
    let listed = Memo::new(move |_| {
        let ids = |all: &Vec<Workflow>| Vec::from_iter(all.iter().map(|workflow| workflow.id.clone()));
        all.read().as_ref().map(|all| all.as_ref().map(ids).map_err(ToString::to_string))
    });
    let item = move |id: String| {
        let workflow = Memo::new(move |_| all.read().as_ref()?.as_ref().ok()?.iter().find(|it| it.id == id).cloned());
        view! { <li>{card(workflow, Some(on_opened))}</li> }
    };
    let otherwise = move || {
        match listed.get()? {
        Ok(ids) => ids.is_empty().then(|| {
            view! { <Empty icon=icons::LuRocket title="Nothing is published yet">"Give a workflow a trigger, and press Publish."</Empty> }
                .into_any()
        }),
        Err(cause) => Some(callout(Tone::Danger, cause)),
    }
    };
    view! {
        {otherwise}
        <ul class="stack published-list" aria-label="Published workflows">
            <For each=move || listed.get().and_then(Result::ok).unwrap_or_default() key=String::clone children=item />
        </ul>
    }
    .into_any()
}
