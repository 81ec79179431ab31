//! Why triggers have last started no run, for the other processes of a shared store.

use std::collections::HashMap;

use super::Result;
use super::sql::{Db, Touched::Copied, params};

/// A workflow, a version and the index of a trigger.
pub type Place = (String, u32, usize);

pub fn all(db: &Db) -> Result<HashMap<Place, String>> {
    let rows = db.all("SELECT workflow, version, trigger, trouble FROM troubles", params![])?;
    Ok(rows.into_iter().map(|(workflow, version, trigger, trouble)| ((workflow, version, trigger), trouble)).collect())
}

pub fn set(db: &Db, (workflow, version, trigger): &Place, trouble: Option<&str>) -> Result<()> {
    db.change_as(Copied, "DELETE FROM troubles WHERE workflow = ? AND trigger = ?", params![workflow, trigger])?;
    let Some(trouble) = trouble else { return Ok(()) };
    db.change_as(Copied, "INSERT INTO troubles VALUES (?, ?, ?, ?)", params![workflow, version, trigger, trouble])
        .map(drop)
}

pub fn clear(db: &Db, workflow: &str) -> Result<()> {
    db.change_as(Copied, "DELETE FROM troubles WHERE workflow = ?", params![workflow]).map(drop)
}

pub fn clear_all(db: &Db) -> Result<()> {
    db.change_as(Copied, "DELETE FROM troubles", params![]).map(drop)
}
