//! The call of an agent or of `llm`: model turns and tool calls, one after the other.
//!
//! Each is reported and journalled as a step of a body is. A resumed run goes through the same loop again, and finds
//! what has already happened in the journal.

mod agent;
mod call;
mod llm;
mod toolbox;
mod turn;
mod wording;

use std::{
    cell::{Cell, RefCell},
    future::pending,
    pin::pin,
};

use futures::{
    FutureExt, StreamExt,
    channel::{
        mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
        oneshot,
    },
    future::{Either, Shared, select},
    stream,
};
use planwire_connect::call::Output;
use planwire_document::Document;
use planwire_language::default_id;
use serde_json::Value;

use super::{Commons, Level, Order, Place, Turn, tell};
use crate::digest::Digest;
use crate::line::Kind;
use crate::past::{Found, Sought};
use crate::{Call, CallId, Entry, Event, Failure, Outcome, RunEvent, StepState};

/// Why a conversation ended without an output.
enum Stop {
    Failed(Failure),
    Halted {
        is_in_doubt: bool,
    },
    /// A rehearsal has come to a turn that no earlier pass has had.
    Unknown,
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Failed(Failure::new(message))
    }
}

struct Conversation<'c, 'a> {
    commons: &'c Commons<'a>,
    document: Document,
    place: Place,
    /// What an earlier run or attempt did here.
    earlier: Vec<Entry>,
    /// How many turns and calls have begun.
    count: Cell<usize>,
    /// In a loop or under a model, the same path is another call in each turn of a chat.
    has_memory: bool,
    has_withheld: Cell<bool>,
    /// The model has been asked in this pass, so what it reads from here on is read anew.
    has_asked: Cell<bool>,
    /// Nothing new may start.
    is_halted: Cell<bool>,
    cancelled: Shared<oneshot::Receiver<()>>,
    /// The level of the tool call in progress.
    to_call: RefCell<Option<UnboundedSender<Order>>>,
}

impl Level<'_, '_> {
    pub(super) fn converse(&mut self, Call { id, tool, args, .. }: Call) {
        let place = self.place_of(&id);
        if let Err(message) = self.commons.check_depth(&place) {
            return self.fail(id, message);
        }
        let ((orders, ordered), (cancel, cancelled)) = (unbounded(), oneshot::channel());
        let conversation = Conversation {
            commons: self.commons,
            document: self.document.clone(),
            earlier: self.commons.ledger.of_body(&place.path),
            has_memory: !place.is_in_conversation && place.calls.iter().all(|call| call.item.is_none()),
            place: Place { dooms: None, is_in_conversation: true, ..place },
            count: Cell::new(0),
            has_withheld: Cell::new(false),
            has_asked: Cell::new(false),
            is_halted: Cell::new(self.scheduler.state().halt.is_some()),
            cancelled: cancelled.shared(),
            to_call: RefCell::default(),
        };
        let time_limit = self.time_limit_of(&id);
        self.to_bodies.insert(id.clone(), orders);
        self.bodies.push(Box::pin(async move {
            let timed_out = RefCell::new(None);
            let ended = {
                let listening = pin!(conversation.listen(ordered, cancel, time_limit, &timed_out));
                // Orders come first, so that nothing starts after one.
                match select(listening, conversation.carry_out(&tool, args).boxed_local()).await {
                    Either::Left(((), work)) => work.await,
                    Either::Right((ended, _)) => ended,
                }
            };
            Turn::BodyEnded(id.clone(), conversation.into_event(id, ended, timed_out.into_inner()))
        }));
    }
}

impl Conversation<'_, '_> {
    async fn carry_out(&self, tool: &str, args: Value) -> Result<Value, Stop> {
        match self.document.declared_tool(tool) {
            Some(agent) => self.act(agent, args).await,
            None => self.prompt(&args).await,
        }
    }

    /// Ends once the conversation has been cancelled.
    async fn listen(
        &self,
        ordered: UnboundedReceiver<Order>,
        cancel: oneshot::Sender<()>,
        time_limit: Option<(u64, String)>,
        timed_out: &RefCell<Option<String>>,
    ) {
        let time_out = async {
            let Some((ms, message)) = time_limit else { return pending().await };
            self.commons.meter.after(ms).await;
            timed_out.replace(Some(message));
            Order::Cancel
        };
        let mut orders = pin!(stream::select(ordered, stream::once(time_out)));
        while let Some(order) = orders.next().await {
            self.is_halted.set(true);
            let is_cancel = matches!(order, Order::Cancel);
            if let Some(call) = &*self.to_call.borrow() {
                tell(call, order);
            }
            if is_cancel {
                break;
            }
        }
        _ = cancel.send(());
    }

    fn into_event(self, call: CallId, ended: Result<Value, Stop>, timed_out: Option<String>) -> Event {
        let result = match (ended, timed_out) {
            (Err(Stop::Unknown), _) => {
                self.place.recall.note_unknown();
                self.place.recall.note_unknown_write();
                return Event::Withheld { call };
            }
            (Ok(value), _) => Ok(Output::from(value)),
            (Err(Stop::Failed(failure)), _) => Err(failure),
            (Err(Stop::Halted { is_in_doubt }), Some(message)) => {
                Err(Failure { is_transient: true, ..Failure::new(message) }.in_doubt_if(is_in_doubt))
            }
            (Err(Stop::Halted { is_in_doubt }), None) => {
                self.report(RunEvent::Finished { at_ms: self.now_ms(), outcome: Outcome::Cancelled });
                return Event::Abandoned { call, is_in_doubt };
            }
        };
        let outcome = match &result {
            Ok(output) => Outcome::Succeeded { result: output.value.clone() },
            Err(failure) => Outcome::Failed { step: call.step.clone(), failure: failure.clone() },
        };
        self.report(RunEvent::Finished { at_ms: self.now_ms(), outcome });
        if result.is_ok() {
            self.commons.ledger.forget_body(&self.place.path);
        }
        if result.is_ok() && self.has_withheld.get() {
            Event::Withheld { call }
        } else {
            Event::CallEnded { call, result }
        }
    }

    /// The session's memory as it was when this run first came here.
    async fn recall(&self) -> Result<Value, Stop> {
        if !self.has_memory {
            return Ok(Value::Null);
        }
        let known = self.journalled(Entry::MEMORY_ID);
        if let Some(known) = known.or_else(|| self.kept(Entry::MEMORY_ID, Entry::MEMORY_ID, Digest::of([]))) {
            return Ok(known);
        }
        let memory = self.commons.supervisor.recall(self.memory_key()).await?.unwrap_or_default();
        self.commons.caller.guard.meet(&memory);
        self.record(Entry::MEMORY_ID, &memory);
        Ok(memory)
    }

    async fn remember(&self, memory: Value) -> Result<(), Stop> {
        if self.has_memory && !self.commons.is_dry {
            self.commons.supervisor.remember(self.memory_key(), memory).await?;
        }
        Ok(())
    }

    fn memory_key(&self) -> String {
        self.place.path.trim_end_matches('/').to_owned()
    }

    fn go_on(&self) -> Result<(), Stop> {
        let is_over = self.is_halted.get() || self.commons.has_nested_too_deeply.get();
        if is_over { Err(Stop::Halted { is_in_doubt: false }) } else { Ok(()) }
    }

    fn next_id(&self, name: &str) -> String {
        self.count.set(self.count.get() + 1);
        format!("{}_{}", default_id(name), self.count.get())
    }

    fn entries_of(&self, id: &str) -> impl Iterator<Item = &Entry> {
        self.earlier.iter().filter(move |entry| entry.call().is_some_and(|call| call.step == id))
    }

    fn journalled(&self, id: &str) -> Option<Value> {
        self.entries_of(id).find_map(|entry| match entry {
            Entry::Done { output, .. } => Some(Value::clone(&output.value)),
            _ => None,
        })
    }

    /// What an earlier pass was told for the same, which thereby becomes this pass's.
    fn kept(&self, id: &str, tool: &str, sent: Digest) -> Option<Value> {
        let sought = Sought { kind: Kind::Told, tool, bound: None, sent, written: Digest::of([]) };
        let Found::Kept { result: Ok(output), .. } = self.place.recall.of_step(id, tool).look_up(&sought) else {
            return None;
        };
        self.record(id, &output.value);
        Some(Value::clone(&output.value))
    }

    fn record(&self, id: &str, value: &Value) {
        let call = CallId { step: id.to_owned(), item: None };
        self.commons.record(&self.place, Entry::Done { call, output: value.clone().into() });
    }

    fn end(&self, id: &str, state: StepState) {
        self.report(RunEvent::Ended { step: id.to_owned(), at_ms: self.now_ms(), state });
    }

    fn report(&self, event: RunEvent) {
        (self.commons.report)(self.place.wrap(event));
    }

    fn now_ms(&self) -> u64 {
        self.commons.host.now_ms()
    }
}
