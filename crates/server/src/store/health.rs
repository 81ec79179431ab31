//! What monitoring asks of the store.

use planwire_api::Status;
use rusqlite::{Connection, Result};

use super::sql::{Sql, Word};

/// How many runs each workflow has of each status, by its name. One that has had no run is there too.
pub fn runs(db: &Connection) -> Result<Vec<(String, Status, u64)>> {
    let sql = "SELECT name, status, runs FROM workflows LEFT JOIN counts ON workflow = id";
    let rows = db.all(sql, [], |row| <(String, Option<Word<Status>>, Option<u64>)>::try_from(row))?;
    let filled = |(name, status, runs): (_, Option<Word<_>>, Option<_>)| {
        (name, status.map_or(Status::Queued, |it| it.0), runs.unwrap_or(0))
    };
    Ok(rows.into_iter().map(filled).collect())
}

/// Changes the file about as much as a small event does, and leaves nothing in it.
pub fn try_writing(db: &Connection) -> Result<()> {
    db.change("INSERT INTO run_values (run, input) VALUES (-1, hex(zeroblob(32768)))", [])?;
    db.change("DELETE FROM run_values WHERE run = -1", []).map(drop)
}
