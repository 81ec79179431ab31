//! What a level does about each of its scheduler's commands.

use crate::python;
use crate::python::Thrown;
use planwire_builtin::{Construct, Work};
use planwire_python_eval::Stop;
use serde_json::Value;
use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_check::review::Target;
use planwire_document::http::SecretName;

use super::{Level, Order, Turn, items::Settled, tell};
use crate::attempted::Attempted;
use crate::call::{Prepared, Unsendable};
use crate::conversion::convert_apart;
use crate::delegate::{Chore, Done, Fruit, Lost, Task};
use crate::gate::Pass;
use crate::{Call, CallId, Command, Event, Failure, Note, Outcome, Question, RunEvent};

type HandedOver<'a> = LocalBoxFuture<'a, Result<Done, Lost>>;

impl<'a> Level<'_, 'a> {
    pub(super) async fn obey(&mut self, command: Command) {
        let (commons, at_ms) = (self.commons, self.commons.host.now_ms());
        match command {
            Command::Queue(call) => self.queue(call),
            Command::Call(call) if let Some(construct) = Construct::named(&call.tool) => {
                match self.document.step_index(&call.id.step) {
                    Some(frame) if construct == Construct::For => self.enter_item(frame, call),
                    _ => self.compute(call.id, at_ms),
                }
            }
            Command::Call(Call { id, tool, args, .. })
                if let Some(Work::Convert(convert)) = self.document.tool(&tool).and_then(|tool| tool.work()) =>
            {
                let converting = match self.delegate_of(&id) {
                    Some(hand_over) => {
                        (hand_over(Chore::Convert { tool, args }).map(Fruit::of))
                            .map(|fruit| {
                                if let Fruit::Converted(value) = fruit { Ok(value) } else { Err(fruit.into_failure()) }
                            })
                            .left_future()
                    }
                    None => convert_apart(convert, args, commons.host).map(|it| it.map_err(Failure::of)).right_future(),
                };
                self.work(
                    converting.map(|value| Turn::Tell(Event::CallEnded { call: id, result: value.map(Into::into) })),
                );
            }
            Command::Call(call) => match commons.targets.get(&call.tool) {
                _ if self.document.tool(&call.tool).is_some_and(|tool| tool.talks_to_model()) => self.converse(call),
                Some(Target::Workflow(body)) => self.enter_body(body, call),
                _ => self.send(call).await,
            },
            Command::Withhold(call) => {
                let request = self.prepare(&call).ok().and_then(|prepared| prepared.shown);
                let Call { id: CallId { step, item }, tool, args, .. } = call;
                self.report(RunEvent::Withheld { step, item, at_ms, tool, args, request });
            }
            Command::Ask(question) => self.ask(question).await,
            Command::Sleep { call, ms } => self.sleep(call, ms),
            Command::Record(entry) => self.record(entry),
            Command::Warn { step, message } => self.report(RunEvent::Warning { step, message }),
            Command::Started { step, items } => self.report(RunEvent::Started { step, at_ms, items }),
            Command::Retrying { call: CallId { step, item }, attempt, delay_ms, failure } => {
                self.report(RunEvent::Retrying { step, item, at_ms, attempt, delay_ms, failure });
            }
            Command::ReportItem { step, item, state } => self.report(RunEvent::ItemEnded { step, item, at_ms, state }),
            Command::Report { step, state } => self.report(RunEvent::Ended { step, at_ms, state }),
            Command::Finish(_) => {}
        }
    }

    /// What hands this call's work over, if the run has a delegate.
    fn delegate_of(&self, call: &CallId) -> Option<impl FnOnce(Chore) -> HandedOver<'a> + use<'a>> {
        let (delegate, call) = (self.commons.supervisor.delegate()?, self.place.in_run(call));
        Some(move |chore| delegate.hand_over(&call, Task(chore)))
    }

    fn sleep(&mut self, call: CallId, ms: u64) {
        let commons = self.commons;
        let alarm = self.scheduler.is_sleeping(&call).then(|| commons.supervisor.alarm(&self.place.in_run(&call), ms));
        let woke = Turn::Tell(Event::Woke { call });
        match alarm.flatten() {
            Some(alarm) => self.pending.push(alarm.map(|()| woke).boxed_local()),
            None => self.work(commons.host.sleep(Duration::from_millis(ms)).map(|()| woke)),
        }
    }

    fn compute(&mut self, call: CallId, now_ms: u64) {
        let Some((mut job, tickets)) = self.scheduler.job(&call) else {
            return self.fail(call, "It has no code to compute.");
        };
        if self.commons.supervisor.delegate().is_some() {
            job.most_steps = python::QUICK_STEPS_WITH_A_DELEGATE;
        }
        // It gets the clock only once it asks, which shows that it would give something else in a later pass.
        let mut outcome = python::evaluate_keeping(&mut job, tickets.clone());
        if let Ok(Err(stop @ (Stop::NeedsClock | Stop::OutOfSteps(_)))) = &outcome {
            if let Some(output) = self.scheduler.recall_computed(&call, &job) {
                return self.scheduler.handle(Event::CallEnded { call, result: Ok(output) });
            }
            if self.scheduler.is_rehearsal() {
                return self.scheduler.handle(Event::Withheld { call });
            }
            job.now_ms = Some(now_ms);
            if matches!(stop, Stop::NeedsClock) {
                outcome = python::evaluate_keeping(&mut job, tickets);
            }
        }
        if !matches!(outcome, Ok(Err(Stop::OutOfSteps(_)))) {
            let computed = python::settled(&job.code, outcome);
            return self.take_computed(call, computed);
        }
        let (job, hand_over) = (python::in_full(job), self.delegate_of(&call));
        self.work(async move {
            let code = job.code.clone();
            let computed = match hand_over {
                Some(hand_over) => match Fruit::of(hand_over(Chore::Compute(job)).await) {
                    Fruit::Computed(outcome) => python::settled(&code, Ok(outcome)),
                    other => Err(Thrown { failure: other.into_failure(), exception: None }),
                },
                None => python::settled(&code, python::evaluate_apart(job).await),
            };
            Turn::Computed(call, computed)
        });
    }

    pub(super) fn take_computed(&mut self, call: CallId, computed: Result<Value, Thrown>) {
        let is_tried = self.document.step_index(&call.step).is_some_and(|step| self.document.try_of(step).is_some());
        let result = computed.map(Into::into).or_else(|thrown| {
            if is_tried && thrown.exception.is_none() {
                self.commons.halt(self.place.calls.first().unwrap_or(&call), &thrown.failure.message);
                self.scheduler
                    .handle(Event::Halt(Outcome::Failed { step: call.step.clone(), failure: thrown.failure.clone() }));
            }
            thrown.to_output().filter(|_| is_tried).ok_or(thrown.failure)
        });
        self.scheduler.handle(Event::CallEnded { call, result });
    }

    fn prepare(&self, call: &Call) -> Result<Prepared<'a>, Unsendable> {
        let binding = self.commons.targets.get(&call.tool);
        self.commons.caller.prepare(&call.tool, &call.args, binding, self.scheduler.link_of(&call.id))
    }

    fn queue(&mut self, call: Call) {
        let commons = self.commons;
        match self.prepare(&call) {
            Ok(ready) => self.work(async move {
                let pass = match ready.origin.clone() {
                    Some(origin) => Some(commons.gates.enter(commons.host, &commons.meter.limits, origin).await),
                    None => None,
                };
                Turn::Admitted(call, Box::new(ready), pass)
            }),
            Err(message) => self.fail(call.id, message),
        }
    }

    pub(super) fn admit(&mut self, call: Call, ready: Prepared<'a>, pass: Option<Pass>) {
        if self.scheduler.state().halt.is_some() {
            return;
        }
        if pass.is_some() && !self.commons.spend_call(&self.place, &call.id) {
            if !self.place.calls.is_empty() {
                self.scheduler.handle(Event::Halt(Outcome::Cancelled));
            }
            return;
        }
        self.admitted.insert(call.id.clone(), (ready, pass));
        self.scheduler.handle(Event::Admitted(call));
    }

    async fn send(&mut self, Call { id, tool, args, timeout_ms, writes }: Call) {
        let commons = self.commons;
        let Some((mut prepared, pass)) = self.admitted.remove(&id).filter(|_| !self.is_cancelled) else { return };
        if writes && let Err(cause) = commons.ledger.save().await {
            return self.fail(id, format!("Nothing was sent, as the run could not be saved first. {cause}"));
        }
        if let Some(request) = prepared.shown.take() {
            let CallId { step, item } = id.clone();
            self.report(RunEvent::Sent { step, item, at_ms: commons.host.now_ms(), request });
        }
        let is_in_session = matches!(commons.targets.get(&tool), Some(Target::Mcp(_)));
        let handed_over = self.delegate_of(&id).filter(|_| !prepared.stays_inside()).map(|hand_over| {
            let link = self.scheduler.link_of(&id).map(str::to_owned);
            hand_over(Chore::Call { tool, args, link, timeout_ms, writes, is_in_session })
        });
        self.work(async move {
            let mut attempted = match handed_over {
                Some(handed_over) => match handed_over.await {
                    Ok(Done(Fruit::Called(packed))) => packed.into(),
                    Err(lost) if writes || is_in_session => {
                        return Turn::Lost { call: id, is_in_doubt: writes && lost.may_have_begun };
                    }
                    other => Fruit::of(other).into_failure().into(),
                },
                None => commons.caller.perform(&prepared, commons.host, commons.supervisor, timeout_ms).await,
            };
            commons.caller.take_note(&prepared, &mut attempted);
            Turn::Performed(id, Box::new(attempted), pass)
        });
    }

    /// The run ends as if it had crashed, whatever `retry` and `on_error` say, so a resumed one asks about a write in
    /// doubt, and has new sessions.
    pub(super) fn lose(&mut self, call: CallId, is_in_doubt: bool) {
        tell(&self.commons.to_outermost, Order::Tell(Event::Halt(Outcome::Cancelled)));
        if is_in_doubt {
            self.scheduler.handle(Event::Abandoned { call, is_in_doubt });
        } else {
            self.scheduler.set_aside(&call);
        }
    }

    pub(super) fn take_in(&mut self, call: CallId, attempted: Attempted) {
        let Attempted { response, result, warnings, signed_out } = attempted;
        if let (Some(secret), Err(failure)) = (signed_out, &result) {
            return self.await_sign_in(&call, secret, failure.clone());
        }
        if let Some(response) = response {
            self.commons.meter.spend_reported(&response.body);

            let CallId { step, item } = call.clone();
            self.report(RunEvent::Received { step, item, at_ms: self.commons.host.now_ms(), response });
        }
        for message in warnings {
            if self.warned.insert((call.step.clone(), message.clone())) {
                self.report(RunEvent::Warning { step: call.step.clone(), message });
            }
        }
        self.scheduler.handle(Event::CallEnded { call, result });
    }

    async fn ask(&mut self, mut question: Question) {
        let commons = self.commons;
        let (binding, link) = (commons.targets.get(&question.tool), self.scheduler.link_of(&question.call));
        let prepared = commons.caller.prepare(&question.tool, &question.args, binding, link);
        question.request = prepared.ok().and_then(|prepared| prepared.shown);
        // Whoever is asked may well close the page instead of answering.
        self.save_or_warn().await;
        self.report(RunEvent::Asked { at_ms: commons.host.now_ms(), question: question.clone() });
        let call = question.call.clone();
        question.call.step.insert_str(0, &self.place.path);
        let path = question.call.to_string();
        let (stopped, settled) = (commons.meter.stop_clock(), self.settle(&call, question));
        self.pending.push(Box::pin(async move {
            let _stopped = stopped;
            match settled.await {
                Settled::Decided(decision) => Turn::Tell(Event::Decided { call, decision }),
                Settled::LeftOpen => Turn::LeftOpen(call, path),
                Settled::Lapsed => Turn::Lapsed,
            }
        }));
    }

    /// Ends the whole run, whatever `on_error` and `try` say, and leaves the write in doubt for a resumed one.
    pub(super) fn leave_open(&mut self, call: &CallId, path: &str) {
        let failure = Failure::unknown_outcome(&format!("Nobody is there to decide about the write `{path}`."));
        self.commons.halt_with(self.place.calls.first().unwrap_or(call), failure);
        if !self.place.calls.is_empty() {
            self.scheduler.handle(Event::Halt(Outcome::Cancelled));
        }
    }

    /// Ends the whole run, whatever `on_error` and `try` say. The call has not failed, and a resumed run makes it.
    fn await_sign_in(&mut self, call: &CallId, secret: SecretName, failure: Failure) {
        self.commons.supervisor.noted(&self.place.in_run(call), Note::SignedOut(secret));
        match self.place.calls.first() {
            Some(outermost) => self.commons.halt_with(outermost, failure),
            None => self.scheduler.handle(Event::Halt(Outcome::Failed { step: call.step.clone(), failure })),
        }
        self.scheduler.set_aside(call);
    }

    pub(super) fn fail(&mut self, call: CallId, cause: impl std::fmt::Display) {
        self.scheduler.handle(Event::CallEnded { call, result: Err(Failure::of(cause)) });
    }
}
