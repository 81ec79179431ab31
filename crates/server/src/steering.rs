//! What the owner can do about a run: answer it, stop it, and try it again.

use std::sync::Arc;

use planwire_api::{Answer, Errand, Repeat, Retried, Retry, Status};
use planwire_check::Checked;
use planwire_connect::host::Host;
use planwire_run::{Again, Pass, Run, RunOptions, SavedRun};
use serde_json::Value;

use crate::store::{RunId, StoreError, history, journals, queue, waits};
use crate::{edition::Edition, hub::Hub, outside::Outside, time::now_ms, trouble::Trouble, underway::Ending};

pub async fn answer(hub: &Hub, entry: i64, answer: Answer) -> Result<(), Trouble> {
    let settled = || Trouble::conflict("This has been settled already, or its run has ended.");
    let waiting = hub.store.read(move |db| waits::inbox_entry(db, entry)).await?.ok_or_else(settled)?;
    if answer == Answer::SkipItem && matches!(waiting.errand, Errand::Decide { item: None, .. }) {
        return Err(Trouble::unfit("Only the approval of a loop's item can be skipped."));
    }
    let stored =
        hub.store.write(move |db| waits::answer(db, entry, &answer)?.map(|run| queue::wake(db, run)).transpose());
    stored.await?.ok_or_else(settled)?;
    hub.underway.answered.send_replace(());
    hub.underway.work.notify_one();
    Ok(())
}

/// The runs that wait for a sign-in go on. Those that wait for another come back to the inbox.
pub async fn signed_in(hub: &Hub) -> Result<(), StoreError> {
    hub.store.write(queue::note_sign_in).await?;
    hub.underway.work.notify_one();
    Ok(())
}

pub async fn stop(hub: &Hub, run: RunId) -> Result<(), Trouble> {
    match hub.store.write(move |db| queue::stop(db, run, now_ms())).await?.ok_or_else(|| Trouble::absent("run"))? {
        Status::Running => hub.underway.running(run).iter().for_each(|running| running.stop.notify_one()),
        Status::Queued | Status::Waiting => {
            hub.underway.tell_ending(run, &Ending::Failed);
        }
        Status::Succeeded | Status::Failed => return Err(Trouble::conflict("The run has ended already.")),
    }
    hub.underway.work.notify_one();
    Ok(())
}

pub async fn retry(hub: &Hub, run: RunId, Retry { version, again }: Retry) -> Result<Retried, Trouble> {
    let stored =
        hub.store.read(move |db| Ok((history::row(db, run)?.zip(history::input(db, run)?), journals::text(db, run)?)));
    let (found, journal) = stored.await?;
    let (row, input) = found.ok_or_else(|| Trouble::absent("run"))?;
    let not_failed = || Trouble::conflict("Only a run that has failed, or has failed items, can be tried again.");
    let ended_ms =
        row.ended_ms.filter(|_| row.status == Status::Failed || row.failed_items > 0).ok_or_else(not_failed)?;
    let edition = hub.edition(&row.workflow_id, version.unwrap_or(row.version)).await?;
    let saved = journals::decode(&journal)
        .map_err(|error| Trouble::unfit(format!("The stored run cannot be read: {error}.")))?;
    let (version, takes_turns, journal_lines) = (edition.number, edition.takes_turns, saved.count_lines());
    let pass = match rehearse(hub, edition, (saved, input), row.failed_items > 0, again).await? {
        Ok(pass) => pass,
        Err(repeats) => return Ok(Retried::WouldRepeat { repeats }),
    };
    let retrial = queue::Retrial { ended_ms, version, takes_turns, pass, journal_lines };
    let is_queued = hub.store.write(move |db| queue::retry(db, run, &retrial)).await?;
    hub.underway.work.notify_one();
    is_queued.then_some(Retried::Queued).ok_or_else(not_failed)
}

/// The pass that a retry begins, if it needs one, or the writes that have to be decided about first.
type Rehearsed = Result<Option<Pass>, Vec<Repeat>>;

async fn rehearse(
    hub: &Hub,
    edition: Arc<Edition>,
    (saved, input): (SavedRun, Value),
    retries_items: bool,
    again: Option<Again>,
) -> Result<Rehearsed, Trouble> {
    let goes_on_as_it_was = saved.input().is_none() || (saved.is_run_of(&edition.document) && !retries_items);
    let mut pass = Pass::retrying(retries_items);
    pass.otherwise = again.unwrap_or_default();
    let pass = (!goes_on_as_it_was).then_some(pass);
    let rehearsing = hub.engine.run(async move |outside| {
        let host = edition.host(&*outside);
        let rehearsed = decide(&edition, (&*outside, &*host), (saved, input), pass, again).await;
        host.close().await;
        rehearsed
    });
    rehearsing.await?
}

async fn decide(
    edition: &Edition,
    (outside, host): (&dyn Outside, &dyn Host),
    (saved, input): (SavedRun, Value),
    pass: Option<Pass>,
    again: Option<Again>,
) -> Result<Rehearsed, Trouble> {
    let (options, checked) = (edition.options(outside, host).await?, Checked::as_stored(&edition.document));
    let run = Run::prepare_saved(&checked, RunOptions { input, ..options }, &outside.programs(), saved, pass);
    let run = run.map_err(Trouble::unfit)?;
    if run.pass().is_none() {
        return Ok(Ok(None));
    }
    let rehearsal = run.rehearse(host, &|_| None).await;
    if again.is_none() && !rehearsal.repeats.is_empty() {
        let repeats = rehearsal.repeats.into_iter();
        return Ok(Err(repeats
            .map(|it| Repeat { step: it.step, earlier: it.earlier, is_in_doubt: it.is_in_doubt })
            .collect()));
    }
    Ok(Ok(run.deciding(&rehearsal, |_| again.unwrap_or_default()).pass().cloned()))
}
