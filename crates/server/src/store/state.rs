//! What a workflow keeps from one run to the next, whatever its version.

use serde_json::Value;

use super::sql::{Db, params};
use super::{Result, columns::Json};

pub fn get(db: &Db, workflow: &str, key: &str) -> Result<Option<Value>> {
    Ok(db
        .value("SELECT value FROM state WHERE workflow = ? AND key = ?", params![workflow, key])?
        .map(|Json(value)| value))
}

pub fn set(db: &Db, workflow: &str, key: &str, value: &Value) -> Result<()> {
    // Postgres has no unique index for keys of any length.
    db.change("DELETE FROM state WHERE workflow = ? AND key = ?", params![workflow, key])?;
    db.change("INSERT INTO state VALUES (?, ?, ?)", params![workflow, key, Json(value)]).map(drop)
}
