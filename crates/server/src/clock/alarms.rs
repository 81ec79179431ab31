//! Schedules on a cluster. It only wakes a worker, which then goes by the same rules as a schedule's task.

use std::{sync::Arc, time::Duration};

use planwire_document::trigger::{Schedule, Trigger};
use planwire_schedule::Timetable;

use super::schedule::tick;
use super::watcher::{Watcher, watches_of};
use crate::cluster::{Alarm, Cluster};
use crate::time::{instant, now_ms};
use crate::{hub::Hub, intake::Refused, outside::Outside};

/// This puts back an alarm that somebody has removed.
const BETWEEN_CHECKS: Duration = Duration::from_secs(60);
const PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(2);

fn live_schedules(hub: &Arc<Hub>) -> Vec<(Watcher, Schedule, Timetable)> {
    let (live, mut found) = (hub.live().borrow().clone(), Vec::new());
    for edition in live.iter().filter(|listed| !listed.is_paused).map(|listed| &listed.edition) {
        for (index, trigger, watch) in watches_of(hub, edition) {
            if let Trigger::Schedule(schedule) = trigger
                && let Ok(timetable) = Timetable::new(&schedule.cron, schedule.zone.as_deref())
            {
                found.push((
                    Watcher { hub: hub.clone(), edition: edition.clone(), index, watch },
                    schedule.clone(),
                    timetable,
                ));
            }
        }
    }
    found
}

pub async fn keep_alarms(hub: &Arc<Hub>, cluster: &dyn Cluster, outside: &dyn Outside) {
    let (mut live, mut has_failed) = (hub.live(), false);
    loop {
        live.mark_unchanged();
        let schedules = live_schedules(hub);
        let alarms = Vec::from_iter(schedules.iter().map(|(Watcher { watch, .. }, _, timetable)| Alarm {
            workflow: watch.workflow.clone(),
            source: watch.source.clone(),
            calendar: timetable.calendar(instant(now_ms())),
        }));
        let fault = cluster.keep_alarms(&alarms).await.err();
        let trouble = fault.as_ref().map(|cause| format!("Schedules cannot be kept for now. {cause}"));
        if trouble.is_some() != has_failed {
            trouble.iter().for_each(|trouble| outside.log(trouble));
            schedules
                .iter()
                .for_each(|(watcher, ..)| hub.note_trouble(&watcher.edition, watcher.index, trouble.clone()));
        }
        has_failed = fault.is_some();
        _ = tokio::time::timeout(if has_failed { PAUSE_AFTER_A_FAULT } else { BETWEEN_CHECKS }, live.changed()).await;
    }
}

/// `rang_ms` is the time by the cluster's clock, behind which this machine's may lag.
pub async fn ring(hub: &Arc<Hub>, workflow: &str, source: &str, rang_ms: u64) -> Result<(), Refused> {
    for (watcher, schedule, timetable) in live_schedules(hub) {
        if watcher.watch.workflow == workflow && watcher.watch.source == source {
            tick(&watcher, &schedule, &timetable, now_ms().max(rang_ms)).await?;
        }
    }
    Ok(())
}
