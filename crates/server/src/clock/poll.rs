//! A poll's task.

use std::time::Duration;

use planwire_document::trigger::{ItemsError, Kind, Poll};

use super::look::{List, LookError, look};
use super::news::{Item, News, pause, since_ms};
use super::watcher::{PAUSE_BEFORE_TRYING_AGAIN, Watcher};
use crate::time::{DAY_MS, now_ms};

/// For how long an item that has left the list is still known, and how many such items.
const KNOWN_FOR_MS: u64 = 365 * DAY_MS;
const MOST_KNOWN: usize = 100_000;
/// A poll that looks often and finds nothing writes no more often than this.
const QUIET_MS: u64 = 60_000;

pub async fn keep(watcher: Watcher, poll: Poll) {
    let (interval, mut failures) = (Duration::from_millis(poll.interval_ms()), 0_u32);
    loop {
        let looked = round(&watcher, &poll).await;
        failures = if looked.is_ok() { 0 } else { failures.saturating_add(1) };
        let retry_after = looked.as_ref().err().and_then(LookError::retry_after);
        let trouble = match looked {
            Ok(keyless) => keyless.map(|fault| fault.to_string()),
            Err(error) => Some(format!("The last look for new items failed. {error}")),
        };
        watcher.note(trouble).await;
        tokio::time::sleep(pause(interval, failures, retry_after)).await;
    }
}

/// Items that lack their key hold up no others, and their fault is given.
async fn round(watcher: &Watcher, poll: &Poll) -> Result<Option<ItemsError>, LookError> {
    let (progress, asked_ms) = (watcher.read(|watch, db| watch.progress(db)).await?, now_ms());
    let (began_ms, reached_ms) = progress.map_or((asked_ms, asked_ms), |it| (it.began_ms, it.reached_ms));
    let list = look(&watcher.hub, &watcher.edition, poll, since_ms(began_ms, reached_ms, asked_ms)).await?;
    if progress.is_none() {
        let (keyless, there) = (list.keyless.clone(), list.baseline()?);
        watcher.write(move |watch, db| watch.begin(db, asked_ms, &there)).await?;
        return Ok(keyless);
    }
    let List { items, keyless } = list;
    let News { new, left, returned } = watcher.read(|watch, db| Ok(News::of(items, &watch.marks(db)?))).await?;
    for item in new {
        start_run(watcher, item).await;
    }
    // Only now, so that after a crash the next look reaches back to the items that have no run yet.
    let has_moved_on = poll.since.is_some() && asked_ms.abs_diff(reached_ms) > QUIET_MS;
    if has_moved_on || !left.is_empty() || !returned.is_empty() {
        let settled = watcher.write(move |watch, db| {
            watch.set_expiry(db, &returned, None)?;
            watch.set_expiry(db, &left, Some(asked_ms + KNOWN_FOR_MS))?;
            if !left.is_empty() {
                watch.trim(db, MOST_KNOWN)?;
            }
            watch.reach(db, asked_ms)
        });
        settled.await?;
    }
    Ok(keyless)
}

/// The item is held until it is taken, as it may be gone from the next list.
async fn start_run(watcher: &Watcher, item: Item) {
    while let Err(refused) =
        watcher.start_run(Kind::Poll, item.mark.clone(), item.key.clone(), item.value.clone()).await
    {
        watcher.note(Some(format!("New items wait to be taken. {refused}"))).await;
        tokio::time::sleep(PAUSE_BEFORE_TRYING_AGAIN).await;
    }
}
