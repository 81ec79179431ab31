//! What goes into the scheduler, and what comes out.

use planwire_connect::call::Output;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CallId, Decision, Entry, Failure, Outcome, Question, StepState};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    CallEnded {
        call: CallId,
        result: Result<Output, Failure>,
    },
    Decided {
        call: CallId,
        decision: Decision,
    },
    Woke {
        call: CallId,
    },
    /// The call of a [`Command::Queue`] may go now.
    Admitted(Call),
    /// The call's body made a write that a dry run withheld.
    Withheld {
        call: CallId,
    },
    /// The call's body is about to end with this failure.
    Doomed {
        call: CallId,
        failure: Failure,
    },
    /// The call's body was stopped part-way.
    Abandoned {
        call: CallId,
        is_in_doubt: bool,
    },
    /// Nothing new is to start, and this is the outcome unless there already is one.
    Halt(Outcome),
    /// Ends every step in flight. The driver aborts their requests.
    Cancel,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Make this call now, and answer with [`Event::CallEnded`].
    Call(Call),
    /// Answer with [`Event::Admitted`] when its host may have it. Only a [`crate::run::Run`]'s scheduler asks this.
    Queue(Call),
    /// A dry run leaves this call out.
    Withhold(Call),
    /// Answer with [`Event::Decided`].
    Ask(Question),
    /// Answer with [`Event::Woke`].
    Sleep {
        call: CallId,
        ms: u64,
    },
    /// Append this to the journal.
    Record(Entry),
    Warn {
        step: String,
        message: String,
    },
    Started {
        step: String,
        items: Option<usize>,
    },
    Retrying {
        call: CallId,
        attempt: u32,
        delay_ms: u64,
        failure: Failure,
    },
    ReportItem {
        step: String,
        item: usize,
        state: StepState,
    },
    Report {
        step: String,
        state: StepState,
    },
    /// Open questions and sleeps lapse.
    Finish(Outcome),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    pub tool: String,
    /// Resolved and validated.
    pub args: Value,
    pub timeout_ms: u64,
    /// It must not be sent until the journal is saved.
    pub writes: bool,
}
