//! One of the server's workflows: how it stands, its addresses and troubles, and what can be done to it.

use leptos::{html, prelude::*, task::spawn_local};
use planwire_api::{Standing, TriggerState, Workflow};
use planwire_document::trigger::Kind;

use super::versions::{Work, versions};
use crate::browser::popup::web_address;
use crate::state::publishing::use_publishing;
use crate::ui::{Icon, Tone, callout, icons, once, problem_callout, to_copy};

/// The tone, the icon and the word.
pub(super) fn look_of(standing: Standing) -> (&'static str, icondata_core::Icon, &'static str) {
    match standing {
        Standing::Live => (Tone::Success.class(), icons::LuRadio, "Live"),
        Standing::Paused => (Tone::Warning.class(), icons::LuPause, "Paused"),
        Standing::Unpublished => ("", icons::LuCircleSlash, "Unpublished"),
    }
}

pub fn standing_tag(standing: Standing) -> AnyView {
    let (tone, icon, word) = look_of(standing);
    view! { <span class=format!("tag {tone}")><Icon icon />{word}</span> }.into_any()
}

/// `on_opened` is called when the editor has been given one of its versions. Only a card of the list has it.
pub(super) fn card(workflow: Memo<Option<Workflow>>, on_opened: Option<Callback<()>>) -> AnyView {
    let (publishing, problem) = (use_publishing(), RwSignal::new(None));
    let act = Callback::new(move |work: Work| {
        let Some(workflow) = workflow.get_untracked() else { return };
        spawn_local(async move { _ = problem.try_set(work(workflow).await.err().map(|it| it.to_string())) });
    });
    let set = move |standing| {
        act.run(Box::new(move |workflow| {
            Box::pin(async move { publishing.set_standing(&workflow.id, standing).await })
        }));
    };
    let edit = move || {
        act.run(Box::new(move |workflow| {
            Box::pin(async move {
                publishing.open_to_edit(&workflow).await.map(|()| _ = on_opened.map(|it| it.try_run(())))
            })
        }));
    };
    let standing = Memo::new(move |_| workflow.read().as_ref().map_or(Standing::Unpublished, |it| it.standing));
    let name = Memo::new(move |_| workflow.read().as_ref().map(|it| it.name.clone()).unwrap_or_default());
    let is_from_file = move || workflow.read().as_ref().is_some_and(|it| it.is_from_file);
    let heading = move || {
        let version = workflow.read().as_ref()?.version;
        let from = if is_from_file() { ", from a file on its command line" } else { "" };
        Some(view! {
            <strong>{name}</strong>
            {standing_tag(standing.get())}
            <span class="muted">{format!("Version {version}{from}")}</span>
        })
    };
    let (is_out, is_paused) =
        (move || standing.get() != Standing::Unpublished, move || standing.get() == Standing::Paused);
    let (is_asking, top) = (RwSignal::new(false), NodeRef::<html::Div>::new());
    let answer = move |is_yes: bool| {
        is_asking.set(false);
        _ = top.get_untracked().map(|top| top.focus());
        if is_yes {
            set(Standing::Unpublished);
        }
    };
    let question = move || {
        view! {
            <div class="row sign-in-offer" role="alert">
                <p class="grow">"It gives up its addresses, and forgets what its polls have seen. Its versions and runs stay."</p>
                <button type="button" class="button small" on:click=move |_| answer(false)>"Keep it"</button>
                <button type="button" class="button small danger" on:click=move |_| answer(true)>"Yes, unpublish"</button>
            </div>
        }
    };
    let count = Memo::new(move |_| workflow.read().as_ref().map_or(0, |it| it.triggers.len()));
    let triggers = move || (0..count.get()).map(|index| untrack(|| trigger_row(workflow, index))).collect_view();
    view! {
        <div node_ref=top class="published stack" role="group" tabindex="-1" aria-label=name>
            <div class="row published-head">
                <p class="connection-name grow" aria-live="polite">{heading}</p>
                <button type="button" class="button small" hidden=move || on_opened.is_none() || is_from_file() on:click=once(edit)>
                    <Icon icon=icons::LuPencil />"Edit"
                </button>
                <button
                    type="button"
                    class="button small"
                    hidden=move || !is_out()
                    on:click=once(move || set(if untrack(is_paused) { Standing::Live } else { Standing::Paused }))
                >
                    {move || view! { <Icon icon=if is_paused() { icons::LuPlay } else { icons::LuPause } /> }}
                    {move || if is_paused() { "Resume" } else { "Pause" }}
                </button>
                <button type="button" class="button small danger" hidden=move || !is_out() on:click=move |_| is_asking.set(true)>"Unpublish"</button>
            </div>
            {move || is_asking.get().then(question)}
            {problem_callout(problem)}
            {triggers}
            {versions(workflow, act, on_opened)}
        </div>
    }
    .into_any()
}

/// Its address stays as it is while its trouble comes and goes, so that it can be selected.
fn trigger_row(workflow: Memo<Option<Workflow>>, index: usize) -> AnyView {
    let state = move || workflow.read().as_ref()?.triggers.get(index).cloned();
    let place = Memo::new(move |_| state().map(|TriggerState { kind, url, label, .. }| (kind, url, label)));
    let trouble = Memo::new(move |_| state()?.trouble);
    let next = Memo::new(move |_| state()?.next);
    let due = move || next.get().map(|next| view! { <span class="muted">{format!("Next: {next}")}</span> });
    let shown = move || {
        let (kind, url, label) = place.get()?;
        let link = url.as_deref().and_then(web_address).filter(|_| kind == Kind::Form).map(|url| {
            view! { <a class="button" href=String::from(url) target="_blank" rel="noopener"><Icon icon=icons::LuExternalLink />"Open"</a> }
        });
        Some(match url {
            Some(url) => {
                let label = if kind == Kind::Form { "Form address" } else { "Webhook address" };
                view! { <div class="published-address">{to_copy(label, url, "")}{link}</div> }.into_any()
            }
            None => {
                view! { <p class="row"><Icon icon=icons::trigger_icon(Some(kind)) /><span>{label}</span>" "{due}</p> }
                    .into_any()
            }
        })
    };
    view! { {shown}{move || trouble.get().map(|text| callout(Tone::Warning, text))} }.into_any()
}
