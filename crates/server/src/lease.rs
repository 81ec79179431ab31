//! A lock among the processes that share a store. That of a process which has died lapses.

use std::{sync::Arc, time::Duration};

use tokio::task::JoinHandle;

use crate::store::{Result, Store, StoreError, leases};
use crate::{key::random_id, time::now_ms};

const LIFE_MS: u64 = 10_000;
const BETWEEN_RENEWALS: Duration = Duration::from_secs(2);
const BETWEEN_TRIES: Duration = Duration::from_millis(100);

pub struct Lease {
    claim: Arc<Claim>,
    renewing: JoinHandle<()>,
}

struct Claim {
    store: Arc<Store>,
    name: String,
    holder: String,
}

impl Lease {
    /// Waits until it is free.
    pub async fn take(store: &Arc<Store>, name: &str) -> Result<Self> {
        let holder = random_id().map_err(StoreError::lasting)?;
        let claim = Arc::new(Claim { store: store.clone(), name: name.to_owned(), holder });
        loop {
            let [looking, taking] = [claim.clone(), claim.clone()];
            if !store.read(move |db| leases::is_held(db, &looking.name, now_ms())).await?
                && store
                    .write(move |db| leases::take(db, &taking.name, &taking.holder, now_ms(), now_ms() + LIFE_MS))
                    .await?
            {
                return Ok(Self { renewing: tokio::spawn(renew(claim.clone())), claim });
            }
            tokio::time::sleep(BETWEEN_TRIES).await;
        }
    }

    /// Completes when it could not be renewed, so that another process may have it.
    pub async fn lost(&mut self) {
        _ = (&mut self.renewing).await;
    }
}

async fn renew(claim: Arc<Claim>) {
    let mut held_until_ms = now_ms() + LIFE_MS;
    while now_ms() < held_until_ms {
        tokio::time::sleep(BETWEEN_RENEWALS).await;
        let (renewed, until_ms) = (claim.clone(), now_ms() + LIFE_MS);
        match claim.store.write(move |db| leases::renew(db, &renewed.name, &renewed.holder, until_ms)).await {
            Ok(true) => held_until_ms = until_ms,
            Ok(false) => return,
            Err(_) => {}
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.renewing.abort();
        let claim = self.claim.clone();
        self.claim.store.post(move |db| leases::release(db, &claim.name, &claim.holder));
    }
}
