//! The pages that wait for an event to build against. It may come to another process than they have asked.

use planwire_api::Heard;

use super::sql::{Db, Touched::Copied, params};
use super::{Result, StoreError, columns::Json};

/// Also removes those that a crash has left.
pub fn add(db: &Db, sealed: &Vec<u8>, now_ms: u64, until_ms: u64) -> Result<i64> {
    db.change_as(Copied, "DELETE FROM listeners WHERE until_ms < ?", params![now_ms])?;
    let sql = "INSERT INTO listeners (asked, until_ms) VALUES (?, ?) RETURNING id";
    db.change_giving(Copied, sql, params![sealed, until_ms])?.pop().ok_or(StoreError::Stopped)
}

/// Of those that have heard nothing yet, the latest first: the id, the end, and what each has asked for, sealed.
pub fn waiting(db: &Db) -> Result<Vec<(i64, u64, Vec<u8>)>> {
    db.all("SELECT id, until_ms, asked FROM listeners WHERE heard IS NULL ORDER BY id DESC", params![])
}

/// Only the first thing counts.
pub fn tell(db: &Db, id: i64, heard: &Heard) -> Result<()> {
    db.change_as(Copied, "UPDATE listeners SET heard = ? WHERE id = ? AND heard IS NULL", params![Json(heard), id])
        .map(drop)
}

pub fn heard(db: &Db, id: i64) -> Result<Option<Heard>> {
    Ok(db.value("SELECT heard FROM listeners WHERE id = ?", params![id])?.map(|Json(heard)| heard))
}

pub fn remove(db: &Db, id: i64) -> Result<()> {
    db.change_as(Copied, "DELETE FROM listeners WHERE id = ?", params![id]).map(drop)
}

pub fn clear(db: &Db) -> Result<()> {
    db.change_as(Copied, "DELETE FROM listeners", params![]).map(drop)
}
