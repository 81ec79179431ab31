//! Removing what is no longer kept, a little at a time so that events never wait for long.

use super::sql::{Db, params};
use super::{Result, RunId};

pub const AT_A_TIME: usize = 500;
const VERSIONS_KEPT: u32 = 50;

/// Removes runs that ended before `ended_before_ms`, and the oldest of those past `most`. Gives their ids.
pub fn runs(db: &Db, ended_before_ms: u64, most: u64) -> Result<Vec<RunId>> {
    let ended: Vec<u64> = db.column("SELECT runs FROM counts WHERE status IN ('succeeded', 'failed')", params![])?;
    let (mut excess, mut removed, mut after) = (ended.iter().sum::<u64>().saturating_sub(most), Vec::new(), 0);
    'pages: loop {
        let sql = "SELECT id, accepted_ms, ended_ms FROM runs WHERE id > ? ORDER BY id LIMIT ?";
        let oldest: Vec<(RunId, u64, Option<u64>)> = db.all(sql, params![after, AT_A_TIME])?;
        let Some((last, ..)) = oldest.last() else { break };
        after = *last;
        for row in oldest {
            match row {
                _ if removed.len() == AT_A_TIME => break 'pages,
                (id, _, Some(ended_ms)) if excess > 0 || ended_before_ms > ended_ms => removed.push(id),
                // All that follow were accepted later still.
                (_, accepted_ms, _) if excess == 0 && ended_before_ms <= accepted_ms => break 'pages,
                _ => continue,
            }
            excess = excess.saturating_sub(1);
        }
    }
    removed.iter().try_for_each(|run| db.change("DELETE FROM runs WHERE id = ?", params![run]).map(drop))?;
    Ok(removed)
}

pub fn deliveries(db: &Db, now_ms: u64) -> Result<usize> {
    let sql = "DELETE FROM deliveries WHERE (workflow, source, key) IN
        (SELECT workflow, source, key FROM deliveries WHERE expires_ms < ? LIMIT ?)";
    db.change(sql, params![now_ms, AT_A_TIME])
}

/// All but a workflow's newest, its current one, and those that a run is of.
pub fn versions(db: &Db) -> Result<()> {
    let sql = "DELETE FROM versions AS early
        WHERE number + ? <= (SELECT max(number) FROM versions WHERE workflow = early.workflow)
        AND number != (SELECT version FROM workflows WHERE id = early.workflow)
        AND NOT EXISTS (SELECT 1 FROM runs WHERE workflow = early.workflow AND version = early.number)";
    db.change(sql, params![VERSIONS_KEPT]).map(drop)
}
