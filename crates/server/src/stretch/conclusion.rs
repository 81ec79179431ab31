//! Storing where a run has got to, and what follows from its end.

use std::sync::Arc;

use planwire_api::Status;
use planwire_document::Document;
use planwire_document::trigger::{Failure, Kind, Trigger};
use planwire_run::{CallId, SavedRun};
use planwire_value::schema::some_of;

use super::parting::{Next, Parting};
use crate::hub::{Hub, Live};
use crate::store::holding::{self, Rest};
use crate::store::queue::{self, Circumstances, End, STOPPED};
use crate::store::{Db, Result, RunId, history, journals};
use crate::{time::now_ms, underway::Ending};

/// A run that has been taken up.
#[derive(Clone)]
pub struct Held {
    pub run: RunId,
    pub workflow: String,
    pub version: u32,
    /// On a cluster, the execution that has it.
    pub holder: Option<String>,
}

/// Gives what its execution is to do now, and a line for the log if the run has failed.
pub async fn conclude(hub: &Hub, held: &Held, parting: Parting) -> (Rest, Option<String>) {
    let stored = match store(hub, held, parting).await {
        // Left as running, it would hold up its schedule and the runs that take turns with it.
        Err(fault) => store(hub, held, Next::unstored(fault).into()).await,
        stored => stored,
    };
    let (rest, error) = stored.unwrap_or_else(|fault| (Rest::Again, Some(fault.to_string())));
    (rest, error.map(|error| format!("Run {} has failed. {error}", held.run)))
}

async fn store(hub: &Hub, held: &Held, parting: Parting) -> Result<(Rest, Option<String>)> {
    let end = end_of(hub, held, &parting.next).await;
    let error = if let Some(End::Failed { error, .. }) = &end { Some(error.clone()) } else { None };
    let all = Arc::new((held.clone(), parting, end, hub.live().borrow().clone()));
    let stored = hub.store.insist(move |db| {
        let (Held { run, holder, .. }, parting, end, live) = &*all;
        let is_held =
            holder.as_ref().map_or(Ok(true), |holder| holding::applied(db, *run, holder).map(|it| it.is_some()));
        let Some(circumstances) = queue::circumstances(db, *run)?.filter(|_| matches!(is_held, Ok(true))) else {
            return is_held.map(|_| (Rest::Again, None));
        };
        let ending = move_on(db, *run, &circumstances, parting, end.as_ref(), live)?;
        queue::pass_the_turn(db, &circumstances.workflow)?;
        let rest = if holder.is_some() { holding::let_go(db, *run)? } else { Rest::Over };
        Ok((rest, ending.map(|ending| (ending, circumstances.accepted_ms))))
    });
    let (rest, ending) = stored.await?;
    let Some((ending, accepted_ms)) = ending else { return Ok((rest, None)) };
    if let (Some(listed), Ending::Succeeded(_) | Ending::Failed) = (hub.listed(&held.workflow), &ending) {
        let status = if matches!(ending, Ending::Succeeded(_)) { Status::Succeeded } else { Status::Failed };
        hub.metrics.count_ended_run(&listed.edition.name, status, now_ms().saturating_sub(accepted_ms));
    }
    hub.underway.tell_ending(held.run, &ending);
    Ok((rest, error))
}

fn move_on(
    db: &Db,
    run: RunId,
    circumstances: &Circumstances,
    Parting { next, account }: &Parting,
    end: Option<&End>,
    live: &Live,
) -> Result<Option<Ending>> {
    account.iter().try_for_each(|(account, spent)| queue::keep_account(db, run, account, *spent))?;
    let end = match (end, next) {
        (Some(end), _) => end,
        _ if circumstances.is_stopping => &End::Failed { step: None, error: STOPPED.into() },
        (_, Next::Aside(open)) => {
            return Ok((queue::put_aside(db, run, open, now_ms())? == Status::Waiting).then_some(Ending::Waits));
        }
        (_, Next::SignIn(secret)) if !circumstances.has_missed_a_sign_in => {
            return queue::await_sign_in(db, run, secret.clone(), now_ms()).map(|()| Some(Ending::Waits));
        }
        _ => return queue::put_back(db, run).map(|()| None),
    };
    queue::end(db, run, end, now_ms())?;
    if let End::Succeeded { result, .. } = end {
        return Ok(Some(Ending::Succeeded(result.clone())));
    }
    // The failure of a run that tells of a failure starts no other, or two such workflows would never end.
    if !circumstances.is_stopping && circumstances.trigger != Kind::Failure {
        tell_followers(db, live, &circumstances.workflow, run)?;
    }
    Ok(Some(Ending::Failed))
}

async fn end_of(hub: &Hub, held: &Held, next: &Next) -> Option<End> {
    Some(match next {
        Next::Succeeded { result, has_failures } => {
            let failed_items = if *has_failures { in_journal(hub, held, SavedRun::failed_items).await } else { 0 };
            End::Succeeded { result: result.clone(), failed_items }
        }
        Next::Failed { step, failure } => {
            let doubts = in_journal(hub, held, SavedRun::writes_in_doubt).await;
            End::Failed { step: Some(step.clone()), error: naming_doubts(failure, &doubts) }
        }
        Next::Broken(error) => End::Failed { step: None, error: error.clone() },
        Next::Aside(_) | Next::SignIn(_) | Next::Back => return None,
    })
}

async fn in_journal<T: Default>(hub: &Hub, held: &Held, find: fn(&SavedRun, &Document) -> T) -> T {
    let run = held.run;
    let journal = hub.store.insist_on_reading(move |db| journals::text(db, run)).await.unwrap_or_default();
    let edition = hub.edition(&held.workflow, held.version).await.ok();
    edition
        .zip(journals::decode(&journal).ok())
        .map(|(edition, saved)| find(&saved, &edition.document))
        .unwrap_or_default()
}

/// No answer about such a write could make the run go on, so it is not in the inbox.
fn naming_doubts(failure: &planwire_run::Failure, doubts: &[CallId]) -> String {
    if doubts.is_empty() || failure.outcome_unknown {
        return failure.message.clone();
    }
    let calls = some_of(doubts.iter().map(|call| format!("`{call}`")));
    format!(
        "{} Outcome unknown: {calls} may have taken effect. A retry asks before it sends that again.",
        failure.message
    )
}

/// In the commit of the failure itself, and past the queue's limit, so that no failure goes untold.
fn tell_followers(db: &Db, live: &Live, workflow: &str, run: RunId) -> Result<()> {
    let Some(row) = history::row(db, run)? else { return Ok(()) };
    let follows = |trigger: &Trigger| matches!(trigger, Trigger::Failure(failure) if failure.follows(&row.workflow));
    let input =
        Failure::input(&row.workflow, &row.id, row.step.as_deref().unwrap_or(""), row.error.as_deref().unwrap_or(""));
    let others = live.iter().filter(|listed| !listed.is_paused && listed.edition.workflow != workflow);
    others.filter(|listed| listed.edition.triggers.iter().any(follows)).try_for_each(|listed| {
        queue::add(db, &listed.edition.new_run(Kind::Failure, &input), None, now_ms(), 0).map(drop)
    })
}
