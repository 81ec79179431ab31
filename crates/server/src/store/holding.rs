//! Which of a cluster's executions may change a run. One that has been replaced may still have tasks about, and the same
//! task may come twice.

use planwire_api::Status;
use serde::{Deserialize, Serialize};

use super::queue::{self, Claimed};
use super::sql::{Db, Touched::Housekeeping, params};
use super::{Result, RunId, columns::Word};

/// A run that waits for its turn is told when that comes. This is for when the telling goes astray.
const BETWEEN_LOOKS_FOR_A_TURN_MS: u64 = 600_000;

/// What an execution that does not hold its run is to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rest {
    /// The run has ended, or is gone.
    Over,
    /// Until it is told of the run, or that time has come.
    Pause { until_ms: Option<u64> },
    /// Take the run up anew.
    Again,
}

/// Only one execution has an address at a time, so whoever holds the run has been cut off.
pub fn take_up(db: &Db, address: &str, holder: &str, now_ms: u64) -> Result<std::result::Result<Claimed, Rest>> {
    let sql = "SELECT id, status, wakes_ms, takes_turns, workflow FROM runs WHERE address = ?";
    let found = db.first::<(RunId, _, Option<u64>, bool, String)>(sql, params![address])?;
    let Some((run, Word(status), wakes_ms, takes_turns, workflow)) = found else { return Ok(Err(Rest::Over)) };
    match status {
        Status::Succeeded | Status::Failed => return Ok(Err(Rest::Over)),
        Status::Waiting if wakes_ms.is_none_or(|wakes_ms| wakes_ms > now_ms) => {
            return Ok(Err(Rest::Pause { until_ms: wakes_ms }));
        }
        Status::Queued | Status::Waiting if takes_turns => {
            db.change(
                "UPDATE runs SET status = 'queued', wakes_ms = NULL WHERE id = ? AND status = 'waiting'",
                params![run],
            )?;
            let is_first = queue::first_in_line(db, &workflow)?.is_some_and(|(first, _)| first == run);
            if !is_first || queue::count(db, &workflow, Status::Running)? > 0 {
                return Ok(Err(Rest::Pause { until_ms: Some(now_ms + BETWEEN_LOOKS_FOR_A_TURN_MS) }));
            }
        }
        Status::Queued | Status::Waiting | Status::Running => {}
    }
    let sql = "UPDATE runs SET crashes = crashes + CASE WHEN holder IS NULL THEN 0 ELSE 1 END, holder = ?, applied = 0
        WHERE id = ?";
    db.change(sql, params![holder, run])?;
    queue::begin(db, run).map(Ok)
}

/// How many of its changes have been applied, if it holds the run.
pub fn applied(db: &Db, run: RunId, holder: &str) -> Result<Option<usize>> {
    db.value("SELECT applied FROM runs WHERE id = ? AND holder = ?", params![run, holder])
}

pub fn note_applied(db: &Db, run: RunId, applied: usize) -> Result<()> {
    db.change_as(Housekeeping, "UPDATE runs SET applied = ? WHERE id = ?", params![applied, run]).map(drop)
}

pub fn hand_on(db: &Db, run: RunId, holder: &str) -> Result<()> {
    db.change_as(Housekeeping, "UPDATE runs SET holder = ? WHERE id = ?", params![holder, run]).map(drop)
}

pub fn let_go(db: &Db, run: RunId) -> Result<Rest> {
    let sql = "UPDATE runs SET holder = NULL WHERE id = ?";
    db.change_as(Housekeeping, sql, params![run])?;
    Ok(match db.first("SELECT status, wakes_ms FROM runs WHERE id = ?", params![run])? {
        Some((Word(Status::Waiting), until_ms)) => Rest::Pause { until_ms },
        Some((Word(Status::Queued | Status::Running), _)) => Rest::Again,
        Some((Word(Status::Succeeded | Status::Failed), _)) | None => Rest::Over,
    })
}
