//! What a server does for itself: pruning, and telling of a disk that is full.

use std::{fs, time::Duration};

use crate::store::pruning::{self, AT_A_TIME};
use crate::time::{DAY_MS, now_ms};
use crate::{hub::Hub, outside::Outside, store::StoreError};

const BETWEEN_PRUNINGS: Duration = Duration::from_secs(60);

pub async fn prune_for_ever(hub: &Hub, outside: &dyn Outside) {
    loop {
        if let Err(fault) = prune(hub).await {
            outside.log(&format!("Old runs could not be pruned. {fault}"));
        }
        tokio::time::sleep(BETWEEN_PRUNINGS).await;
    }
}

async fn prune(hub: &Hub) -> Result<(), StoreError> {
    let (kept_ms, most) = (u64::from(hub.settings.keep_days) * DAY_MS, hub.settings.keep_runs);
    loop {
        let removed = hub.store.write(move |db| pruning::runs(db, now_ms().saturating_sub(kept_ms), most)).await?;
        // Few runs have a folder.
        removed.iter().for_each(|run| _ = fs::remove_dir_all(hub.files_of(*run)));
        if removed.len() < AT_A_TIME {
            break;
        }
    }
    while hub.store.write(|db| pruning::deliveries(db, now_ms())).await? == AT_A_TIME {}
    hub.store.write(pruning::versions).await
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
