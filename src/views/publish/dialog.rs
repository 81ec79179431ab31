//! The Publish dialog: the form, or how the workflow stands on the server.

use leptos::{html, prelude::*};
use planwire_api::Standing;

use super::{card::card, form::form, outcome::outcome_view};
use crate::state::publishing::{Outcome, Page, use_publishing};
use crate::state::use_editor;
use crate::ui::{Dialog, Icon, Tone, callout, icons, keep_focus_in_dialog};
use crate::views::server::NeedsServer;

#[component]
pub fn PublishDialog() -> impl IntoView {
    let publishing = use_publishing();
    // It outlives a server that is lost meanwhile, since a secret that was made is shown only here.
    let outcome = RwSignal::new(None::<Outcome>);
    view! {
        <Dialog title="Publish this workflow" on_close=move |()| publishing.dialog.set(None) class:publish=true>
            <NeedsServer purpose="Publishing">{contents(outcome)}</NeedsServer>
        </Dialog>
    }
    .into_any()
}

fn contents(outcome: RwSignal<Option<Outcome>>) -> AnyView {
    let publishing = use_publishing();
    // Settled once, so that the page does not change under the user's hands.
    Effect::new(move || {
        let is_listed = matches!(*publishing.all.read(), Some(Ok(_)));
        if publishing.dialog.get() != Some(Page::Fitting) || !is_listed {
            return;
        }
        let is_out = publishing.own.read().as_ref().is_some_and(|own| own.standing != Standing::Unpublished);
        let is_current = is_out && publishing.has_changes.get() == Some(false);
        publishing.dialog.set(Some(if is_current { Page::Status } else { Page::Form }));
    });
    let page = Memo::new(move |_| publishing.dialog.get());
    Effect::new(move || {
        page.track();
        keep_focus_in_dialog();
    });
    let problem = Memo::new(move |_| publishing.all.read().as_ref()?.as_ref().err().map(ToString::to_string));
    let shown = move || {
        match page.get() {
        Some(Page::Form) => untrack(|| form(outcome)),
        Some(Page::Status) => untrack(|| status(outcome)),
        Some(Page::Fitting) | None => view! {
            <p class="row muted" hidden=move || problem.read().is_some()><Icon icon=icons::LuLoaderCircle spin=true />"Asking the server…"</p>
        }
        .into_any(),
    }
    };
    view! { {move || problem.get().map(|text| callout(Tone::Danger, text))}{shown} }.into_any()
}

fn status(outcome: RwSignal<Option<Outcome>>) -> AnyView {
    let (publishing, editor) = (use_publishing(), use_editor());
    let is_new = move || {
        publishing.has_changes.get() == Some(true)
            || publishing.own.read().as_ref().is_some_and(|own| own.standing == Standing::Unpublished)
    };
    let has_secrets = move || {
        let document = editor.content.read();
        publishing.own.read().as_ref().is_some_and(|own| !own.keys.is_empty() || !own.hook_secrets.is_empty())
            || document.steps().iter().any(|step| document.uses_model(step))
    };
    let differs = move || {
        let text = "The workflow that is open differs from this version. Editing changes nothing on the server until you publish.";
        (publishing.has_changes.get() == Some(true)).then(|| callout(Tone::Info, text.to_owned()))
    };
    // The button that led here is gone.
    let top = NodeRef::<html::Div>::new();
    top.on_load(|top| request_animation_frame(move || _ = top.focus()));
    view! {
        <div node_ref=top class="stack publish-status" tabindex="-1">
            {move || outcome.get().map(|outcome| untrack(|| outcome_view(outcome)))}
            {card(publishing.own, None)}
            {differs}
            <div class="dialog-actions">
                <button type="button" class="button" hidden=move || !is_new() && !has_secrets() on:click=move |_| publishing.dialog.set(Some(Page::Form))>
                    {move || if is_new() { "Publish a new version…" } else { "Replace a secret…" }}
                </button>
                <button type="button" class="button primary" on:click=move |_| publishing.dialog.set(None)>"Done"</button>
            </div>
        </div>
    }
    .into_any()
}
