//! A step from its conditions to its end: which calls it makes, and what their results add up to.

use std::sync::Arc;

use crate::python::Thrown;
use planwire_builtin::Construct;
use planwire_connect::call::Output;
use planwire_connect::http::HIDDEN_LINK;
use planwire_connect::paging::{Reply, link_may_be_hidden};
use planwire_document::step::{Paging, Wire};
use planwire_value::{Shared, schema::excerpt};
use serde_json::Value;

use super::{At, Task, sources_of};
use crate::condition::admit;
use crate::fit::fit_args;
use crate::note::is_skipped;
use crate::repeat::Pager;
use crate::resolve::{Resolver, Unresolved};
use crate::{CallId, Command, Failure, Note, Outcome, Phase, Ruling, Scheduler, StepState, pause};

const NO_LINK: &str = "The reply has no `Link` header, so it counts as the only page. If there are more, the server \
    may hide the header from web pages: it has to list `Link` in `Access-Control-Expose-Headers`.";
const NO_LINK_TO_MORE: &str = "The reply shows that the list has more, but has no `Link` header that leads there. A web \
    page sees it only if the server lists it in `Access-Control-Expose-Headers`. Choose “All pages” in place of `repeat`.";

impl Scheduler {
    /// Takes up a step that waits for no other. Some of its calls may have ended in an earlier run.
    pub(super) fn begin(&mut self, index: usize) {
        let is_untouched = self.state.steps[index] == StepState::Waiting && self.state.calls[index].is_empty();
        let is_over = is_untouched && !self.step(index).is(Construct::EndFor);
        if let Some(end) = self.ended_at.or(self.nodes[index].cut_off_by).filter(|_| is_over).map(|end| self.step(end))
        {
            let what = if self.document.is_end(&end) { "run" } else { "item" };
            let reason = format!("The {what} ended early, at `{}`.", end.id());
            return self.end(index, StepState::Skipped { reason });
        }
        // A fallback would stand in for a reply that a real run has, and give a request that it never sends.
        if self.is_dry && (self.reads_withheld(index) || self.reads_lost(index)) {
            self.note_unknown(index);
            self.nodes[index].has_withheld = true;
            let reason = "It depends on a write that this dry run did not send.".to_owned();
            return self.end(index, StepState::Skipped { reason });
        }
        if let Some(reason) = self.reason_to_pass(index) {
            return self.end(index, StepState::Skipped { reason });
        }
        if let Err(unresolved) = self.set_up(index) {
            return self.end(index, unresolved.into());
        }
        self.recall_rulings(index);
        if self.document.steps()[index].is_output() {
            let state = match self.result(index) {
                Ok(result) => StepState::Done(result.into()),
                Err(_) if self.has_withheld() => StepState::Skipped { reason: "A dry run has no whole result.".into() },
                Err(Unresolved::Failed(message) | Unresolved::Missing(message)) => {
                    StepState::Failed(self.with_advice_on_nulls((index, 0), Failure::new(message)))
                }
                Err(skip) => skip.into(),
            };
            self.end(index, state);
        } else if self.has_items(index) {
            self.mark_running(index);
            let list = Note::Items(self.nodes[index].items.clone());
            self.note(CallId { item: None, ..self.id((index, 0)) }, list);
            self.note_items(index);
            for (&slot, call) in &self.state.calls[index] {
                match &call.phase {
                    Phase::Due => {}
                    Phase::Ended(result) => {
                        self.nodes[index].is_cut_short |= self.ends_loop(index, result);
                        self.outbox.push_back(self.item_report((index, slot), result));
                    }
                    _ => self.nodes[index].open += 1,
                }
            }
            self.take_up_items(index);
        } else {
            self.take_up_round(index);
        }
    }

    fn reads_withheld(&self, index: usize) -> bool {
        // A frame that is not known to be entered counts as read, too.
        let frames = self.document.steps()[index].frames().filter_map(|id| self.document.step_index(id));
        sources_of(&self.document, index).chain(frames).any(|source| self.nodes[source].has_withheld)
    }

    fn set_up(&mut self, index: usize) -> Result<(), Unresolved> {
        if self.step(index).is(Construct::For) {
            self.nodes[index].items = self.list_of_loop(index)?;
            return Ok(());
        }
        let (step, node) = (&self.document.steps()[index], &mut self.nodes[index]);
        let resolver = Resolver::new(&self.document, &self.state, step).in_level(&self.input, &self.holdings);
        admit(step.keys(), &resolver)?;
        if let Some(paging) = step.keys().paging() {
            node.pager = Pager::new(paging, &resolver.args()?, self.document.args_schema(step))?;
        }
        let Some(Wire(list)) = &step.keys().for_each else { return Ok(()) };
        // Whether the arguments read a skipped step does not depend on the item, or on there being any.
        let items = resolver.shared(list);
        if let Err(skip @ Unresolved::Skipped(_)) = resolver.args_with_loans() {
            return Err(skip);
        }
        node.items = items?;
        if !node.items.is_array() {
            return Err(Unresolved::Failed(format!("`for_each` needs a list, and got {}.", excerpt(&node.items))));
        }
        Ok(())
    }

    /// A call's arguments, resolved and validated.
    pub(super) fn args(&mut self, at: At) -> Result<Value, Unresolved> {
        self.with_args(at, false, |args, _| args)
    }

    /// With `lends`, the lists of other steps are passed beside the arguments, and not copied into them.
    pub(super) fn with_args<T>(
        &mut self,
        (index, slot): At,
        lends: bool,
        take: impl FnOnce(Value, &[(String, &Value)]) -> T,
    ) -> Result<T, Unresolved> {
        let (step, node) = (&self.document.steps()[index], &self.nodes[index]);
        let resolver = Resolver::new(&self.document, &self.state, step).in_level(&self.input, &self.holdings);
        let (resolver, paging) = (resolver.with_item(node.items().get(slot)), step.keys().paging());
        let (mut args, lent) =
            if lends && paging.is_none() { resolver.args_lending()? } else { (resolver.args()?, Vec::new()) };
        if let Some(paging) = paging {
            node.pager.steer(paging, &mut args);
        }
        let args = fit_args(&self.document, step, args);
        Ok(take(args.map_err(|misfit| Unresolved::Failed(misfit.to_string()))?, &lent))
    }

    pub(super) fn mark_running(&mut self, index: usize) {
        if self.state.steps[index] == StepState::Waiting {
            self.state.steps[index] = StepState::Running;
            let items = self.has_items(index).then(|| self.nodes[index].items().len());
            self.outbox.push_back(Command::Started { step: self.document.steps()[index].id().into(), items });
        }
    }

    /// Goes on from a call that has just ended.
    pub(super) fn call_ended(&mut self, at @ (index, _): At, result: &Result<Output, Failure>) {
        if !self.has_items(index) {
            return self.take_up_round(index);
        }
        self.outbox.push_back(self.item_report(at, result));
        if result.as_ref().is_ok_and(is_skipped) {
            self.note_ruling(at, Ruling::Skipped);
        } else if result.is_ok() && self.step(index).is(Construct::For) {
            self.drop_carried_before(at);
        }
        self.nodes[index].open -= 1;
        self.nodes[index].is_cut_short |= self.ends_loop(index, result);
        if let Err(failure) = result {
            self.halt_unless_tolerated(index, &self.placed(at, failure));
        }
        self.take_up_items(index);
    }

    fn item_report(&self, (index, item): At, result: &Result<Output, Failure>) -> Command {
        let state = match result {
            Ok(output) if is_skipped(output) => {
                StepState::Skipped { reason: "The item was skipped at an approval.".into() }
            }
            _ => self.as_reported(index, result.clone().map_or_else(StepState::Failed, StepState::Done)),
        };
        Command::ReportItem { step: self.document.steps()[index].id().into(), item, state }
    }

    /// What stands in for a withheld write is no output.
    pub(super) fn as_reported(&self, index: usize, state: StepState) -> StepState {
        match state {
            StepState::Done(_) if self.nodes[index].has_withheld => {
                StepState::Skipped { reason: "It writes, and this is a dry run.".into() }
            }
            state => state,
        }
    }

    fn take_up_items(&mut self, index: usize) {
        let (concurrency, node) = (self.document.concurrency_of(index), &mut self.nodes[index]);
        while !node.is_cut_short && node.open < concurrency && node.next < node.items().len() {
            if self.state.call_mut(index, node.next).phase == Phase::Due {
                node.open += 1;
                self.ready.push_back(Task::Call((index, node.next)));
            }
            node.next += 1;
        }
        if node.open > 0 {
            return;
        }
        if let Some((failure, count)) = self.worst_failure(index) {
            if !self.step(index).continues_on_error() {
                return self.end(index, StepState::Failed(failure));
            }
            let total = self.nodes[index].items().len();
            let gave = if self.step(index).is_paired() { "" } else { ", and gave `null`" };
            let message = format!("{count} of {total} items failed{gave}. {}", failure.message);
            self.outbox.push_back(Command::Warn { step: self.step(index).id().into(), message });
        }
        if self.step(index).is(Construct::For) {
            return self.end_loop(index);
        }
        let value = if self.step(index).is_paired() { self.take_pairs(index) } else { self.take_results(index) };
        self.end(index, StepState::Done(Output { value, status: None, headers: Vec::new() }));
    }

    /// Moves past the rounds that have ended. A step without `repeat` has one.
    fn take_up_round(&mut self, index: usize) {
        let (step, first) = (self.step(index), self.nodes[index].next);
        loop {
            let at @ (_, round) = (index, self.nodes[index].next);
            let repeat = step.keys().repeat.as_ref();
            let polls = repeat.is_some_and(|repeat| repeat.paging().is_none());
            let rest_ms = repeat
                .and_then(|repeat| repeat.delay_ms)
                .or(polls.then(|| pause::before_poll(round)))
                .filter(|_| round > first && !self.knows(at) && !self.is_rehearsal());
            let result = match (&self.state.call_mut(index, round).phase, rest_ms) {
                (Phase::Ended(result), _) => result.clone(),
                (Phase::Due, Some(ms)) => return self.pause(at, Phase::Resting, ms),
                (Phase::Due, None) => return self.ready.push_front(Task::Call(at)),
                _ => return,
            };
            if repeat.is_some() {
                self.mark_running(index);
                self.outbox.push_back(self.item_report(at, &result));
            }
            let reply = match result {
                Ok(reply) if let Some(thrown) = step.construct().and_then(|_| Thrown::in_output(&reply)) => {
                    self.nodes[index].thrown = Some(reply);
                    return self.end(index, StepState::Failed(thrown.failure));
                }
                Ok(reply) => reply,
                Err(failure) => return self.end(index, StepState::Failed(self.placed(at, &failure))),
            };
            let node = &mut self.nodes[index];
            let Some(repeat) = repeat.filter(|_| !node.has_withheld) else {
                return self.end(index, StepState::Done(reply));
            };
            // A browser hides the header unless the server exposes it, which looks just like a single page.
            if repeat.paging() == Some(Paging::Link)
                && round == 0
                && reply.headers.iter().all(|(name, _)| name != "link")
            {
                let page = Reply::new(&reply.value, &reply.headers, None);
                let is_hidden = link_may_be_hidden(&reply.headers) && !page.is_whole();
                if is_hidden || page.shows_more(false) {
                    let message = if is_hidden { HIDDEN_LINK } else { NO_LINK_TO_MORE };
                    return self.end(index, StepState::Failed(Failure::new(message)));
                }
                self.outbox.push_back(Command::Warn { step: step.id().into(), message: NO_LINK.into() });
            }
            let latest = StepState::Done(reply.clone());
            let resolver = Resolver::new(&self.document, &self.state, &step)
                .in_level(&self.input, &self.holdings)
                .with_own_reply(&latest);
            // With no schema, the checker cannot tell a misspelt cursor from a single page.
            if let Some(Paging::Cursor { from, .. }) = repeat.paging()
                && round == 0
                && self.document.tool(step.name()).is_some_and(|tool| tool.output_schema().is_none())
                && matches!(resolver.operand(from), Err(Unresolved::Missing(_)))
            {
                let message = format!("The first reply has no {}, so it counts as the only page.", from.value);
                self.outbox.push_back(Command::Warn { step: step.id().into(), message });
            }
            let goes_on = node.pager.goes_on(repeat, round + 1, &reply, &resolver);
            if let Some(message) = node.pager.doubt.take() {
                self.outbox.push_back(Command::Warn { step: step.id().into(), message });
            }
            match goes_on {
                Ok(true) => node.next += 1,
                Ok(false) if polls => return self.end(index, latest),
                Ok(false) => {
                    let value = self.take_results(index);
                    return self.end(index, StepState::Done(Output { value, ..reply }));
                }
                Err(unresolved) => return self.end(index, unresolved.into()),
            }
        }
    }

    /// The results of all the step's calls, which are moved into the list unless someone else holds them too.
    fn take_results(&mut self, index: usize) -> Arc<Value> {
        let mut is_built = false;
        let results = std::mem::take(&mut self.state.calls[index]).into_values().map(|call| match call.phase {
            Phase::Ended(Ok(output)) => {
                is_built |= output.status.is_none();
                Arc::unwrap_or_clone(output.value)
            }
            _ => Value::Null,
        });
        let list = Arc::new(results.collect());
        if is_built {
            self.holdings.add_built(&list);
        }
        list
    }

    /// The first of a step's failed calls, with an unknown outcome before any other, and how many there are.
    fn worst_failure(&self, index: usize) -> Option<(Failure, usize)> {
        let failures = self.state.calls[index].iter().filter_map(|(slot, call)| match &call.phase {
            Phase::Ended(Err(failure)) => Some((*slot, failure)),
            _ => None,
        });
        let (slot, failure) = failures.clone().min_by_key(|(_, failure)| !failure.outcome_unknown)?;
        Some((self.placed((index, slot), failure), failures.count()))
    }

    /// A call's failure as its step's.
    pub(super) fn placed(&self, (index, slot): At, failure: &Failure) -> Failure {
        let (node, keys) = (&self.nodes[index], self.keys(index));
        let place = match (self.has_items(index), &keys.repeat) {
            (true, _) => format!("Item {} of {}: ", slot + 1, node.items().len()),
            (_, Some(_)) => format!("Call {}: ", slot + 1),
            _ => String::new(),
        };
        Failure { message: place + &failure.message, ..failure.clone() }
    }

    pub(super) fn halt_unless_tolerated(&mut self, index: usize, failure: &Failure) {
        let step = self.step(index);
        if !self.document.outlives(index) {
            self.state.halt.get_or_insert_with(|| Outcome::Failed { step: step.id().into(), failure: failure.clone() });
        }
    }

    pub(super) fn end(&mut self, index: usize, ended: StepState) {
        let ended = self.as_reported(index, ended);
        match &ended {
            StepState::Failed(failure) => self.halt_unless_tolerated(index, failure),
            StepState::Done(_) if self.ends_early(index) => {
                self.ended_at.get_or_insert(index);
            }
            _ => {}
        }
        self.state.steps[index] = ended.clone();
        self.state.calls[index].clear();
        self.nodes[index].items = Shared::default();
        self.let_go_after(index);
        let floor = self.floor_after(index);
        for dependent in std::mem::take(&mut self.nodes[index].dependents) {
            self.nodes[dependent].floor = self.nodes[dependent].floor.max(floor);
            self.nodes[dependent].awaited -= 1;
            if self.nodes[dependent].awaited == 0 {
                self.ready.push_back(Task::Begin(dependent));
            }
        }
        self.outbox.push_back(Command::Report { step: self.step(index).id().into(), state: ended });
    }

    /// Ends the steps that a halt has left part-way. The journal is told nothing, so their calls stay open in it.
    pub(super) fn wind_down(&mut self) {
        for index in 0..self.nodes.len() {
            if self.state.steps[index] != StepState::Running {
                continue;
            }
            let writes = self.writes(index);
            for call in self.state.calls[index].values_mut() {
                let is_unanswered =
                    call.is_in_doubt || call.may_have_landed || (writes && call.phase == Phase::InFlight);
                if is_unanswered && !matches!(call.phase, Phase::Ended(_)) {
                    call.phase = Phase::Ended(Err(Failure::unknown_outcome("Stopped before the server answered.")));
                }
            }
            let is_tolerant = self.document.outlives(index);
            let failure = self.worst_failure(index).filter(|(failure, _)| failure.outcome_unknown || !is_tolerant);
            self.end(index, failure.map_or(StepState::Cancelled, |(failure, _)| StepState::Failed(failure)));
        }
        (self.in_flight, self.paused) = (0, 0);
    }
}
