//! Reading runs.

use planwire_api::{Counts, Need, RunRow, Status};
use planwire_run::debug::{Notes, Trace};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::columns::{Columns, Json, Word};
use super::sql::{Db, params};
use super::waits::WHOLE_RUN;
use super::{Result, RunId};

const ROWS: &str =
    "SELECT runs.id, name, workflow, runs.version, trigger, gist, status, accepted_ms, ended_ms, wakes_ms,
    step, error, failed_items,
    (SELECT min(call) FROM waits WHERE run = runs.id AND until_ms IS NULL AND answer IS NULL)
    FROM runs CROSS JOIN workflows WHERE workflows.id = workflow";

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
pub fn list(db: &Db, Selection { workflow, status, before, limit }: &Selection) -> Result<Vec<RunRow>> {
    let (before, status) = (before.unwrap_or(RunId::MAX), status.map(Status::name));
    let newest = |filter: &str| format!("{ROWS} AND runs.id < ?1 {filter} ORDER BY runs.id DESC LIMIT ?2");
    let rows = match (workflow, status) {
        (None, None) => db.all(&newest(""), params![before, limit]),
        (Some(_), None) => db.all(&newest("AND workflow = ?3"), params![before, limit, workflow]),
        (None, Some(_)) => db.all(&newest("AND status = ?3"), params![before, limit, status]),
        (Some(_), Some(_)) => {
            db.all(&newest("AND workflow = ?3 AND status = ?4"), params![before, limit, workflow, status])
        }
    };
    rows?.into_iter().map(read_row).collect()
}

pub fn row(db: &Db, run: RunId) -> Result<Option<RunRow>> {
    db.first(&format!("{ROWS} AND runs.id = ?"), params![run])?.map(read_row).transpose()
}

fn read_row(mut row: Columns) -> Result<RunRow> {
    let need = |call: String| if call == WHOLE_RUN { Need::SignIn } else { Need::Decision(call) };
    Ok(RunRow {
        id: row.take::<RunId>()?.to_string(),
        workflow: row.take()?,
        workflow_id: row.take()?,
        version: row.take()?,
        trigger: row.take::<Word<_>>()?.0,
        gist: row.take()?,
        status: row.take::<Word<_>>()?.0,
        accepted_ms: row.take()?,
        ended_ms: row.take()?,
        wakes_ms: row.take()?,
        step: row.take()?,
        error: row.take()?,
        failed_items: row.take()?,
        needs: row.take::<Option<String>>()?.map(need),
    })
}

/// Of one workflow, or of all.
pub fn counts(db: &Db, workflow: Option<&str>) -> Result<Counts> {
    let mut counts = Counts::default();
    let rows = db.all("SELECT status, runs FROM counts WHERE workflow = coalesce(?, workflow)", params![workflow])?;
    rows.into_iter().for_each(|(Word(status), runs)| counts.add(status, runs));
    Ok(counts)
}

pub fn input(db: &Db, run: RunId) -> Result<Option<Value>> {
    Ok(db.value("SELECT input FROM run_values WHERE run = ?", params![run])?.map(|Json(input)| input))
}

pub fn result(db: &Db, run: RunId) -> Result<Option<Value>> {
    Ok(db.value("SELECT result FROM run_values WHERE run = ?", params![run])?.map(|Json(result)| result))
}

pub fn account(db: &Db, run: RunId) -> Result<Option<Account>> {
    Ok(db.value("SELECT account FROM run_values WHERE run = ?", params![run])?.map(|Json(account)| account))
}
