//! What a cluster has yet to be told about runs. A notice is stored with the change that it is about, so none is lost.
//! A store that is not shared has none.

use super::sql::{Db, Touched::Housekeeping, params};
use super::{Result, RunId};

/// A cluster's names have limits, and three parts of this length stay within them.
const LONGEST_PART: usize = 64;

/// That a run is to be looked at.
#[derive(Debug, Clone)]
pub struct Notice {
    id: i64,
    run: RunId,
    /// What the cluster knows the run by.
    pub address: String,
    pub is_stopping: bool,
}

const NOTICES: &str = "SELECT notices.id, run, address, is_stopping FROM notices JOIN runs ON runs.id = run";

/// A run that has no address yet gets one from its number.
pub fn add(db: &Db, run: RunId, due_ms: u64) -> Result<()> {
    if db.is_shared {
        let sql = format!(
            "UPDATE runs SET address = substr(workflow, 1, {LONGEST_PART}) || '/run-' || id WHERE id = ? AND address IS NULL"
        );
        db.change_as(Housekeeping, &sql, params![run])?;
        db.change_as(Housekeeping, "INSERT INTO notices (run, due_ms) VALUES (?, ?)", params![run, due_ms])?;
    }
    Ok(())
}

/// Gives a new run an address from its delivery, by the first of `ids` that is short and plain, unless an old run that
/// is still kept has the same.
pub fn address_by(db: &Db, run: RunId, workflow: &str, source: &str, ids: [&str; 2]) -> Result<()> {
    let is_plain = |id: &&str| {
        id.len() <= LONGEST_PART && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
    };
    let Some(id) = ids.into_iter().find(is_plain).filter(|_| db.is_shared) else { return Ok(()) };
    let [workflow, source] =
        [workflow, source.trim_start_matches('/')].map(|part| &part[..part.floor_char_boundary(LONGEST_PART)]);
    let sql = "UPDATE runs SET address = ?1 WHERE id = ?2 AND NOT EXISTS (SELECT 1 FROM runs WHERE address = ?1)";
    db.change_as(Housekeeping, sql, params![format!("{workflow}/{source}/{id}"), run]).map(drop)
}

pub fn due(db: &Db, now_ms: u64, most: usize) -> Result<Vec<Notice>> {
    let rows = db.all(&format!("{NOTICES} WHERE due_ms <= ? ORDER BY notices.id LIMIT ?"), params![now_ms, most])?;
    Ok(rows.into_iter().map(notice).collect())
}

pub fn latest(db: &Db, run: RunId) -> Result<Option<Notice>> {
    Ok(db.first(&format!("{NOTICES} WHERE run = ? ORDER BY notices.id DESC LIMIT 1"), params![run])?.map(notice))
}

fn notice((id, run, address, is_stopping): (i64, RunId, String, bool)) -> Notice {
    Notice { id, run, address, is_stopping }
}

/// With the run's earlier ones. Gives whether the run is still there.
pub fn settle(db: &Db, told: &Notice) -> Result<bool> {
    db.change_as(Housekeeping, "DELETE FROM notices WHERE run = ? AND id <= ?", params![told.run, told.id])?;
    Ok(address(db, told.run)?.is_some())
}

pub fn address(db: &Db, run: RunId) -> Result<Option<String>> {
    db.value("SELECT address FROM runs WHERE id = ?", params![run])
}

pub fn run_at(db: &Db, address: &str) -> Result<Option<RunId>> {
    db.value("SELECT id FROM runs WHERE address = ?", params![address])
}

/// A page of the runs that have not ended and have no notice.
pub fn unended(db: &Db, after: RunId, most: usize) -> Result<Vec<(RunId, String)>> {
    let sql = "SELECT id, address FROM runs WHERE status IN ('queued', 'running', 'waiting') AND id > ?
        AND address IS NOT NULL AND NOT EXISTS (SELECT 1 FROM notices WHERE run = runs.id) ORDER BY id LIMIT ?";
    db.all(sql, params![after, most])
}

pub fn add_if_unended(db: &Db, run: RunId) -> Result<()> {
    let unended = db.value("SELECT id FROM runs WHERE id = ? AND ended_ms IS NULL", params![run])?;
    unended.map_or(Ok(()), |run| add(db, run, 0))
}

/// Hands a cluster the runs that a server has left unended.
pub fn adopt(db: &Db) -> Result<()> {
    let sql = "SELECT id FROM runs WHERE status IN ('queued', 'running', 'waiting') AND address IS NULL ORDER BY id";
    db.column(sql, params![])?.into_iter().try_for_each(|run| add(db, run, 0))
}

/// Takes them back from a cluster.
pub fn disown(db: &Db) -> Result<()> {
    db.change_as(Housekeeping, "DELETE FROM notices", params![])?;
    db.change_as(Housekeeping, "UPDATE runs SET address = NULL WHERE address IS NOT NULL", params![]).map(drop)
}
