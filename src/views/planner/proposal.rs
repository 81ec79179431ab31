//! A change that the model proposes, shown beside the workflow until the user accepts or rejects it.

use leptos::prelude::*;
use planwire_plan::{ChangeKind, StepChange};

use crate::state::Consent;
use crate::state::learning::{Learning, Proposal, Told};
use crate::ui::{Badge, Dialog, StateTag, StepState, Tone, callout};
use crate::views::{canvas::Preview, cases::ConsentDialog};

#[component]
pub fn LearningDialogs() -> impl IntoView {
    let learning @ Learning { proposal, question, .. } = expect_context();
    let on_agree = Callback::new(move |asked: Consent| {
        let answer = question.write().take();
        answer.map(|(_, answer)| answer.send(asked.covers_writes()));
    });
    let on_close = Callback::new(move |()| question.set(None));
    move || {
        let asked = question.read().as_ref().map(|(asked, _)| asked.clone());
        let asking = asked.map(|asked| view! { <ConsentDialog asked on_agree on_close /> }.into_any());
        asking.or_else(|| proposal.get().map(|proposal| proposal_dialog(learning, proposal)))
    }
}

fn badge(kind: ChangeKind) -> Badge {
    let state = match kind {
        ChangeKind::Added => StepState::Added,
        ChangeKind::Changed => StepState::Changed,
        ChangeKind::Removed => StepState::Removed,
    };
    Badge { state, text: String::new() }
}

fn proposal_dialog(learning: Learning, Proposal { preview, edit, changes, notes }: Proposal) -> AnyView {
    let (editor, close) = (learning.editor, move || learning.proposal.set(None));
    let badges = changes.iter().map(|Told { change, .. }| (change.step.clone(), badge(change.kind))).collect();
    let accept = move |_| {
        close();
        if editor.apply(edit.clone()) {
            editor.leave_to(0);
            editor.look_afresh();
            editor.notices.show(Tone::Success, "Changed the workflow. Undo takes it back.");
        }
    };
    let row = |Told { change, is_code, meaning }| {
        let (step, StepChange { kind, details, .. }) = (change.subject().to_owned(), change);
        view! {
            <li>
                <div class="row"><StateTag badge=badge(kind) />" "<strong class="truncate">{step}</strong></div>
                <div class="change-details" class:change-code=is_code>{details.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()}</div>
                {(!meaning.is_empty()).then(|| view! { <p class="change-details">{meaning.join(" ")}</p> })}
            </li>
        }
    };
    view! {
        <Dialog title="Proposed change" on_close=move |()| close()>
            <div class="proposal">
                <div class="proposal-changes stack" tabindex="0" role="group" aria-label="Changes">
                    {notes.into_iter().map(|(tone, text)| callout(tone, text)).collect_view()}
                    <ul class="stack">{changes.into_iter().map(row).collect_view()}</ul>
                </div>
                <Preview document=preview badges />
            </div>
            <div class="dialog-actions">
                <p class="hint grow">"The workflow stays as it is until you accept."</p>
                <button type="button" class="button" on:click=move |_| close()>"Reject"</button>
                <button type="button" class="button primary" on:click=accept>"Accept"</button>
            </div>
        </Dialog>
    }
    .into_any()
}
