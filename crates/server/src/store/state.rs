//! What a workflow keeps from one run to the next, whatever its version.

use rusqlite::{Connection, Result, params};
use serde_json::Value;

use super::sql::{Json, Sql};

pub fn get(db: &Connection, workflow: &str, key: &str) -> Result<Option<Value>> {
    Ok(db.value("SELECT value FROM state WHERE workflow = ? AND key = ?", [workflow, key])?.map(|Json(value)| value))
}

pub fn set(db: &Connection, workflow: &str, key: &str, value: &Value) -> Result<()> {
    db.change("REPLACE INTO state VALUES (?, ?, ?)", params![workflow, key, Json(value)]).map(drop)
}
