//! Names that one process at a time holds, until it lets go or stops renewing.

use super::Result;
use super::sql::{Db, Touched::Housekeeping, params};

pub fn is_held(db: &Db, name: &str, now_ms: u64) -> Result<bool> {
    Ok(db
        .value::<u64>("SELECT until_ms FROM leases WHERE name = ?", params![name])?
        .is_some_and(|until_ms| until_ms > now_ms))
}

/// Gives whether it was free.
pub fn take(db: &Db, name: &str, holder: &str, now_ms: u64, until_ms: u64) -> Result<bool> {
    db.change_as(Housekeeping, "DELETE FROM leases WHERE name = ? AND until_ms <= ?", params![name, now_ms])?;
    let sql = "INSERT INTO leases VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    Ok(db.change_as(Housekeeping, sql, params![name, holder, until_ms])? > 0)
}

/// Gives whether it still was the holder's.
pub fn renew(db: &Db, name: &str, holder: &str, until_ms: u64) -> Result<bool> {
    let sql = "UPDATE leases SET until_ms = ? WHERE name = ? AND holder = ?";
    Ok(db.change_as(Housekeeping, sql, params![until_ms, name, holder])? > 0)
}

pub fn release(db: &Db, name: &str, holder: &str) -> Result<()> {
    db.change_as(Housekeeping, "DELETE FROM leases WHERE name = ? AND holder = ?", params![name, holder]).map(drop)
}
