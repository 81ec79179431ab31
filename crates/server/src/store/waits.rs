//! The calls that wait for a person, which make up the inbox, or for a time.

use std::collections::HashMap;

use planwire_api::{Answer, Errand, INBOX_PAGE, Waiting};
use rusqlite::{Connection, Result, Row, params};

use super::RunId;
use super::sql::{Json, Sql};

/// In place of a call's path, for a sign-in.
pub const WHOLE_RUN: &str = "";
const ENTRIES: &str = "SELECT waits.id, run, name, gist, since_ms, errand
    FROM waits JOIN runs ON runs.id = run JOIN workflows ON workflows.id = workflow
    WHERE until_ms IS NULL AND answer IS NULL";

#[derive(Debug, Clone, PartialEq)]
pub enum Wait {
    For(Errand),
    Until(u64),
}

/// By the path of each call.
pub type Waits = HashMap<String, Wait>;
pub type AnsweredWaits = HashMap<String, (Wait, Option<Answer>)>;

pub fn of_run(db: &Connection, run: RunId) -> Result<AnsweredWaits> {
    let rows = db.all("SELECT call, until_ms, errand, answer FROM waits WHERE run = ?", [run], |row| {
        let wait = match row.get(1)? {
            Some(until_ms) => Wait::Until(until_ms),
            None => Wait::For(row.get::<_, Json<_>>(2)?.0),
        };
        Ok((row.get(0)?, (wait, row.get::<_, Option<_>>(3)?.map(|Json(answer)| answer))))
    });
    rows.map(HashMap::from_iter)
}

/// Unless the call has one.
fn add(db: &Connection, run: RunId, call: &str, wait: &Wait, now_ms: u64) -> Result<()> {
    let (until_ms, errand) = match wait {
        Wait::For(errand) => (None, Some(Json(errand))),
        Wait::Until(until_ms) => (Some(until_ms), None),
    };
    let is_sign_in = matches!(wait, Wait::For(Errand::SignIn(_)));
    let sql =
        "INSERT OR IGNORE INTO waits (run, call, since_ms, until_ms, is_sign_in, errand) VALUES (?, ?, ?, ?, ?, ?)";
    db.change(sql, params![run, call, now_ms, until_ms, is_sign_in, errand]).map(drop)
}

/// It gets a new id, so that no answer to what the call asked before is taken for an answer to this.
pub fn replace(db: &Connection, run: RunId, call: &str, wait: &Wait, now_ms: u64) -> Result<()> {
    remove(db, run, call)?;
    add(db, run, call, wait, now_ms)
}

pub fn remove(db: &Connection, run: RunId, call: &str) -> Result<()> {
    db.change("DELETE FROM waits WHERE run = ? AND call = ?", params![run, call]).map(drop)
}

/// Leaves the run with just these. Gives whether one of them has been answered.
pub fn settle(db: &Connection, run: RunId, open: &Waits, now_ms: u64) -> Result<bool> {
    let stored = db.all("SELECT call, answer IS NOT NULL FROM waits WHERE run = ?", [run], |row| row.try_into())?;
    let (kept, lapsed): (Vec<(String, bool)>, _) = stored.into_iter().partition(|(call, _)| open.contains_key(call));
    lapsed.iter().try_for_each(|(call, _)| remove(db, run, call))?;
    open.iter().try_for_each(|(call, wait)| add(db, run, call, wait, now_ms))?;
    Ok(kept.iter().any(|(_, is_answered)| *is_answered))
}

pub fn answer_of(db: &Connection, run: RunId, call: &str) -> Result<Option<Answer>> {
    let answer = db.value("SELECT answer FROM waits WHERE run = ? AND call = ?", params![run, call])?;
    Ok(answer.map(|Json(answer)| answer))
}

/// Gives the run, unless the entry is no longer in the inbox.
pub fn answer(db: &Connection, id: i64, answer: &Answer) -> Result<Option<RunId>> {
    let sql = "UPDATE waits SET answer = ? WHERE id = ? AND until_ms IS NULL AND answer IS NULL RETURNING run";
    db.value(sql, params![Json(answer), id])
}

/// Takes the entries that ask for a sign-in out of the inbox, and gives their runs.
pub fn take_sign_ins(db: &Connection) -> Result<Vec<RunId>> {
    db.all("DELETE FROM waits WHERE is_sign_in RETURNING run", [], |row| row.get(0))
}

/// A page of the inbox, oldest first.
pub fn inbox(db: &Connection, after: i64) -> Result<Vec<Waiting>> {
    db.all(&format!("{ENTRIES} AND waits.id > ? ORDER BY waits.id LIMIT {INBOX_PAGE}"), [after], entry)
}

pub fn inbox_of(db: &Connection, run: RunId) -> Result<Vec<Waiting>> {
    db.all(&format!("{ENTRIES} AND run = ? ORDER BY +waits.id LIMIT {INBOX_PAGE}"), [run], entry)
}

pub fn inbox_entry(db: &Connection, id: i64) -> Result<Option<Waiting>> {
    db.first(&format!("{ENTRIES} AND waits.id = ?"), [id], entry)
}

pub fn inbox_size(db: &Connection) -> Result<u64> {
    let sql = "SELECT count(*) FROM waits INDEXED BY inbox WHERE until_ms IS NULL AND answer IS NULL";
    Ok(db.value(sql, [])?.unwrap_or_default())
}

fn entry(row: &Row<'_>) -> Result<Waiting> {
    let (id, run, workflow, gist, since_ms, Json(errand)): (i64, RunId, _, _, _, _) = row.try_into()?;
    Ok(Waiting { id: id.to_string(), run: run.to_string(), workflow, gist, since_ms, errand })
}
