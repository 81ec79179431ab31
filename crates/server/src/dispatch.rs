//! Telling a cluster of the runs that it is to look at.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};

use crate::cluster::{Cluster, ClusterError};
use crate::store::notices::{self, Notice};
use crate::store::{RunId, StoreError};
use crate::{hub::Hub, outside::Outside, time::now_ms};

/// This finds what a process has left when it died, or could not tell.
const BETWEEN_SWEEPS: Duration = Duration::from_secs(2);
const BETWEEN_AUDITS: Duration = Duration::from_secs(10);
const AT_A_TIME: usize = 100;
const AT_ONCE: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum Untold {
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Gives whether the run is still there.
pub async fn tell_of(hub: &Hub, cluster: &dyn Cluster, run: RunId) -> Result<bool, Untold> {
    match hub.store.read(move |db| Ok((notices::latest(db, run)?, notices::address(db, run)?))).await? {
        (Some(notice), _) => tell(hub, cluster, notice).await,
        (None, address) => Ok(address.is_some()),
    }
}

async fn tell(hub: &Hub, cluster: &dyn Cluster, notice: Notice) -> Result<bool, Untold> {
    cluster.tell(&notice.address, notice.is_stopping).await?;
    Ok(hub.store.write(move |db| notices::settle(db, &notice)).await?)
}

pub async fn tell_for_ever(hub: &Hub, cluster: &dyn Cluster, outside: &dyn Outside) {
    let mut was_untold = false;
    loop {
        let swept = sweep(hub, cluster).await;
        match &swept {
            Err(Untold::Cluster(cause)) if !was_untold => outside.log(&format!("Runs wait to be handed over. {cause}")),
            Ok(AT_A_TIME) => continue,
            _ => {}
        }
        was_untold = swept.is_err();
        _ = tokio::time::timeout(BETWEEN_SWEEPS, hub.underway.work.notified()).await;
    }
}

async fn sweep(hub: &Hub, cluster: &dyn Cluster) -> Result<usize, Untold> {
    let due = hub.store.read(|db| notices::due(db, now_ms(), AT_A_TIME)).await?;
    let told = stream::iter(due).map(|notice| tell(hub, cluster, notice)).buffer_unordered(AT_ONCE);
    Ok(told.try_collect::<Vec<_>>().await?.len())
}

/// Starts a run again from its journal whose execution has been terminated, has failed, is stuck, or was lost with the cluster's data.
pub async fn audit_for_ever(hub: &Hub, cluster: &dyn Cluster) {
    let mut after = 0;
    loop {
        tokio::time::sleep(BETWEEN_AUDITS).await;
        after = audit(hub, cluster, after).await.unwrap_or(after);
    }
}

/// Gives where the next one goes on.
async fn audit(hub: &Hub, cluster: &dyn Cluster, after: RunId) -> Result<RunId, Untold> {
    let unended = hub.store.read(move |db| notices::unended(db, after, AT_A_TIME)).await?;
    for (run, address) in &unended {
        if !cluster.is_open(address).await? {
            let run = *run;
            hub.store.write(move |db| notices::add_if_unended(db, run)).await?;
            hub.underway.work.notify_one();
        }
    }
    Ok(unended.get(AT_A_TIME - 1).map_or(0, |(last, _)| *last))
}
