//! What the server has in memory about runs: those that it is carrying out, and who waits for one's end.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use planwire_run::debug::{Notes, Trace};
use serde_json::Value;
use tokio::sync::{Notify, oneshot, watch};

use crate::store::{RunId, history::Account};

#[derive(Default)]
pub struct Underway {
    /// There may be a run to start, or to tell a cluster of.
    pub work: Notify,
    /// Somebody has answered a question.
    pub answered: watch::Sender<()>,
    /// The server is about to end.
    pub is_closing: watch::Sender<bool>,
    running: Mutex<HashMap<RunId, Arc<Running>>>,
    callers: Mutex<HashMap<RunId, Vec<oneshot::Sender<Ending>>>>,
}

#[derive(Default)]
pub struct Running {
    pub stop: Notify,
    pub shown: Mutex<Shown>,
}

#[derive(Default)]
pub struct Shown {
    /// Since it was last taken up.
    pub trace: Trace,
    pub notes: Notes,
    earlier: Option<Trace>,
    has_begun: bool,
}

/// How far a run has come, for a caller that wants its result.
#[derive(Debug, Clone)]
pub enum Ending {
    Succeeded(Arc<Value>),
    Failed,
    /// For a person or a time, or for the server to start again.
    Waits,
    /// It has been pruned.
    Gone,
}

impl Shown {
    pub fn begin(&mut self, trace: Trace, earlier: Option<Account>) {
        let (earlier, notes) = earlier.map(|account| (account.trace, account.notes)).unzip();
        *self = Self { trace, notes: notes.unwrap_or_default().for_resuming(), earlier, has_begun: true };
    }

    pub fn account(&self) -> Option<Account> {
        let mut trace = self.has_begun.then(|| self.trace.abridged())?;
        self.earlier.iter().for_each(|earlier| trace.carry_over(earlier));
        Some(Account { notes: self.notes.abridged(&trace), trace })
    }
}

impl Underway {
    pub fn begin(&self, run: RunId) -> Arc<Running> {
        locked(&self.running).entry(run).insert_entry(Arc::default()).get().clone()
    }

    /// By now the run may have been taken up again.
    pub fn end(&self, run: RunId, ended: &Arc<Running>) {
        let mut running = locked(&self.running);
        if running.get(&run).is_some_and(|latest| Arc::ptr_eq(latest, ended)) {
            running.remove(&run);
        }
    }

    pub fn running(&self, run: RunId) -> Option<Arc<Running>> {
        locked(&self.running).get(&run).cloned()
    }

    pub fn await_ending(&self, run: RunId) -> oneshot::Receiver<Ending> {
        let (tell, told) = oneshot::channel();
        let mut callers = locked(&self.callers);
        let of_run = callers.entry(run).or_default();
        of_run.retain(|caller| !caller.is_closed());
        of_run.push(tell);
        told
    }

    pub fn tell_ending(&self, run: RunId, ending: &Ending) {
        locked(&self.callers).remove(&run).into_iter().flatten().for_each(|caller| _ = caller.send(ending.clone()));
    }

    pub async fn closing(&self) {
        _ = self.is_closing.subscribe().wait_for(|is_closing| *is_closing).await;
    }
}

/// One run's panic must not spread to the others.
pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
