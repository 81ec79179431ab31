//! The runs' journals.

use planwire_language::json::read_all_stored;
use planwire_run::{Line, SavedRun};
use rusqlite::{Connection, Result, params};

use super::{RunId, sql::Sql};

pub fn encode(lines: &[Line]) -> serde_json::Result<String> {
    lines.iter().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect()
}

pub fn decode(text: &str) -> serde_json::Result<SavedRun> {
    read_all_stored::<Line>(text).map(SavedRun::from_iter)
}

pub fn append(db: &Connection, run: RunId, lines: &str) -> Result<()> {
    db.change("INSERT INTO journals VALUES (?, ?)", params![run, lines]).map(drop)
}

pub fn text(db: &Connection, run: RunId) -> Result<String> {
    Ok(db
        .all("SELECT lines FROM journals WHERE run = ? ORDER BY rowid", [run], |row| row.get::<_, String>(0))?
        .concat())
}

pub fn remove(db: &Connection, run: RunId) -> Result<()> {
    db.change("DELETE FROM journals WHERE run = ?", [run]).map(drop)
}
