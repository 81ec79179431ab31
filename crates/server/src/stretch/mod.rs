//! A run from when it is taken up until it ends or has to wait, on this server or on a cluster. Nothing of it stays in
//! memory afterwards.

pub mod conclusion;
pub mod desk;
mod keeper;
pub mod outset;
pub mod parting;

use std::{cell::Cell, panic::AssertUnwindSafe, sync::Mutex};

use futures::FutureExt;
use planwire_check::Checked;
use planwire_connect::host::Host;
use planwire_document::Document;
use planwire_language::json::read_stored;
use planwire_run::debug::{Scope, Trace};
use planwire_run::{Outcome, Run, RunOptions, Spent};

use self::parting::{Next, Parting};
use self::{desk::Desk, keeper::Keeper};
use crate::store::{history::Account, journals, queue::Claimed};
use crate::underway::{Shown, locked};

pub const OWN_FAULT: &str = "Planwire itself failed in this run. The server's log says where.";

/// It reaches the world only through `host` and `desk`.
pub struct Stretch<'a> {
    pub document: &'a Document,
    /// The names of the stdio MCP servers that can be started.
    pub programs: &'a [&'a str],
    pub host: &'a dyn Host,
    pub desk: &'a dyn Desk,
    pub shown: &'a Mutex<Shown>,
}

impl Stretch<'_> {
    pub async fn go(self, claimed: Claimed, options: RunOptions) -> Parting {
        let spent = Cell::new(claimed.spent);
        let gone = AssertUnwindSafe(self.execute(claimed, options, &spent)).catch_unwind().await;
        let next = gone.unwrap_or_else(|_| Err(OWN_FAULT.into())).unwrap_or_else(Next::Broken);
        let account = locked(self.shown).account().map(|mut account| {
            account.trace.end.take_if(|_| matches!(next, Next::Aside(_) | Next::Back));
            (serde_json::to_string(&account).unwrap_or_default(), spent.get())
        });
        Parting { next, account }
    }

    /// The error says why the run fails with no step.
    async fn execute(&self, mut claimed: Claimed, options: RunOptions, spent: &Cell<Spent>) -> Result<Next, String> {
        let Self { document, programs, host, desk, shown } = *self;
        let damaged = |error: serde_json::Error| format!("The stored run cannot be read: {error}.");
        let saved = journals::decode(&claimed.journal).map_err(damaged)?;
        let pass = claimed.pass.as_deref().map(read_stored).transpose().map_err(damaged)?;
        let options = RunOptions { input: read_stored(&claimed.input).map_err(damaged)?, ..options };
        let earlier = claimed.account.as_deref().and_then(|account| read_stored::<Account>(account).ok());
        let keeper = Keeper::new((desk, host), shown, spent, &mut claimed, &saved.entries());
        let retried_lines = claimed.retried_lines;
        // Its texts are as large as what has been read from them.
        drop(claimed);
        let run = Run::prepare_saved(&Checked::as_stored(document), options, programs, saved, pass);
        let run = run.map_err(|refusal| refusal.to_string())?.upholding_failures(retried_lines);

        let scope = Scope { input: run.state().input.clone(), ..Scope::default() };
        locked(shown).begin(Trace::new(document, scope, host.now_ms()), earlier);
        let open = Cell::new(None);
        let report = |event| _ = locked(shown).trace.take_in(document, event);
        let put_aside = || open.set(Some(keeper.put_aside()));

        Ok(match run.execute_until_idle(host, &keeper, desk.wind_down(), put_aside, report).await {
            Outcome::Succeeded { result } => {
                Next::Succeeded { result, has_failures: locked(shown).trace.failures() > 0 }
            }
            Outcome::Failed { .. } if let Some(secret) = keeper.signed_out() => Next::SignIn(secret),
            // Taken up again, it asks what has become of the write.
            Outcome::Failed { failure, .. } if failure.outcome_unknown && keeper.may_have_new_doubts() => Next::Back,
            Outcome::Failed { step, failure } => Next::Failed { step, failure },
            Outcome::Cancelled => open.take().map_or(Next::Back, Next::Aside),
        })
    }
}
