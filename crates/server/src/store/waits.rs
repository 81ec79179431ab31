//! The calls that wait for a person, which make up the inbox, or for a time.

use std::collections::BTreeMap;

use planwire_api::{Answer, Errand, INBOX_PAGE, Waiting};
use serde::{Deserialize, Serialize};

use super::sql::{Db, Touched, params};
use super::{Result, RunId, columns::Json};

/// In place of a call's path, for a sign-in.
pub const WHOLE_RUN: &str = "";
const ENTRIES: &str = "SELECT waits.id, run, name, gist, since_ms, errand
    FROM waits JOIN runs ON runs.id = run JOIN workflows ON workflows.id = workflow
    WHERE until_ms IS NULL AND answer IS NULL";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    For(Errand),
    Until(u64),
}

/// By the path of each call.
pub type Waits = BTreeMap<String, Wait>;
pub type AnsweredWaits = BTreeMap<String, (Wait, Option<Answer>)>;

pub fn of_run(db: &Db, run: RunId) -> Result<AnsweredWaits> {
    let rows = db.all("SELECT call, until_ms, errand, answer FROM waits WHERE run = ?", params![run])?;
    let read = |(call, until_ms, errand, answer): (_, Option<_>, Option<_>, Option<_>)| {
        let wait = until_ms.map(Wait::Until).or(errand.map(|Json(errand)| Wait::For(errand)))?;
        Some((call, (wait, answer.map(|Json(answer)| answer))))
    };
    Ok(rows.into_iter().filter_map(read).collect())
}

/// Unless the call has one.
fn add(db: &Db, run: RunId, call: &str, wait: &Wait, now_ms: u64) -> Result<()> {
    let (until_ms, errand) = match wait {
        Wait::For(errand) => (None, Some(Json(errand))),
        Wait::Until(until_ms) => (Some(until_ms), None),
    };
    let is_sign_in = matches!(wait, Wait::For(Errand::SignIn(_)));
    let sql = "INSERT INTO waits (run, call, since_ms, until_ms, is_sign_in, errand) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT DO NOTHING";
    db.change(sql, params![run, call, now_ms, until_ms, is_sign_in, errand]).map(drop)
}

/// It gets a new id, so that no answer to what the call asked before is taken for an answer to this.
pub fn replace(db: &Db, run: RunId, call: &str, wait: &Wait, now_ms: u64) -> Result<()> {
    remove(db, run, call)?;
    add(db, run, call, wait, now_ms)
}

pub fn remove(db: &Db, run: RunId, call: &str) -> Result<()> {
    db.change("DELETE FROM waits WHERE run = ? AND call = ?", params![run, call]).map(drop)
}

/// Leaves the run with just these. Gives whether one of them has been answered.
pub fn settle(db: &Db, run: RunId, open: &Waits, now_ms: u64) -> Result<bool> {
    let stored = db.all("SELECT call, answer IS NOT NULL FROM waits WHERE run = ?", params![run])?;
    let (kept, lapsed): (Vec<(String, bool)>, _) = stored.into_iter().partition(|(call, _)| open.contains_key(call));
    lapsed.iter().try_for_each(|(call, _)| remove(db, run, call))?;
    open.iter().try_for_each(|(call, wait)| add(db, run, call, wait, now_ms))?;
    Ok(kept.iter().any(|(_, is_answered)| *is_answered))
}

/// Those that a run has got and not yet used up, by call.
pub fn answers(db: &Db, run: RunId) -> Result<BTreeMap<String, Answer>> {
    let rows = db.all("SELECT call, answer FROM waits WHERE run = ? AND answer IS NOT NULL", params![run])?;
    Ok(rows.into_iter().map(|(call, Json(answer))| (call, answer)).collect())
}

/// Gives the run, unless the entry is no longer in the inbox.
pub fn answer(db: &Db, id: i64, answer: &Answer) -> Result<Option<RunId>> {
    let sql = "UPDATE waits SET answer = ? WHERE id = ? AND until_ms IS NULL AND answer IS NULL RETURNING run";
    Ok(db.change_giving(Touched::Shown, sql, params![Json(answer), id])?.pop())
}

/// Takes the entries that ask for a sign-in out of the inbox, and gives their runs.
pub fn take_sign_ins(db: &Db) -> Result<Vec<RunId>> {
    db.change_giving(Touched::Shown, "DELETE FROM waits WHERE is_sign_in = 1 RETURNING run", params![])
}

/// A page of the inbox, oldest first.
pub fn inbox(db: &Db, after: i64) -> Result<Vec<Waiting>> {
    entries(db, &format!("waits.id > ? ORDER BY waits.id LIMIT {INBOX_PAGE}"), after)
}

pub fn inbox_of(db: &Db, run: RunId) -> Result<Vec<Waiting>> {
    entries(db, &format!("run = ? ORDER BY +waits.id LIMIT {INBOX_PAGE}"), run)
}

pub fn inbox_entry(db: &Db, id: i64) -> Result<Option<Waiting>> {
    Ok(entries(db, "waits.id = ?", id)?.pop())
}

pub fn inbox_size(db: &Db) -> Result<u64> {
    let sql = "SELECT count(*) FROM waits WHERE until_ms IS NULL AND answer IS NULL";
    Ok(db.value(sql, params![])?.unwrap_or_default())
}

fn entries(db: &Db, condition: &str, id: i64) -> Result<Vec<Waiting>> {
    let read = |(id, run, workflow, gist, since_ms, Json(errand)): (i64, RunId, _, _, _, _)| Waiting {
        id: id.to_string(),
        run: run.to_string(),
        workflow,
        gist,
        since_ms,
        errand,
    };
    Ok(db.all(&format!("{ENTRIES} AND {condition}"), params![id])?.into_iter().map(read).collect())
}
