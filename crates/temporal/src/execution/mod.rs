//! A run as a Temporal workflow. Each execution is one stretch of it, after a pause if it waits, and the next one is
//! continued as new. So a run that waits has a history of a few events, which any later release can go on from.

mod backlog;
mod board;
mod driver;
mod stand_ins;

use std::{
    pin::pin,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::{FutureExt, select_biased};
use planwire_server::elsewhere::{Account, Found, Halt, Next, Parting, Rest, Shown, Stretch, Taken, locked};
use serde::{Deserialize, Serialize};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ContinueAsNewOptions, SyncWorkflowContext, WorkflowContext, WorkflowContextView, WorkflowResult};

use self::board::Board;
pub use self::driver::now_ms;
use self::driver::{Signals, drive};
use self::stand_ins::Setting;
use crate::activities::{Activities, Claim, Finding, within_the_step};
use crate::payload::{Json, Packed};

#[derive(Serialize, Deserialize)]
pub struct Start {
    address: String,
    rest: Rest,
    is_cancelled: bool,
}

impl Start {
    pub fn at(address: &str) -> Self {
        Self { address: address.to_owned(), rest: Rest::Again, is_cancelled: false }
    }
}

#[workflow]
#[derive(Default)]
pub struct Execution {
    signals: Signals,
    shown: Arc<Mutex<Shown>>,
}

impl AsRef<Signals> for Execution {
    fn as_ref(&self) -> &Signals {
        &self.signals
    }
}

#[workflow_methods]
impl Execution {
    #[run(name = "planwire-run")]
    pub async fn run(context: &mut WorkflowContext<Self>, start: Json<Start>) -> WorkflowResult<()> {
        let Start { address, rest, is_cancelled } = start.0;
        if let Rest::Pause { until_ms } = rest {
            pause(context, until_ms).await;
        }
        let was_cancelled = is_cancelled || context.cancellation_token().is_cancelled();
        let (wakes, claim) = (wakes_of(context), Claim { address: address.clone(), is_cancelled: was_cancelled });
        let Json(Finding { found, own_queue }) =
            context.execute_local_activity(Activities::take_up, Json(claim), within_the_step()).await?;
        let (rest, wakes_heeded) = match found {
            Found::Taken(taken) => go_on(context, *taken, &own_queue, wakes).await?,
            Found::Not(rest) => (rest, wakes),
        };
        let is_cancelled = !was_cancelled && context.cancellation_token().is_cancelled();
        // What it has been told of since the store was last asked may have changed the store's answer.
        let rest = if is_cancelled || wakes_of(context) > wakes_heeded { Rest::Again } else { rest };
        if rest != Rest::Over {
            context.continue_as_new(Json(Start { address, rest, is_cancelled }), ContinueAsNewOptions::default())?;
        }
        Ok(())
    }

    /// The store has something new about the run, such as an answer.
    #[signal]
    pub fn wake(&mut self, _context: &mut SyncWorkflowContext<Self>, _nothing: ()) {
        self.signals.wakes += 1;
    }

    #[signal]
    pub fn stop(&mut self, _context: &mut SyncWorkflowContext<Self>, _nothing: ()) {
        self.signals = Signals { wakes: self.signals.wakes + 1, is_stopping: true };
    }

    #[query]
    pub fn account(&self, _context: &WorkflowContextView) -> Packed<Option<Account>> {
        Packed(locked(&self.shown).account())
    }
}

fn wakes_of(context: &WorkflowContext<Execution>) -> u64 {
    context.state(|execution| execution.signals.wakes)
}

/// It also ends when the execution is cancelled.
async fn pause(context: &WorkflowContext<Execution>, until_ms: Option<u64>) {
    let left = until_ms.map(|until_ms| Duration::from_millis(until_ms.saturating_sub(now_ms(context)).max(1)));
    let timer = async {
        let Some(left) = left else { return std::future::pending().await };
        context.timer(left).await
    };
    select_biased! {
        _ = pin!(context.wait_condition(|execution| execution.signals.wakes > 0)) => {}
        _ = pin!(timer.fuse()) => {}
    }
}

/// Gives what is to follow, and how many signals had come when the store was asked for that.
async fn go_on(
    context: &WorkflowContext<Execution>,
    taken: Taken,
    own_queue: &str,
    wakes_before: u64,
) -> WorkflowResult<(Rest, u64)> {
    let (board, shown) = (Board::new(&taken, wakes_before), context.state(|execution| execution.shown.clone()));
    let stretch = async {
        let (setting, claimed, options) = match Setting::of(taken, &board) {
            Ok(all) => all,
            Err(cause) => return Next::Broken(cause).into(),
        };
        let programs = Vec::from_iter(setting.programs.iter().map(String::as_str));
        let stretch =
            Stretch { document: &setting.document, programs: &programs, host: &setting, desk: &board, shown: &shown };
        stretch.go(claimed, options).await
    };
    let parting: Parting = match drive(context, &board, own_queue, stretch.boxed_local()).await {
        Ok(parting) => parting,
        Err(Halt::Replaced) => return Ok((Rest::Again, 0)),
        Err(Halt::Unstored(fault)) => Next::unstored(fault).into(),
    };
    let wakes = wakes_of(context);
    Ok((
        context.execute_local_activity(Activities::conclude, Json(board.order(parting)), within_the_step()).await?.0,
        wakes,
    ))
}
