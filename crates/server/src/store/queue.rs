//! How a run goes from one status to the next.

use std::sync::Arc;

use planwire_api::{Errand, Status};
use planwire_document::{http::SecretName, trigger::Kind};
use planwire_run::{Pass, Spent};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::columns::{Columns, Json, Word};
use super::sql::{Db, Touched, params};
use super::waits::{self, AnsweredWaits, Wait, Waits};
use super::{Result, RunId, StoreError, journals, notices};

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
    /// The id as its sender or its list has it.
    pub id: String,
    /// `None` keeps it until its source removes it.
    pub expires_ms: Option<u64>,
}

/// A run that is now running, with all that it needs to go on.
#[derive(Serialize, Deserialize)]
pub struct Claimed {
    pub id: RunId,
    pub workflow: String,
    pub version: u32,
    pub is_stopping: bool,
    pub crashes: u32,
    pub spent: Spent,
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

/// A cluster is told of it at `tell_ms`, unless it has been by then.
pub fn add(db: &Db, run: &NewRun, delivery: Option<&Delivery>, now_ms: u64, tell_ms: u64) -> Result<RunId> {
    let added = db.change_giving(
        Touched::Shown,
        "INSERT INTO runs (workflow, version, trigger, gist, status, takes_turns, accepted_ms)
        VALUES (?, ?, ?, ?, 'queued', ?, ?) RETURNING id",
        params![run.workflow, run.version, Word(run.trigger), run.gist, run.takes_turns, now_ms],
    );
    let id = added?.pop().ok_or(StoreError::Stopped)?;
    db.change("INSERT INTO run_values (run, input) VALUES (?, ?)", params![id, run.input])?;
    if let Some(Delivery { source, key, id: label, expires_ms }) = delivery {
        db.change("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?)", params![run.workflow, source, key, id, expires_ms])?;
        notices::address_by(db, id, &run.workflow, source, [label, key])?;
    }
    notices::add(db, id, tell_ms).map(|()| id)
}

/// `Some(None)` for one that was noted with no run.
pub fn delivered(db: &Db, workflow: &str, delivery: &Delivery) -> Result<Option<Option<RunId>>> {
    let sql = "SELECT run FROM deliveries WHERE workflow = ? AND source = ? AND key = ?";
    Ok(db.column(sql, params![workflow, delivery.source, delivery.key])?.pop())
}

/// Takes a new run back as if it had never come, unless a cluster has been told of it. Gives whether it has.
pub fn withdraw(db: &Db, run: RunId, workflow: &str, delivery: Option<&Delivery>) -> Result<bool> {
    // Only its first notice has a time.
    let sql = "DELETE FROM runs WHERE id = ?1 AND status = 'queued' AND EXISTS (SELECT 1 FROM notices WHERE run = ?1 AND due_ms > 0)
        AND NOT EXISTS (SELECT 1 FROM journals WHERE run = ?1)";
    if db.change(sql, params![run])? == 0 {
        return Ok(false);
    }
    if let Some(Delivery { source, key, .. }) = delivery {
        db.change(
            "DELETE FROM deliveries WHERE workflow = ? AND source = ? AND key = ?",
            params![workflow, source, key],
        )?;
    }
    pass_the_turn(db, workflow).map(|()| true)
}

/// Tells a cluster of the workflow's next run, if that has had to wait for its turn.
pub fn pass_the_turn(db: &Db, workflow: &str) -> Result<()> {
    match db.is_shared.then(|| first_in_line(db, workflow)).transpose()?.flatten() {
        Some((run, true)) => notices::add(db, run, 0),
        _ => Ok(()),
    }
}

/// With whether it takes turns.
pub fn first_in_line(db: &Db, workflow: &str) -> Result<Option<(RunId, bool)>> {
    let sql = "SELECT id, takes_turns FROM runs WHERE workflow = ? AND status = 'queued' ORDER BY id LIMIT 1";
    db.first(sql, params![workflow])
}

pub fn count(db: &Db, workflow: &str, status: Status) -> Result<u64> {
    let runs =
        db.value("SELECT runs FROM counts WHERE status = ? AND workflow = ?", params![status.name(), workflow])?;
    Ok(runs.unwrap_or_default())
}

/// Those that were running when the last server ended.
pub fn recover(db: &Db) -> Result<()> {
    let sql = "UPDATE runs SET status = 'queued', crashes = crashes + 1, holder = NULL WHERE status = 'running'";
    db.change(sql, params![]).map(drop)
}

/// Queues the runs whose time has come, and gives the next such time.
pub fn wake_due(db: &Db, now_ms: u64) -> Result<Option<u64>> {
    db.change("UPDATE runs SET status = 'queued', wakes_ms = NULL WHERE wakes_ms <= ?", params![now_ms])?;
    db.value("SELECT min(wakes_ms) FROM runs WHERE wakes_ms IS NOT NULL", params![])
}

/// If it is waiting. A cluster is told in any case, as a run that is running may wait for the same.
pub fn wake(db: &Db, run: RunId) -> Result<()> {
    db.change("UPDATE runs SET status = 'queued', wakes_ms = NULL WHERE id = ? AND status = 'waiting'", params![run])?;
    notices::add(db, run, 0)
}

/// Each place goes to the oldest run of the workflow that has the fewest running, so that a flood holds up no other.
pub fn claim(db: &Db, places: usize) -> Result<Vec<Claimed>> {
    let with_queue = db.column("SELECT workflow FROM counts WHERE status = 'queued' AND runs > 0", params![])?;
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
fn head_of(db: &Db, workflow: String) -> Result<Option<(u64, RunId, String)>> {
    let Some((run, takes_turns)) = first_in_line(db, &workflow)? else { return Ok(None) };
    let running = count(db, &workflow, Status::Running)?;
    Ok((running == 0 || !takes_turns).then_some((running, run, workflow)))
}

pub fn begin(db: &Db, id: RunId) -> Result<Claimed> {
    db.change(
        "UPDATE runs SET status = 'running', wakes_ms = NULL, has_missed_a_sign_in = 0 WHERE id = ?",
        params![id],
    )?;
    let mut waits = waits::of_run(db, id)?;
    if waits.remove(waits::WHOLE_RUN).is_some() {
        waits::remove(db, id, waits::WHOLE_RUN)?;
    }
    let sql = "SELECT workflow, version, is_stopping, crashes, spent, input, pass, account, retried_lines
        FROM runs JOIN run_values ON run = id WHERE id = ?";
    let mut row: Columns =
        db.first(sql, params![id])?.ok_or_else(|| StoreError::lasting("a run has lost its input"))?;
    Ok(Claimed {
        id,
        workflow: row.take()?,
        version: row.take()?,
        is_stopping: row.take()?,
        crashes: row.take()?,
        spent: row.take::<Option<_>>()?.map(|Json(spent)| spent).unwrap_or_default(),
        input: row.take()?,
        pass: row.take()?,
        account: row.take()?,
        retried_lines: row.take()?,
        journal: journals::text(db, id)?,
        waits,
    })
}

/// The run has saved lines: it has come further, and its journal has its pass.
pub fn note_progress(db: &Db, run: RunId) -> Result<()> {
    db.change("UPDATE runs SET crashes = 0 WHERE id = ?", params![run])?;
    db.change("UPDATE run_values SET pass = NULL WHERE run = ?", params![run]).map(drop)
}

pub fn keep_account(db: &Db, run: RunId, account: &str, spent: Spent) -> Result<()> {
    db.change("UPDATE run_values SET account = ?, spent = ? WHERE run = ?", params![account, Json(spent), run])
        .map(drop)
}

/// With nothing to wait for, or an answer that has come meanwhile, it is queued again.
pub fn put_aside(db: &Db, run: RunId, open: &Waits, now_ms: u64) -> Result<Status> {
    let is_due = waits::settle(db, run, open, now_ms)? || open.is_empty();
    let times = open.values().filter_map(|wait| if let Wait::Until(ms) = wait { Some(ms) } else { None });
    let (status, wakes_ms) = if is_due { (Status::Queued, None) } else { (Status::Waiting, times.min()) };
    let sql = "UPDATE runs SET status = ?, wakes_ms = ?, crashes = 0 WHERE id = ?";
    db.change(sql, params![status.name(), wakes_ms, run]).map(|_| status)
}

/// It keeps its other waits, and none of them wakes it.
pub fn await_sign_in(db: &Db, run: RunId, secret: SecretName, now_ms: u64) -> Result<()> {
    waits::replace(db, run, waits::WHOLE_RUN, &Wait::For(Errand::SignIn(secret)), now_ms)?;
    db.change("UPDATE runs SET status = 'waiting', crashes = 0 WHERE id = ?", params![run]).map(drop)
}

/// It keeps its waits, as it has not come to them all. A cluster's run goes straight on, and so keeps its turn too.
pub fn put_back(db: &Db, run: RunId) -> Result<()> {
    let status = if db.is_shared { Status::Running } else { Status::Queued };
    db.change("UPDATE runs SET status = ?, crashes = 0 WHERE id = ?", params![status.name(), run]).map(drop)
}

pub fn end(db: &Db, run: RunId, end: &End, now_ms: u64) -> Result<()> {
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
    db.change("DELETE FROM waits WHERE run = ?", params![run])?;
    let sql =
        "UPDATE runs SET status = ?, ended_ms = ?, wakes_ms = NULL, step = ?, error = ?, failed_items = ? WHERE id = ?";
    db.change(sql, params![status.name(), now_ms, step, error, failed_items, run]).map(drop)
}

/// What decides, beside its own outcome, what becomes of a run.
pub struct Circumstances {
    pub workflow: String,
    pub trigger: Kind,
    pub accepted_ms: u64,
    pub is_stopping: bool,
    /// Whether the server has signed in somewhere since the run was taken up.
    pub has_missed_a_sign_in: bool,
}

pub fn circumstances(db: &Db, run: RunId) -> Result<Option<Circumstances>> {
    let sql = "SELECT workflow, trigger, accepted_ms, is_stopping, has_missed_a_sign_in FROM runs WHERE id = ?";
    let read = |(workflow, Word(trigger), accepted_ms, is_stopping, has_missed_a_sign_in)| Circumstances {
        workflow,
        trigger,
        accepted_ms,
        is_stopping,
        has_missed_a_sign_in,
    };
    Ok(db.first(sql, params![run])?.map(read))
}

/// The runs that wait for a sign-in go on.
pub fn note_sign_in(db: &Db) -> Result<()> {
    db.change_as(
        Touched::Housekeeping,
        "UPDATE runs SET has_missed_a_sign_in = 1 WHERE status = 'running'",
        params![],
    )?;
    waits::take_sign_ins(db)?.into_iter().try_for_each(|run| wake(db, run))
}

/// Gives the status that it had. One that is running is only marked.
pub fn stop(db: &Db, run: RunId, now_ms: u64) -> Result<Option<Status>> {
    let found = db.first::<(_, String)>("SELECT status, workflow FROM runs WHERE id = ?", params![run])?;
    let Some((Word(status), workflow)) = found else { return Ok(None) };
    match status {
        Status::Running => _ = db.change("UPDATE runs SET is_stopping = 1 WHERE id = ?", params![run])?,
        Status::Queued | Status::Waiting => {
            end(db, run, &End::Failed { step: None, error: STOPPED.into() }, now_ms)?;
            pass_the_turn(db, &workflow)?;
        }
        Status::Succeeded | Status::Failed => return Ok(Some(status)),
    }
    notices::add(db, run, 0).map(|()| Some(status))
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
pub fn retry(db: &Db, run: RunId, retrial: &Retrial) -> Result<bool> {
    let Retrial { ended_ms, version, takes_turns, pass, journal_lines } = retrial;
    let has_other_version = db.value("SELECT version FROM runs WHERE id = ?", params![run])? != Some(*version);
    let sql = "UPDATE runs SET status = 'queued', version = ?, takes_turns = ?, is_stopping = 0, crashes = 0,
        ended_ms = NULL, step = NULL, error = NULL, failed_items = 0 WHERE id = ? AND ended_ms = ?";
    let is_queued = db.change(sql, params![version, takes_turns, run, ended_ms])? > 0;
    if is_queued {
        let sql = "UPDATE run_values SET pass = ?, retried_lines = ?, result = NULL, spent = NULL,
            account = CASE WHEN ? = 0 THEN account END WHERE run = ?";
        db.change(sql, params![pass.as_ref().map(Json), journal_lines, has_other_version, run])?;
        notices::add(db, run, 0)?;
    }
    Ok(is_queued)
}
