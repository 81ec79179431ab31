//! From a request to run, to a run or to the dialog on the way.

use std::{collections::HashSet, sync::Arc};

use leptos::prelude::*;
use planwire_check::review::{review, review_of_run};
use planwire_check::{check, error_count};
use planwire_document::{INPUT_ID, knowledge::is_searched};
use planwire_run::debug::{Aim, Plan, StepRecord};
use planwire_run::{Refusal, StepState};
use serde_json::{Value, json};

use super::blanks::{Blanks, blanks};
use super::request::{NotStarted, Questions, Request};
use super::{Offer, Runs, bench::Bench};
use crate::browser::page_url;
use crate::state::vault::needs_of;
use crate::state::{Panel, chats::Message};
use crate::vocabulary::{Tone, counted, named};

impl Runs {
    /// Starts a run of the open workflow, or first opens the dialog if there is something to ask or to warn of.
    pub fn request(self, aim: Aim) {
        self.ask_for(Request { aim, message: None, continuing: None, event: None });
    }

    /// As [`Self::request`], for a turn of a chat.
    pub fn send(self, message: Message) {
        self.ask_for(Request { aim: Aim::Whole, message: Some(message), continuing: None, event: None });
    }

    /// As [`Self::request`], with a trigger's event.
    pub fn request_with(self, event: Value) {
        self.ask_for(Request { aim: Aim::Whole, message: None, continuing: None, event: Some(event) });
    }

    pub fn ask_for(self, request: Request) {
        self.editor.when_checked(move || {
            if let Err(reason) = untrack(|| self.launch(request)) {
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

    fn launch(self, request: Request) -> Result<(), NotStarted> {
        let Request { aim, message, continuing, event } = &request;
        if self.is_running() {
            return Err(NotStarted::Running);
        }
        let (editor, document) = (self.editor, self.document());
        if document.steps().is_empty() {
            let typed = editor.unapplied.waiting().into_iter().next();
            return Err(typed.map_or(NotStarted::NoSteps, |typed| NotStarted::OnlyUnapplied(typed.address.to_string())));
        }
        let known = self.with_bench(|bench| bench.results.input().cloned()).flatten();
        let known = match (continuing, message) {
            (Some(continuing), _) => Some(continuing.input.clone()),
            (None, Some(message)) => message.input(&document),
            (None, None) => known.filter(|_| matches!(aim, Aim::Only(_))),
        };
        let input = known.clone().or_else(|| event.clone()).unwrap_or_else(|| json!({}));
        let plan = self.plan(aim.clone(), input).map_err(NotStarted::NoPlan)?;
        let found = if aim.target().is_some() { Arc::new(check(&plan.document)) } else { editor.diagnostics.get() };
        let errors = error_count(&found);
        if errors > 0 && errors == blanks(&found).count() {
            self.blanks.set(Some(Blanks::new(request, &found)));
            return Ok(());
        }
        if errors > 0 {
            editor.panel.set(Some(Panel::Problems));
            return Err(NotStarted::Errors(errors));
        }
        if !self.connection.is_ready_for(&plan.document, &mut plan.calls()) {
            return Ok(());
        }
        let own = review_of_run(&plan.document, page_url().as_ref()).map_err(Refusal::from)?;
        let unread = (!editor.trusted.get() && (!own.is_empty() || is_searched(&plan.document))).then(|| {
            review(&document, page_url().as_ref()).map_or_else(|_| (own.clone(), false), |whole| (whole, true))
        });
        let takes_input = plan.document.steps().iter().any(|step| step.dependencies().any(|id| id == INPUT_ID))
            || !plan.document.schema(plan.document.input_schema()).fields().is_empty();
        let (needs, input) = (needs_of(&plan.document), plan.scope.input.clone());
        // The inputs may have changed since the session asked for them.
        let is_outdated = |message: &Message| {
            !message.other_fields(&document).is_empty()
                && matches!(plan.prepare(self.options()), Err(Refusal::Input(_)))
        };
        let is_to_change = continuing.as_ref().is_some_and(|continuing| continuing.wish.changes_input);
        let needs_input = takes_input && (known.is_none() || is_to_change || message.as_ref().is_some_and(is_outdated));
        let mut asked = Questions { request, unread, needs_input, input, review: own };
        let is_open = asked.unread.is_some()
            || asked.needs_input
            || !asked.review.secrets.iter().all(|secret| self.secrets.is_given(secret, &needs))
            || !self.secrets.connections.missing_mail_accounts(&plan).is_empty()
            || !self.cautions(&plan, &asked).is_empty();
        if asked.request.continuing.is_some() {
            self.begin_pass(plan, asked, is_open);
            return Ok(());
        }
        if !is_open {
            match self.start(plan, asked.request.message.clone()) {
                Ok(()) => return Ok(()),
                Err(Refusal::Input(_)) if asked.request.message.is_none() => asked.needs_input = true,
                Err(refusal) => return Err(refusal.into()),
            }
        }
        self.asked.set(Some(asked));
        Ok(())
    }

    /// What the user must know before `plan` is carried out. Tracked.
    pub fn cautions(self, plan: &Plan, Questions { request, review, .. }: &Questions) -> Vec<String> {
        let scope = &plan.scope;
        // A method that writes counts, whatever its tool claims.
        let by_method: HashSet<&str> =
            review.writes.iter().filter_map(|write| write.step.split([' ', '/']).next()).collect();
        let writes = plan.calls().filter(|id| by_method.contains(id) || plan.writes(id));
        let writes: Vec<String> = writes.map(str::to_owned).collect();
        let is_part = scope.aim.target().is_some();
        let was_sent = |id: &&String| {
            // A step in a loop has no result of its own.
            let is_done = |call: &StepRecord| matches!(call.state, StepState::Done(_)) || call.is_unknown();
            let was_called = |bench: &Bench| match is_part {
                true => {
                    bench.results.was_called(id)
                        || bench.record(id).is_some_and(|step| step.calls.values().any(|call| is_done(call)))
                }
                false => bench.results.was_called(id) && bench.results.is_from_part(id),
            };
            self.with_bench(was_called) == Some(true)
        };
        let (again, first): (Vec<&String>, Vec<&String>) = writes.iter().partition(was_sent);
        let mut cautions = Vec::from_iter(self.editor.unapplied.caution());
        // A rehearsal tells what that would repeat.
        if request.continuing.is_some() {
            let text = "The workflow has run since this run stopped. What those runs have sent is not known here, and may be sent again.";
            cautions.extend(self.offer().filter(|offer| offer.is_overtaken).map(|_| text.to_owned()));
            return cautions;
        }
        let is_replaced = |offer: &Offer| {
            let is_next_turn = offer.has_ended && request.message.is_some();
            plan.is_resumable() && !offer.takes_in(plan) && !offer.writes.is_empty() && !is_next_turn
        };
        cautions.extend(self.offer().filter(is_replaced).map(|offer| starting_over(&offer)));
        if !again.is_empty() && scope.aim != Aim::Dry {
            cautions.push(format!("This sends a write again that has already been made: {}.", named(again)));
            if self.offer().is_some_and(|offer| offer.takes_in(plan)) {
                cautions.push("To send only what is left, go on with the run from the Run panel instead.".to_owned());
            }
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

fn starting_over(offer: &Offer) -> String {
    let (state, instead) = match offer.has_ended {
        true => (
            format!("has {}", counted(offer.failed_items, "failed item")),
            "try only what failed, press Retry failed items",
        ),
        false => ("is unfinished".to_owned(), "go on instead, press Resume"),
    };
    format!(
        "The last run {state}, and has sent {}: {}. Running starts over, and may repeat what it did. To {instead} in the \
         Run panel.",
        counted(offer.writes.len(), "write"),
        named(&offer.writes)
    )
}
