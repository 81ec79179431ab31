//! Takes runs from the queue, as many at once as the server allows, and carries each as far as it can go.

mod own_desk;

use std::{panic::AssertUnwindSafe, rc::Rc, sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::task::JoinSet;

use self::own_desk::OwnDesk;
use crate::store::StoreError;
use crate::store::queue::{self, Claimed};
use crate::stretch::conclusion::{Held, conclude};
use crate::stretch::parting::{Next, Parting};
use crate::stretch::{OWN_FAULT, Stretch, outset};
use crate::{hub::Hub, outside::Outside, time::now_ms, underway::Running};

/// The clock may be set, or the machine suspended, during a sleep.
const LONGEST_SLEEP_MS: u64 = 10_000;
const PAUSE_AFTER_A_FAULT_MS: u64 = 1000;

/// It ends once the server is closing and the runs under way have been put back.
pub async fn run_all(hub: Arc<Hub>, outside: Rc<dyn Outside>) {
    let mut stretches = JoinSet::new();
    while !*hub.underway.is_closing.borrow() {
        while stretches.try_join_next().is_some() {}
        let sleep_ms = match take_up(&hub, &outside, &mut stretches).await {
            Ok(wakes_ms) => wakes_ms.map_or(u64::MAX, |wakes_ms| wakes_ms.saturating_sub(now_ms())),
            Err(fault) => {
                // A full disk is logged where it begins and ends.
                if !fault.may_pass() {
                    outside.log(&format!("No run can be started. {fault}"));
                }
                PAUSE_AFTER_A_FAULT_MS
            }
        };
        tokio::select! {
            Some(_) = stretches.join_next() => {}
            () = hub.underway.work.notified() => {}
            () = tokio::time::sleep(Duration::from_millis(sleep_ms.min(LONGEST_SLEEP_MS))) => {}
            () = hub.underway.closing() => {}
        }
    }
    while stretches.join_next().await.is_some() {}
}

/// Gives the time at which the next waiting run is due.
async fn take_up(
    hub: &Arc<Hub>,
    outside: &Rc<dyn Outside>,
    stretches: &mut JoinSet<()>,
) -> Result<Option<u64>, StoreError> {
    let (places, shared) = (hub.settings.concurrency.get().saturating_sub(stretches.len()), hub.clone());
    let taken = hub.store.write(move |db| {
        let wakes_ms = queue::wake_due(db, now_ms())?;
        // Here, so that an order to stop that sees a run as running also finds it.
        let begun = queue::claim(db, places)?.into_iter().map(|claimed| (shared.underway.begin(claimed.id), claimed));
        Ok((Vec::from_iter(begun), wakes_ms))
    });
    let (begun, wakes_ms) = taken.await?;
    for (running, claimed) in begun {
        stretches.spawn_local(carry_on(hub.clone(), outside.clone(), claimed, running));
    }
    Ok(wakes_ms)
}

async fn carry_on(hub: Arc<Hub>, outside: Rc<dyn Outside>, claimed: Claimed, running: Arc<Running>) {
    let held = Held { run: claimed.id, workflow: claimed.workflow.clone(), version: claimed.version, holder: None };
    let gone = AssertUnwindSafe(go(&hub, &*outside, claimed, &running)).catch_unwind().await;
    let parting = gone.unwrap_or_else(|_| Err(Next::broken(OWN_FAULT))).unwrap_or_else(Parting::from);
    conclude(&hub, &held, parting).await.1.iter().for_each(|line| outside.log(line));
    hub.underway.end(held.run, &running);
}

async fn go(hub: &Hub, outside: &dyn Outside, claimed: Claimed, running: &Running) -> Result<Parting, Next> {
    let edition = outset::edition_of(hub, &claimed).await?;
    let (host, desk) = (edition.host(outside), OwnDesk::new(hub, claimed.id, &edition.workflow, running));
    let gone = async {
        let (options, programs) = (outset::options_of(&edition, outside, &*host).await?, outside.programs());
        let stretch = Stretch {
            document: &edition.document,
            programs: &programs,
            host: &*host,
            desk: &desk,
            shown: &running.shown,
        };
        Ok(stretch.go(claimed, options).await)
    };
    let gone = gone.await;
    host.close().await;
    gone
}
