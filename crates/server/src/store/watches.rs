//! How far each schedule and poll has come, and a poll's marks, which are deliveries.

use std::collections::HashMap;

use super::sql::{Db, params};
use super::{Result, RunId};

/// One schedule or poll.
#[derive(Debug, Clone)]
pub struct Watch {
    pub workflow: String,
    pub source: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub began_ms: u64,
    /// All that was due or new by then has been dealt with.
    pub reached_ms: u64,
}

/// Removes all the workflow's others, with their marks.
pub fn keep_only(db: &Db, workflow: &str, kept: &[&str]) -> Result<()> {
    let sources: Vec<String> = db.column("SELECT source FROM watches WHERE workflow = ?", params![workflow])?;
    for source in sources.iter().filter(|source| !kept.contains(&source.as_str())) {
        db.change("DELETE FROM watches WHERE workflow = ? AND source = ?", params![workflow, source])?;
    }
    Ok(())
}

impl Watch {
    pub fn progress(&self, db: &Db) -> Result<Option<Progress>> {
        let sql = "SELECT began_ms, reached_ms FROM watches WHERE workflow = ? AND source = ?";
        let found = db.first(sql, params![self.workflow, self.source])?;
        Ok(found.map(|(began_ms, reached_ms)| Progress { began_ms, reached_ms }))
    }

    /// Unless it has begun. The items with these keys were there already, and start no run.
    pub fn begin(&self, db: &Db, now_ms: u64, there: &[String]) -> Result<()> {
        let Self { workflow, source } = self;
        let sql = "INSERT INTO watches VALUES (?1, ?2, ?3, ?3) ON CONFLICT DO NOTHING";
        if db.change(sql, params![workflow, source, now_ms])? == 0 {
            return Ok(());
        }
        let sql = "INSERT INTO deliveries (workflow, source, key) VALUES (?, ?, ?)
            ON CONFLICT (workflow, source, key) DO UPDATE SET run = NULL, expires_ms = NULL";
        there.iter().try_for_each(|key| db.change(sql, params![workflow, source, key]).map(drop))
    }

    pub fn reach(&self, db: &Db, reached_ms: u64) -> Result<()> {
        let sql = "UPDATE watches SET reached_ms = ? WHERE workflow = ? AND source = ?";
        db.change(sql, params![reached_ms, self.workflow, self.source]).map(drop)
    }

    /// Whether a run that it started, under another key than this, is queued or running.
    pub fn is_busy(&self, db: &Db, key: &str) -> Result<bool> {
        let sql = "SELECT id FROM deliveries JOIN runs ON id = run
            WHERE deliveries.workflow = ? AND source = ? AND key != ? AND status IN ('queued', 'running')";
        Ok(db.value::<RunId>(sql, params![self.workflow, self.source, key])?.is_some())
    }

    pub fn forget_all_but(&self, db: &Db, key: &str) -> Result<()> {
        let sql = "DELETE FROM deliveries WHERE workflow = ? AND source = ? AND key != ?";
        db.change(sql, params![self.workflow, self.source, key]).map(drop)
    }

    /// By key, whether the item was in the list when that was last read.
    pub fn marks(&self, db: &Db) -> Result<HashMap<String, bool>> {
        let sql = "SELECT key, expires_ms IS NULL FROM deliveries WHERE workflow = ? AND source = ?";
        db.all(sql, params![self.workflow, self.source]).map(HashMap::from_iter)
    }

    /// `None` keeps them for good.
    pub fn set_expiry(&self, db: &Db, keys: &[String], expires_ms: Option<u64>) -> Result<()> {
        let sql = "UPDATE deliveries SET expires_ms = ? WHERE workflow = ? AND source = ? AND key = ?";
        keys.iter().try_for_each(|key| db.change(sql, params![expires_ms, self.workflow, self.source, key]).map(drop))
    }

    /// Of the marks that expire, keeps the `most` that do so last.
    pub fn trim(&self, db: &Db, most: usize) -> Result<()> {
        let sql = "DELETE FROM deliveries WHERE workflow = ?1 AND source = ?2 AND key IN (SELECT key FROM deliveries
            WHERE workflow = ?1 AND source = ?2 AND expires_ms IS NOT NULL ORDER BY expires_ms DESC LIMIT ?4 OFFSET ?3)";
        db.change(sql, params![self.workflow, self.source, most, i64::MAX]).map(drop)
    }
}
