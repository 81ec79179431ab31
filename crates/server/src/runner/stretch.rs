//! A run from when it is taken up until it ends or has to wait. Nothing of it stays in memory afterwards.

use std::{cell::Cell, panic::AssertUnwindSafe, rc::Rc, sync::Arc};

use futures::FutureExt;
use planwire_check::Checked;
use planwire_connect::{host::Host, http::SecretError};
use planwire_language::json::read_stored;
use planwire_run::debug::{Scope, Trace};
use planwire_run::{CallId, Failure, Outcome, Run, RunOptions, SavedRun};
use planwire_value::schema::some_of;

use super::conclusion::{Next, conclude};
use super::keeper::Keeper;
use crate::store::queue::{Claimed, End, STOPPED};
use crate::store::{RunId, history::Account, journals};
use crate::underway::{Running, locked};
use crate::{edition::Edition, hub::Hub, outside::Outside, time::now_ms};

/// A run that takes the server down, as by its memory, must not do so for ever.
const MOST_CRASHES: u32 = 10;

pub(super) async fn carry_on(hub: Arc<Hub>, outside: Rc<dyn Outside>, claimed: Claimed, running: Arc<Running>) {
    let (id, facts) = (claimed.id, (claimed.id, claimed.trigger, claimed.workflow.clone(), claimed.accepted_ms));
    let gone = AssertUnwindSafe(go(&hub, &*outside, claimed, &running)).catch_unwind().await;
    let next = gone.unwrap_or_else(|_| Err("Planwire itself failed in this run. The server's log says where.".into()));
    let next = next.unwrap_or_else(|error| Next::End(End::Failed { step: None, error }));
    if let Next::End(End::Failed { error, .. }) = &next {
        outside.log(&format!("Run {id} has failed. {error}"));
    }
    if let Err(fault) = conclude(&hub, facts.clone(), next, &running).await {
        // Left as running, it would hold up its schedule and the runs that take turns with it.
        let error = format!("Where the run had got to could not be stored. {fault}");
        outside.log(&format!("Run {id} has failed. {error}"));
        _ = conclude(&hub, facts, Next::End(End::Failed { step: None, error }), &Arc::default()).await;
    }
    hub.underway.end(id, &running);
}

/// The error says why the run fails with no step.
async fn go(hub: &Hub, outside: &dyn Outside, claimed: Claimed, running: &Running) -> Result<Next, String> {
    if claimed.is_stopping {
        return Err(STOPPED.into());
    }
    if claimed.crashes >= MOST_CRASHES {
        return Err(format!(
            "The server ended {MOST_CRASHES} times in a row under this run, which is not taken up again."
        ));
    }
    let edition = hub.edition(&claimed.workflow, claimed.version).await.map_err(|trouble| trouble.to_string())?;
    let host = edition.host(outside);
    let next = execute(hub, outside, (&edition, &*host), claimed, running).await;
    host.close().await;
    next
}

async fn execute(
    hub: &Hub,
    outside: &dyn Outside,
    (edition, host): (&Edition, &dyn Host),
    mut claimed: Claimed,
    running: &Running,
) -> Result<Next, String> {
    let damaged = |error: serde_json::Error| format!("The stored run cannot be read: {error}.");
    let options = edition.options(outside, host).await.map_err(|error| error.to_string())?;
    let mut lapses = edition.run_needs(outside).iter().filter_map(|secret| options.secrets.require(secret).err());
    if let Some(SecretError::SignedOut { secret, .. }) = lapses.next() {
        return Ok(Next::SignIn(secret));
    }
    let saved = journals::decode(&claimed.journal).map_err(damaged)?;
    let pass = claimed.pass.as_deref().map(read_stored).transpose().map_err(damaged)?;
    let options = RunOptions { input: read_stored(&claimed.input).map_err(damaged)?, ..options };
    let earlier = claimed.account.as_deref().and_then(|account| read_stored::<Account>(account).ok());
    let (id, folder) = (claimed.id, outside.folder(hub.files_of(claimed.id), &saved.entries()));
    let keeper = Keeper::new(hub, edition, running, folder, &mut claimed);
    let retried_lines = claimed.retried_lines;
    // Its texts are as large as what has been read from them.
    drop(claimed);
    let checked = Checked::as_stored(&edition.document);
    let run = Run::prepare_saved(&checked, options, &outside.programs(), saved, pass);
    let run = run.map_err(|refusal| refusal.to_string())?.upholding_failures(retried_lines);

    let scope = Scope { input: run.state().input.clone(), ..Scope::default() };
    locked(&running.shown).begin(Trace::new(&edition.document, scope, now_ms()), earlier);
    let wind_down = async {
        tokio::select! {
            () = running.stop.notified() => {}
            () = hub.underway.closing() => {}
        }
    };
    let open = Cell::new(None);
    let report = |event| _ = locked(&running.shown).trace.take_in(&edition.document, event);
    let outcome = run.execute_until_idle(host, &keeper, wind_down, || open.set(Some(keeper.put_aside())), report).await;

    Ok(match outcome {
        Outcome::Succeeded { result } => {
            let has_failures = locked(&running.shown).trace.failures() > 0;
            let failed_items = if has_failures { journal_of(hub, id).await.failed_items(&edition.document) } else { 0 };
            Next::End(End::Succeeded { result, failed_items })
        }
        Outcome::Failed { .. } if let Some(secret) = keeper.signed_out() => Next::SignIn(secret),
        // Taken up again, it asks what has become of the write.
        Outcome::Failed { failure, .. } if failure.outcome_unknown && keeper.may_have_new_doubts() => Next::Back,
        Outcome::Failed { step, failure } => {
            let doubts = journal_of(hub, id).await.writes_in_doubt(&edition.document);
            Next::End(End::Failed { step: Some(step), error: naming_doubts(failure, &doubts) })
        }
        Outcome::Cancelled => open.take().map_or(Next::Back, Next::Aside),
    })
}

async fn journal_of(hub: &Hub, run: RunId) -> SavedRun {
    let journal = hub.store.read(move |db| journals::text(db, run)).await.unwrap_or_default();
    journals::decode(&journal).unwrap_or_default()
}

/// No answer about such a write could make the run go on, so it is not in the inbox.
fn naming_doubts(failure: Failure, doubts: &[CallId]) -> String {
    if doubts.is_empty() || failure.outcome_unknown {
        return failure.message;
    }
    let calls = some_of(doubts.iter().map(|call| format!("`{call}`")));
    format!(
        "{} Outcome unknown: {calls} may have taken effect. A retry asks before it sends that again.",
        failure.message
    )
}
