//! One level of a run, which is the workflow itself or the body of one call: a scheduler whose commands are obeyed.

mod body;
mod commands;
mod conversation;
mod items;
mod place;

use crate::python::Thrown;
use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    future::poll_fn,
    task::{Context, Poll},
    time::Duration,
};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    future::LocalBoxFuture,
    stream::FuturesUnordered,
};
use indexmap::IndexMap;
use planwire_check::review::Targets;
use planwire_connect::{host::Host, model::Talker};
use planwire_document::{Document, MAX_NESTING};

pub(super) use self::place::Place;
use crate::activity::Activity;
use crate::attempted::Attempted;
use crate::call::{Caller, Prepared};
use crate::gate::{Gates, Pass};
use crate::holdings::Holdings;
use crate::ledger::Ledger;
use crate::meter::Meter;
use crate::over_limit::OverLimit;
use crate::scheduler::Start;
use crate::standing::StandingFailures;
use crate::{
    Call, CallId, Command, Entry, Event, Failure, Note, Outcome, Ruling, RunEvent, Scheduler, StepState, Supervisor,
};

/// Steps that never wait would otherwise keep the page from drawing, and Stop and the time limit from being noticed.
const LONGEST_STRETCH_MS: u64 = 100;

/// What all levels of a run share.
pub(super) struct Commons<'a> {
    pub host: &'a dyn Host,
    pub supervisor: &'a dyn Supervisor,
    pub targets: &'a Targets,
    pub caller: Caller<'a>,
    pub ledger: Ledger<'a>,
    pub meter: Meter<'a>,
    pub gates: Gates,
    pub holdings: Holdings,
    pub talker: Talker,
    pub activity: &'a Activity,
    pub standing: StandingFailures,
    pub is_dry: bool,
    pub report: &'a dyn Fn(RunEvent),
    pub to_outermost: UnboundedSender<Order>,
    /// Since when some level has been at work without waiting.
    pub stretch_began_ms: Cell<Option<u64>>,
    /// Inner levels go on for a while before an order from the outermost reaches them.
    pub has_nested_too_deeply: Cell<bool>,
}

impl Commons<'_> {
    fn record(&self, place: &Place, entry: Entry) {
        if place.may_go_again {
            self.ledger.keep_for_body(&place.path, entry.clone());
        }
        self.ledger.push(&place.path, entry);
    }

    /// Counts a call that is about to be sent. A budget ends the whole run: neither `on_error` nor `retry` may go past it.
    fn spend_call(&self, place: &Place, call: &CallId) -> bool {
        let Err(limit) = self.meter.spend_call() else { return true };
        self.halt(place.calls.first().unwrap_or(call), limit);
        false
    }

    /// This limit ends the whole run too. Otherwise the model of each level above would hear of it and try again.
    fn check_depth(&self, place: &Place) -> Result<(), OverLimit> {
        let Some(outermost) = place.calls.first().filter(|_| place.calls.len() > MAX_NESTING) else { return Ok(()) };

        self.has_nested_too_deeply.set(true);
        self.halt(outermost, OverLimit::Nesting);
        Err(OverLimit::Nesting)
    }

    fn halt(&self, outermost: &CallId, limit: impl std::fmt::Display) {
        self.halt_with(outermost, Failure::of(limit));
    }

    fn halt_with(&self, outermost: &CallId, failure: Failure) {
        let failed = Outcome::Failed { step: outermost.step.clone(), failure };
        tell(&self.to_outermost, Order::Tell(Event::Halt(failed)));
    }
}

/// What one level tells another.
pub(super) enum Order {
    Tell(Event),
    /// Abort the calls in flight.
    Cancel,
    /// As `Cancel`, and fail with this message.
    TimeOut(String),
    /// A person has chosen to skip this item.
    Skip(CallId),
}

enum Turn<'a> {
    Ordered(Order),
    Tell(Event),
    Admitted(Call, Box<Prepared<'a>>, Option<Pass>),
    Performed(CallId, Box<Attempted>, Option<Pass>),
    /// The delegate has handed this write on, and has never heard of it again.
    Lost {
        call: CallId,
        is_in_doubt: bool,
    },
    Computed(CallId, Result<serde_json::Value, Thrown>),
    BodyEnded(CallId, Event),
    /// Nobody has decided on this write in doubt, which has this path in the run.
    LeftOpen(CallId, String),
    /// A question needs no answer any more.
    Lapsed,
    Obey(Command),
    /// There is nothing to do but wait, or what is unsaved takes much memory.
    Save,
}

pub(super) struct Level<'c, 'a> {
    commons: &'c Commons<'a>,
    document: Document,
    place: Place,
    scheduler: Scheduler,
    orders: (UnboundedSender<Order>, UnboundedReceiver<Order>),
    /// Requests, questions and sleeps, which are aborted by dropping them.
    pending: FuturesUnordered<LocalBoxFuture<'c, Turn<'a>>>,
    /// Bodies are told to stop and are waited for, since only they know which writes they leave in doubt.
    bodies: FuturesUnordered<LocalBoxFuture<'c, Turn<'a>>>,
    /// In an order that is the same whenever the run is replayed.
    to_bodies: IndexMap<CallId, UnboundedSender<Order>>,
    /// The items whose bodies have been told to stop, as they are to be skipped.
    skipping: HashSet<CallId>,
    /// The latest of any of its calls, for the agent whose one call this level is.
    ruling: Option<Ruling>,
    admitted: HashMap<CallId, (Prepared<'a>, Option<Pass>)>,
    /// What has been said of which step, so that a loop says it once.
    warned: HashSet<(String, String)>,
    has_halted: bool,
    is_cancelled: bool,
    /// The scheduler hears of a cancel only when the bodies have ended.
    owes_cancel: bool,
}

impl<'c, 'a> Level<'c, 'a> {
    pub fn new(
        commons: &'c Commons<'a>,
        document: Document,
        start: Start,
        place: Place,
        orders: (UnboundedSender<Order>, UnboundedReceiver<Order>),
    ) -> Self {
        let scheduler = Scheduler::starting(document.clone(), start, |step| commons.targets.origin_of(step.name()))
            .in_level(commons.holdings.clone(), place.recall.clone(), commons.is_dry);
        let (pending, bodies, to_bodies, admitted) = Default::default();
        let (has_halted, is_cancelled, owes_cancel) = Default::default();
        Self {
            commons,
            document,
            place,
            scheduler,
            orders,
            pending,
            bodies,
            to_bodies,
            skipping: HashSet::new(),
            ruling: None,
            admitted,
            warned: HashSet::new(),
            has_halted,
            is_cancelled,
            owes_cancel,
        }
    }

    /// Fails the level with `message` once it has run for this long.
    pub fn time_out_after(&mut self, ms: u64, message: String) {
        self.pending.push(self.commons.meter.after(ms).map(|()| Turn::Ordered(Order::TimeOut(message))).boxed_local());
    }

    pub fn cancel_on(&mut self, cancel: impl Future<Output = ()> + 'c) {
        self.pending.push(cancel.map(|()| Turn::Ordered(Order::Cancel)).boxed_local());
    }

    /// As [`Self::cancel_on`], but the calls in flight are waited for.
    pub fn wind_down_on(&mut self, order: impl Future<Output = ()> + 'c) {
        self.pending.push(order.map(|()| Turn::Tell(Event::Halt(Outcome::Cancelled))).boxed_local());
    }

    /// For all that is waited for and that a resumed run could not take up where it was.
    fn work(&mut self, work: impl Future<Output = Turn<'a>> + 'c) {
        let busy = self.commons.activity.busy();
        self.pending.push(work.inspect(move |_| drop(busy)).boxed_local());
    }

    pub async fn run(&mut self) -> Outcome {
        let mut busy = self.commons.activity.busy();
        loop {
            self.spread_halt();
            self.rest_if_due().await;
            drop(busy);
            let turn = poll_fn(|context| self.next_turn(context)).await;
            busy = self.commons.activity.busy();
            self.pass_on_notes();
            match turn {
                Turn::Ordered(order) => self.follow(order),
                Turn::Tell(event) => self.scheduler.handle(event),
                Turn::Admitted(call, ready, pass) => self.admit(call, *ready, pass),
                Turn::Performed(call, performed, _pass) => self.take_in(call, *performed),
                Turn::Lost { call, is_in_doubt } => self.lose(call, is_in_doubt),
                Turn::Computed(call, computed) => self.take_computed(call, computed),
                Turn::BodyEnded(call, event) => {
                    // What the body said before it ended gives the reason for its end.
                    while let Some(Some(order)) = self.orders.1.next().now_or_never() {
                        self.follow(order);
                    }
                    self.body_ended(call, event);
                }
                Turn::LeftOpen(call, path) => self.leave_open(&call, &path),
                Turn::Lapsed => {}
                Turn::Save => self.save_or_warn().await,
                Turn::Obey(Command::Finish(outcome)) => {
                    self.pending.clear();
                    return outcome;
                }
                Turn::Obey(command) => self.obey(command).await,
            }
        }
    }

    fn next_turn(&mut self, context: &mut Context<'_>) -> Poll<Turn<'a>> {
        // What has already happened comes first, so that nothing starts after a failure or a cancel.
        if let Poll::Ready(Some(order)) = self.orders.1.poll_next_unpin(context) {
            return Poll::Ready(Turn::Ordered(order));
        }
        for waited_for in [&mut self.pending, &mut self.bodies] {
            if let Poll::Ready(Some(turn)) = waited_for.poll_next_unpin(context) {
                return Poll::Ready(turn);
            }
        }
        if self.owes_cancel && self.bodies.is_empty() {
            self.owes_cancel = false;
            return Poll::Ready(Turn::Tell(Event::Cancel));
        }
        if self.commons.ledger.is_heavy() {
            return Poll::Ready(Turn::Save);
        }
        match self.scheduler.next_command() {
            Some(command) => Poll::Ready(Turn::Obey(command)),
            None if self.commons.ledger.is_due() => Poll::Ready(Turn::Save),
            None => {
                self.commons.stretch_began_ms.set(None);
                Poll::Pending
            }
        }
    }

    fn pass_on_notes(&mut self) {
        for (call, note) in self.scheduler.take_notes() {
            if let Note::Ruled(ruling) = &note {
                self.ruling = Some(ruling.clone());
            }
            self.commons.supervisor.noted(&self.place.in_run(&call), note);
        }
    }

    async fn rest_if_due(&self) {
        let (now_ms, began) = (self.commons.host.now_ms(), &self.commons.stretch_began_ms);
        began.set(began.get().or(Some(now_ms)));
        if began.get().is_some_and(|began_ms| now_ms.saturating_sub(began_ms) > LONGEST_STRETCH_MS) {
            self.commons.host.sleep(Duration::ZERO).await;
            began.set(None);
        }
    }

    fn follow(&mut self, order: Order) {
        match order {
            Order::Tell(event) => self.scheduler.handle(event),
            Order::Cancel => self.cancel(Outcome::Cancelled),
            Order::TimeOut(message) => self.cancel(self.timed_out(message)),
            Order::Skip(call) => self.skip(call),
        }
    }

    fn cancel(&mut self, outcome: Outcome) {
        self.scheduler.handle(Event::Halt(outcome));
        self.pending.clear();
        (self.is_cancelled, self.owes_cancel) = (true, true);
        self.to_bodies.values().for_each(|body| tell(body, Order::Cancel));
    }

    fn timed_out(&self, message: String) -> Outcome {
        let states = &self.scheduler.state().steps;
        let running = states.iter().position(|state| *state == StepState::Running);
        let index = running.or_else(|| states.iter().position(|state| !state.has_ended()));
        let step = index.map(|index| self.document.steps()[index].id().to_owned()).unwrap_or_default();
        Outcome::Failed { step, failure: Failure::new(message) }
    }

    /// Once nothing new may start here, nothing may start inside, or above if that level cannot outlive this one.
    fn spread_halt(&mut self) {
        let Some(halt) = self.scheduler.state().halt.as_ref().filter(|_| !self.has_halted) else { return };
        self.has_halted = true;
        self.to_bodies.values().for_each(|body| tell(body, Order::Tell(Event::Halt(Outcome::Cancelled))));
        if let (Outcome::Failed { step, failure }, Some(above), Some(call)) =
            (halt, &self.place.dooms, self.place.calls.last())
        {
            tell(above, Order::Tell(Event::Doomed { call: call.clone(), failure: body::failure_in(step, failure) }));
        }
    }

    pub fn record(&self, entry: Entry) {
        self.commons.record(&self.place, entry);
    }

    pub fn report(&self, event: RunEvent) {
        (self.commons.report)(self.place.wrap(event));
    }

    pub async fn save_or_warn(&self) {
        if let Err(cause) = self.commons.ledger.save().await
            && let Some(step) = self.commons.ledger.unsaved_step()
        {
            let message = format!("The run could not be saved, so resuming it would repeat some of it. {cause}");
            (self.commons.report)(RunEvent::Warning { step, message });
        }
    }
}

/// A level that has ended needs no orders.
fn tell(level: &UnboundedSender<Order>, order: Order) {
    _ = level.unbounded_send(order);
}
