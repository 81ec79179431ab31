//! Reading runs.

use planwire_api::{Counts, Need, RunRow, Status};
use planwire_run::debug::{Notes, Trace};
use rusqlite::{Connection, Result, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::RunId;
use super::sql::{Json, Sql, Word};
use super::waits::WHOLE_RUN;

const ROWS: &str =
    "SELECT runs.id, name, workflow, runs.version, trigger, status, accepted_ms, ended_ms, wakes_ms, step, error,
    failed_items, (SELECT call FROM waits WHERE run = runs.id AND until_ms IS NULL AND answer IS NULL ORDER BY call),
    gist FROM runs CROSS JOIN workflows ON workflows.id = workflow";

/// What a run shows of itself, abridged.
#[derive(Default, Serialize, Deserialize)]
pub struct Account {
    pub trace: Trace,
    pub notes: Notes,
}

#[derive(Default)]
pub struct Selection {
    pub workflow: Option<String>,
    pub status: Option<Status>,
    pub before: Option<RunId>,
    pub limit: u32,
}

/// Newest first. Each filter has a statement of its own, which finds its index.
pub fn list(db: &Connection, Selection { workflow, status, before, limit }: &Selection) -> Result<Vec<RunRow>> {
    let of_workflow = if workflow.is_some() { "AND workflow = ?1" } else { "" };
    let of_status = if status.is_some() { "AND status = ?2" } else { "" };
    let sql = format!("{ROWS} WHERE runs.id < ?3 {of_workflow} {of_status} ORDER BY runs.id DESC LIMIT ?4");
    db.all(&sql, params![workflow, status.map(Status::name), before.unwrap_or(RunId::MAX), limit], read_row)
}

pub fn row(db: &Connection, run: RunId) -> Result<Option<RunRow>> {
    db.first(&format!("{ROWS} WHERE runs.id = ?"), [run], read_row)
}

fn read_row(row: &Row<'_>) -> Result<RunRow> {
    let needs = row.get::<_, Option<String>>(12)?;
    Ok(RunRow {
        id: row.get::<_, RunId>(0)?.to_string(),
        workflow: row.get(1)?,
        workflow_id: row.get(2)?,
        version: row.get(3)?,
        trigger: row.get::<_, Word<_>>(4)?.0,
        gist: row.get(13)?,
        status: row.get::<_, Word<_>>(5)?.0,
        accepted_ms: row.get(6)?,
        ended_ms: row.get(7)?,
        wakes_ms: row.get(8)?,
        step: row.get(9)?,
        error: row.get(10)?,
        failed_items: row.get(11)?,
        needs: needs.map(|call| if call == WHOLE_RUN { Need::SignIn } else { Need::Decision(call) }),
    })
}

/// Of one workflow, or of all.
pub fn counts(db: &Connection, workflow: Option<&str>) -> Result<Counts> {
    let mut counts = Counts::default();
    db.all("SELECT status, runs FROM counts WHERE ?1 IS NULL OR workflow = ?1", [workflow], |row| {
        let (Word(status), runs) = row.try_into()?;
        counts.add(status, runs);
        Ok(())
    })?;
    Ok(counts)
}

pub fn input(db: &Connection, run: RunId) -> Result<Option<Value>> {
    Ok(db.value("SELECT input FROM run_values WHERE run = ?", [run])?.map(|Json(input)| input))
}

pub fn result(db: &Connection, run: RunId) -> Result<Option<Value>> {
    Ok(db.value("SELECT result FROM run_values WHERE run = ?", [run])?.map(|Json(result)| result))
}

pub fn account(db: &Connection, run: RunId) -> Result<Option<Account>> {
    Ok(db.value("SELECT account FROM run_values WHERE run = ?", [run])?.map(|Json(account)| account))
}
