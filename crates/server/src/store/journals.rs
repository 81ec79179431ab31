//! The runs' journals.

use planwire_language::json::read_all_stored;
use planwire_run::{Line, SavedRun};

use super::sql::{Db, params};
use super::{Result, RunId};

pub fn encode(lines: &[Line]) -> serde_json::Result<String> {
    lines.iter().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect()
}

pub fn decode(text: &str) -> serde_json::Result<SavedRun> {
    read_all_stored::<Line>(text).map(SavedRun::from_iter)
}

pub fn append(db: &Db, run: RunId, lines: &str) -> Result<()> {
    db.change("INSERT INTO journals (run, lines) VALUES (?, ?)", params![run, lines]).map(drop)
}

pub fn text(db: &Db, run: RunId) -> Result<String> {
    Ok(db.column::<String>("SELECT lines FROM journals WHERE run = ? ORDER BY id", params![run])?.concat())
}

pub fn remove(db: &Db, run: RunId) -> Result<()> {
    db.change("DELETE FROM journals WHERE run = ?", params![run]).map(drop)
}
