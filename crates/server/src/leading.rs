//! What only one of the servers that share a store does: polls, pruning, and looking after the cluster.

use std::{sync::Arc, time::Duration};

use crate::{clock, cluster::Cluster, dispatch, hub::Hub, lease::Lease, outside::Outside, upkeep};

const PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(1);

/// Whenever no other does. Should two overlap for a moment, the marks in the store keep them from doing anything twice.
pub async fn lead_for_ever(hub: &Arc<Hub>, cluster: &dyn Cluster, outside: &dyn Outside) {
    loop {
        let Ok(mut lease) = Lease::take(&hub.store, "leading").await else {
            tokio::time::sleep(PAUSE_AFTER_A_FAULT).await;
            continue;
        };
        let duties = async {
            tokio::join!(
                upkeep::prune_for_ever(hub, outside),
                clock::keep(hub.clone()),
                clock::keep_alarms(hub, cluster, outside),
                dispatch::audit_for_ever(hub, cluster)
            )
        };
        tokio::select! {
            _ = duties => {}
            () = lease.lost() => {}
        }
    }
}
