//! How far each schedule and poll has come, and a poll's marks, which are deliveries.

use std::collections::HashMap;

use rusqlite::{Connection, Result, params};

use super::sql::Sql;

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
pub fn keep_only(db: &Connection, workflow: &str, kept: &[&str]) -> Result<()> {
    let sources: Vec<String> = db.all("SELECT source FROM watches WHERE workflow = ?", [workflow], |row| row.get(0))?;
    for source in sources.iter().filter(|source| !kept.contains(&source.as_str())) {
        db.change("DELETE FROM watches WHERE workflow = ? AND source = ?", [workflow, source])?;
    }
    Ok(())
}

impl Watch {
    pub fn progress(&self, db: &Connection) -> Result<Option<Progress>> {
        let sql = "SELECT began_ms, reached_ms FROM watches WHERE workflow = ? AND source = ?";
        db.first(sql, [&self.workflow, &self.source], |row| {
            Ok(Progress { began_ms: row.get(0)?, reached_ms: row.get(1)? })
        })
    }

    /// Unless it has begun. The items with these keys were there already, and start no run.
    pub fn begin(&self, db: &Connection, now_ms: u64, there: &[String]) -> Result<()> {
        let Self { workflow, source } = self;
        if db.change("INSERT OR IGNORE INTO watches VALUES (?1, ?2, ?3, ?3)", params![workflow, source, now_ms])? == 0 {
            return Ok(());
        }
        let sql = "REPLACE INTO deliveries (workflow, source, key) VALUES (?, ?, ?)";
        there.iter().try_for_each(|key| db.change(sql, [workflow, source, key]).map(drop))
    }

    pub fn reach(&self, db: &Connection, reached_ms: u64) -> Result<()> {
        let sql = "UPDATE watches SET reached_ms = ? WHERE workflow = ? AND source = ?";
        db.change(sql, params![reached_ms, self.workflow, self.source]).map(drop)
    }

    /// Whether a run that it started, under another key than this, is queued or running.
    pub fn is_busy(&self, db: &Connection, key: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM deliveries JOIN runs ON id = run
            WHERE deliveries.workflow = ? AND source = ? AND key != ? AND status IN ('queued', 'running')";
        Ok(db.first(sql, [&self.workflow, &self.source, key], |_| Ok(()))?.is_some())
    }

    pub fn forget_all_but(&self, db: &Connection, key: &str) -> Result<()> {
        let sql = "DELETE FROM deliveries WHERE workflow = ? AND source = ? AND key != ?";
        db.change(sql, [&self.workflow, &self.source, key]).map(drop)
    }

    /// By key, whether the item was in the list when that was last read.
    pub fn marks(&self, db: &Connection) -> Result<HashMap<String, bool>> {
        let sql = "SELECT key, expires_ms IS NULL FROM deliveries WHERE workflow = ? AND source = ?";
        db.prepare_cached(sql)?.query_map([&self.workflow, &self.source], |row| row.try_into())?.collect()
    }

    /// `None` keeps them for good.
    pub fn set_expiry(&self, db: &Connection, keys: &[String], expires_ms: Option<u64>) -> Result<()> {
        let sql = "UPDATE deliveries SET expires_ms = ? WHERE workflow = ? AND source = ? AND key = ?";
        keys.iter().try_for_each(|key| db.change(sql, params![expires_ms, self.workflow, self.source, key]).map(drop))
    }

    /// Of the marks that expire, keeps the `most` that do so last.
    pub fn trim(&self, db: &Connection, most: usize) -> Result<()> {
        let sql = "DELETE FROM deliveries WHERE workflow = ?1 AND source = ?2 AND key IN (SELECT key FROM deliveries
            WHERE workflow = ?1 AND source = ?2 AND expires_ms IS NOT NULL ORDER BY expires_ms DESC LIMIT -1 OFFSET ?3)";
        db.change(sql, params![self.workflow, self.source, most]).map(drop)
    }
}
