//! Where a level lies in its run.

use std::rc::Rc;

use futures::channel::mpsc::UnboundedSender;

use super::{Order, items::OpenItem};
use crate::{CallId, RunEvent, past::Recall};

#[derive(Clone, Default)]
pub(crate) struct Place {
    /// The calls that it is inside, outermost first.
    pub(super) calls: Vec<CallId>,
    /// The same as text: `each #2/`.
    pub(super) path: String,
    /// Those of them that are items of a loop.
    pub(super) items: Vec<Rc<OpenItem>>,
    pub(super) recall: Recall,
    pub(super) is_in_conversation: bool,
    /// The agents that wait for a tool call which it is inside.
    pub(super) waiting: Vec<String>,
    /// A call that it is inside has `retry`.
    pub(super) may_go_again: bool,
    /// The level above, if a failure here will end that too.
    pub(super) dooms: Option<UnboundedSender<Order>>,
}

impl Place {
    /// A call of this level, by its path.
    pub(super) fn in_run(&self, call: &CallId) -> CallId {
        CallId { step: format!("{}{}", self.path, call.step), item: call.item }
    }

    pub fn outermost(recall: Recall) -> Self {
        Self { recall, ..Self::default() }
    }

    /// The event as the whole run reports it.
    pub(super) fn wrap(&self, event: RunEvent) -> RunEvent {
        let wrap = |event, call: &CallId| RunEvent::Inside {
            step: call.step.clone(),
            item: call.item,
            event: Box::new(event),
        };
        self.calls.iter().rev().fold(event, wrap)
    }
}
