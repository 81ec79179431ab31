//! A change that the model proposes, shown beside the workflow until the user accepts or rejects it.

use leptos::prelude::*;
use planwire_engine::{
    Document, Edit,
    check::check,
    plan::{ChangeKind, ReviseError, Revision, StepChange},
};
use planwire_graph::revision::{Placed, place};

use super::{
    learn::Learning,
    planning::{Cause, Failure},
};
use crate::{
    canvas::Preview,
    run::{StateTag, callout},
    ui::Dialog,
    vocabulary::{Badge, StepState, Tone},
};

#[derive(Clone)]
pub struct Proposal {
    preview: Document,
    edit: Edit,
    changes: Vec<StepChange>,
    notes: Vec<(Tone, String)>,
}

impl Learning {
    /// Offers what the model made of `base`, with a `verdict` on it if there is one.
    pub(super) fn propose(
        self,
        base: &Document,
        revision: Result<Revision, ReviseError>,
        verdict: Option<(Tone, String)>,
    ) {
        let document = self.editor.document_untracked();
        let revision = match revision {
            Ok(revision) => revision,
            Err(ReviseError::Plan(error)) => return self.planning.fail(&error, None),
            Err(error) => return self.refuse(error.to_string()),
        };
        if revision.changes.is_empty() {
            let (tone, text) = verdict.unwrap_or((Tone::Info, "The model's plan is the same as yours.".to_owned()));
            self.planning.remarks.set(revision.notes);
            return self.editor.notices.show(tone, format!("Nothing changed. {text}"));
        }
        if !document.same_but_for_layout(base) {
            return self
                .refuse("The workflow was edited while the model worked, and your edit stands. Ask again.".into());
        }
        let errors = check(&revision.document.for_sharing()).into_iter().filter(|found| found.is_error());
        let errors = errors.take(3).map(|error| (Tone::Danger, error.message));
        let notes = revision.notes.iter().map(|note| (Tone::Warning, note.clone()));
        let notes = verdict.into_iter().chain(notes).chain(errors).collect();
        match place(&document, &revision) {
            Ok(Placed { preview, edit }) => {
                self.proposal.set(Some(Proposal { preview, edit, changes: revision.in_words(&document), notes }))
            }
            Err(error) => self.refuse(error.to_string()),
        }
    }

    pub(super) fn refuse(self, message: String) {
        self.planning.failure.set(Some(Failure { message, draft: None, cause: Cause::Request }));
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

pub(super) fn view(learning: Learning, Proposal { preview, edit, changes, notes }: Proposal) -> AnyView {
    let (editor, close) = (learning.editor, move || learning.proposal.set(None));
    let badges = changes.iter().map(|change| (change.step.clone(), badge(change.kind))).collect();
    let accept = move |_| {
        close();
        if editor.apply(edit.clone()) {
            editor.leave_to(0);
            editor.fit();
            editor.notices.show(Tone::Success, "Changed the workflow. Undo takes it back.");
        }
    };
    let row = |StepChange { step, kind, details }| {
        view! {
            <li>
                <div class="row"><StateTag badge=badge(kind) />" "<strong class="truncate">{step}</strong></div>
                <div class="change-details">{details.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()}</div>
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
