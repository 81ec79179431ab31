//! What a server asks of the cluster that carries out its runs. The store stays the judge of what a run is to do, so the
//! cluster is only ever told to look at it, and may be told twice.

use futures::future::BoxFuture;
use planwire_schedule::Calendar;

use crate::store::history::Account;

/// A sentence that names the cluster and the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ClusterError(pub String);

pub type Asked<'a, T> = BoxFuture<'a, Result<T, ClusterError>>;

/// Each of these ends within seconds, also if the cluster cannot be reached.
pub trait Cluster: Send + Sync {
    /// Has an execution look at the run with this address, starting one if there is none.
    fn tell<'a>(&'a self, address: &'a str, is_stopping: bool) -> Asked<'a, ()>;

    /// Whether there is such an execution. One that fails again and again at the same step is ended first.
    fn is_open<'a>(&'a self, address: &'a str) -> Asked<'a, bool>;

    /// What it shows of its run now.
    fn account<'a>(&'a self, address: &'a str) -> Asked<'a, Option<Account>>;

    /// Leaves it with just these.
    fn keep_alarms<'a>(&'a self, alarms: &'a [Alarm]) -> Asked<'a, ()>;

    fn check(&self) -> Asked<'_, ()>;

    /// Whether any has asked for work lately.
    fn has_workers(&self) -> Asked<'_, bool>;
}

/// When a worker is to look at a schedule.
#[derive(Debug, Clone)]
pub struct Alarm {
    pub workflow: String,
    /// It changes with the schedule's times.
    pub source: String,
    pub calendar: Calendar,
}
