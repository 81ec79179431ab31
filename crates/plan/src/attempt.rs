//! The record of one exchange with the model, and the events that let a caller watch it being made.

use planwire_check::Diagnostic;
use planwire_connect::provider::{Message, Progress, Usage};
use serde::Serialize;

use crate::read::{DESCRIBE, SEARCH};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Attempt {
    /// From 1. Later ones follow a search or a lookup, or are repairs.
    pub number: usize,
    pub prompt: Vec<Message>,
    /// Why the request had to be sent more than once, if it had.
    pub retries: Vec<String>,
    pub thinking: String,
    pub reply: String,
    /// Why there was no plan to check.
    pub failure: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub usage: Option<Usage>,
    /// `None` until the attempt has ended.
    pub duration_ms: Option<u64>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// So far the attempt has only its number and prompt.
    Started(Attempt),
    Progress(Progress),
    /// The fixes that were applied to the present attempt's plan without the model.
    Mended(Vec<String>),
    /// The model is shown what `call` gave. [`Sought::by`] tells a search of the catalog from a call of its tools.
    LookedUp {
        call: String,
        result: String,
    },
    /// The steps and wires were drafted without the model. Holds the parts of the task that no tool matched.
    Drafted(Vec<String>),
    /// The model is shown only this many of the tools.
    Shortlisted {
        kept: usize,
        of: usize,
    },
    Finished(Attempt),
}

/// The search by which the planner makes its first shortlist.
pub(super) const TASK_SEARCH: &str = "search_tools(task)";

/// What an [`Event::LookedUp`] was for. The result of all but `Data` is the names of the tools found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    /// The planner's own search for the task's tools.
    Shortlist,
    Tools,
    /// Signatures and types.
    Details,
    /// What real tools answered.
    Data,
}

impl Sought {
    pub fn by(call: &str) -> Self {
        match call.split('(').next() {
            _ if call == TASK_SEARCH => Self::Shortlist,
            Some(SEARCH) => Self::Tools,
            Some(DESCRIBE) => Self::Details,
            _ => Self::Data,
        }
    }
}

impl Attempt {
    pub fn record(&mut self, progress: &Progress) {
        match progress {
            Progress::Text(text) => self.reply.push_str(text),
            Progress::Thinking(text) => self.thinking.push_str(text),
            Progress::Retry(reason) => {
                self.retries.push(reason.clone());
                self.thinking.clear();
                self.reply.clear();
            }
        }
    }
}
