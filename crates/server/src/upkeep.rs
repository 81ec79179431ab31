//! What a server does for itself: pruning, keeping up with other processes, and telling of a disk that is full.

use std::time::Duration;

use jiff::{civil::Date, tz::TimeZone};

use crate::objects::{FILES, ObjectError, VALUES, files_of};
use crate::store::pruning::{self, AT_A_TIME};
use crate::time::{DAY_MS, instant, now_ms};
use crate::{hub::Hub, outside::Outside, store::StoreError};

const BETWEEN_PRUNINGS: Duration = Duration::from_secs(60);
/// An execution that is under way needs its values, also after its workers have been down.
const VALUES_KEPT_AT_LEAST_MS: u64 = 7 * DAY_MS;
/// How soon a page sees what another process has done.
const BETWEEN_PULSES: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
enum Unpruned {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Objects(#[from] ObjectError),
}

pub async fn prune_for_ever(hub: &Hub, outside: &dyn Outside) {
    loop {
        if let Err(fault) = prune(hub).await {
            outside.log(&format!("Old runs could not be pruned. {fault}"));
        }
        tokio::time::sleep(BETWEEN_PRUNINGS).await;
    }
}

async fn prune(hub: &Hub) -> Result<(), Unpruned> {
    let (kept_ms, most) = (u64::from(hub.settings.keep_days) * DAY_MS, hub.settings.keep_runs);
    loop {
        let removed = hub.store.write(move |db| pruning::runs(db, now_ms().saturating_sub(kept_ms), most)).await?;
        // Few runs have a folder.
        let with_files = if removed.is_empty() { Vec::new() } else { hub.objects.folders(FILES).await? };
        for run in with_files.iter().filter_map(|run| run.parse().ok()).filter(|run| removed.contains(run)) {
            hub.objects.remove(&files_of(run)).await?;
        }
        if removed.len() < AT_A_TIME {
            break;
        }
    }
    while hub.store.write(|db| pruning::deliveries(db, now_ms())).await? == AT_A_TIME {}
    hub.store.write(pruning::versions).await?;
    let oldest =
        TimeZone::UTC.to_datetime(instant(now_ms().saturating_sub(kept_ms.max(VALUES_KEPT_AT_LEAST_MS)))).date();
    for day in hub.objects.folders(VALUES).await?.iter().filter(|day| day.parse::<Date>().is_ok_and(|day| day < oldest))
    {
        hub.objects.remove(&format!("{VALUES}/{day}")).await?;
    }
    Ok(())
}

/// A request that needs the store is told of a fault, so nothing is said here.
pub async fn keep_up_for_ever(hub: &Hub) {
    loop {
        _ = hub.catch_up().await;
        tokio::time::sleep(BETWEEN_PULSES).await;
    }
}

pub async fn watch_the_disk(hub: &Hub, outside: &dyn Outside) {
    let mut fault = hub.store.fault();
    while fault.changed().await.is_ok() {
        match fault.borrow_and_update().clone() {
            Some(fault) => {
                outside.log(&format!("{fault} New events are refused, and runs wait, until it can be written."))
            }
            None => outside.log("The server's database can be written again."),
        }
    }
}
