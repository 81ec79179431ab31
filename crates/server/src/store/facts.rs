//! What the processes that share a store have to agree on.

use super::Result;
use super::sql::{Db, Touched::Housekeeping, params};

/// Something that follows from the key, and from which the key cannot be told.
pub const KEY_CHECK: &str = "key check";
/// What relative URLs resolve against on a worker that names no base itself.
pub const BASE_URL: &str = "base URL";

pub fn get(db: &Db, name: &str) -> Result<Option<String>> {
    db.value("SELECT value FROM facts WHERE name = ?", params![name])
}

pub fn set(db: &Db, name: &str, value: &str) -> Result<()> {
    let sql = "INSERT INTO facts VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2";
    db.change_as(Housekeeping, sql, params![name, value]).map(drop)
}

pub fn clear(db: &Db) -> Result<()> {
    db.change_as(Housekeeping, "DELETE FROM facts", params![]).map(drop)
}
