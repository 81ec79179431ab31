//! Removing what is no longer kept, a little at a time so that events never wait for long.

use rusqlite::{Connection, Result, params};

use super::{RunId, sql::Sql};

pub const AT_A_TIME: usize = 500;
const VERSIONS_KEPT: u32 = 50;

/// Removes runs that ended before `ended_before_ms`, and the oldest of those past `most`. Gives their ids.
pub fn runs(db: &Connection, ended_before_ms: u64, most: u64) -> Result<Vec<RunId>> {
    let ended: Option<u64> = db.value("SELECT sum(runs) FROM counts WHERE status IN ('succeeded', 'failed')", [])?;
    let mut excess = ended.unwrap_or_default().saturating_sub(most);
    let mut oldest = db.prepare_cached("SELECT id, accepted_ms, ended_ms FROM runs ORDER BY id")?;
    let (mut rows, mut removed) = (oldest.query([])?, Vec::new());
    while removed.len() < AT_A_TIME
        && let Some(row) = rows.next()?
    {
        match row.try_into()? {
            (id, _, Some(ended_ms)) if excess > 0 || ended_before_ms > ended_ms => removed.push(id),
            // All that follow were accepted later still.
            (_, accepted_ms, _) if excess == 0 && ended_before_ms <= accepted_ms => break,
            _ => continue,
        }
        excess = excess.saturating_sub(1);
    }
    drop(rows);
    removed.iter().try_for_each(|run| db.change("DELETE FROM runs WHERE id = ?", [run]).map(drop))?;
    Ok(removed)
}

pub fn deliveries(db: &Connection, now_ms: u64) -> Result<usize> {
    let sql = "DELETE FROM deliveries WHERE (workflow, source, key) IN
        (SELECT workflow, source, key FROM deliveries WHERE expires_ms < ? LIMIT ?)";
    db.change(sql, params![now_ms, AT_A_TIME])
}

/// All but a workflow's newest, its current one, and those that a run is of.
pub fn versions(db: &Connection) -> Result<()> {
    let sql = "DELETE FROM versions AS old
        WHERE number + ? <= (SELECT max(number) FROM versions WHERE workflow = old.workflow)
        AND number != (SELECT version FROM workflows WHERE id = old.workflow)
        AND NOT EXISTS (SELECT 1 FROM runs WHERE workflow = old.workflow AND version = old.number)";
    db.change(sql, [VERSIONS_KEPT]).map(drop)
}
