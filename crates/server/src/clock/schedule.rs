//! A schedule's task.

use std::time::Duration;

use jiff::Timestamp;
use planwire_document::trigger::{Kind, Schedule};
use planwire_schedule::Timetable;

use super::due::{Due, due};
use super::watcher::{PAUSE_BEFORE_TRYING_AGAIN, Watcher};
use crate::{
    intake::Refused,
    time::{instant, now_ms},
};

/// Timers stand still while a machine is suspended, and know nothing of a clock that is set.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);

pub async fn keep(watcher: Watcher, schedule: Schedule) {
    let timetable = match Timetable::new(&schedule.cron, schedule.zone.as_deref()) {
        Ok(timetable) => timetable,
        Err(fault) => return watcher.note(Some(fault.to_string())).await,
    };
    loop {
        let sleep = match tick(&watcher, &schedule, &timetable, now_ms()).await {
            Ok(sleep) => sleep,
            Err(refused) => {
                watcher.note(Some(format!("A run is due, and waits to be taken. {refused}"))).await;
                PAUSE_BEFORE_TRYING_AGAIN
            }
        };
        tokio::time::sleep(sleep.min(LONGEST_SLEEP)).await;
    }
}

/// Gives how long there is nothing to do.
pub async fn tick(
    watcher: &Watcher,
    schedule: &Schedule,
    timetable: &Timetable,
    now_ms: u64,
) -> Result<Duration, Refused> {
    // Without it, the workflow has just been changed, and this task is about to be ended.
    let Some(progress) = watcher.read(|watch, db| watch.progress(db)).await? else { return Ok(LONGEST_SLEEP) };
    let (reached, now) = (instant(progress.reached_ms), instant(now_ms));
    Ok(match due(timetable, reached, now) {
        Due::Now(time) => deal_with(time, watcher, schedule, timetable).await.map(|()| Duration::ZERO)?,
        Due::Later(time) => time.duration_since(now).unsigned_abs(),
        Due::SetBack => {
            let reached = timetable.time_in_words(reached);
            let advice = "To go on from now, pause the workflow and resume it.";
            let trouble =
                format!("The server's clock has been set back, so nothing is due until after {reached}. {advice}");
            watcher.note(Some(trouble)).await;
            LONGEST_SLEEP
        }
        Due::Never => LONGEST_SLEEP,
    })
}

/// After a crash between the two writes, the time is due again, and its mark keeps it from starting a second run.
async fn deal_with(
    time: Timestamp,
    watcher: &Watcher,
    schedule: &Schedule,
    timetable: &Timetable,
) -> Result<(), Refused> {
    let time_ms = time.as_millisecond().unsigned_abs();
    let is_skipped = watcher.read(move |watch, db| watch.is_busy(db, &time_ms.to_string())).await?;
    if !is_skipped {
        let input = schedule.input.clone().unwrap_or_default();
        watcher.start_run(Kind::Schedule, time_ms.to_string(), time.to_string(), input.into()).await?;
    }
    let passed = watcher.write(move |watch, db| {
        watch.reach(db, time_ms)?;
        if is_skipped { Ok(()) } else { watch.forget_all_but(db, &time_ms.to_string()) }
    });
    passed.await?;
    let time = timetable.time_in_words(time);
    watcher
        .note(is_skipped.then(|| format!("{time} was skipped, as the run before it was still queued or running.")))
        .await;
    Ok(())
}
