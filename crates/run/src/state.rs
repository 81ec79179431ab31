//! All that a run knows, as plain data.

use std::{collections::BTreeMap, fmt, sync::Arc};

use planwire_connect::call::Output;
use planwire_document::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunState {
    pub input: Value,
    /// In the order of the document's steps.
    pub steps: Vec<StepState>,
    /// For each step that has not ended, its calls by item or round.
    pub calls: Vec<BTreeMap<usize, CallState>>,
    /// Set by the first failure or by a cancel. From then on nothing new starts.
    pub halt: Option<Outcome>,
}

impl RunState {
    /// The state before any step has started.
    pub fn new(document: &Document, input: Value) -> Self {
        let count = document.steps().len();
        Self { input, steps: vec![StepState::Waiting; count], calls: vec![BTreeMap::new(); count], halt: None }
    }

    pub(super) fn call_mut(&mut self, step: usize, slot: usize) -> &mut CallState {
        self.calls[step].entry(slot).or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId {
    pub step: String,
    /// The item of `for_each` or the round of `repeat`, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<usize>,
}

impl CallId {
    /// For a call inside a body, whose `step` is a path such as `each #2/send`, the step that the path starts at.
    pub fn outermost_step(&self) -> &str {
        self.step.split([' ', '/']).next().unwrap_or_default()
    }

    pub(super) fn slot(&self) -> usize {
        self.item.unwrap_or_default()
    }
}

/// As people count: `label #1` is the first item's call.
impl fmt::Display for CallId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.step)?;
        self.item.map_or(Ok(()), |item| write!(out, " #{}", item.saturating_add(1)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CallState {
    pub phase: Phase,
    /// The arguments that a person has agreed to.
    pub approved: Option<Value>,
    pub attempts: u32,
    /// An earlier run may have made this write, and nobody has yet decided what to do about that.
    pub is_in_doubt: bool,
    /// An earlier attempt may have taken effect, so a later failure leaves the outcome unknown.
    pub may_have_landed: bool,
    /// The replies so far of a call that reads all pages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<Output>,
}

impl CallState {
    /// The next page starts with all its attempts, and with none of this one's doubts.
    pub(super) fn turn_page(&mut self, page: Output) {
        self.pages.push(page);
        (self.attempts, self.is_in_doubt, self.may_have_landed) = (0, false, false);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Due,
    /// A person is looking at these arguments.
    Asking(Value),
    /// It waits for its turn at its host.
    Queued,
    InFlight,
    /// Between two attempts, or two rounds of polling.
    Resting,
    /// The built-in `wait`.
    Sleeping,
    Ended(Result<Output, Failure>),
}

impl Phase {
    pub(super) fn is_paused(&self) -> bool {
        matches!(self, Self::Asking(_) | Self::Queued | Self::Resting | Self::Sleeping)
    }

    pub(super) fn is_in_lane(&self) -> bool {
        matches!(self, Self::Queued | Self::InFlight)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum StepState {
    Waiting,
    Running,
    Done(Output),
    Failed(Failure),
    Skipped {
        reason: String,
    },
    /// The run ended while this step was part-way, with no write left in doubt.
    Cancelled,
}

impl StepState {
    pub fn has_ended(&self) -> bool {
        !matches!(self, Self::Waiting | Self::Running)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    /// The status of the response, if there was one.
    pub status: Option<u16>,
    /// The step writes, and its request may have taken effect.
    pub outcome_unknown: bool,
    /// A network error, a timeout, 408, 429 or 5xx: another attempt may fare better.
    pub is_transient: bool,
    /// The wait that the server asked for.
    pub retry_after_ms: Option<u64>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            status: None,
            outcome_unknown: false,
            is_transient: false,
            retry_after_ms: None,
        }
    }

    /// For a cause that another attempt would meet again, and that leaves nothing in doubt.
    pub(crate) fn of(cause: impl fmt::Display) -> Self {
        Self::new(cause.to_string())
    }

    /// The failure of a write that may have landed.
    pub fn unknown_outcome(cause: &str) -> Self {
        let message =
            format!("{cause} Outcome unknown: the request may have taken effect, so check before you run it again.");
        Self { outcome_unknown: true, ..Self::new(message) }
    }

    /// For the failure of a write. The first journals do not mark a gateway's error as unknown.
    pub(super) fn may_have_landed(&self) -> bool {
        self.outcome_unknown || is_gateway_error(self.status)
    }

    /// The same failure, where an earlier attempt or another write may have landed.
    pub(super) fn in_doubt_if(self, is_in_doubt: bool) -> Self {
        match is_in_doubt && !self.outcome_unknown {
            true => Self { message: Self::unknown_outcome(&self.message).message, outcome_unknown: true, ..self },
            false => self,
        }
    }
}

/// A gateway that gave up on the server behind it says nothing of what that server did. The last two are Cloudflare's.
pub(crate) fn is_gateway_error(status: Option<u16>) -> bool {
    matches!(status, Some(502 | 504 | 520 | 524))
}

/// How a run ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Succeeded {
        result: Arc<Value>,
    },
    /// Names the step that failed first.
    Failed {
        step: String,
        failure: Failure,
    },
    Cancelled,
}
