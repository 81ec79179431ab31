//! A call of a `workflow` tool, or an item of a `python:for`: a level of its own, and what its end means for the call.

use futures::channel::mpsc::unbounded;
use planwire_connect::call::Output;
use planwire_document::Document;

use super::{Level, Place, Turn};
use crate::fit::with_defaults;
use crate::journal::catch_up;
use crate::scheduler::Start;
use crate::{Call, CallId, Event, Failure, Outcome, RunEvent, RunState, StepState};

impl Level<'_, '_> {
    pub(super) fn enter_body(&mut self, body: &Document, Call { id, args, .. }: Call) {
        let loans = self.scheduler.take_loans(&id);
        self.enter(body, Start::new(RunState::new(body, with_defaults(body, args)), loans), id);
    }

    pub(super) fn enter_item(&mut self, frame: usize, Call { id, args, .. }: Call) {
        self.enter(&self.document.clone(), self.scheduler.start_inside((frame, id.slot()), args), id);
    }

    fn enter(&mut self, body: &Document, mut start: Start, id: CallId) {
        let (commons, place) = (self.commons, self.place_of(&id));
        if let Err(limit) = commons.check_depth(&place) {
            return self.fail(id, limit);
        }
        // A second attempt, like a resumed run, goes on from where the body was.
        if let Err(fault) = catch_up(&mut start.state, body, &commons.ledger.of_body(&place.path)) {
            return self.fail(id, fault);
        }
        commons.standing.uphold(&place.path, body, &mut start.state);
        let mut level = Level::new(commons, body.clone(), start, place, unbounded());
        if let Some((ms, message)) = self.time_limit_of(&id) {
            level.time_out_after(ms, message);
        }
        // A call that was already decided on when this level halted is not to start anything either.
        if self.scheduler.state().halt.is_some() {
            level.scheduler.handle(Event::Halt(Outcome::Cancelled));
        }
        self.to_bodies.insert(id.clone(), level.orders.0.clone());
        self.bodies.push(Box::pin(async move {
            let outcome = level.run().await;
            level.report(RunEvent::Finished { at_ms: commons.host.now_ms(), outcome: outcome.clone() });
            if matches!(outcome, Outcome::Succeeded { .. }) {
                commons.ledger.forget_body(&level.place.path);
            }
            Turn::BodyEnded(id.clone(), level.event_of_end(id, outcome, failure_in))
        }));
    }

    pub(super) fn time_limit_of(&self, call: &CallId) -> Option<(u64, String)> {
        let ms = self.document.step(&call.step)?.keys().timeout_ms?.get();
        Some((ms, format!("Timed out after {ms} ms. If it is just slow, raise `timeout_ms`.")))
    }

    pub(super) fn place_of(&self, call: &CallId) -> Place {
        let index = self.document.step_index(&call.step);
        let is_retried = index.is_some_and(|step| self.document.steps()[step].keys().retry.is_some());
        let is_fatal = !is_retried && index.is_none_or(|step| !self.document.outlives(step));
        Place {
            calls: self.place.calls.iter().chain([call]).cloned().collect(),
            path: format!("{}{call}/", self.place.path),
            items: self.items_around(call),
            recall: self.scheduler.recall_inside(call),
            is_in_conversation: self.place.is_in_conversation,
            waiting: self.place.waiting.clone(),
            may_go_again: self.place.may_go_again || is_retried,
            dooms: is_fatal.then(|| self.orders.0.clone()),
        }
    }

    /// `placed` makes the failure of one of its steps that of the call.
    pub(super) fn event_of_end(&self, call: CallId, outcome: Outcome, placed: fn(&str, &Failure) -> Failure) -> Event {
        let is_in_doubt = self
            .scheduler
            .steps()
            .any(|(_, state)| matches!(state, StepState::Failed(failure) if failure.outcome_unknown));
        // The item of a loop says so in its result, which the next item needs.
        let has_withheld = self.scheduler.has_withheld() && !self.scheduler.is_in_loop();
        match outcome {
            Outcome::Succeeded { .. } if has_withheld => Event::Withheld { call },
            Outcome::Succeeded { result } => {
                Event::CallEnded { call, result: Ok(Output { value: result, status: None, headers: Vec::new() }) }
            }
            Outcome::Failed { step, failure } => {
                Event::CallEnded { call, result: Err(placed(&step, &failure).in_doubt_if(is_in_doubt)) }
            }
            Outcome::Cancelled => Event::Abandoned { call, is_in_doubt },
        }
    }
}

pub(super) fn failure_in(step: &str, failure: &Failure) -> Failure {
    Failure { message: format!("At `{step}`: {}", failure.message), ..failure.clone() }
}
