//! The one way by which an event becomes a run.

use std::{sync::Arc, time::Duration};

use planwire_api::Status;
use planwire_document::trigger::Kind;
use planwire_run::input_violations;
use planwire_value::schema::Violation;
use serde_json::Value;

use crate::dispatch::{Untold, tell_of};
pub use crate::store::queue::Delivery;
use crate::store::{RunId, StoreError, history, queue};
pub use crate::underway::Ending;
use crate::{
    cluster::{Cluster, ClusterError},
    edition::Edition,
    hub::Hub,
    time::now_ms,
};

/// Most runs whose result is wanted have ended by then, which spares the store a question.
const BEFORE_ASKING_THE_STORE: Duration = Duration::from_millis(100);
/// For so long, telling a cluster of a new run is left to the process that may yet have to refuse it.
const OWN_TO_TELL_MS: u64 = 15_000;

pub struct Arrival {
    pub edition: Arc<Edition>,
    pub trigger: Kind,
    pub input: Value,
    pub delivery: Option<Delivery>,
}

#[derive(Debug, Clone, Copy)]
pub struct Accepted {
    /// For a repeat, that of the first delivery, or 0 if that was noted with no run.
    pub run: RunId,
    pub is_repeat: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("{}", Vec::from_iter(.0.iter().map(|violation| violation.message.as_str())).join(" "))]
    Misfit(Vec<Violation>),
    #[error("The workflow has {0} runs in its queue, and takes no more until some have started.")]
    QueueFull(u64),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Cluster(#[from] ClusterError),
}

/// It ends once the event is on disk, and a cluster has it.
pub async fn accept(hub: &Hub, arrival: Arrival) -> Result<Accepted, Refused> {
    match input_violations(&arrival.edition.document, &arrival.input) {
        violations if violations.is_empty() => accept_unchecked(hub, arrival).await,
        violations => Err(Refused::Misfit(violations)),
    }
}

/// For an event with no sender to tell. If its input does not fit, its run fails, which shows.
pub async fn accept_unchecked(hub: &Hub, arrival: Arrival) -> Result<Accepted, Refused> {
    let Arrival { edition, trigger, input, delivery } = arrival;
    let (new, longest) = (edition.new_run(trigger, &input), hub.settings.queue);
    drop(input);
    let to_withdraw = hub.cluster.as_ref().map(|cluster| (cluster, edition.workflow.clone(), delivery.clone()));
    let stored = hub.store.write(move |db| {
        if let Some(delivery) = &delivery
            && let Some(run) = queue::delivered(db, &new.workflow, delivery)?
        {
            return Ok(Some(Accepted { run: run.unwrap_or_default(), is_repeat: true }));
        }
        if queue::count(db, &new.workflow, Status::Queued)? >= longest {
            return Ok(None);
        }
        let run = queue::add(db, &new, delivery.as_ref(), now_ms(), now_ms() + OWN_TO_TELL_MS)?;
        Ok(Some(Accepted { run, is_repeat: false }))
    });
    let Some((cluster, workflow, delivery)) = to_withdraw else {
        // Writes keep their order, so the runner finds this run, and often claims it in the same commit.
        hub.underway.work.notify_one();
        return stored.await?.ok_or(Refused::QueueFull(longest));
    };
    let accepted = stored.await?.ok_or(Refused::QueueFull(longest))?;
    hand_over(hub, &**cluster, accepted, workflow, delivery).await
}

/// A sender that is refused will send again, so a run that the cluster cannot be told of is taken back.
async fn hand_over(
    hub: &Hub,
    cluster: &dyn Cluster,
    accepted: Accepted,
    workflow: String,
    delivery: Option<Delivery>,
) -> Result<Accepted, Refused> {
    match (tell_of(hub, cluster, accepted.run).await, delivery) {
        // The run has been pruned, or has just been withdrawn together with its delivery.
        (Ok(false), Some(delivery)) if accepted.is_repeat => {
            let known = hub.store.read(move |db| queue::delivered(db, &workflow, &delivery)).await?;
            known
                .map(|_| accepted)
                .ok_or_else(|| ClusterError("The first delivery has just been refused.".into()).into())
        }
        (Err(Untold::Cluster(cause)), _) if accepted.is_repeat => Err(cause.into()),
        (Err(Untold::Store(cause)), _) if accepted.is_repeat => Err(cause.into()),
        (Err(Untold::Cluster(cause)), delivery) => {
            let withdrawing =
                hub.store.write(move |db| queue::withdraw(db, accepted.run, &workflow, delivery.as_ref()));
            if withdrawing.await.unwrap_or(false) { Err(cause.into()) } else { Ok(accepted) }
        }
        // As long as the run is stored, so is its notice, which sees to it that it runs.
        (Ok(_) | Err(Untold::Store(_)), _) => Ok(accepted),
    }
}

/// It ends when the run has, or has begun to wait.
pub async fn ending(hub: &Hub, run: RunId) -> Result<Ending, StoreError> {
    let told =
        async { if hub.store.is_shared() { ending_elsewhere(hub, run).await } else { ending_here(hub, run).await } };
    tokio::select! {
        biased;
        ending = told => ending,
        () = hub.underway.closing() => Ok(stored_ending(hub, run).await?.unwrap_or(Ending::Waits)),
    }
}

async fn ending_here(hub: &Hub, run: RunId) -> Result<Ending, StoreError> {
    let mut told = hub.underway.await_ending(run);
    if let Ok(ending) = tokio::time::timeout(BEFORE_ASKING_THE_STORE, &mut told).await {
        return ending.or(Err(StoreError::Stopped));
    }
    if let Some(ending) = stored_ending(hub, run).await? {
        hub.underway.tell_ending(run, &ending);
    }
    told.await.or(Err(StoreError::Stopped))
}

async fn ending_elsewhere(hub: &Hub, run: RunId) -> Result<Ending, StoreError> {
    let mut beat = hub.store.beat();
    loop {
        if let Some(ending) = stored_ending(hub, run).await? {
            return Ok(ending);
        }
        beat.changed().await.or(Err(StoreError::Stopped))?;
    }
}

async fn stored_ending(hub: &Hub, run: RunId) -> Result<Option<Ending>, StoreError> {
    let stored = hub.store.read(move |db| {
        let Some(row) = history::row(db, run)? else { return Ok(Some(Ending::Gone)) };
        Ok(match row.status {
            Status::Queued | Status::Running => None,
            Status::Waiting => Some(Ending::Waits),
            Status::Succeeded => Some(Ending::Succeeded(history::result(db, run)?.unwrap_or_default().into())),
            Status::Failed => Some(Ending::Failed),
        })
    });
    stored.await
}
