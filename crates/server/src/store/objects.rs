//! Files and large values, where there is no other place for them.

use super::Result;
use super::sql::{Db, Touched::Housekeeping, params};

pub fn put(db: &Db, folder: &str, name: &str, bytes: &Vec<u8>) -> Result<()> {
    let sql = "INSERT INTO objects VALUES (?1, ?2, ?3) ON CONFLICT (folder, name) DO UPDATE SET bytes = ?3";
    db.change_as(Housekeeping, sql, params![folder, name, bytes]).map(drop)
}

pub fn get(db: &Db, folder: &str, name: &str) -> Result<Option<Vec<u8>>> {
    db.value("SELECT bytes FROM objects WHERE folder = ? AND name = ?", params![folder, name])
}

pub fn names(db: &Db, folder: &str) -> Result<Vec<String>> {
    db.column("SELECT name FROM objects WHERE folder = ?", params![folder])
}

pub fn folders(db: &Db, parent: &str) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT substr(folder, length(?1) + 1) FROM objects WHERE substr(folder, 1, length(?1)) = ?1";
    db.column(sql, params![format!("{parent}/")])
}

pub fn remove(db: &Db, folder: &str) -> Result<()> {
    db.change_as(Housekeeping, "DELETE FROM objects WHERE folder = ?", params![folder]).map(drop)
}
