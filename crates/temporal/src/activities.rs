//! A clerk's work as Temporal's activities. Their names stand in histories, and so have to stay.

use std::{sync::Arc, time::Duration};

use planwire_server::elsewhere::{Clerk, Found, Order, Parting, Reply, Request, Rest, Trouble};
use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{ActivityOptions, LocalActivityOptions, WorkflowCancellationToken};

use crate::payload::Json;

/// A worker that has been silent for so long counts as dead.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
pub const BETWEEN_HEARTBEATS: Duration = Duration::from_secs(2);
/// Temporal wants a limit. Those that count are the steps' own.
const LONGEST_ATTEMPT: Duration = Duration::from_hours(7 * 24);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A read that takes its worker down must not do so for ever.
const ATTEMPTS_OF_A_READ: u32 = 10;

pub struct Activities {
    pub clerk: Clerk,
    /// The task queue that only this worker takes calls from.
    pub own_queue: String,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub found: Found,
    /// That of the worker which has found it.
    pub own_queue: String,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub address: String,
    pub is_cancelled: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Ring {
    pub workflow: String,
    pub source: String,
    pub rang_ms: u64,
}

#[activities]
impl Activities {
    #[activity(name = "take_up")]
    pub async fn take_up(
        self: Arc<Self>,
        context: ActivityContext,
        claim: Json<Claim>,
    ) -> Result<Json<Finding>, ActivityError> {
        let Claim { address, is_cancelled } = claim.0;
        let found = beating(&context, self.clerk.take_up(address, is_cancelled)).await?;
        Ok(Json(Finding { found, own_queue: self.own_queue.clone() }))
    }

    #[activity(name = "carry_out")]
    pub async fn carry_out(
        self: Arc<Self>,
        context: ActivityContext,
        order: Json<Order<Request>>,
    ) -> Result<Json<Reply>, ActivityError> {
        beating(&context, self.clerk.carry_out(order.0)).await.map(Json)
    }

    #[activity(name = "conclude")]
    pub async fn conclude(
        self: Arc<Self>,
        context: ActivityContext,
        order: Json<Order<Parting>>,
    ) -> Result<Json<Rest>, ActivityError> {
        beating(&context, self.clerk.conclude(order.0)).await.map(Json)
    }

    #[activity(name = "look_at_schedule")]
    pub async fn look_at_schedule(
        self: Arc<Self>,
        context: ActivityContext,
        ring: Json<Ring>,
    ) -> Result<(), ActivityError> {
        let Ring { workflow, source, rang_ms } = ring.0;
        beating(&context, self.clerk.look_at_schedule(&workflow, &source, rang_ms)).await
    }
}

async fn beating<T>(
    context: &ActivityContext,
    work: impl Future<Output = Result<T, Trouble>>,
) -> Result<T, ActivityError> {
    let beats = async {
        loop {
            tokio::time::sleep(BETWEEN_HEARTBEATS).await;
            _ = context.record_heartbeat(()).await;
        }
    };
    tokio::select! {
        biased;
        done = work => Ok(done?),
        () = context.cancelled() => Err(ActivityError::cancelled()),
        () = beats => Err(ActivityError::cancelled()),
    }
}

/// Calls have a queue of their own, so that the runs' bookkeeping never waits behind them.
pub fn calls_queue(task_queue: &str) -> String {
    format!("{task_queue}-calls")
}

/// For taking a run up and letting it go. Done within the execution's own step, they halve what a short run asks of Temporal.
pub fn within_the_step() -> LocalActivityOptions {
    LocalActivityOptions::builder()
        .start_to_close_timeout(LONGEST_ATTEMPT)
        .retry_policy(RetryPolicy::builder().maximum_interval(LONGEST_PAUSE).build())
        .cancellation_token(WorkflowCancellationToken::new())
        .build()
}

/// For what only touches the store, and can be done twice.
pub fn until_done() -> ActivityOptions {
    attempting(0)
}

/// Temporal would send a write again whose worker has died.
pub fn for_call(task_queue: &str, writes: bool) -> ActivityOptions {
    let mut options = attempting(if writes { 1 } else { ATTEMPTS_OF_A_READ });
    options.task_queue = Some(calls_queue(task_queue));
    options
}

/// For a call that only the worker with its session can make.
pub fn in_session(own_queue: &str) -> ActivityOptions {
    let mut options = attempting(1);
    (options.task_queue, options.schedule_to_start_timeout) = (Some(own_queue.to_owned()), Some(2 * LONGEST_SILENCE));
    options
}

/// 0 sets no limit. An execution that is cancelled lets its activities end, as a run that is stopped does.
fn attempting(most: u32) -> ActivityOptions {
    ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
        .heartbeat_timeout(LONGEST_SILENCE)
        .retry_policy(RetryPolicy::builder().maximum_attempts(most).maximum_interval(LONGEST_PAUSE).build())
        .cancellation_token(WorkflowCancellationToken::new())
        .build()
}
