//! The triggers that the server starts by itself: schedules and polls. Each has a task while its workflow is live,
//! but for a cluster's schedules, which have alarms.

mod alarms;
mod beginning;
pub mod due;
mod look;
pub mod news;
mod poll;
mod schedule;
mod watcher;

use std::sync::Arc;

use planwire_document::trigger::Trigger;
use tokio::task::JoinSet;

pub(crate) use self::alarms::{keep_alarms, ring};
pub(crate) use self::beginning::Beginning;
use self::watcher::Watcher;
use crate::hub::{Hub, Listed};

/// It ends when the server closes.
pub(crate) async fn keep(hub: Arc<Hub>) {
    let (mut live, mut kept) = (hub.live(), Vec::<(Arc<Listed>, JoinSet<()>)>::new());
    loop {
        let listed = live.borrow_and_update().clone();
        // Dropping a set ends its tasks. What they have done is in the store, from which their successors go on.
        kept.retain(|(known, _)| listed.iter().any(|entry| Arc::ptr_eq(entry, known)));
        for entry in listed.iter().filter(|entry| !entry.is_paused) {
            if !kept.iter().any(|(known, _)| Arc::ptr_eq(entry, known)) {
                kept.push((entry.clone(), start(&hub, entry)));
            }
        }
        tokio::select! {
            _ = live.changed() => {}
            () = hub.underway.closing() => return,
        }
    }
}

fn start(hub: &Arc<Hub>, listed: &Listed) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    for (index, trigger, watch) in watcher::watches_of(hub, &listed.edition) {
        let watcher = Watcher { hub: hub.clone(), edition: listed.edition.clone(), index, watch };
        match trigger.clone() {
            Trigger::Schedule(schedule) if hub.cluster.is_none() => _ = tasks.spawn(schedule::keep(watcher, schedule)),
            Trigger::Poll(poll) => _ = tasks.spawn(poll::keep(watcher, poll)),
            Trigger::Schedule(_) | Trigger::Webhook(_) | Trigger::Form(_) | Trigger::Failure(_) => {}
        }
    }
    tasks
}
