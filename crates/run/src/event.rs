//! What a run reports as it goes. No event holds a secret's value.

use planwire_connect::exchange::{ShownRequest, ShownResponse};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Failure, Outcome, Question, StepState};

/// Times are the host's, in milliseconds. `item` is the item of `for_each` or the round of `repeat`, from 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum RunEvent {
    /// The step has begun something that takes time. `items` is the length of its `for_each` list.
    Started {
        step: String,
        at_ms: u64,
        items: Option<usize>,
    },
    /// The supervisor has been asked, and the call waits for its decision.
    Asked {
        at_ms: u64,
        #[serde(flatten)]
        question: Question,
    },
    Sent {
        step: String,
        item: Option<usize>,
        at_ms: u64,
        request: ShownRequest,
    },
    Received {
        step: String,
        item: Option<usize>,
        at_ms: u64,
        response: ShownResponse,
    },
    /// The call failed, and attempt number `attempt` follows after the delay.
    Retrying {
        step: String,
        item: Option<usize>,
        at_ms: u64,
        attempt: u32,
        delay_ms: u64,
        failure: Failure,
    },
    /// An item or round is done or has failed. A resumed run also reports those of the earlier one.
    ItemEnded {
        step: String,
        item: usize,
        at_ms: u64,
        state: StepState,
    },
    Warning {
        step: String,
        message: String,
    },
    /// Once for each step that ends, whether or not it sent anything.
    Ended {
        step: String,
        at_ms: u64,
        state: StepState,
    },
    /// A dry run did not send this write.
    Withheld {
        step: String,
        item: Option<usize>,
        at_ms: u64,
        tool: String,
        args: Value,
        request: Option<ShownRequest>,
    },
    /// What happened in the body of this call.
    Inside {
        step: String,
        item: Option<usize>,
        /// Not called `event` in JSON, where that is the tag.
        #[serde(rename = "inner")]
        event: Box<RunEvent>,
    },
    /// Always the last event.
    Finished {
        at_ms: u64,
        outcome: Outcome,
    },
}
