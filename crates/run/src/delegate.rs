//! Handing over all that reaches outside a run, or takes long. What is left depends only on the answers and their order,
//! so it can be replayed, and it holds no secret.
//!
//! Tasks and their results are kept in Temporal's histories, which later releases have to read.

use futures::future::LocalBoxFuture;
use planwire_connect::exchange::ShownRequest;
use planwire_connect::model::{Offer, Said, Talk, Talker, Tuning};
use planwire_python_eval::{Job, Outcome};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::{CallId, Failure, attempted::Packed};

pub trait Delegate {
    /// Has [`Task::carry_out`] called somewhere, and for a write at most once. Dropping the future gives the task up.
    fn hand_over(&self, call: &CallId, task: Task) -> LocalBoxFuture<'_, Result<Done, Lost>>;

    /// Completes once the run can come no further without an answer or a timer.
    fn lull(&self) -> LocalBoxFuture<'_, ()>;
}

/// No result has come back, and none will.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Lost {
    pub cause: String,
    pub may_have_begun: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Task(pub(crate) Chore);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Chore {
    Call { tool: String, args: Value, link: Option<String>, timeout_ms: u64, writes: bool, is_in_session: bool },
    Talk { prompt: Prompt, talker: Talker },
    Convert { tool: String, args: Value },
    Compute(Job<'static>),
}

#[derive(Serialize, Deserialize)]
pub struct Done(pub(crate) Fruit);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fruit {
    Called(Packed),
    Talked { tries: Vec<Try>, said: Result<Said, Failure>, talker: Talker },
    Converted(Value),
    Computed(Outcome),
    Failed(Failure),
}

/// What happened on the way to a model's reply.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Try {
    Sent(ShownRequest),
    Again(String),
}

/// A [`Talk`] that owns its parts.
#[derive(Serialize, Deserialize)]
pub(crate) struct Prompt {
    messages: Vec<Value>,
    tools: Vec<Offer>,
    must_call: bool,
    schema: Option<Value>,
    model: Option<String>,
    max_tokens: Option<u32>,
    calls_as_json: bool,
    sampling: [Option<Number>; 4],
}

impl Task {
    /// All such tasks of one run are to be carried out in one place, with the same host and sessions.
    pub fn is_in_session(&self) -> bool {
        matches!(self.0, Chore::Call { is_in_session: true, .. })
    }

    pub fn writes(&self) -> bool {
        matches!(self.0, Chore::Call { writes: true, .. })
    }
}

impl Done {
    /// For a task that could not be begun, so that nothing was sent.
    pub fn refused(cause: impl std::fmt::Display) -> Self {
        Self(Fruit::Failed(Failure::of(cause)))
    }
}

impl Fruit {
    /// For one that is not what its task gives when it works.
    pub fn into_failure(self) -> Failure {
        if let Self::Failed(failure) = self { failure } else { Failure::new("The result of another task came back.") }
    }

    /// For a task that writes nothing, whose loss is a failure like any other.
    pub fn of(handed_over: Result<Done, Lost>) -> Self {
        handed_over.map_or_else(|lost| Self::Failed(Failure::of(lost)), |done| done.0)
    }
}

impl Prompt {
    pub fn of(Talk { messages, tools, must_call, schema, tuning }: Talk<'_>) -> Self {
        let Tuning { model, max_tokens, calls_as_json, sampling } = tuning;
        Self {
            messages: messages.to_vec(),
            tools: tools.to_vec(),
            must_call,
            schema: schema.cloned(),
            model: model.map(str::to_owned),
            max_tokens,
            calls_as_json,
            sampling: sampling.map(Option::<&Number>::cloned),
        }
    }

    pub fn talk(&self) -> Talk<'_> {
        let Self { messages, tools, must_call, schema, model, max_tokens, calls_as_json, sampling } = self;
        let tuning = Tuning {
            model: model.as_deref(),
            max_tokens: *max_tokens,
            calls_as_json: *calls_as_json,
            sampling: sampling.each_ref().map(Option::as_ref),
        };
        Talk { messages, tools, must_call: *must_call, schema: schema.as_ref(), tuning }
    }
}
