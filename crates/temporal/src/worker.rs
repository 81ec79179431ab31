//! A worker: it takes executions and activities from Temporal until it is told to end.

use std::{num::NonZeroUsize, sync::Arc, thread, time::Duration};

use planwire_server::elsewhere::{Clerk, STACK_BYTES};
use planwire_server::key::random;
use temporalio_client::Client;
use temporalio_sdk::runtime::WorkflowErrorType;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::sync::oneshot;

use crate::activities::{Activities, BETWEEN_HEARTBEATS, calls_queue};
use crate::{alarms::Ringing, causes::root_cause, execution::Execution, link::Link};

/// How many steps of executions, and how many activities other than calls, are under way at once.
const BOOKKEEPING_AT_ONCE: usize = 64;
/// Such a call must not wait for a place, as its worker would be taken for dead.
const CALLS_IN_SESSIONS_AT_ONCE: usize = 10_000;
const EXECUTIONS_IN_MEMORY: usize = 500;
/// After this, an execution goes to another worker than the one that has it in memory, which may have died.
const WAIT_FOR_THE_SAME_WORKER: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
#[error("The worker has ended: {0}.")]
pub struct WorkError(String);

fn failed(error: impl std::error::Error + 'static) -> WorkError {
    WorkError(root_cause(&error))
}

/// It has threads of its own, so that executions that compute hold up neither calls nor heartbeats. After `closing`, the
/// calls in flight get `grace` to end in.
pub async fn work(
    link: Arc<Link>,
    clerk: Clerk,
    (calls_at_once, grace): (NonZeroUsize, Duration),
    closing: impl Future<Output = ()> + Send + 'static,
) -> Result<(), WorkError> {
    let (tell, told) = oneshot::channel();
    let working = move || {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
        runtime.map_err(failed)?.block_on(async {
            let client = link.client().await.map_err(failed)?;
            poll(client, &link.task_queue, clerk, (calls_at_once, grace), closing).await
        })
    };
    thread::Builder::new()
        .name("executions".into())
        .stack_size(STACK_BYTES)
        .spawn(|| tell.send(working()))
        .map_err(failed)?;
    told.await.map_err(failed)?
}

async fn poll(
    client: &Client,
    task_queue: &str,
    clerk: Clerk,
    (calls_at_once, grace): (NonZeroUsize, Duration),
    closing: impl Future<Output = ()>,
) -> Result<(), WorkError> {
    let runtime = Runtime::from_current_tokio(Default::default()).map_err(failed)?;
    let own_queue = format!("{task_queue}-worker-{}", hex::encode(random::<8>().map_err(failed)?));
    let options = |queue: String, activities: usize| {
        let slots = TunerHolder::builder()
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(BOOKKEEPING_AT_ONCE))
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(activities))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(BOOKKEEPING_AT_ONCE))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        WorkerOptions::new(queue)
            .register_activities(Activities { clerk: clerk.clone(), own_queue: own_queue.clone() })
            .tuner(slots.build())
            .max_heartbeat_throttle_interval(BETWEEN_HEARTBEATS)
            .graceful_shutdown_period(grace)
    };
    let for_runs = options(task_queue.to_owned(), BOOKKEEPING_AT_ONCE)
        .register_workflow::<Execution>()
        .and_then(|options| options.register_workflow::<Ringing>())
        .map_err(failed)?
        .max_cached_workflows(EXECUTIONS_IN_MEMORY)
        .sticky_queue_schedule_to_start_timeout(WAIT_FOR_THE_SAME_WORKER)
        // It would otherwise be tried for ever. Failed, it is started again from its run's journal.
        .workflow_failure_errors([WorkflowErrorType::Nondeterminism].into());
    let mut runs = Worker::new(&runtime, client.clone(), for_runs.build()).map_err(failed)?;
    let for_calls = options(calls_queue(task_queue), calls_at_once.get()).build();
    let mut calls = Worker::new(&runtime, client.clone(), for_calls).map_err(failed)?;
    let for_sessions = options(own_queue.clone(), CALLS_IN_SESSIONS_AT_ONCE).build();
    let mut sessions = Worker::new(&runtime, client.clone(), for_sessions).map_err(failed)?;
    let shutdowns = [&runs, &calls, &sessions].map(Worker::shutdown_handle);
    let closed = async {
        closing.await;
        shutdowns.iter().for_each(|shut_down| shut_down());
        std::future::pending().await
    };
    tokio::select! {
        ended = async { tokio::try_join!(runs.run(), calls.run(), sessions.run()) } => ended.map(drop).map_err(failed),
        never = closed => never,
    }
}
