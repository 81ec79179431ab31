//! Skipping an item of a loop at an approval, however deep inside that item the question was put.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    FutureExt,
    channel::mpsc::UnboundedSender,
    future::{AbortHandle, LocalBoxFuture, abortable},
};

use super::{Level, Order, tell};
use crate::{CallId, Decision, Event, Failure, ItemDecision, LoopItem, Outcome, Question, QuestionKind};

/// An item that is under way.
pub(super) struct OpenItem {
    shown: LoopItem,
    /// The level that runs its loop, and its call there.
    owner: (UnboundedSender<Order>, CallId),
    is_skipped: Cell<bool>,
    /// Of the questions that were put inside it.
    questions: RefCell<Vec<AbortHandle>>,
}

impl OpenItem {
    /// Its other questions lapse at once, so that none is shown while its levels wind down.
    fn skip(&self) {
        self.is_skipped.set(true);
        self.questions.take().iter().for_each(AbortHandle::abort);
        tell(&self.owner.0, Order::Skip(self.owner.1.clone()));
    }
}

pub(super) enum Settled {
    Decided(Decision),
    /// Nobody is there to decide.
    LeftOpen,
    /// An item that the call belongs to has been skipped.
    Lapsed,
}

impl<'c> Level<'c, '_> {
    /// The items that a call of this level is, or is inside, outermost first.
    pub(super) fn items_around(&self, call: &CallId) -> Vec<Rc<OpenItem>> {
        let own = self.scheduler.item_of(call).map(|value| OpenItem {
            shown: LoopItem { call: self.place.in_run(call), value },
            owner: (self.orders.0.clone(), call.clone()),
            is_skipped: Cell::new(false),
            questions: RefCell::default(),
        });
        self.place.items.iter().cloned().chain(own.map(Rc::new)).collect()
    }

    /// Puts the question about `call` to the supervisor. At an approval, the innermost item may be skipped instead.
    pub(super) fn settle(&self, call: &CallId, question: Question) -> LocalBoxFuture<'c, Settled> {
        let (supervisor, items) = (self.commons.supervisor, self.items_around(call));
        if items.iter().any(|item| item.is_skipped.get()) {
            return async { Settled::Lapsed }.boxed_local();
        }
        let item = items.last().filter(|_| question.kind == QuestionKind::Approval).cloned();
        let (answer, handle) = abortable(match &item {
            Some(item) => supervisor.settle_item(question, item.shown.clone()),
            None => supervisor.settle(question).map(|decision| decision.map(ItemDecision::Call)).boxed_local(),
        });
        items.iter().for_each(|item| item.questions.borrow_mut().push(handle.clone()));
        Box::pin(async move {
            match answer.await {
                Ok(Some(ItemDecision::Call(decision))) => Settled::Decided(decision),
                Ok(Some(ItemDecision::Skip)) => {
                    item.iter().for_each(|item| item.skip());
                    Settled::Lapsed
                }
                Ok(None) => Settled::LeftOpen,
                Err(_) => Settled::Lapsed,
            }
        })
    }

    /// An item with a body starts nothing more, and ends once its calls in flight have.
    pub(super) fn skip(&mut self, call: CallId) {
        match self.to_bodies.get(&call) {
            Some(body) => {
                tell(body, Order::Tell(Event::Halt(Outcome::Cancelled)));
                self.skipping.insert(call);
            }
            None => self.scheduler.skip(&call),
        }
    }

    pub(super) fn body_ended(&mut self, call: CallId, event: Event) {
        self.to_bodies.swap_remove(&call);
        match (self.skipping.remove(&call), event) {
            (true, Event::Abandoned { is_in_doubt: false, .. }) => self.scheduler.skip(&call),
            // A skip would settle the item for good, and nobody would be asked about that write.
            (true, Event::Abandoned { .. }) => {
                let failure = Failure::unknown_outcome("It was not skipped, as a write in it got no reply.");
                self.scheduler.handle(Event::CallEnded { call, result: Err(failure) });
            }
            (_, event) => self.scheduler.handle(event),
        }
    }
}
