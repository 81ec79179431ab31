//! From a request to run, to a run or to the dialog on the way.

use std::{collections::HashSet, sync::Arc};

use leptos::prelude::*;
use planwire_check::review::{Review, review};
use planwire_check::{check, error_count};
use planwire_document::{INPUT_ID, knowledge::is_searched};
use planwire_run::debug::{Aim, NoSuchStep, Plan};
use planwire_run::{Refusal, StepState};
use serde_json::{Value, json};

use super::Runs;
use super::blanks::{Blanks, blanks};
use crate::browser::page_url;
use crate::state::{Panel, chats::Message};
use crate::storage::StorageError;
use crate::vocabulary::{Tone, counted, named};

/// What the user sees and answers before a run.
#[derive(Clone)]
pub struct Questions {
    pub aim: Aim,
    /// Of what is to run.
    pub review: Review,
    /// For a workflow from outside: the review to read, and whether that covers the whole workflow.
    pub unread: Option<(Review, bool)>,
    pub needs_input: bool,
    /// What is used when none is asked for.
    pub input: Value,
    /// The chat message that the run is for, which goes into the input.
    pub message: Option<Message>,
}

/// Why a run did not start, or go on.
#[derive(Debug, thiserror::Error)]
pub(super) enum NotStarted {
    #[error("This workflow is running. Stop it, or let it end.")]
    Running,
    #[error("There is nothing to run yet. Describe a task, or add a tool as a step.")]
    NoSteps,
    #[error("There is nothing to run yet, as what you typed in {0} is unapplied.")]
    OnlyUnapplied(String),
    #[error("Fix the {} listed under Problems, then run again.", counted(*.0, "error"))]
    Errors(usize),
    #[error(transparent)]
    NoPlan(NoSuchStep),
    #[error("That run has since been finished or discarded in another tab.")]
    Gone,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Storage(#[from] StorageError),
    #[error(transparent)]
    Unavailable(#[from] planwire_on_demand::Unavailable),
}

impl NotStarted {
    fn tone(&self) -> Tone {
        match self {
            Self::Running | Self::NoSteps => Tone::Info,
            Self::Errors(_) | Self::OnlyUnapplied(_) => Tone::Warning,
            Self::NoPlan(_) | Self::Gone | Self::Refused(_) | Self::Storage(_) | Self::Unavailable(_) => Tone::Danger,
        }
    }
}

impl Runs {
    /// Starts a run of the open workflow, or first opens the dialog if there is something to ask or to warn of.
    pub fn request(self, aim: Aim) {
        self.request_for(aim, None);
    }

    /// As [`Self::request`], for a turn of a chat.
    pub fn send(self, message: Message) {
        self.request_for(Aim::Whole, Some(message));
    }

    pub fn request_for(self, aim: Aim, message: Option<Message>) {
        self.editor.when_checked(move || {
            if let Err(reason) = untrack(|| self.launch(aim, message)) {
                self.editor.notices.show(reason.tone(), reason);
            }
        });
    }

    /// As [`Self::request`], for the one selected step.
    pub fn request_selected(self, aim: fn(String) -> Aim) {
        let (selection, document) = (self.editor.selection.get_untracked(), self.editor.content.get_untracked());
        match selection.first().filter(|key| selection.len() == 1 && document.step(key).is_some()) {
            _ if untrack(|| self.editor.open_tool()).is_some() => {
                self.editor
                    .notices
                    .show(Tone::Info, "These steps run as a whole. Go back, and run the step that calls them.");
            }
            Some(key) => self.request(aim(key.clone())),
            None => self.editor.notices.show(Tone::Info, "Select one step first."),
        }
    }

    fn launch(self, aim: Aim, message: Option<Message>) -> Result<(), NotStarted> {
        if self.is_running() {
            return Err(NotStarted::Running);
        }
        let (editor, document) = (self.editor, self.document());
        if document.steps().is_empty() {
            let typed = editor.unapplied.waiting().into_iter().next();
            return Err(typed.map_or(NotStarted::NoSteps, |typed| NotStarted::OnlyUnapplied(typed.address.to_string())));
        }
        let known = self.with_bench(|bench| bench.results.input().cloned()).flatten();
        let known = match &message {
            Some(message) => message.input(&document),
            None => known.filter(|_| matches!(aim, Aim::Only(_))),
        };
        let plan = self.plan(aim.clone(), known.clone().unwrap_or_else(|| json!({}))).map_err(NotStarted::NoPlan)?;
        let found = if aim.target().is_some() { Arc::new(check(&plan.document)) } else { editor.diagnostics.get() };
        let errors = error_count(&found);
        if errors > 0 && errors == blanks(&found).count() {
            self.blanks.set(Some(Blanks::new(aim, message, &found)));
            return Ok(());
        }
        if errors > 0 {
            editor.panel.set(Some(Panel::Problems));
            return Err(NotStarted::Errors(errors));
        }
        if !self.connection.is_ready_for(&plan.document, &mut plan.calls()) {
            return Ok(());
        }
        let own = review(&plan.document, page_url().as_ref()).map_err(Refusal::from)?;
        let unread = (!editor.trusted.get() && (!own.is_empty() || is_searched(&plan.document))).then(|| {
            review(&document, page_url().as_ref()).map_or_else(|_| (own.clone(), false), |whole| (whole, true))
        });
        let takes_input = plan.document.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID))
            || !plan.document.schema(plan.document.field("input_schema")).fields().is_empty();
        let (held, input) = (self.secrets.secrets(), plan.scope.input.clone());
        // The inputs may have changed since the session asked for them.
        let is_outdated = |message: &Message| {
            !message.other_fields(&document).is_empty()
                && matches!(plan.prepare(self.options()), Err(Refusal::Input(_)))
        };
        let needs_input = takes_input && (known.is_none() || message.as_ref().is_some_and(is_outdated));
        let mut asked = Questions { aim, unread, needs_input, input, message, review: own };
        let is_open = asked.unread.is_some()
            || asked.needs_input
            || !asked.review.secrets.iter().all(|secret| held.contains(secret))
            || !self.cautions(&plan, &asked.review).is_empty();
        if !is_open {
            match self.start(plan, asked.message.clone()) {
                Ok(()) => return Ok(()),
                Err(Refusal::Input(_)) if asked.message.is_none() => asked.needs_input = true,
                Err(refusal) => return Err(refusal.into()),
            }
        }
        self.asked.set(Some(asked));
        Ok(())
    }

    /// What the user must know before `plan` is carried out. Tracked.
    pub fn cautions(self, plan: &Plan, review: &Review) -> Vec<String> {
        let scope = &plan.scope;
        // A method that writes counts, whatever its tool claims.
        let by_method: HashSet<&str> =
            review.writes.iter().filter_map(|write| write.step.split([' ', '/']).next()).collect();
        let writes = plan.calls().filter(|id| by_method.contains(id) || plan.writes(id));
        let writes: Vec<String> = writes.map(str::to_owned).collect();
        let is_part = scope.aim.target().is_some();
        let was_sent = |id: &&String| {
            self.with_bench(|bench| bench.results.was_called(id) && (is_part || bench.results.is_from_part(id)))
                == Some(true)
        };
        let (again, first): (Vec<&String>, Vec<&String>) = writes.iter().partition(was_sent);
        let mut cautions = Vec::from_iter(self.editor.unapplied.caution());
        let earlier = self.offer().filter(|_| plan.is_resumable()).map_or(0, |offer| offer.writes);
        if earlier > 0 {
            cautions.push(format!(
                "The last run is unfinished, and has sent {}. Running starts over, and may repeat what it did. \
                 To go on instead, press Resume in the Run panel.",
                counted(earlier, "write")
            ));
        }
        if !again.is_empty() && scope.aim != Aim::Dry {
            cautions.push(format!("This sends a write again that has already been made: {}.", named(again)));
        }
        if is_part && !first.is_empty() {
            cautions.push(format!("This is a real run, and sends the writes of {}.", named(first)));
        }
        if !scope.stale.is_empty() {
            let stale = named(&scope.stale);
            cautions.push(format!("It reuses stale results: {stale}. To renew them, use Run up to here instead."));
        }
        if let Aim::Only(target) = &scope.aim {
            // A step that was skipped is only judged again.
            let is_new = |id: &&str| id != target && !self.was_skipped(id);
            let others: Vec<String> = plan.calls().filter(is_new).map(str::to_owned).collect();
            if !others.is_empty() {
                cautions.push(format!("There is no result to reuse for {}, which will run first.", named(&others)));
            }
        }
        cautions
    }

    fn was_skipped(self, id: &str) -> bool {
        self.with_bench(|bench| matches!(bench.results.state(id), Some(StepState::Skipped { .. }))) == Some(true)
    }
}
