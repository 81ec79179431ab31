//! The one way by which an event becomes a run.

use std::{sync::Arc, time::Duration};

use planwire_api::Status;
use planwire_document::trigger::Kind;
use planwire_run::input_violations;
use planwire_value::schema::Violation;
use serde_json::Value;

pub use crate::store::queue::Delivery;
use crate::store::{RunId, StoreError, history, queue};
pub use crate::underway::Ending;
use crate::{edition::Edition, hub::Hub, time::now_ms};

/// Most runs whose result is wanted have ended by then, which spares the store a question.
const BEFORE_ASKING_THE_STORE: Duration = Duration::from_millis(100);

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
}

/// It ends once the event is on disk.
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
    let stored = hub.store.write(move |db| {
        if let Some(delivery) = &delivery
            && let Some(run) = queue::delivered(db, &new.workflow, delivery)?
        {
            return Ok(Some(Accepted { run: run.unwrap_or_default(), is_repeat: true }));
        }
        if queue::count(db, &new.workflow, Status::Queued)? >= longest {
            return Ok(None);
        }
        let run = queue::add(db, &new, now_ms())?;
        delivery.iter().try_for_each(|delivery| queue::note_delivery(db, &new.workflow, delivery, Some(run)))?;
        Ok(Some(Accepted { run, is_repeat: false }))
    });
    // Writes keep their order, so the runner finds this run, and often claims it in the same commit.
    hub.underway.work.notify_one();
    stored.await?.ok_or(Refused::QueueFull(longest))
}

/// It ends when the run has, or has begun to wait.
pub async fn ending(hub: &Hub, run: RunId) -> Result<Ending, StoreError> {
    let mut told = hub.underway.await_ending(run);
    if let Ok(ending) = tokio::time::timeout(BEFORE_ASKING_THE_STORE, &mut told).await {
        return ending.or(Err(StoreError::Stopped));
    }
    let stored = hub.store.read(move |db| {
        let Some(row) = history::row(db, run)? else { return Ok(Some(Ending::Gone)) };
        Ok(match row.status {
            Status::Queued | Status::Running => None,
            Status::Waiting => Some(Ending::Waits),
            Status::Succeeded => Some(Ending::Succeeded(history::result(db, run)?.unwrap_or_default().into())),
            Status::Failed => Some(Ending::Failed),
        })
    });
    if let Some(ending) = stored.await? {
        hub.underway.tell_ending(run, &ending);
    }
    tokio::select! {
        biased;
        ending = told => ending.or(Err(StoreError::Stopped)),
        () = hub.underway.closing() => Ok(Ending::Waits),
    }
}
