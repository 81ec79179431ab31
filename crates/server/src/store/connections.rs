//! Sign-ins and mail accounts, sealed, where there is no folder to keep them in.

use super::Result;
use super::sql::{Db, params};

/// Each after its id.
pub fn all(db: &Db) -> Result<Vec<(String, Vec<u8>)>> {
    db.all("SELECT id, sealed FROM connections ORDER BY id", params![])
}

pub fn put(db: &Db, id: &str, sealed: &Vec<u8>) -> Result<()> {
    let sql = "INSERT INTO connections VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET sealed = ?2";
    db.change(sql, params![id, sealed]).map(drop)
}

pub fn remove(db: &Db, id: &str) -> Result<()> {
    db.change("DELETE FROM connections WHERE id = ?", params![id]).map(drop)
}
