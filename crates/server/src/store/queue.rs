//! How a run goes from one status to the next.

use std::sync::Arc;

use planwire_api::{Errand, Status};
use planwire_document::{http::SecretName, trigger::Kind};
use planwire_run::Pass;
use rusqlite::{Connection, Result, params};
use serde_json::Value;

use super::sql::{Json, Sql, Word};
use super::waits::{self, AnsweredWaits, Wait, Waits};
use super::{RunId, journals};

#[derive(Clone)]
pub struct NewRun {
    pub workflow: String,
    pub version: u32,
    pub trigger: Kind,
    /// Whether it starts only while no other run of its workflow is running.
    pub takes_turns: bool,
    pub gist: String,
    /// As JSON.
    pub input: String,
}

/// What a repeated event is known by, within its workflow.
#[derive(Debug, Clone)]
pub struct Delivery {
    /// Which trigger it came by, in a way that stays the same from version to version.
    pub source: String,
    pub key: String,
    /// `None` keeps it until its source removes it.
    pub expires_ms: Option<u64>,
}

/// A run that is now running, with all that it needs to go on.
pub struct Claimed {
    pub id: RunId,
    pub workflow: String,
    pub version: u32,
    pub trigger: Kind,
    pub is_stopping: bool,
    pub crashes: u32,
    pub accepted_ms: u64,
    /// These three are JSON that is yet to be read, so that a damaged one fails only its own run.
    pub input: String,
    pub pass: Option<String>,
    pub account: Option<String>,
    pub journal: String,
    pub retried_lines: usize,
    pub waits: AnsweredWaits,
}

/// How a run has ended.
#[derive(Clone)]
pub enum End {
    Succeeded { result: Arc<Value>, failed_items: usize },
    Failed { step: Option<String>, error: String },
}

pub const STOPPED: &str = "It was stopped.";

pub fn add(db: &Connection, run: &NewRun, now_ms: u64) -> Result<RunId> {
    db.change(
        "INSERT INTO runs (workflow, version, trigger, gist, status, takes_turns, accepted_ms)
        VALUES (?, ?, ?, ?, 'queued', ?, ?)",
        params![run.workflow, run.version, Word(run.trigger), run.gist, run.takes_turns, now_ms],
    )?;
    let id = db.last_insert_rowid();
    db.change("INSERT INTO run_values (run, input) VALUES (?, ?)", params![id, run.input])?;
    Ok(id)
}

/// `Some(None)` for one that was noted with no run.
pub fn delivered(db: &Connection, workflow: &str, delivery: &Delivery) -> Result<Option<Option<RunId>>> {
    let sql = "SELECT run FROM deliveries WHERE workflow = ? AND source = ? AND key = ?";
    db.first(sql, [workflow, &delivery.source, &delivery.key], |row| row.get(0))
}

pub fn note_delivery(db: &Connection, workflow: &str, delivery: &Delivery, run: Option<RunId>) -> Result<()> {
    let values = params![workflow, delivery.source, delivery.key, run, delivery.expires_ms];
    db.change("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?)", values).map(drop)
}

pub fn count(db: &Connection, workflow: &str, status: Status) -> Result<u64> {
    let runs = db.value("SELECT runs FROM counts WHERE status = ? AND workflow = ?", [status.name(), workflow])?;
    Ok(runs.unwrap_or_default())
}

/// Those that were running when the last server ended.
pub fn recover(db: &Connection) -> Result<()> {
    db.change("UPDATE runs SET status = 'queued', crashes = crashes + 1 WHERE status = 'running'", []).map(drop)
}

/// Queues the runs whose time has come, and gives the next such time.
pub fn wake_due(db: &Connection, now_ms: u64) -> Result<Option<u64>> {
    db.change("UPDATE runs SET status = 'queued', wakes_ms = NULL WHERE wakes_ms <= ?", [now_ms])?;
    db.value("SELECT min(wakes_ms) FROM runs WHERE wakes_ms IS NOT NULL", [])
}

/// If it is waiting.
pub fn wake(db: &Connection, run: RunId) -> Result<()> {
    db.change("UPDATE runs SET status = 'queued', wakes_ms = NULL WHERE id = ? AND status = 'waiting'", [run]).map(drop)
}

/// Each place goes to the oldest run of the workflow that has the fewest running, so that a flood holds up no other.
pub fn claim(db: &Connection, places: usize) -> Result<Vec<Claimed>> {
    let with_queue =
        db.all("SELECT workflow FROM counts WHERE status = 'queued' AND runs > 0", [], |row| row.get(0))?;
    let mut heads = Vec::new();
    for workflow in with_queue {
        heads.extend(head_of(db, workflow)?);
    }
    let mut claimed = Vec::new();
    while claimed.len() < places
        && let Some(next) = (0..heads.len()).min_by_key(|index| &heads[*index])
    {
        let (_, run, workflow) = heads.swap_remove(next);
        claimed.push(begin(db, run)?);
        heads.extend(head_of(db, workflow)?);
    }
    Ok(claimed)
}

/// How many runs the workflow has running, and the one that may start next.
fn head_of(db: &Connection, workflow: String) -> Result<Option<(u64, RunId, String)>> {
    let sql = "SELECT id, takes_turns FROM runs WHERE workflow = ? AND status = 'queued' ORDER BY id LIMIT 1";
    let Some((run, takes_turns)) = db.first::<(RunId, bool)>(sql, [&workflow], |row| row.try_into())? else {
        return Ok(None);
    };
    let running = count(db, &workflow, Status::Running)?;
    Ok((running == 0 || !takes_turns).then_some((running, run, workflow)))
}

fn begin(db: &Connection, id: RunId) -> Result<Claimed> {
    db.change("UPDATE runs SET status = 'running' WHERE id = ?", [id])?;
    let mut waits = waits::of_run(db, id)?;
    if waits.remove(waits::WHOLE_RUN).is_some() {
        waits::remove(db, id, waits::WHOLE_RUN)?;
    }
    db.prepare_cached("SELECT * FROM runs JOIN run_values ON run = id WHERE id = ?")?.query_row([id], |row| {
        Ok(Claimed {
            id,
            workflow: row.get("workflow")?,
            version: row.get("version")?,
            trigger: row.get::<_, Word<_>>("trigger")?.0,
            accepted_ms: row.get("accepted_ms")?,
            is_stopping: row.get("is_stopping")?,
            crashes: row.get("crashes")?,
            input: row.get("input")?,
            pass: row.get("pass")?,
            account: row.get("account")?,
            journal: journals::text(db, id)?,
            retried_lines: row.get("retried_lines")?,
            waits,
        })
    })
}

/// The run has saved lines: it has come further, and its journal has its pass.
pub fn note_progress(db: &Connection, run: RunId) -> Result<()> {
    db.change("UPDATE runs SET crashes = 0 WHERE id = ?", [run])?;
    db.change("UPDATE run_values SET pass = NULL WHERE run = ?", [run]).map(drop)
}

pub fn keep_account(db: &Connection, run: RunId, account: &str) -> Result<()> {
    db.change("UPDATE run_values SET account = ? WHERE run = ?", params![account, run]).map(drop)
}

/// With nothing to wait for, or an answer that has come meanwhile, it is queued again.
pub fn put_aside(db: &Connection, run: RunId, open: &Waits, now_ms: u64) -> Result<Status> {
    let is_due = waits::settle(db, run, open, now_ms)? || open.is_empty();
    let times = open.values().filter_map(|wait| if let Wait::Until(ms) = wait { Some(ms) } else { None });
    let (status, wakes_ms) = if is_due { (Status::Queued, None) } else { (Status::Waiting, times.min()) };
    let sql = "UPDATE runs SET status = ?, wakes_ms = ?, crashes = 0 WHERE id = ?";
    db.change(sql, params![status.name(), wakes_ms, run]).map(|_| status)
}

/// It keeps its other waits, and none of them wakes it.
pub fn await_sign_in(db: &Connection, run: RunId, secret: SecretName, now_ms: u64) -> Result<()> {
    waits::replace(db, run, waits::WHOLE_RUN, &Wait::For(Errand::SignIn(secret)), now_ms)?;
    db.change("UPDATE runs SET status = 'waiting', crashes = 0 WHERE id = ?", [run]).map(drop)
}

/// It keeps its waits, as it has not come to them all.
pub fn put_back(db: &Connection, run: RunId) -> Result<()> {
    db.change("UPDATE runs SET status = 'queued', crashes = 0 WHERE id = ?", [run]).map(drop)
}

pub fn end(db: &Connection, run: RunId, end: &End, now_ms: u64) -> Result<()> {
    let (status, step, error, failed_items) = match end {
        End::Succeeded { result, failed_items } => {
            db.change("UPDATE run_values SET result = ? WHERE run = ?", params![Json(result), run])?;
            // Nothing of it can be tried again.
            if *failed_items == 0 {
                journals::remove(db, run)?;
            }
            (Status::Succeeded, None, None, *failed_items)
        }
        End::Failed { step, error } => (Status::Failed, step.as_ref(), Some(error), 0),
    };
    db.change("DELETE FROM waits WHERE run = ?", [run])?;
    let sql =
        "UPDATE runs SET status = ?, ended_ms = ?, wakes_ms = NULL, step = ?, error = ?, failed_items = ? WHERE id = ?";
    db.change(sql, params![status.name(), now_ms, step, error, failed_items, run]).map(drop)
}

pub fn is_stopping(db: &Connection, run: RunId) -> Result<bool> {
    Ok(db.value("SELECT is_stopping FROM runs WHERE id = ?", [run])?.unwrap_or_default())
}

/// Gives the status that it had. One that is running is only marked.
pub fn stop(db: &Connection, run: RunId, now_ms: u64) -> Result<Option<Status>> {
    let status = db.value("SELECT status FROM runs WHERE id = ?", [run])?.map(|Word(status)| status);
    match status {
        Some(Status::Running) => _ = db.change("UPDATE runs SET is_stopping = 1 WHERE id = ?", [run])?,
        Some(Status::Queued | Status::Waiting) => {
            end(db, run, &End::Failed { step: None, error: STOPPED.into() }, now_ms)?
        }
        Some(Status::Succeeded | Status::Failed) | None => {}
    }
    Ok(status)
}

/// What has been worked out for a run that is to be tried again.
pub struct Retrial {
    /// The end that it goes on from.
    pub ended_ms: u64,
    pub version: u32,
    pub takes_turns: bool,
    pub pass: Option<Pass>,
    pub journal_lines: usize,
}

/// Gives whether the run still had that end.
pub fn retry(db: &Connection, run: RunId, retrial: &Retrial) -> Result<bool> {
    let Retrial { ended_ms, version, takes_turns, pass, journal_lines } = retrial;
    let has_other_version = db.value("SELECT version FROM runs WHERE id = ?", [run])? != Some(*version);
    let sql = "UPDATE runs SET status = 'queued', version = ?, takes_turns = ?, is_stopping = 0, crashes = 0,
        ended_ms = NULL, step = NULL, error = NULL, failed_items = 0 WHERE id = ? AND ended_ms = ?";
    let is_queued = db.change(sql, params![version, takes_turns, run, ended_ms])? > 0;
    if is_queued {
        let sql = "UPDATE run_values SET pass = ?, retried_lines = ?, result = NULL, account = iif(?, NULL, account)
            WHERE run = ?";
        db.change(sql, params![pass.as_ref().map(Json), journal_lines, has_other_version, run])?;
    }
    Ok(is_queued)
}
