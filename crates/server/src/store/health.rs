//! What monitoring asks of the store.

use planwire_api::Status;

use super::sql::{Db, Touched::Housekeeping, params};
use super::{Result, columns::Word};

/// How many runs each workflow has of each status, by its name. One that has had no run is there too.
pub fn runs(db: &Db) -> Result<Vec<(String, Status, u64)>> {
    let sql =
        "SELECT name, coalesce(status, 'queued'), coalesce(runs, 0) FROM workflows LEFT JOIN counts ON workflow = id";
    Ok(db.all(sql, params![])?.into_iter().map(|(name, Word(status), runs)| (name, status, runs)).collect())
}

/// Changes the file about as much as a small event does, and leaves nothing in it.
pub fn try_writing(db: &Db) -> Result<()> {
    db.change_as(Housekeeping, "INSERT INTO run_values (run, input) VALUES (-1, ?)", params!["0".repeat(1 << 16)])?;
    db.change_as(Housekeeping, "DELETE FROM run_values WHERE run = -1", params![]).map(drop)
}
