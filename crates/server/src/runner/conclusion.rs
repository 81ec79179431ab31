//! Storing where a run has got to, and what follows from its end.

use std::sync::{Arc, atomic::Ordering};

use planwire_api::Status;
use planwire_document::http::SecretName;
use planwire_document::trigger::{Failure, Kind, Trigger};
use rusqlite::Connection;

use crate::hub::{Hub, Live};
use crate::store::queue::{self, End, STOPPED};
use crate::store::{RunId, StoreError, history, waits::Waits};
use crate::time::now_ms;
use crate::underway::{Ending, Running, locked};

pub(super) enum Next {
    End(End),
    Aside(Waits),
    SignIn(SecretName),
    /// Into the queue.
    Back,
}

pub(super) async fn conclude(
    hub: &Hub,
    (run, trigger, workflow, accepted_ms): (RunId, Kind, String, u64),
    next: Next,
    running: &Arc<Running>,
) -> Result<(), StoreError> {
    let account = locked(&running.shown).account().map(|mut account| {
        account.trace.end.take_if(|_| matches!(next, Next::Aside(_) | Next::Back));
        serde_json::to_string(&account).unwrap_or_default()
    });
    // The failure of a run that tells of a failure starts no other, or two such workflows would never end.
    let followers = if trigger == Kind::Failure { Live::default() } else { hub.live().borrow().clone() };
    let name = hub.listed(&workflow).map(|listed| listed.edition.name.clone());
    let all = Arc::new((account, next, followers, workflow, running.clone()));
    let stored = hub.store.insist(move |db| {
        let (account, next, followers, workflow, running) = &*all;
        account.iter().try_for_each(|account| queue::keep_account(db, run, account))?;
        let is_stopped = queue::is_stopping(db, run)?;
        let end = match next {
            Next::End(end) => end,
            _ if is_stopped => &End::Failed { step: None, error: STOPPED.into() },
            Next::Aside(open) => {
                return Ok((queue::put_aside(db, run, open, now_ms())? == Status::Waiting).then_some(Ending::Waits));
            }
            Next::SignIn(secret) if !running.has_missed_a_sign_in.load(Ordering::SeqCst) => {
                return queue::await_sign_in(db, run, secret.clone(), now_ms()).map(|()| Some(Ending::Waits));
            }
            Next::Back | Next::SignIn(_) => return queue::put_back(db, run).map(|()| None),
        };
        queue::end(db, run, end, now_ms())?;
        Ok(Some(match end {
            End::Succeeded { result, .. } => Ending::Succeeded(result.clone()),
            End::Failed { .. } => {
                if !is_stopped {
                    tell_followers(db, followers, workflow, run)?;
                }
                Ending::Failed
            }
        }))
    });
    let Some(ending) = stored.await? else { return Ok(()) };
    if let (Some(name), Ending::Succeeded(_) | Ending::Failed) = (name, &ending) {
        let status = if matches!(ending, Ending::Succeeded(_)) { Status::Succeeded } else { Status::Failed };
        hub.metrics.count_ended_run(&name, status, now_ms().saturating_sub(accepted_ms));
    }
    hub.underway.tell_ending(run, &ending);
    Ok(())
}

/// In the commit of the failure itself, and past the queue's limit, so that no failure goes untold.
fn tell_followers(db: &Connection, live: &Live, workflow: &str, run: RunId) -> rusqlite::Result<()> {
    let Some(row) = history::row(db, run)? else { return Ok(()) };
    let follows = |trigger: &Trigger| matches!(trigger, Trigger::Failure(failure) if failure.follows(&row.workflow));
    let input =
        Failure::input(&row.workflow, &row.id, row.step.as_deref().unwrap_or(""), row.error.as_deref().unwrap_or(""));
    let others = live.iter().filter(|listed| !listed.is_paused && listed.edition.workflow != workflow);
    others
        .filter(|listed| listed.edition.triggers.iter().any(follows))
        .try_for_each(|listed| queue::add(db, &listed.edition.new_run(Kind::Failure, &input), now_ms()).map(drop))
}
