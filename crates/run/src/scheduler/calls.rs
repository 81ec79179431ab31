//! One call from due to ended: its place in its host's lane, and its attempts.

use std::num::NonZeroU64;

use planwire_builtin::{Args, Builtin, Construct, Effect, Work};
use planwire_connect::call::Output;
use serde_json::Value;

use super::{At, Task, recalling::Recalled};
use crate::fit::drift;
use crate::gate::CALLS_PER_HOST;
use crate::resolve::Unresolved;
use crate::value_size::is_large;
use crate::{Call, CallId, CallState, Command, Entry, Event, Failure, Phase, Scheduler, StepState, pause};

const DEFAULT_TIMEOUT_MS: u64 = 60_000;
const IMAGE_TIMEOUT_MS: u64 = 600_000;

impl Scheduler {
    pub(super) fn start(&mut self, at @ (index, _): At) {
        if let Err(limit) = self.holdings.has_room_for(0) {
            return self.conclude(at, Err(Failure::of(limit)));
        }
        match self.take_up(at) {
            Ok(()) => {}
            Err(Unresolved::Skipped(reason)) => self.end(index, StepState::Skipped { reason }),
            Err(Unresolved::Failed(message) | Unresolved::Missing(message)) => {
                self.conclude(at, Err(self.with_advice_on_nulls(at, Failure::new(message))))
            }
        }
    }

    fn take_up(&mut self, at @ (index, _): At) -> Result<(), Unresolved> {
        let Recalled::Due(resolved) = self.recall(at)? else { return Ok(()) };
        let (entry, question) = (self.tool(index).and_then(|tool| tool.builtin()), self.question(at));
        let approved = self.call(at).approved.clone();
        if let Some(Work::Python(construct)) = entry.map(|entry| entry.work) {
            return self.compute(at, construct);
        }
        if let Some(pure @ Builtin { work: Work::Compute(_), .. }) = entry.filter(|_| question.is_none()) {
            let computed = match approved {
                Some(args) => pure.compute((&args).into()),
                None => self.with_args(at, true, |own, lent| pure.compute(Args { own: &own, lent }))?,
            };
            let advised = |fault| self.with_advice_on_nulls(at, Failure::of(fault));
            self.conclude(at, computed.map(Output::from).map_err(advised));
            return Ok(());
        }
        let args = match approved.or(resolved) {
            Some(args) => args,
            None if question.is_none() && self.takes_loans(index) => self.args_with_loans(at)?,
            None => self.args(at)?,
        };
        match (question, entry.map(|entry| entry.work)) {
            (_, Some(Work::Wait)) if self.is_rehearsal() => self.conclude(at, Ok(Value::Null.into())),
            (Some(_), _) if self.is_left_out(index) => self.send(at, args),
            (Some(kind), _) => self.ask(at, kind, args, self.caution(at)),
            (_, Some(Work::Wait)) => self.pause(at, Phase::Sleeping, args["ms"].as_f64().unwrap_or_default() as u64),
            (_, Some(Work::Convert(_))) => self.convert(at, args),
            _ => self.send(at, args),
        }
        Ok(())
    }

    /// It sends nothing, so a dry run makes it too. Its lane bounds how many workers there are at once.
    fn convert(&mut self, at @ (index, _): At, args: Value) {
        let lane = &mut self.lanes[self.nodes[index].lane];
        if lane.taken >= CALLS_PER_HOST {
            return lane.queued.push_back(at);
        }
        let tool = self.step(index).name().into();
        self.take_off(at, Call { id: self.id(at), tool, args, timeout_ms: u64::MAX, writes: false });
    }

    pub(super) fn send(&mut self, at @ (index, _): At, mut args: Value) {
        if let Some(walk) = self.walk(at, &args) {
            walk.steer(&mut args);
        }
        let is_nested = self.is_nested(index);
        let step = self.step(index);
        let makes_image = self.tool(index).is_some_and(|tool| tool.effect() == Some(Effect::MakeImage));
        let usual_ms = if makes_image { IMAGE_TIMEOUT_MS } else { DEFAULT_TIMEOUT_MS };
        let timeout_ms = step.keys().timeout_ms.map_or(usual_ms, NonZeroU64::get);
        let call = Call { id: self.id(at), tool: step.name().into(), args, timeout_ms, writes: self.writes(index) };
        // A dry run does not take the document's word that a POST only reads.
        let is_safe = self.document.tool(step.name()).is_some_and(|tool| tool.has_safe_method() || tool.is_builtin());
        let is_withheld = self.is_dry && !is_nested && (call.writes || !is_safe || self.is_rehearsal());
        let lane = &mut self.lanes[self.nodes[index].lane];
        // A withheld call never queues: it would free no place, and so strand the calls behind it.
        if is_withheld {
            self.outbox.push_back(Command::Withhold(call));
            self.withhold(at);
        } else if lane.taken >= CALLS_PER_HOST && !is_nested {
            lane.queued.push_back(at);
        } else if self.is_gated && !is_nested {
            self.enter(at, Phase::Queued);
            self.outbox.push_back(Command::Queue(call));
        } else {
            self.take_off(at, call);
        }
    }

    pub(super) fn take_off(&mut self, at: At, call: Call) {
        self.enter(at, Phase::InFlight);
        self.call(at).attempts += 1;
        if call.writes {
            self.outbox.push_back(Command::Record(Entry::Sending { call: call.id.clone() }));
        }
        self.outbox.push_back(Command::Call(call));
    }

    /// The journal is told nothing, as nothing happened.
    pub(super) fn withhold(&mut self, at @ (index, _): At) {
        self.nodes[index].has_withheld = true;
        if self.keys(index).repeat.is_some() {
            self.note_unknown(index);
        }
        let nothing = Ok(Output::from(Value::Null));
        self.enter(at, Phase::Ended(nothing.clone()));
        self.call_ended(at, &nothing);
    }

    pub(super) fn attempt_ended(&mut self, at @ (index, _): At, result: Result<Output, Failure>) {
        let step = self.step(index);
        let failure = match result {
            Ok(output) => {
                if !self.nodes[index].has_warned
                    && let Some(message) = drift(&self.document, &step, &output.value)
                {
                    self.nodes[index].has_warned = true;
                    self.outbox.push_back(Command::Warn { step: step.id().into(), message });
                }
                if self.call(at).may_have_landed && self.call(at).attempts > 1 {
                    let message = format!("An earlier attempt of `{}` may have taken effect too.", self.id(at));
                    self.outbox.push_back(Command::Warn { step: step.id().into(), message });
                }
                return self.replied(at, output);
            }
            Err(failure) => failure,
        };
        let call = self.call(at);
        call.may_have_landed |= failure.outcome_unknown;
        let (attempts, outcome_unknown) = (call.attempts, call.may_have_landed);
        let retry = step.keys().retry.as_ref();
        if let Some(delay_ms) = retry.and_then(|retry| pause::before_retry(retry, attempts, &failure)) {
            let call = self.id(at);
            self.outbox.push_back(Command::Record(Entry::Retrying { call: call.clone(), outcome_unknown }));
            if self.state.halt.is_none() {
                self.outbox.push_back(Command::Retrying { call, attempt: attempts + 1, delay_ms, failure });
            }
            return self.pause(at, Phase::Resting, delay_ms);
        }
        let mut failure = failure;
        if attempts > 1 {
            failure.message = format!("After {attempts} attempts: {}", failure.message);
        }
        self.refused(at, failure.in_doubt_if(outcome_unknown));
    }

    /// Halts, and takes back a call in flight that is known not to have been carried out.
    pub(crate) fn set_aside(&mut self, id: &CallId) {
        let Some((at, Phase::InFlight)) = self.find(id) else { return };
        if self.writes(at.0) {
            let outcome_unknown = self.call(at).may_have_landed;
            self.outbox.push_back(Command::Record(Entry::Retrying { call: id.clone(), outcome_unknown }));
        }
        self.handle(Event::Abandoned { call: id.clone(), is_in_doubt: false });
    }

    /// Whether the call is a `wait`, and not between two attempts or rounds.
    pub(crate) fn is_sleeping(&self, id: &CallId) -> bool {
        matches!(self.find(id), Some((_, Phase::Sleeping)))
    }

    pub(super) fn pause(&mut self, at: At, phase: Phase, ms: u64) {
        self.enter(at, phase);
        self.outbox.push_back(Command::Sleep { call: self.id(at), ms });
    }

    pub(super) fn make_due(&mut self, at: At) {
        self.enter(at, Phase::Due);
        self.ready.push_back(Task::Call(at));
    }

    pub(super) fn conclude(&mut self, at: At, result: Result<Output, Failure>) {
        if let Ok(output) = &result
            && output.status.is_none()
        {
            self.holdings.add_built(&output.value);
        }
        self.call(at).pages = Vec::new();
        let call = self.id(at);
        let entry = match result.clone() {
            // A resumed run computes it again, which is quicker than reading it.
            Ok(output) if self.is_pure(at.0) && !self.ends_early(at.0) && is_large(&output.value) => None,
            Ok(output) => Some(Entry::Done { call, output }),
            Err(failure) => Some(Entry::Failed { call, failure }),
        };
        self.outbox.extend(entry.map(Command::Record));
        self.enter(at, Phase::Ended(result.clone()));
        self.call_ended(at, &result);
    }

    /// The one place where a phase changes, and so where the counts are kept.
    pub(super) fn enter(&mut self, at @ (index, _): At, phase: Phase) {
        let (takes_off, pauses, takes_lane) = (phase == Phase::InFlight, phase.is_paused(), phase.is_in_lane());
        if takes_off || pauses {
            self.mark_running(index);
        }
        let left = std::mem::replace(&mut self.call(at).phase, phase);
        self.paused = self.paused + usize::from(pauses) - usize::from(left.is_paused());
        self.in_flight = self.in_flight + usize::from(takes_off) - usize::from(left == Phase::InFlight);
        let lane = &mut self.lanes[self.nodes[index].lane];
        lane.taken = lane.taken + usize::from(takes_lane) - usize::from(left.is_in_lane());
        if left.is_in_lane()
            && !takes_lane
            && let Some(queued) = lane.queued.pop_front()
        {
            self.ready.push_front(Task::Call(queued));
        }
    }

    pub(super) fn call(&mut self, (index, slot): At) -> &mut CallState {
        self.state.call_mut(index, slot)
    }

    pub(super) fn is_pure(&self, index: usize) -> bool {
        matches!(self.tool(index).and_then(|tool| tool.work()), Some(Work::Compute(_) | Work::Convert(_)))
    }

    pub(super) fn is_nested(&self, index: usize) -> bool {
        self.step(index).is(Construct::For)
            || self.tool(index).is_some_and(|tool| tool.has_body() || tool.talks_to_model())
    }

    /// A body answers for its own writes.
    pub(super) fn writes(&self, index: usize) -> bool {
        let tool = self.tool(index);
        !tool.is_some_and(|tool| tool.is_read_only() || tool.calls_others())
    }
}
